"""Tables as the office sees them."""

from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from housebook.audit.controls.history import History
from housebook.audit.log.entries import TableStatus
from housebook.present.office.table_history import TableEventReply, TableHistory
from housebook.present.office.tables import TableReply, TableStatusReply, table_json
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.requests import Amount, MaybeReasoned, Paging, Reasoned, TableName, page_of
from housebook.server.context import call_of, current_user
from housebook.server.operations import tables

router = access.router(API, "Tables")


class AnteLimits(MaybeReasoned):
    min: Amount | None = None
    max: Amount | None = None
    reset: bool = Field(default=False, description="In place of both: put the rules' own Antes back.")


@router.get("/tables")
@allow(*tables.list_tables.roles)
async def list_tables(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[TableReply]:
    """Tables by name, each with its status, rules and jackpot meter. A dealer gets only its own."""
    call = call_of(request)

    def look(history: History) -> PageReply[TableReply]:
        names = tables.visible_tables(call, history)
        found = page_of(list(zip(names, names, strict=True)), paging)
        return {"items": [table_json(history, name) for name in found["items"]], "next": found["next"]}

    return await call.host.history(look)


@router.get("/tables/{table}/history")
@allow(*tables.table_history.roles)
async def table_history(
    request: Request, table: TableName, paging: Annotated[Paging, Query()]
) -> PageReply[TableEventReply]:
    """Every change of a table's rules, limits or status, oldest first, ending with any that is scheduled."""
    service, _ = current_user(request)

    def look(history: History) -> PageReply[TableEventReply]:
        events = TableHistory(history, table)
        found = page_of([(str(place + 1), place) for place in range(len(events))], paging)
        places = found["items"]
        return {"items": events[places[0] : places[-1] + 1] if places else [], "next": found["next"]}

    return await service.history(look)


@router.post("/tables/{table}/suspend")
@allow(*tables.set_table_status.roles)
async def suspend_table(request: Request, table: TableName, body: Reasoned) -> TableStatusReply:
    """Start no more rounds until it is resumed. An open round may finish."""
    return await _set_status(request, table, "suspended", body)


@router.post("/tables/{table}/resume")
@allow(*tables.set_table_status.roles)
async def resume_table(request: Request, table: TableName, body: Reasoned) -> TableStatusReply:
    """Open a suspended table again."""
    return await _set_status(request, table, "open", body)


@router.post("/tables/{table}/close")
@allow(*tables.set_table_status.roles)
async def close_table(request: Request, table: TableName, body: Reasoned) -> TableStatusReply:
    """Close a table for good. An open round may finish."""
    return await _set_status(request, table, "closed", body)


@router.post("/tables/{table}/limits")
@allow(*tables.set_table_limits.roles)
async def set_table_limits(request: Request, table: TableName, body: AnteLimits) -> TableStatusReply:
    """Narrow the Antes within the approved rules, from the next round. One that is left out stays."""
    return await tables.set_table_limits(
        call_of(request), table, body.min, body.max, body.reset, body.reason, body.request_id
    )


async def _set_status(request: Request, table: str, status: TableStatus, body: Reasoned) -> TableStatusReply:
    return await tables.set_table_status(call_of(request), table, status, body.reason, body.request_id)
