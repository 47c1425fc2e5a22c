"""Tables as the office sees them."""

from typing import Annotated, Any

from fastapi import Query, Request, Response

from housebook.audit.entries import TableStatus
from housebook.present.office.listings import table_history_json, tables_json
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api import shapes
from housebook.server.api.asking import Paging, Reasoned, TableName, page_of
from housebook.server.replies import Json
from housebook.server.service import Service
from housebook.server.visit import acting

router = access.router(API, "Tables")


async def _tables(service: Service) -> dict[str, dict[str, Any]]:
    tables = await service.history(lambda history: tables_json(history, service.floor.state))
    return {table["table"]: table for table in tables}


@router.get("/tables", response_model=shapes.Page[shapes.Table])
@allow(*READERS, "dealer")
async def list_tables(request: Request, paging: Annotated[Paging, Query()]) -> Response:
    """Tables by name, each with its status, rules and jackpot meter. A dealer gets only its own."""
    service, by = acting(request)
    user, tables = service.floor.state.users[by], await _tables(service)
    return Json(
        page_of([it for it in tables.items() if user.role != "dealer" or it[0] in user.tables], paging)
    )


@router.get("/tables/{table}/history", response_model=shapes.Page[shapes.TableEvent])
@allow(*READERS)
async def table_history(request: Request, table: TableName, paging: Annotated[Paging, Query()]) -> Response:
    """Every change of a table's rules or status, oldest first, ending with any that is scheduled."""
    service, _ = acting(request)
    events = await service.history(lambda history: table_history_json(history, table))
    return Json(page_of([(str(place), event) for place, event in enumerate(events, 1)], paging))


@router.post("/tables/{table}/suspend", response_model=shapes.Table)
@allow("manager")
async def suspend_table(request: Request, table: TableName, asked: Reasoned) -> Response:
    """Start no more rounds until it is resumed. An open round may finish."""
    return await _set_status(request, table, "suspended", asked)


@router.post("/tables/{table}/resume", response_model=shapes.Table)
@allow("manager")
async def resume_table(request: Request, table: TableName, asked: Reasoned) -> Response:
    """Open a suspended table again."""
    return await _set_status(request, table, "open", asked)


@router.post("/tables/{table}/close", response_model=shapes.Table)
@allow("manager")
async def close_table(request: Request, table: TableName, asked: Reasoned) -> Response:
    """Close a table for good. An open round may finish."""
    return await _set_status(request, table, "closed", asked)


async def _set_status(request: Request, table: str, status: TableStatus, asked: Reasoned) -> Response:
    service, by = acting(request)
    await service.write(
        service.floor.office.set_status, by, table, status, asked.reason, request_id=asked.request_id
    )
    return Json((await _tables(service))[table])
