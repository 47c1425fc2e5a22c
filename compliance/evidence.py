"""What goes into an evidence pack beside the result of a check."""

from pathlib import Path
from typing import NamedTuple

from housebook import reports
from housebook.analysis.study import Study
from housebook.audit.chain.reader import Logs
from housebook.audit.log.notes import Head
from housebook.compliance import digest
from housebook.compliance.overruling import overruled
from housebook.compliance.result import Compliance
from housebook.games.returns import study
from housebook.games.table import maths_of


class Evidence(NamedTuple):
    result: Compliance
    reports: list[reports.Report]
    studies: dict[str, Study]  # by rules hash, for each game that has mathematics
    code: digest.Digest


def gather_evidence(db: Logs | Path, result: Compliance) -> Evidence:
    """`result` is what `comply` answered for `db`. The reports rest on its head, however play has gone on.

    A damaged log gives whatever can be read of it.
    """
    head = Head.in_note(result.head) if result.head and result.verdict.root else None
    made = reports.build_all(db, reports.NAMES, *result.period, now=result.made, head=head)
    findings = list(dict.fromkeys(finding for report in made for finding in report.findings))
    return Evidence(
        overruled(result, "Making this pack's reports", findings),
        made,
        {rules_hash: study(rules) for rules_hash, rules in result.rules.items() if maths_of(rules)},
        digest.take(now=result.made),
    )
