"""The installed code, and the layout of the log that it works on."""

from housebook.compliance.digest import Digest, take
from housebook.server.operations.base import READERS, Call, reads, writes


@reads("admin", *READERS)
async def take_digest(call: Call) -> Digest:
    """Of the code on the host's machine, which for a service is the code that deals."""
    return await call.host.short_job(take, call.host.path)


@writes("admin")
async def upgrade_layout(call: Call) -> tuple[int, int]:
    """The layout that the log had, and the one that it has."""
    floor = call.host.floor
    return await call.host.write(floor.upgrade, call.by), floor.state.layout
