"""Recording a spreadsheet's rounds. Whoever has the file reads it, and hands the rounds over in parts."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Raw

from housebook.audit.controls.authority import RECORDERS
from housebook.engine.errors import Refusal
from housebook.floor import sheet_recording
from housebook.floor.sheet_recording import Outcome, RecordOptions, RulesSince
from housebook.language.plurals import counted
from housebook.present.disputes.sheet_recording import RecordingReply, Status
from housebook.reconcile.report import Finding
from housebook.server.operations.base import Call, writes
from housebook.server.operations.local import LocalHost

if TYPE_CHECKING:
    from housebook.floor.sheet_rounds import ReadSheet

PART_BYTES = 900_000  # within the limit of a request

Send = Callable[[str, list[Raw], bool], Awaitable[Outcome]]  # runs `take_rounds`


@writes(*RECORDERS, repeatable=True)
async def rules_for_recording(call: Call, table: str) -> list[RulesSince]:
    return await call.host.write(sheet_recording.rules_of_table, call.host.floor, call.by, table)


@writes(*RECORDERS, repeatable=True)
async def take_rounds(call: Call, table: str, batches: list[Raw], write: bool) -> Outcome:
    """In a service each batch has its own commit, so that a table which waits goes between two."""
    outcome, floor = Outcome(), call.host.floor

    def take(some: list[Raw]) -> None:
        for batch in some:
            outcome.add(sheet_recording.take_batch(floor, call.by, table, batch, write=write))

    for some in [batches] if isinstance(call.host, LocalHost) else [[batch] for batch in batches]:
        await call.host.transact(partial(take, some))
    return outcome


async def record_sheet(
    sheet: "ReadSheet",
    options: RecordOptions,
    send: Send,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> RecordingReply:
    """Every round is checked against the log before any is written. The sheet's report gains findings."""
    parts, checked, written = list(_parts(sheet.batches)), Outcome(), Outcome()
    with_new = []
    for done, part in enumerate(parts):
        progress(done, 4 * len(parts))
        checked.add(outcome := await send(options.table, part, False))
        with_new += [part] * bool(outcome.new)
    skipped = "differs_from_log" if options.skip_differing else None
    if sheet.obstacles or any(it.code != skipped for it in checked.obstacles):
        return _reply(sheet, options.table, "refused", checked)
    if options.dry_run:
        return _reply(sheet, options.table, "checked", checked)
    try:
        for done, part in enumerate(with_new):
            progress(len(with_new) + 3 * done, 4 * len(with_new))
            written.add(await send(options.table, part, True))
    except Refusal as refusal:
        so_far = f"At least {counted(written.new, 'round')} of {checked.new:,} are recorded."
        raise Refusal(refusal.code, f"{refusal.message} {so_far} A repeat goes on from there.") from None
    # The log may have moved on since the check.
    known = set(checked.obstacles)
    late = [it for it in written.obstacles if it not in known]
    left_out = len({it.number for it in late})
    written.obstacles, written.differing = checked.obstacles + late, checked.differing
    written.already = checked.already + checked.new - written.new - left_out
    return _reply(sheet, options.table, "stopped" if late else "recorded", written)


def _reply(sheet: "ReadSheet", table: str, status: Status, outcome: Outcome) -> RecordingReply:
    sheet.report.add_findings(
        [Finding(it.code, it.message, it.sheet, it.row, round=it.number) for it in outcome.obstacles]
    )
    return {
        "table": table,
        "status": status,
        "new": 0 if status == "refused" else outcome.new,
        "already": outcome.already,
        "differing": outcome.differing,
        "first": outcome.first,
        "last": outcome.last,
        "jackpot_rounds": sheet.jackpot_rounds,
        "prizes": [{"change": change, "round": round_id} for change, round_id in outcome.prizes],
    }


def _parts(batches: list[bytes]) -> Iterator[list[Raw]]:
    part, size = list[Raw](), 0
    for batch in batches:
        if part and size + len(batch) > PART_BYTES:
            yield part
            part, size = [], 0
        part.append(Raw(batch))
        size += len(batch) + 1
    if part:
        yield part
