"""Tables as the office sees them."""

from typing import Annotated

from fastapi import Query, Request

from housebook.audit.log.entries import TableStatus
from housebook.present.office.listings import TableEventReply, TableReply, table_history_json, tables_json
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api.requests import Paging, Reasoned, TableName, page_of
from housebook.server.context import current_user
from housebook.server.service import Service

router = access.router(API, "Tables")


async def _tables(service: Service) -> dict[str, TableReply]:
    tables = await service.history(lambda history: tables_json(history, service.floor.state))
    return {table["table"]: table for table in tables}


@router.get("/tables")
@allow(*READERS, "dealer")
async def list_tables(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[TableReply]:
    """Tables by name, each with its status, rules and jackpot meter. A dealer gets only its own."""
    service, by = current_user(request)
    user, tables = service.floor.state.users[by], await _tables(service)
    return page_of([it for it in tables.items() if user.role != "dealer" or it[0] in user.tables], paging)


@router.get("/tables/{table}/history")
@allow(*READERS)
async def table_history(
    request: Request, table: TableName, paging: Annotated[Paging, Query()]
) -> PageReply[TableEventReply]:
    """Every change of a table's rules or status, oldest first, ending with any that is scheduled."""
    service, _ = current_user(request)
    events = await service.history(lambda history: table_history_json(history, table))
    return page_of([(str(place), event) for place, event in enumerate(events, 1)], paging)


@router.post("/tables/{table}/suspend")
@allow("manager")
async def suspend_table(request: Request, table: TableName, asked: Reasoned) -> TableReply:
    """Start no more rounds until it is resumed. An open round may finish."""
    return await _set_status(request, table, "suspended", asked)


@router.post("/tables/{table}/resume")
@allow("manager")
async def resume_table(request: Request, table: TableName, asked: Reasoned) -> TableReply:
    """Open a suspended table again."""
    return await _set_status(request, table, "open", asked)


@router.post("/tables/{table}/close")
@allow("manager")
async def close_table(request: Request, table: TableName, asked: Reasoned) -> TableReply:
    """Close a table for good. An open round may finish."""
    return await _set_status(request, table, "closed", asked)


async def _set_status(request: Request, table: str, status: TableStatus, asked: Reasoned) -> TableReply:
    service, by = current_user(request)
    await service.write(
        service.floor.office.set_status, by, table, status, asked.reason, request_id=asked.request_id
    )
    return (await _tables(service))[table]
