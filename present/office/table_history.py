"""A table's history as replies: its rules, limits and status, and the schedules that were cancelled."""

from bisect import bisect_right
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.controls.history import History, TableEvent
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.log.entries import ChangeProposed, TableStatus
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted
from housebook.present.replies import AmountText

HISTORY_UNPROVED = (
    "Part of this log was written by release 1.0. Each event shown is signed, but that none is hidden "
    "is proved only by verifying the log."
)


class TableEventReply(TypedDict):
    """`cancelled` ends a scheduled change. Like a suspension, it gives the rules that stayed in force."""

    table: str
    time: str
    event: Literal["rules", "carried", "scheduled", "cancelled", "suspended", "resumed", "closed", "limits"]
    status: TableStatus
    rules_name: str
    rules_hash: str
    currency: str
    min_ante: AmountText
    max_ante: AmountText
    narrowed: bool
    change: str | None
    proposed_by: str | None
    proposed: str | None
    approved_by: str | None
    approved: str | None
    scheduled_for: Annotated[str | None, Meta(description="The time that the change named, if any.")]
    by: str
    reason: str | None
    seq: int | None
    proved: Annotated[
        bool,
        Meta(description="False if it is not proved that the list leaves nothing out. `verify` proves it."),
    ]


class TableHistory:
    """Oldest first, ending with any change that is scheduled. Only the events asked for are read."""

    def __init__(self, history: History, table: str) -> None:
        self._history, self._events = history, history.of_table(table)
        seqs, index = self._events.seqs, history.index
        # Each is a place among the events, or the id of a cancelled change.
        logged: dict[int, int | str] = {seq: place for place, seq in enumerate(seqs)}
        logged |= {index.proposals[id][-1]: id for id in index.cancelled_schedules.get(table, ())}
        self._order = [*map(logged.__getitem__, sorted(logged)), *range(len(seqs), len(self._events))]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, places: slice) -> list[TableEventReply]:
        return [
            self._cancellation(it) if isinstance(it, str) else self._event(self._events[it])
            for it in self._order[places]
        ]

    def _event(self, event: TableEvent) -> TableEventReply:
        history, tenure, sets_rules = self._history, event.tenure, event.event in ("rules", "carried")
        change = tenure.change if sets_rules else None
        # A change that was carried over in force has its times in an earlier log.
        record = history.change(change) if change and change in history.index.proposals else None
        rules = history.rules(tenure.rules)
        ante = event.ante or rules.ante
        return {
            "table": event.table,
            "time": event.time,
            "event": "scheduled" if event.seq is None and event.time > history.now else event.event,
            "status": event.status,
            "rules_name": rules.name,
            "rules_hash": tenure.rules,
            "currency": rules.currency.code,
            "min_ante": rules.currency.text(ante.min),
            "max_ante": rules.currency.text(ante.max),
            "narrowed": event.ante is not None,
            "change": change,
            "proposed_by": tenure.proposed_by if sets_rules else None,
            "proposed": record.proposal.time if record else None,
            "approved_by": tenure.approved_by if sets_rules else None,
            "approved": record.approved.time if record and record.approved else None,
            "scheduled_for": _scheduled_for(record),
            "by": event.by,
            "reason": event.reason,
            "seq": event.seq,
            "proved": not history.index.unproved_before,
        }

    def _cancellation(self, change: str) -> TableEventReply:
        record, seq = self._history.change(change), self._history.index.proposals[change][-1]
        if not (record.approved and record.withdrawn):
            message = Hinted(f"{change} is not the cancelled schedule that the snapshot has. ", Hint.VERIFY)
            raise Damage("snapshot_mismatch", message)
        # If the table had yet to open, its first rules are the nearest that it has.
        stood = self._events[max(bisect_right(self._events.seqs, seq) - 1, 0)]
        return self._event(stood) | {
            "time": record.withdrawn.time,
            "event": "cancelled",
            "change": change,
            "proposed_by": record.proposal.by,
            "proposed": record.proposal.time,
            "approved_by": record.approved.by,
            "approved": record.approved.time,
            "scheduled_for": _scheduled_for(record),
            "by": record.withdrawn.by,
            "reason": record.withdrawn.reason,
            "seq": seq,
        }


def _scheduled_for(record: ChangeRecord | None) -> str | None:
    return record.proposal.at if record and isinstance(record.proposal, ChangeProposed) else None
