"""Statistical tests of the cards that a log's rounds were dealt."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.server.operations.base import READERS, Call, reads
from housebook.server.operations.scope import Scope

if TYPE_CHECKING:
    from housebook.analysis.rng.battery import Battery
    from housebook.compliance.shuffle import Sample


class ShuffleReply(NamedTuple):
    """In plain values, so that the service need not load the statistics to pass it on."""

    verdict: dict[str, Any]
    rows: list[tuple[str, str, str, str]]
    summary: str
    gaps: tuple[Gap, ...] = ()
    alone: bool = True
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, battery: "Battery", significance: float) -> "ShuffleReply":
        from housebook.present.maths import rng

        verdict = battery.verdict(significance)
        return cls(rng.verdict_json(verdict), rng.rows(verdict), rng.summary(verdict))


@reads(*READERS)
async def judge_shuffle(
    call: Call,
    scope: Scope,
    start: str | None,
    end: str | None,
    significance: float,
    table: str | None = None,
) -> ShuffleReply:
    return await call.host.job(_judged, scope.logs(call), start, end, significance, table, call.progress)


def _judged(
    logs: Logs,
    start: str | None,
    end: str | None,
    significance: float,
    table: str | None,
    progress: Callable[[int, int], None] | None,
) -> ShuffleReply:
    from housebook.compliance.shuffle import sample_chain

    def job(chain: Chain) -> ShuffleReply:
        period = chain.calendar.period(start, end)
        reply = _reply(sample_chain(chain, period, progress, table), significance, table)
        return reply._replace(gaps=tuple(chain.gaps(period)), alone=chain.alone)

    return read_chain(logs, job)


def _reply(sample: "Sample", significance: float, table: str | None) -> ShuffleReply:
    from housebook.analysis.rng.recorded import TESTS
    from housebook.present.maths import rng

    if not (table and sample.tables_by_hand):
        return ShuffleReply.of(sample.seeded, significance)._replace(
            notes=rng.left_out(sample.tables_by_hand)
        )
    verdict, notes = sample.recorded.verdict(significance)
    misdeals = sample.tables_by_hand.total() - sample.recorded.rounds
    notes = [*rng.about_recorded(table, misdeals, sample.seeded.rounds), *notes]
    as_json = rng.verdict_json(verdict) | {"recorded": True}
    return ShuffleReply(as_json, rng.rows(verdict, TESTS), rng.summary(verdict), notes=tuple(notes))
