"""One round, from whichever log holds it: its replay, a player's statement and its dispute file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.disputes import across_logs, dispute_file
from housebook.audit.disputes.replay import Replay, sequels
from housebook.audit.log.entries import RoundVoided, read_round_id, table_of
from housebook.audit.log.findings import Finding
from housebook.engine.notation import Language
from housebook.language.words import Words
from housebook.present.disputes.replay_reply import ReplayReply, story_json
from housebook.server.operations.base import READERS, Call, reads
from housebook.server.operations.scope import Scope

T = TypeVar("T")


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


def _scope_for_user(call: Call, scope: Scope, round: str) -> Scope:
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

    return await _look_up(call, _scope_for_user(call, scope, round).logs(call, later or ()), look)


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

    return await _look_up(call, _scope_for_user(call, scope, round).logs(call), look)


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
