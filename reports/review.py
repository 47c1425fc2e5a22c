"""What an approver is shown of a proposal: the difference that it makes, its cost, and any warnings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from housebook import games
from housebook.audit.controls import snapshots
from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import State, meter_key
from housebook.audit.log.entries import AdjustmentProposed
from housebook.audit.log.reader import Log, read
from housebook.engine.rules import Rules
from housebook.rules.costs import Comparison, compare_rules
from housebook.rules.loader import validate_text
from housebook.rules.writing import as_yaml

Replaces = Mapping[str, str | None]  # each table, with the hash of the rules that it has now, if any


class Replacement(NamedTuple):
    """What new rules do to the tables that now share one set of rules, or that are new."""

    tables: list[str]
    before: Rules | None
    after: Rules
    warnings: tuple[str, ...] = ()  # what the proposer was warned of, and what touches other tables

    def compared(self) -> Comparison:
        """It never waits for a long analysis, so an edge that is an estimate may be a rough one."""
        comparison = compare_rules(self.before or self.after, self.after, quick=True)
        return comparison._replace(warnings=[*comparison.warnings, *self.warnings])


class Review(NamedTuple):
    record: ChangeRecord
    effects: list[tuple[Replacement, Comparison]]
    other_adjustments: list[ChangeRecord]  # of the same seat, so that one mistake is not put right twice


def review(path: Path, change: str, now: str | None = None) -> Review:
    def look(log: Log) -> tuple[ChangeRecord, list[Replacement], list[ChangeRecord]]:
        history = History(log, now)
        record = history.change(change)
        if isinstance(made := record.proposal, AdjustmentProposed):
            of_round = history.adjustments(made.round, made.origin)
            return (
                record,
                [],
                [it for it in of_round if it is not record and getattr(it.proposal, "seat", 0) == made.seat],
            )
        after, state = log.rules(made.rules), snapshots.current(log).state
        warnings = [warning.message for warning in validate_text(as_yaml(after), after.name).warnings]
        if made.change in state.changes:  # these speak of the floor as it is now
            warnings += meter_warnings(state, after, made.replaces)
        return record, replacements(after, made.replaces, log.rules, warnings), []

    record, parts, others = read(path, look)
    return Review(record, [(part, part.compared()) for part in parts], others)


def replacements(
    after: Rules, replaces: Replaces, rules: Callable[[str], Rules], warnings: Sequence[str]
) -> list[Replacement]:
    by_rules: dict[str | None, list[str]] = {} if replaces else {None: []}
    for table, digest in replaces.items():
        by_rules.setdefault(digest, []).append(table)
    first, *rest = (Replacement(names, rules(old) if old else None, after) for old, names in by_rules.items())
    return [first._replace(warnings=tuple(warnings)), *rest]


def meter_warnings(state: State, after: Rules, replaces: Replaces) -> Iterator[str]:
    """Tables share a jackpot meter by its name."""
    playing = [(name, table.tenure.rules) for name, table in state.tables.items() if table.status != "closed"]
    coming = [(name, change.rules) for change in state.scheduled() for name in change.replaces]
    others = [(name, state.rules[held]) for name, held in playing + coming if name not in replaces]
    yield from _shared_on_other_terms(after, others)
    in_play = {meter_key(after), *(meter_key(rules) for _, rules in others)}
    dropped = {meter_key(state.rules[old]): state.rules[old] for old in replaces.values() if old}
    for key, rules in dropped.items():
        if key in state.meters and key not in in_play and (jackpot := games.jackpot(rules)):
            held = rules.currency.labelled(state.meters[key].amount)
            yield f"the meter {jackpot.meter} holds {held}, and after this change no table plays for it"


def _shared_on_other_terms(after: Rules, others: list[tuple[str, Rules]]) -> Iterator[str]:
    for name, rules in others:
        if (
            (ours := games.jackpot(after))
            and (theirs := games.jackpot(rules))
            and meter_key(rules) == meter_key(after)
        ):
            terms = [
                term.removesuffix("_millionths")
                for term, value in asdict(ours).items()
                if value != getattr(theirs, term)
            ]
            if rules.deck != after.deck:
                terms.append("deck")
            if terms:
                yield (
                    f"the meter {ours.meter} is shared with {name}, where these differ: {', '.join(terms)}. "
                    "For a jackpot of its own, give the meter another name"
                )
