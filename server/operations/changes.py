"""Rule changes and adjustments: proposed by one person, and approved by another."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import WAITING, ChangeRecord
from housebook.floor.acts import Confirm
from housebook.floor.inputs import change_id
from housebook.present.office.changes import ChangeReply, change_json
from housebook.present.office.proposal import (
    ChangeWithEffectReply,
    ChangeWithWarningsReply,
    review_json,
    warnings_json,
)
from housebook.reports.cautions import cautions
from housebook.reports.review import review
from housebook.rules import loader
from housebook.rules.finding import SentFile
from housebook.server.operations.base import READERS, Call, reads, writes


async def with_warnings(call: Call, record: ChangeRecord) -> ChangeWithWarningsReply:
    return await call.host.history(lambda history: warnings_json(record, cautions(history, record)))


@reads(*READERS)
async def list_changes(call: Call, waiting: bool, last: int | None) -> list[ChangeReply]:
    def listed(history: History) -> list[ChangeReply]:
        latest = islice(history.change_ids(*(WAITING if waiting else ()), newest_first=True), last)
        return [change_json(history.change(name)) for name in reversed(list(latest))]

    return await call.host.history(listed)


@reads(*READERS)
async def review_change(
    call: Call, change: str, all_others: bool = True, wait: bool = False
) -> ChangeWithEffectReply:
    """A proposal, with what its approver should see. With `wait`, an edge is worked out in full."""
    host = call.host
    job, progress = (host.job, call.progress or _unwatched) if wait else (host.short_job, None)
    return await job(_review, host.path, change_id(change), host.now, all_others, progress)


def _review(
    path: Path, change: str, now: str | None, all_others: bool, wait: Callable[[int, int], None] | None
) -> ChangeWithEffectReply:
    return review_json(review(path, change, now, all_others=all_others, wait=wait))


def _unwatched(done: int, total: int) -> None:
    pass


@writes("manager")
async def propose_change(
    call: Call, rules: SentFile, tables: list[str], reason: str, at: str | None, request_id: str | None = None
) -> ChangeWithWarningsReply:
    """The writer resolves the files itself, so the text that it logs is what the rules came from."""
    loaded = await call.host.short_job(loader.load_sent, rules)
    return await propose_loaded(call, loaded, tables, reason, at, request_id)


async def propose_loaded(
    call: Call, loaded: loader.Loaded, tables: list[str], reason: str, at: str | None, request_id: str | None
) -> ChangeWithWarningsReply:
    """For rules that the service has already resolved."""
    propose, time = call.host.floor.office.propose, _moment(call, at)
    record = await call.host.write(
        propose, call.by, loaded.rules, loaded.sources, tables, reason, time, request_id=request_id
    )
    return await with_warnings(call, record)


@writes("manager")
async def propose_rollback(
    call: Call, table: str, reason: str | None, at: str | None, request_id: str | None = None
) -> ChangeWithWarningsReply:
    roll_back, time = call.host.floor.office.roll_back, _moment(call, at)
    record = await call.host.write(roll_back, call.by, table, reason, time, request_id=request_id)
    return await with_warnings(call, record)


def _moment(call: Call, typed: str | None) -> str | None:
    return None if typed is None else call.host.calendar.moment(typed)


@writes("manager")
async def check_approval(call: Call, change: str) -> None:
    """Refuse now what `approve_change` would refuse, before a person is asked to read the proposal."""
    await call.host.write(call.host.floor.office.check_approval, call.by, change)


@writes("manager")
async def approve_change(
    call: Call,
    change: str,
    reason: str | None,
    request_id: str | None = None,
    *,
    confirm: Confirm | None = None,
) -> ChangeWithWarningsReply:
    approve = call.host.floor.office.approve
    record = await call.host.write(approve, call.by, change, reason, confirm=confirm, request_id=request_id)
    return await with_warnings(call, record)


@writes("manager")
async def reject_change(
    call: Call, change: str, reason: str | None, request_id: str | None = None
) -> ChangeReply:
    reject = call.host.floor.office.reject
    return change_json(await call.host.write(reject, call.by, change, reason, request_id=request_id))


@writes("manager", "auditor")
async def cancel_change(
    call: Call, change: str, reason: str | None, request_id: str | None = None
) -> ChangeReply:
    cancel = call.host.floor.office.cancel
    return change_json(await call.host.write(cancel, call.by, change, reason, request_id=request_id))
