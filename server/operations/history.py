"""Search, replay, statements, dispute files and reports, over one log or the whole chain."""

import json
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Logs, LogSpan, read_chain
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.disputes import across_logs, dispute_file
from housebook.audit.disputes.replay import Replay, sequels
from housebook.audit.disputes.search import Query
from housebook.audit.log.entries import LogCreated, RoundVoided, read_round_id, table_of
from housebook.audit.log.findings import Finding
from housebook.engine.notation import Language
from housebook.language.words import Words
from housebook.present.disputes import found
from housebook.present.disputes.replay_reply import ReplayReply
from housebook.present.disputes.story import story_json
from housebook.present.disputes.typed_times import times_line
from housebook.server.operations.base import READERS, Call, Spool, reads

T = TypeVar("T")


class Scope(NamedTuple):
    """Which of a casino's logs to read. By default, those that were given, or the service's current one."""

    chain: bool = False
    origin: str | None = None

    def logs(self, call: Call, later: Sequence[Path] = ()) -> Logs:
        return Logs(tuple(call.host.paths), self.chain, self.origin, tuple(later))


# Search


class Found(NamedTuple):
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
) -> tuple[Found, Spool]:
    """The spool has a line of JSON for each match, since there may be millions."""
    spool, is_brief = call.spool(), last or facts.get("player") or facts.get("day")
    run = call.host.short_job if is_brief else call.host.job
    return await run(_find_into, spool.path, scope.logs(call), facts, last), spool


def _find_into(file: Path, logs: Logs, facts: dict[str, str | None], last: int | None) -> Found:
    def job(chain: Chain) -> Found:
        calendar, created = chain.calendar, chain.created
        query, findings, count = found.read_query(calendar, **facts), list[Finding](), 0
        with file.open("w", encoding="ascii") as spool:
            for match in islice(across_logs.matches(chain, query, findings, newest_first=bool(last)), last):
                print(json.dumps(found.match_json(match, calendar, created.mode)), file=spool)
                count += 1
        similar, proved = None, across_logs.is_proved(chain, query)
        if query.player is not None and not count and not findings:
            similar = across_logs.similar_players(chain, query.player)
            proved = proved if similar is None else across_logs.is_proved(chain, Query(player=query.player))
        spans = [] if chain.alone else [link.span for link in chain.covering(query.period)]
        gaps, times = across_logs.gaps_of(chain, query), times_line(calendar, query.period, query.window)
        return Found(created, chain.alone, spans, gaps, count, findings, times, similar, proved)

    return read_chain(logs, job)


# One round


async def _look_up(call: Call, logs: Logs, look: Callable[[Chain], T]) -> T:
    return await call.host.in_reader(read_chain, logs, look, call.host.now)


@reads(*READERS)
async def replay_rounds(
    call: Call, scope: Scope, rounds: list[str], later: list[Path] | None = None
) -> list[list[ReplayReply]]:
    """For each id, its round in each log that has one."""

    def look(chain: Chain) -> list[list[ReplayReply]]:
        each = (across_logs.replays(chain, read_round_id(typed)) for typed in rounds)
        return [[story_json(replayed, link.log.created) for link, replayed in fits] for fits in each]

    return await _look_up(call, scope.logs(call, later or ()), look)


@reads(*READERS)
async def replay_round(call: Call, scope: Scope, round: str) -> ReplayReply:
    def look(chain: Chain) -> ReplayReply:
        link, replayed = across_logs.one_replay(chain, round)
        return story_json(replayed, link.log.created)

    return await _look_up(call, scope.logs(call), look)


class RoundFile(NamedTuple):
    content: bytes
    round: str
    origin: str
    findings: list[Finding]
    gaps: list[Gap]
    notes: list[str]  # for whoever hands it on


def _round_file(content: bytes, origin: str, replayed: Replay, notes: Sequence[str] = ()) -> RoundFile:
    return RoundFile(content, replayed.started.round, origin, replayed.findings, replayed.gaps, list(notes))


def _for_asker(call: Call, scope: Scope, round: str) -> Scope:
    """A dealer is held to its own tables. It knows nothing of rollovers, so every log is read for it."""
    user = call.host.floor.state.users.get(call.by) if call.by else None
    if user is None or user.role != "dealer":
        return scope
    check_role(call.host.floor.state, call.by, ("dealer",), refuse, table_of(round))
    return scope._replace(chain=True)


@reads(*READERS, "dealer")
async def write_statement(
    call: Call, scope: Scope, round: str, seat: int, language: Language, later: list[Path] | None = None
) -> RoundFile:
    from housebook.present.disputes.statement import statement

    def look(chain: Chain) -> RoundFile:
        link, replayed = across_logs.one_replay(chain, round)
        page = statement(link.log.created, replayed, seat, Words(language))
        return _round_file(page.encode(), link.origin, replayed)

    return await _look_up(call, _for_asker(call, scope, round).logs(call, later or ()), look)


@reads(*READERS, "dealer")
async def export_round(call: Call, scope: Scope, round: str) -> RoundFile:
    def look(chain: Chain) -> RoundFile:
        link, replayed = across_logs.one_replay(chain, round)
        content, notes = dispute_file.export(link.log, replayed), _notes(replayed)
        later = chain.after(link) if replayed.standing else ()
        if any(sequels(it.history, replayed.started.round, link.origin) for it in later):
            notes.append("It lacks what followed this round in a later log. `housebook replay` shows that.")
        if dispute_file.awaits_witnesses(link.log, content):
            notes.append("No witness has cosigned this round yet. Export it again once they have.")
        return _round_file(content, link.origin, replayed, notes)

    return await _look_up(call, _for_asker(call, scope, round).logs(call), look)


def _notes(replayed: Replay) -> list[str]:
    notes = []
    if len(replayed.started.seats) > 1:
        notes.append("It shows every seat's reference and cards, so it is for a regulator and not a player.")
    if isinstance(replayed.ended, RoundVoided):
        notes.append("It shows the staff's reason for the void, which the player's statement does not.")
    if replayed.adjustments:
        names = ", ".join(record.proposal.change for record in replayed.adjustments)
        notes.append(f"It does not hold this round's adjustments ({names}). `housebook replay` lists them.")
    return notes


# Reports


class ReportFile(NamedTuple):
    content: bytes
    media_type: str
    findings: list[Finding]
    no_activity: bool
    gaps: list[Gap]
    alone: bool


class ReportRequest(NamedTuple):
    """As it was typed."""

    name: str
    format: str
    start: str | None = None
    end: str | None = None
    day: str | None = None
    table: str | None = None
    width: int | None = None  # a terminal's
    wait: bool = True  # for a slow first analysis


@reads(*READERS)
async def make_report(call: Call, scope: Scope, asked: ReportRequest) -> ReportFile:
    return await call.host.job(report_file, scope.logs(call), asked)


def report_file(logs: Logs, asked: ReportRequest) -> ReportFile:
    from housebook.present.reports import MEDIA_TYPES, render
    from housebook.reports import build

    made = build(logs, asked.name, asked.start, asked.end, asked.day, asked.table, wait=asked.wait)
    content, media_type = render(made, asked.format, width=asked.width), MEDIA_TYPES[asked.format]
    return ReportFile(content, media_type, made.findings, made.no_activity, made.gaps, not made.chain)
