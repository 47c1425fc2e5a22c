"""Searching for rounds, in one log or the whole chain."""

import json
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Logs, LogSpan, read_chain
from housebook.audit.disputes import chain_search
from housebook.audit.disputes.search import Query
from housebook.audit.log.entries import LogCreated
from housebook.audit.log.findings import Finding
from housebook.present.disputes import found
from housebook.present.disputes.search_query import read_query
from housebook.present.disputes.typed_times import times_line
from housebook.server.operations.base import READERS, Call, Spool, reads
from housebook.server.operations.scope import Scope


class SearchSummary(NamedTuple):
    """What a search says besides its matches."""

    created: LogCreated
    alone: bool
    logs: list[LogSpan]
    gaps: list[Gap]
    seats: int
    findings: list[Finding]
    times: str | None  # what the typed times were taken to mean
    similar: list[str] | None  # None unless the player is unknown
    proved: bool


@reads(*READERS)
async def find_every_round(
    call: Call, scope: Scope, facts: dict[str, str | None], last: int | None
) -> tuple[SearchSummary, Spool]:
    """The spool has a line of JSON for each match, since there may be millions."""
    spool, is_brief = call.spool(), last or facts.get("player") or facts.get("day")
    run = call.host.short_job if is_brief else call.host.job
    return await run(_find_into, spool.path, scope.logs(call), facts, last), spool


def _find_into(file: Path, logs: Logs, facts: dict[str, str | None], last: int | None) -> SearchSummary:
    def job(chain: Chain) -> SearchSummary:
        calendar, created = chain.calendar, chain.created
        query, findings, count = read_query(calendar, **facts), list[Finding](), 0
        with file.open("w", encoding="ascii") as spool:
            for match in islice(chain_search.matches(chain, query, findings, newest_first=bool(last)), last):
                print(json.dumps(found.match_json(match, calendar, created.mode)), file=spool)
                count += 1
        similar, proved = None, chain_search.is_proved(chain, query)
        if query.player is not None and not count and not findings:
            similar = chain_search.similar_players(chain, query.player)
            proved = proved if similar is None else chain_search.is_proved(chain, Query(player=query.player))
        spans = [] if chain.alone else [link.span for link in chain.covering(query.period)]
        gaps, times = chain_search.gaps_of(chain, query), times_line(calendar, query.period, query.window)
        return SearchSummary(created, chain.alone, spans, gaps, count, findings, times, similar, proved)

    return read_chain(logs, job)
