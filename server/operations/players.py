"""A player's rounds as a game server may see them: at its own tables, with none of the staff's words."""

from msgspec.structs import replace

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.disputes.search import Query
from housebook.audit.log import times
from housebook.audit.log.entries import table_of
from housebook.audit.log.findings import Finding
from housebook.engine.errors import Refusal
from housebook.present.disputes.found import MatchesReply
from housebook.server.operations.base import Call
from housebook.server.operations.scope import Scope

RECENT_DAYS = 90  # unless a start or a log is given


async def player_rounds(
    call: Call, origin: str | None, query: Query, limit: int, after: str | None, newest_first: bool
) -> MatchesReply:
    from housebook.server.jobs import find_rounds

    state = call.host.floor.state
    check_role(state, call.by, ("dealer",), refuse, query.table)
    if not query.player:
        raise Refusal("player_needed", "A dealer may list only one player's rounds. Give `player`.")
    user = state.users.get(call.by)  # none for a test log's tester, who deals everywhere
    query = replace(query, among=frozenset(user.tables) if user else None, by_index=True)
    if not (query.period.start or origin):
        start = times.later(query.period.end or call.host.now or times.now(), -RECENT_DAYS * 86_400)
        query = replace(query, period=query.period._replace(start=start))
    logs = Scope(True, origin).logs(call)
    found = await call.host.short_job(find_rounds, logs, query, limit, after, newest_first)
    for item in found["items"]:
        item["void_reason"], item["adjustments"] = None, []
    found["findings"] = [_without_other_tables(it, query) for it in found["findings"]]
    return found


def _without_other_tables(finding: Finding, query: Query) -> Finding:
    if query.among is None or table_of(finding.round or "") in query.among:
        return finding
    return Finding(finding.code, None, None, "A log is damaged, so a round may be left out.")
