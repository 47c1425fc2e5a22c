"""The console's reconciliation, for a worker's process."""

from collections.abc import Mapping
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

from housebook.engine.rules import Rules
from housebook.present.disputes import reconciliation
from housebook.present.spreadsheet import csv_bytes
from housebook.reconcile.report import ImportOptions

MAX_FINDINGS_SHOWN = 200  # its CSV has them all


class Upload(NamedTuple):
    copy: Path
    name: str
    by: str
    time: str  # as the operator's calendar shows it


class Reconciled(NamedTuple):
    shown: reconciliation.ReconciliationReply  # with only the first findings and notes
    findings: int
    notes: int
    summary: list[str]
    by: str
    time: str
    csv: bytes


def reconcile(rules: Rules, upload: Upload, options: ImportOptions, hints: Mapping[str, str]) -> Reconciled:
    from housebook.reconcile import check

    with upload.copy.open("rb") as opened:
        reply = reconciliation.report_json(check.reconcile(rules, opened, upload.name, options), hints)
        opened.seek(0)
        sha256 = file_digest(opened, "sha256").hexdigest()
    findings, notes = reply["findings"], reply["notes"]
    return Reconciled(
        {**reply, "findings": findings[:MAX_FINDINGS_SHOWN], "notes": notes[:MAX_FINDINGS_SHOWN]},
        len(findings),
        len(notes),
        reconciliation.summary_lines(reply),
        upload.by,
        upload.time,
        csv_bytes(reconciliation.record_rows(reply, sha256, upload.by, upload.time)),
    )
