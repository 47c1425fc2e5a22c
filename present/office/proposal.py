"""What an approver is shown: the difference that a proposal makes, and what it costs."""

from collections.abc import Iterator, Sequence
from typing import Any

from housebook.present.office.listings import Replacement
from housebook.present.rules.costs import Comparison, compare
from housebook.rules.loader import as_yaml


class Effect:
    """It never waits for a long analysis, so the edge of a game with an exchange may be an estimate."""

    def __init__(self, replacements: Sequence[Replacement]) -> None:
        self.parts = [
            (part, compare(part.before or part.after, part.after, quick=True)) for part in replacements
        ]
        for part, comparison in self.parts:
            comparison.warnings.extend(part.warnings)

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"tables": part.tables, "new": part.before is None, **_json(part, comparison)}
            for part, comparison in self.parts
        ]

    def lines(self) -> Iterator[str]:
        for part, comparison in self.parts:
            names = ", ".join(part.tables)
            yield f"At {names}:" if part.before else f"New table {names}, with these rules:"
            lines = comparison.lines() if part.before else _new_table(part, comparison)
            yield from (f"  {line}".rstrip() for line in lines)


def _json(part: Replacement, comparison: Comparison) -> dict[str, Any]:
    found = comparison.as_json()
    if part.before is None:
        edge = found["house_edge"]
        for sides in (
            found["hash"],
            found["side_bet_return"],
            edge,
            edge["least_ante"],
            edge["greatest_ante"],
        ):
            sides["before"] = None
    return found


def _new_table(part: Replacement, comparison: Comparison) -> Iterator[str]:
    yield from as_yaml(part.after).splitlines()
    yield ""
    cost = comparison.after
    yield f"House edge at the least Ante, against best play: {cost.least}"
    yield f"House edge at the greatest Ante, against best play: {cost.greatest}"
    for name, returned in cost.side_bets.items():
        yield f"Return of the {name} bet, per unit staked: {returned:.2%}" + (
            ", with the meter at its reset" if name == "jackpot" else ""
        )
    yield from (f"Warning: {warning}" for warning in comparison.warnings)
