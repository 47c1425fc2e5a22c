"""Jackpot meters: what each holds, and proposals to change that."""

from housebook.floor.meter_requests import MeterRequest
from housebook.present.office.meters import MeterReply, meters_json
from housebook.present.office.proposal import ChangeWithWarningsReply
from housebook.server.operations.base import READERS, Call, reads, writes
from housebook.server.operations.changes import with_warnings


@reads(*READERS)
async def list_meters(call: Call) -> list[MeterReply]:
    return await call.host.history(meters_json)


@writes("manager", "auditor")
async def propose_meter_change(
    call: Call, request: MeterRequest, reason: str, request_id: str | None = None
) -> ChangeWithWarningsReply:
    change = call.host.floor.office.change_meter
    return await with_warnings(
        call, await call.host.write(change, call.by, request, reason, request_id=request_id)
    )
