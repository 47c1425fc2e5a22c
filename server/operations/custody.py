"""Backups and rollovers. With no service the command works on the files, and signs its user in for that."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from housebook.audit.log import cosigned_heads
from housebook.audit.verification.verdict import Verdict
from housebook.engine.errors import Refusal
from housebook.floor.backup import backup
from housebook.floor.rollover import Recover, rollover
from housebook.present.office.rollover import RolloverReply, rollover_json
from housebook.server.operations.base import Call, Spool, maintains, reads
from housebook.server.operations.local import LocalHost

if TYPE_CHECKING:
    from housebook.server.service import Service


@reads("admin")
async def copy_log(call: Call, *, to: Path | None = None) -> Verdict | tuple[Spool, list[str]]:
    """A command that can open the log writes `to` itself. Any other is sent it, with its cosigned heads."""
    if isinstance(host := call.host, LocalHost):
        return backup(host.path, cast(Path, to), host.key_file, host.sign_in, call.progress)
    spool = call.spool()
    await cast("Service", host).backup(spool.path)
    return spool, [head.note for head in cosigned_heads.load(spool.path)]


@maintains("admin")
async def keep_backup(call: Call) -> Verdict:
    if isinstance(call.host, LocalHost):
        raise Refusal("no_service", f"No service holds {call.host.path}, so name the copy with -o.")
    return await cast("Service", call.host).backup()


@maintains("admin")
async def roll_over(
    call: Call,
    to: Path | None,
    new_key_file: Path | None,
    wait: float,
    request_id: str | None = None,
    *,
    recover: Recover | None = None,
) -> RolloverReply:
    if not isinstance(host := call.host, LocalHost):
        return rollover_json(
            *await cast("Service", host).roll_over(call.by, to, new_key_file, wait, request_id)
        )
    if to is None:
        raise Refusal("no_service", f"No service holds {host.path}, so name the new log with --to.")
    return rollover_json(
        *rollover(
            host.path,
            to,
            key_file=host.key_file,
            new_key_file=new_key_file,
            sign_in=host.sign_in,
            recover=cast(Recover, recover),
        )
    )
