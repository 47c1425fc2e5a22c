"""Complaints: opened on a seat of a round, and upheld or rejected."""

from contextlib import suppress

from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.controls.complaints import awaited
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.disputes import complaints
from housebook.audit.disputes.across_logs import earlier_round
from housebook.audit.disputes.complaints import Which
from housebook.audit.log.entries import ComplaintOutcome, read_round_id
from housebook.engine.errors import Refusal
from housebook.floor.acts import Confirm
from housebook.floor.complaints import complaint_id
from housebook.present.office.complaints import (
    ComplaintReply,
    ComplaintsReply,
    ComplaintWithWarningsReply,
    complaint_json,
)
from housebook.server.operations.base import READERS, Call, reads, writes
from housebook.server.operations.changes import with_warnings
from housebook.server.operations.scope import Scope
from housebook.settings import spellings


@writes("manager", "auditor")
async def open_complaint(
    call: Call,
    round: str,
    seat: int,
    category: str,
    due: str | None = None,
    reference: str | None = None,
    origin: str | None = None,
    request_id: str | None = None,
) -> ComplaintWithWarningsReply:
    opening, name = call.host.floor.complaints.open, read_round_id(round)
    record = await call.host.write(
        opening, call.by, name, seat, category, due, reference, origin, request_id=request_id
    )
    found = complaint_json(record)
    return {**found, "warnings": await _unchecked(call, found) if origin else []}


async def _unchecked(call: Call, found: ComplaintReply) -> list[str]:
    """A complaint is taken even if its round's log cannot be read. After the write, nothing is refused."""
    name, origin = found["round"], found["origin"]
    with suppress(Refusal):
        logs = Logs.of(call.host.path, whole=True)
        if await call.host.in_reader(read_chain, logs, lambda it: bool(earlier_round(origin, name, it))):
            return []
    return [
        f"{name} could not be checked, since the log {origin} is missing, cut short or damaged. "
        "It may have no such round or seat"
    ]


@writes("manager", "auditor")
async def decide_complaint(
    call: Call,
    complaint: str,
    outcome: ComplaintOutcome,
    reason: str,
    amount: str | None = None,
    player_note: str | None = None,
    currency: str | None = None,
    request_id: str | None = None,
    *,
    confirm: Confirm | None = None,
) -> ComplaintWithWarningsReply:
    record = await call.host.write(
        call.host.floor.complaints.decide,
        call.by,
        complaint,
        outcome,
        reason,
        amount,
        None if currency is None else spellings.currency(currency),
        player_note=player_note,
        confirm=confirm,
        request_id=request_id,
    )
    made = record.complaint.rulings[-1].adjustment if awaited(record.complaint) else None
    warnings = (await with_warnings(call, ChangeRecord(made)))["warnings"] if made else []
    return {**complaint_json(record), "warnings": warnings}


@reads(*READERS)
async def show_complaint(call: Call, scope: Scope, complaint: str) -> ComplaintReply:
    name = complaint_id(complaint)
    record = await call.host.in_reader(
        read_chain, scope.logs(call), lambda chain: complaints.find(chain, name), call.host.now
    )
    return complaint_json(record)


@reads(*READERS)
async def list_complaints(
    call: Call, scope: Scope, which: Which, limit: int, after: str | None = None
) -> ComplaintsReply:
    def look(chain: Chain) -> ComplaintsReply:
        records, following = complaints.page(chain, which, limit, after)
        # A rollover carries all that are open, so only a lost tail could hide one of those.
        gaps = [gap for gap in chain.gaps() if which == "all" or gap.kind != "log_missing"]
        return {"items": list(map(complaint_json, records)), "next": following, "gaps": gaps}

    return await call.host.in_reader(read_chain, scope.logs(call), look, call.host.now)
