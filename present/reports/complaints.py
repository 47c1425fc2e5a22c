"""The sections of the complaints report."""

from collections.abc import Iterator

from housebook.audit.controls.complaints import is_overdue
from housebook.audit.disputes.complaints import ComplaintRecord
from housebook.language.sections import Column, Row, Section
from housebook.present.office.complaints import ComplaintReply, complaint_json
from housebook.present.reports.tables import CURRENCY, totals_of
from housebook.reports.complaints import Complaints

_ID, _CATEGORY = Column("id", "Id"), Column("category", "Category")
_COMPLAINTS = (
    _ID,
    Column("round", "Round", "text"),
    Column("seat", "Seat", "number"),
    _CATEGORY,
    Column("reference", "Reference", "text"),
    Column("opened", "Opened", "time"),
    Column("opened_by", "Opened by"),
    Column("due", "Due", "time"),
    Column("status", "Status"),
    Column("closed", "Closed", "time"),
    Column("timing", "Timing"),
)
_DECISIONS = (
    _ID,
    Column("time", "Decided", "time"),
    Column("by", "By"),
    Column("outcome", "Outcome"),
    Column("reason", "Reason", "text"),
)
_APPROVED = Column("approved", "Approved", "money")
_ADJUSTMENTS = (
    _ID,
    Column("adjustment", "Adjustment"),
    Column("status", "Status"),
    Column("decided", "Decided", "time"),
    Column("decided_by", "By"),
    Column("reason", "Remark", "text"),
    CURRENCY,
    Column("amount", "Amount", "money"),
    _APPROVED,
)
_COUNTS = tuple(
    Column(key, key.replace("_", " ").capitalize(), "count")
    for key in ("count", "open", "awaiting_approval", "upheld", "rejected", "overdue", "late")
)


def sections(found: Complaints, is_chain: bool) -> Iterator[Section]:
    rows, decisions, adjustments = list[Row](), list[Row](), list[Row]()
    for complaint in found.complaints:
        it = complaint_json(ComplaintRecord(complaint, is_overdue(complaint, found.as_of)))
        row: Row = {**it, "timing": _timing(it)}
        if it["origin"] and not is_chain:
            row |= {"round": f"{it['round']} of {it['origin']}", "origin": None}
        rows.append(row)
        for ruling, decision in zip(complaint.rulings, it["decisions"], strict=True):
            decisions.append({**decision, "id": it["id"]})
            if (made := ruling.adjustment) and (fate := decision["adjustment"]):
                money = {"currency": made.money, "amount": made.amount}
                approved = made.amount if fate["status"] == "approved" else 0
                adjustments.append(
                    {**fate, **money, "id": it["id"], "adjustment": made.change, "approved": approved}
                )
    note = (
        "Each that was open at any time in the period, as it stood at its end. One that is overdue was "
        "past its due date then, and one that is late was closed after it."
    )
    yield Section("complaints", "Complaints", _COMPLAINTS, rows, note=note)
    note = "A complaint is decided again if its adjustment is rejected or cancelled."
    yield Section("decisions", "Decisions", _DECISIONS, decisions, note=note)
    totals = totals_of(adjustments, [_APPROVED])
    note = "A positive amount goes to the player. Only an approved one is counted."
    yield Section("adjustments", "Adjustments", _ADJUSTMENTS, adjustments, totals, note)
    each = [
        {"category": category} | _counts([row for row in rows if row["category"] == category])
        for category in sorted({row["category"] for row in rows})
    ]
    yield Section("summary", "Totals", (_CATEGORY, *_COUNTS), each, [_counts(rows)] if rows else [])


def _timing(found: ComplaintReply) -> str:
    if found["closed"] is None:
        return "overdue" if found["overdue"] else "not yet due"
    return "late" if found["closed"] >= found["due"] else "in time"


def _counts(rows: list[Row]) -> Row:
    return {it.key: sum(it.key in ("count", row["status"], row["timing"]) for row in rows) for it in _COUNTS}
