"""The console's reconciliation, for a worker's process."""

from collections.abc import Mapping
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from housebook.audit.log.times import Calendar
from housebook.engine.rules import Rules
from housebook.present.disputes import reconciliation, sheet_recording
from housebook.present.spreadsheet import csv_bytes
from housebook.reconcile.report import ImportOptions, Report

if TYPE_CHECKING:
    from housebook.floor.sheet_recording import RecordOptions, RulesSince
    from housebook.floor.sheet_rounds import ReadSheet

MAX_FINDINGS_SHOWN = 200  # its CSV has them all


class Upload(NamedTuple):
    copy: Path
    name: str
    by: str
    time: str  # as the operator's calendar shows it


class ReconcileResult(NamedTuple):
    shown: reconciliation.ReconciliationReply  # with only the first findings and notes
    findings: int
    notes: int
    summary: list[str]
    by: str
    time: str
    csv: bytes
    recording: sheet_recording.RecordingReply | None


def reconcile(
    rules: Rules, upload: Upload, options: ImportOptions, hints: Mapping[str, str]
) -> ReconcileResult:
    from housebook.reconcile import check

    with upload.copy.open("rb") as opened:
        return result_of(check.reconcile(rules, opened, upload.name, options), upload, hints)


def read_to_record(
    upload: Upload,
    periods: "list[RulesSince]",
    clock: tuple[str, str],
    import_options: ImportOptions,
    record_options: "RecordOptions",
) -> "ReadSheet":
    from housebook.floor.sheet_rounds import read_sheet

    with upload.copy.open("rb") as opened:
        return read_sheet(opened, upload.name, periods, Calendar(*clock), import_options, record_options)


def result_of(
    report: Report,
    upload: Upload,
    hints: Mapping[str, str],
    recording: sheet_recording.RecordingReply | None = None,
) -> ReconcileResult:
    reply = reconciliation.report_json(report, hints)
    told = sheet_recording.lines(recording) if recording else []
    with upload.copy.open("rb") as opened:
        sha256 = file_digest(opened, "sha256").hexdigest()
    findings, notes = reply["findings"], reply["notes"]
    return ReconcileResult(
        {**reply, "findings": findings[:MAX_FINDINGS_SHOWN], "notes": notes[:MAX_FINDINGS_SHOWN]},
        len(findings),
        len(notes),
        reconciliation.summary_lines(reply) + told,
        upload.by,
        upload.time,
        csv_bytes(
            reconciliation.record_rows({**reply, "notes": told + notes}, sha256, upload.by, upload.time)
        ),
        recording,
    )
