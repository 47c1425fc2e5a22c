"""A result, once another look at the same log has found damage that its own did not."""

from collections.abc import Sequence

from msgspec.structs import replace

from housebook.audit.log.findings import Finding
from housebook.compliance.next_steps import next_step
from housebook.compliance.result import Check, CheckResult, Compliance, finding_lines, on_unverified_log


def overruled(result: Compliance, found_by: str, findings: Sequence[Finding]) -> Compliance:
    """As if its own verification had made these findings. `found_by` begins a sentence."""
    if not (findings and result.verdict.ok):
        return result
    evidence = f"{found_by} found that the log is not sound, though this check itself did not."
    failed = CheckResult("fail", evidence, finding_lines(findings))
    failed = replace(failed, next_step=next_step("integrity", failed))
    checks = [
        Check(it.requirement, failed if it.requirement.id == "integrity" else on_unverified_log(it.answer))
        for it in result.checks
    ]
    return replace(result, checks=checks, verdict=replace(result.verdict, ok=False, findings=list(findings)))
