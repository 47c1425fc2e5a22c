"""What every office act goes through: its role, any retry, the changes that are due, and confirming."""

from collections.abc import Callable

from housebook.audit.controls.authority import ROLES, check_role
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import refuse
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, Header
from housebook.floor.dealing import apply_due_changes
from housebook.floor.journal import IdempotencyInput, Journal
from housebook.reports.cautions import Cautions, cautions

# Called with nothing else writing, just before an act that the controls allow. It may refuse.
Confirm = Callable[[ChangeRecord, Cautions], None]
MakeEntries = Callable[[Header], list[AnyEntry]]


def check_act(journal: Journal, made: list[AnyEntry], entry: AnyEntry, confirm: Confirm | None) -> None:
    """All that the answer is read from is proved first, so that damage refuses the act itself."""
    history = journal.history()
    history.log.entry(history.log.head.size - 1)
    known = history.index.proposals
    record = ChangeRecord(entry) if isinstance(entry, kinds.Proposal) else None
    if record is None and (name := getattr(entry, "change", "")) in known:
        record = history.change(name)
    if confirm and record:
        journal.rehearse(*made)
        confirm(record, cautions(history, record))


def act(journal: Journal, kind: type, call: IdempotencyInput, make: MakeEntries) -> AnyEntry:
    """Add the entries that `make` gives. The last is the act itself, and is returned, also to a retry."""
    by = call[1]

    def work() -> AnyEntry:
        check_role(journal.state, by, ROLES[kind], refuse)
        request, earlier = journal.request(*call)
        if earlier:
            return earlier
        apply_due_changes(journal)
        made = make(journal.header(by, request))
        journal.add_together(*made)
        apply_due_changes(journal)
        return made[-1]

    return journal.transact(work)
