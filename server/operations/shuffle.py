"""Statistical tests of the cards that a log's rounds were dealt."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from housebook.audit.log.reader import read
from housebook.server.operations.base import READERS, Call, reads

if TYPE_CHECKING:
    from housebook.analysis.rng.battery import Battery


class ShuffleReply(NamedTuple):
    """In plain values, so that the service need not load the statistics to pass it on."""

    verdict: dict[str, Any]
    rows: list[tuple[str, str, str, str]]
    summary: str

    @classmethod
    def of(cls, battery: "Battery", significance: float) -> "ShuffleReply":
        from housebook.present.maths import rng

        verdict = battery.verdict(significance)
        return cls(rng.verdict_json(verdict), rng.rows(verdict), rng.summary(verdict))


@reads(*READERS)
async def judge_shuffle(call: Call, start: str | None, end: str | None, significance: float) -> ShuffleReply:
    return await call.host.job(_judged, call.host.path, start, end, significance, call.progress)


def _judged(
    path: Path,
    start: str | None,
    end: str | None,
    significance: float,
    progress: Callable[[int, int], None] | None,
) -> ShuffleReply:
    from housebook.compliance.shuffle import sample_log

    battery = read(path, lambda log: sample_log(log, log.calendar.period(start, end), progress))
    return ShuffleReply.of(battery, significance)
