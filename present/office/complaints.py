"""A complaint as a reply, and in words."""

from collections.abc import Callable, Iterator
from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.audit.chain.gaps import Gap
from housebook.audit.controls.complaints import ComplaintStatus, closed_at, status_of
from housebook.audit.controls.proposals import ChangeStatus
from housebook.audit.disputes.complaints import ComplaintRecord
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import ComplaintCategory, ComplaintOutcome, Ruling
from housebook.present.replies import AmountText, PageReply

CATEGORY_LABELS: dict[ComplaintCategory, str] = {
    "payout": "The amount paid",
    "cards": "The cards, or how a hand was read",
    "decision": "A decision or a timeout",
    "stake": "A stake or a fee",
    "interrupted": "A round that was cut short or voided",
    "fairness": "The fairness of the shuffle",
    "rules": "The rules or the paytable",
    "other": "Something else",
}
_ANSWERS: dict[type, ChangeStatus] = {
    kinds.ChangeApproved: "approved",
    kinds.ChangeRejected: "rejected",
    kinds.ChangeCancelled: "cancelled",
}


class ComplaintAdjustmentReply(TypedDict):
    id: str
    amount: AmountText
    currency: str
    status: ChangeStatus
    decided_by: str | None
    decided: str | None
    reason: Annotated[str | None, Meta(description="That of whoever approved, rejected or cancelled it.")]


class RulingReply(TypedDict):
    outcome: ComplaintOutcome
    by: str
    time: str
    reason: str
    player_note: str | None
    adjustment: ComplaintAdjustmentReply | None


class ComplaintReply(TypedDict):
    id: str
    status: ComplaintStatus
    overdue: Annotated[bool, Meta(description="It is past its due date, and is not closed.")]
    round: str
    seat: int
    origin: Annotated[str | None, Meta(description="The log that holds the round.")]
    category: ComplaintCategory
    reference: str | None
    opened: str
    opened_by: str
    due: str
    closed: str | None
    decisions: Annotated[
        list[RulingReply], Meta(description="Several, if an adjustment was rejected or cancelled.")
    ]
    across_gap: Annotated[
        bool, Meta(description="It was carried over a gap in the log, where it may have been decided.")
    ]
    carried_over: Annotated[
        bool, Meta(description="False if a restore lost its last step, and the casino went on without that.")
    ]


class ComplaintWithWarningsReply(ComplaintReply):
    warnings: Annotated[
        list[str],
        Meta(
            description="That its round could not be checked, or what an approver of its adjustment will see."
        ),
    ]


class ComplaintsReply(PageReply[ComplaintReply]):
    gaps: Annotated[list[Gap], Meta(description="Where a complaint could be missing.")]


def complaint_json(record: ComplaintRecord) -> ComplaintReply:
    complaint, opened = record.complaint, record.complaint.opened
    return {
        "id": opened.complaint,
        "status": status_of(complaint),
        "overdue": record.overdue,
        "round": opened.round,
        "seat": opened.seat,
        "origin": opened.origin,
        "category": opened.category,
        "reference": opened.reference,
        "opened": opened.time,
        "opened_by": opened.by,
        "due": opened.due,
        "closed": closed_at(complaint),
        "decisions": list(map(_decision_json, complaint.rulings)),
        "across_gap": record.across_gap,
        "carried_over": record.carried_over,
    }


def _decision_json(ruling: Ruling) -> RulingReply:
    decided, made, answer = ruling.decided, ruling.adjustment, ruling.answer
    return {
        "outcome": decided.outcome,
        "by": decided.by,
        "time": decided.time,
        "reason": decided.reason,
        "player_note": (made or decided).player_note,
        "adjustment": None
        if made is None
        else {
            "id": made.change,
            "amount": made.money.text(made.amount),
            "currency": made.currency,
            "status": _ANSWERS.get(type(answer), "pending"),
            "decided_by": answer.by if answer else None,
            "decided": answer.time if answer else None,
            "reason": answer.reason if answer else None,
        },
    }


def standing(found: ComplaintReply) -> str:
    """Such as `open again, overdue`."""
    again = " again" * (found["status"] == "open" and bool(found["decisions"]))
    notes = ", overdue" * found["overdue"] + ", lost at a restore" * (not found["carried_over"])
    return found["status"].replace("_", " ") + again + notes


def complaint_lines(found: ComplaintReply, when: Callable[[str], str]) -> Iterator[str]:
    """How it stands, and then each step."""
    yield f"{found['id']}, about seat {found['seat']} of {found['round']}: {standing(found)}."
    about = CATEGORY_LABELS[found["category"]] + (f" ({found['reference']})" if found["reference"] else "")
    yield f"{about}. Opened by {found['opened_by']} at {when(found['opened'])}, due by {when(found['due'])}."
    if found["across_gap"]:
        yield "It came across a gap in the log, where it may have been decided and paid already."
    for it in found["decisions"]:
        note = f" (Note for the player: {it['player_note']})" if it["player_note"] else ""
        yield f"{it['outcome'].capitalize()} by {it['by']} at {when(it['time'])}: {it['reason']}{note}"
        if made := it["adjustment"]:
            fate = "waits for another manager"
            if made["decided"]:
                fate = f"was {made['status']} by {made['decided_by']} at {when(made['decided'])}"
            why = f": {made['reason']}" if made["reason"] else "."
            yield f"Its adjustment {made['id']}, of {made['amount']} {made['currency']}, {fate}{why}"
