"""What to hand over early, so that a log can be held to it."""

from pathlib import Path

from housebook.audit.chain.reader import read_chain
from housebook.audit.controls.snapshots import checked_head
from housebook.audit.log import cosigned_heads
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log, read
from housebook.present.anchors import CheckpointReply, KeyReply, checkpoint_json, key_json
from housebook.server.operations.base import READERS, STAFF, Call, reads
from housebook.server.operations.scope import Scope


@reads(*STAFF)
async def verifier_key(call: Call, origin: str | None = None) -> KeyReply:
    """With `origin`, that of another log of the chain."""

    def signed_key(log: Log) -> Verifier:
        log.entry(0)  # a key that signed nothing is not the log's
        return log.verifier

    if origin is None:
        return key_json(await call.host.read(signed_key))
    logs = Scope(origin=origin).logs(call)
    return key_json(await call.host.in_reader(read_chain, logs, lambda it: signed_key(it.link(origin).log)))


@reads("admin", *READERS)
async def signed_head(call: Call, witnessed: bool = False) -> CheckpointReply:
    if witnessed:
        cosigned = await call.host.read(cosigned_heads.latest)
        return checkpoint_json(cosigned.note, cosigned.head)
    return await call.host.short_job(_signed_head, call.host.path)


def _signed_head(path: Path) -> CheckpointReply:
    return checkpoint_json(*read(path, checked_head))
