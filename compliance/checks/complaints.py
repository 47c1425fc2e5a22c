"""The check that players' complaints were answered in time."""

from housebook.audit.controls.complaints import closed_at, is_overdue
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, some
from housebook.language.plurals import counted


def overdue_complaints(context: CheckContext, requirement: Requirement) -> CheckResult:
    """Those of the complaints report, as they stood when the period ended."""
    found, shown = context.stats.complaints, context.stats.calendar.shown
    overdue, late = [], []
    for complaint in found.complaints:
        opened, closed = complaint.opened, closed_at(complaint)
        named = (
            f"{opened.complaint}, about seat {opened.seat} of {opened.round}, was due by {shown(opened.due)}"
        )
        if is_overdue(complaint, found.as_of):
            overdue.append(f"{named}, and is not closed.")
        elif closed and closed >= opened.due:
            late.append(f"{named}, and was closed late, at {shown(closed)}.")
    evidence = (
        f"Of {counted(len(found.complaints), 'complaint')} open in the period, {len(overdue):,} overdue "
        f"at its end and {len(late):,} closed late."
    )
    return CheckResult("warn" if overdue or late else "pass", evidence, [*some(overdue), *some(late)])
