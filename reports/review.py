"""What an approver is shown of a proposal: the difference that it makes, its cost, and any warnings."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from housebook.analysis.edge import Progress
from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.log.entries import ChangeProposed
from housebook.audit.log.reader import Log, read
from housebook.engine.rules import Rules
from housebook.reports.cautions import Cautions, cautions
from housebook.reports.table_warnings import Replaces, meter_warnings
from housebook.rules.costs import Comparison, compare_rules
from housebook.rules.loader import validate_text
from housebook.rules.writing import as_yaml

__all__ = ["Replacement", "Review", "meter_warnings", "replacements", "review"]


class Replacement(NamedTuple):
    """What new rules do to the tables that now share one set of rules, or that are new."""

    tables: list[str]
    before: Rules | None
    after: Rules
    warnings: tuple[str, ...] = ()  # what the proposer was warned of, and what touches other tables

    def compared(self, wait: Progress | None = None) -> Comparison:
        """Only with `wait` is a long analysis made. Otherwise an edge may be rough, or not yet known."""
        comparison = compare_rules(self.before or self.after, self.after, quick=not wait, progress=wait)
        return comparison._replace(warnings=[*comparison.warnings, *self.warnings])


class Review(NamedTuple):
    record: ChangeRecord
    effects: list[tuple[Replacement, Comparison]]
    cautions: Cautions


def review(
    path: Path, change: str, now: str | None = None, *, all_others: bool = True, wait: Progress | None = None
) -> Review:
    """Without `all_others`, only the latest of a seat's other adjustments are read."""

    def look(log: Log) -> tuple[ChangeRecord, list[Replacement], Cautions]:
        history = History(log, now)
        record, parts = history.change(change), []
        if isinstance(made := record.proposal, ChangeProposed):
            after = history.rules(made.rules)
            warnings = [warning.message for warning in validate_text(as_yaml(after), after.name).warnings]
            if record.is_waiting:  # these speak of the floor as it is now
                warnings += meter_warnings(history.state, after, made.replaces)
            parts = replacements(after, made.replaces, history.rules, warnings)
        return record, parts, cautions(history, record, all_others=all_others)

    record, parts, found = read(path, look)
    return Review(record, [(part, part.compared(wait)) for part in parts], found)


def replacements(
    after: Rules, replaces: Replaces, rules: Callable[[str], Rules], warnings: Sequence[str]
) -> list[Replacement]:
    by_rules: dict[str | None, list[str]] = {} if replaces else {None: []}
    for table, digest in replaces.items():
        by_rules.setdefault(digest, []).append(table)
    first, *rest = (Replacement(names, rules(old) if old else None, after) for old, names in by_rules.items())
    return [first._replace(warnings=tuple(warnings)), *rest]
