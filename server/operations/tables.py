"""Tables as the office sees them."""

from housebook.audit.controls.history import History, InForce
from housebook.audit.log.entries import TableStatus
from housebook.engine.errors import Refusal
from housebook.present.office.table_history import TableEventReply, TableHistory
from housebook.present.office.tables import TableReply, TableStatusReply, table_json
from housebook.reports.table_warnings import closing_warnings, limits_warnings
from housebook.server.operations.base import READERS, Call, reads, writes


def visible_tables(call: Call, history: History) -> list[str]:
    """A dealer sees only its own."""
    user = history.state.users.get(call.by)
    return [name for name in history.table_names if not user or user.role != "dealer" or name in user.tables]


@reads(*READERS, "dealer")
async def list_tables(call: Call) -> list[TableReply]:
    return await call.host.history(lambda it: [table_json(it, name) for name in visible_tables(call, it)])


@reads(*READERS)
async def table_history(call: Call, table: str | None, last: int | None) -> list[TableEventReply]:
    def events(history: History) -> list[TableEventReply]:
        names = history.table_names if table is None else [table]
        latest = slice(-last if last else None, None)
        return [row for name in names for row in TableHistory(history, name)[latest]]

    return await call.host.history(events)


@reads(*READERS)
async def table_rules(call: Call, table: str, at: str | None) -> InForce:
    """`at` is as a person typed it."""
    return await call.host.history(lambda it: it.in_force(table, it.log.calendar.moment(at) if at else None))


@reads(*READERS)
async def warnings_of_closing(call: Call, table: str) -> list[str]:
    return await call.host.history(lambda history: closing_warnings(history.state, table))


@writes("manager")
async def set_table_status(
    call: Call, table: str, status: TableStatus, reason: str, request_id: str | None = None
) -> TableStatusReply:
    host = call.host
    warnings = await host.write(
        host.floor.office.set_status, call.by, table, status, reason, request_id=request_id
    )
    reply = await host.transact(lambda: table_json(host.floor.journal.history(), table))
    return {**reply, "warnings": warnings}


@writes("manager")
async def set_table_limits(
    call: Call,
    table: str,
    least: str | None,
    most: str | None,
    reset: bool,
    reason: str | None,
    request_id: str | None = None,
) -> TableStatusReply:
    """With `reset`, the rules' own Antes come back."""
    if reset != (least is None and most is None):
        message = "Give the least Ante, the greatest or both. Or else reset them to the rules' own."
        raise Refusal("bad_limits", message)
    host = call.host
    await host.write(host.floor.office.set_limits, call.by, table, least, most, reason, request_id=request_id)

    def reply() -> TableStatusReply:
        history = host.floor.journal.history()
        return {**table_json(history, table), "warnings": limits_warnings(history, table)}

    return await host.transact(reply)
