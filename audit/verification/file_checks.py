"""Checks on the SQLite file itself. A doctored index or view could hide a round from an auditor."""

import sqlite3

from sqlite_utils import Database

from housebook.audit.log import layout
from housebook.audit.log.findings import Finding


def check_file(db: Database) -> list[Finding]:
    differences = layout.schema_differences(db)
    findings = [Finding("schema_changed", None, None, f"In the file, {what[:200]}.") for what in differences]
    try:
        # `quick_check` would not compare the indexes with their tables.
        for (problem,) in db.execute("PRAGMA integrity_check(20)").fetchall():
            if problem != "ok":
                findings.append(Finding("file_damaged", None, None, f"SQLite reports: {problem}"))
        if not any("table entries" in what for what in differences):
            query = (
                "SELECT max(seq) FROM entries WHERE request IS NOT NULL "
                "GROUP BY request HAVING count(*) > 1 LIMIT 20"
            )
            for (seq,) in db.execute(query).fetchall():
                findings.append(
                    Finding("request_repeated", seq, None, "An earlier entry has this request id.")
                )
        if not any("table entries" in what or "table players" in what for what in differences):
            query = "SELECT 1 FROM players WHERE seq <= -1 OR seq > (SELECT max(seq) FROM entries)"
            if db.execute(query).fetchone():
                message = "The index of players names entries that are not in the log."
                findings.append(Finding("index_mismatch", None, None, message))
    except sqlite3.DatabaseError as error:
        findings.append(Finding("file_damaged", None, None, f"SQLite reports: {error}."))
    return findings
