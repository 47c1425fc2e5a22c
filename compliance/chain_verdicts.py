"""Verifying the logs that a check rests on, and one verdict for them all."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from housebook.audit.chain.reader import Chain, Link
from housebook.audit.log.findings import Finding, in_log
from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict

_SUMMED = ("rounds", "open_rounds", "voids", "shifts", "unrevealed_rounds", "recorded_rounds")


def links_to_verify(
    chain: Chain, period: Period, given: Collection[Path], anchored: Collection[str]
) -> list[Link]:
    """Those of the period, those that were given or that an anchor names, and any between them.

    So a nightly check does not grow with the years before it.
    """
    if chain.alone:
        return chain.links
    covering = chain.covering(period)
    wanted = [
        place
        for place, link in enumerate(chain.links)
        if link in covering or link.path in given or link.origin in anchored
    ]
    return chain.links[wanted[0] : wanted[-1] + 1]


def as_one(verdicts: Sequence[Verdict]) -> Verdict:
    """Under the newest log's name and head. `verdicts` are oldest first, then any that is of no log."""
    if len(verdicts) == 1:
        return verdicts[0]
    logs = [verdict for verdict in verdicts if verdict.origin] or verdicts

    witnessed = [verdict.witnessed_entries for verdict in logs if verdict.witnessed_entries is not None]

    def named(verdict: Verdict, found: list[Finding]) -> list[Finding]:
        return [in_log(verdict.origin, it) for it in found] if verdict.origin else found

    return replace(
        logs[-1],
        ok=all(verdict.ok for verdict in verdicts),
        anchored=all(verdict.anchored for verdict in logs),
        witnessed_entries=sum(witnessed) if witnessed else None,
        findings=[finding for verdict in verdicts for finding in named(verdict, verdict.findings)],
        warnings=[warning for verdict in verdicts for warning in named(verdict, verdict.warnings)],
        **{name: sum(getattr(verdict, name) for verdict in logs) for name in _SUMMED},
    )
