"""What a command needs to know of the log, and of who is asking."""

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.log.entries import Role
from housebook.server.operations.base import EVERYONE, STAFF, Call, reads, writes


@reads(*STAFF)
async def log_calendar(call: Call) -> tuple[str, str]:
    """The operator's time zone, and when a gaming day starts."""
    return await call.host.read(lambda log: (log.created.timezone, log.created.day_starts))


@reads(*STAFF)
async def rolled_over_at(call: Call) -> str | None:
    """When this log took over from an earlier one, if it did."""
    return await call.host.read(lambda log: log.created.time if log.created.follows else None)


@writes(*EVERYONE)
async def require_role(call: Call, roles: tuple[Role, ...]) -> None:
    """Sign in and refuse now, before a person types or reads something in vain. It changes nothing."""
    check_role(call.host.floor.state, call.by, roles, refuse)
