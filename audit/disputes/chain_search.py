"""A search for rounds over a chain of logs: log by log, each match with what later logs add to it."""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice

from msgspec import Struct

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Link
from housebook.audit.controls.office_index import round_key
from housebook.audit.controls.proposals import adjustments_among
from housebook.audit.controls.tables import MAX_LATE_DAYS
from housebook.audit.disputes import search
from housebook.audit.disputes.across_logs import (
    follow_sequels,
    gaps_after,
    is_carried_over,
    later_adjustments,
    merged,
)
from housebook.audit.disputes.recorded_view import sound_standing
from housebook.audit.disputes.replay import replay
from housebook.audit.disputes.search import Match, Query
from housebook.audit.log.findings import Finding, in_log
from housebook.audit.log.times import Period
from housebook.engine.errors import Damage, Refusal, message_of


class Page(Struct):
    matches: list[Match]
    next: str | None  # the cursor of the following page, if there is one
    findings: list[Finding]  # damaged rounds that were passed over, and might have matched
    proved: bool  # as `is_proved` has it


def page(
    chain: Chain, query: Query, limit: int, after: str | None = None, *, newest_first: bool = False
) -> Page:
    findings: list[Finding] = []
    found = list(islice(matches(chain, query, findings, after, newest_first=newest_first), limit + 1))
    last = found[limit - 1] if len(found) > limit else None
    following = f"{last.cursor}.{_tag(last.origin)}" if last else None
    return Page(found[:limit], following, findings, is_proved(chain, query))


def matches(
    chain: Chain,
    query: Query,
    findings: list[Finding],
    after: str | None = None,
    *,
    newest_first: bool = False,
) -> Iterator[Match]:
    """Matching seats, log by log. Damaged rounds go into `findings`."""
    links = _searched(chain, query)
    if query.table is not None and not any(query.table in link.history.table_names for link in links[::-1]):
        chain.newest.history.require_table(query.table)  # a mistyped one is refused, not just found empty
    findings += chain.damaged
    resumed = None
    if after is not None:
        resumed, after = _read_cursor(chain, after)
        passed = chain.after(resumed) if newest_first else chain.links[: chain.links.index(resumed)]
        links = [link for link in links if link not in passed]
    for link in links[:: -1 if newest_first else 1]:
        known = len(findings)
        place = after if link is resumed else None
        try:
            for match in search.search(link.log, query, findings, place, newest_first=newest_first):
                _name_the_log(chain, link, findings, known)
                match = _with_later_logs(chain, link, match, findings)
                known = len(findings)
                yield match
        except Damage as damage:
            if chain.alone:
                raise
            findings.append(Finding(damage.code, None, None, message_of(damage)))
        _name_the_log(chain, link, findings, known)


def _name_the_log(chain: Chain, link: Link, findings: list[Finding], first: int) -> None:
    if not chain.alone:
        findings[first:] = [in_log(link.origin, finding) for finding in findings[first:]]


def _searched(chain: Chain, query: Query) -> list[Link]:
    """A round that was dealt by hand in the period may have been recorded after a rollover."""
    links = chain.covering(query.period)
    for link in chain.covering(search.until_later(query.period, MAX_LATE_DAYS * 86_400)):
        with suppress(Damage):  # which is a finding of its own
            if link not in links and link.has_recorded_rounds:
                links = [*links, link]
    return links


def _with_later_logs(chain: Chain, link: Link, match: Match, findings: list[Finding]) -> Match:
    if later := list(later_adjustments(chain, link, match.started.round, [match.seat], findings)):
        records = merged([*(record for _, record in match.adjustments), *later])
        match.adjustments = adjustments_among(records)
    name = match.started.round
    if match.paid is not None and any(
        it.holds_sequels(round_key(name, link.origin)) for it in chain.after(link)
    ):
        replayed = replay(link.log, name, link.history)
        follow_sequels(replayed, link.origin, chain.after(link))
        standing = sound_standing(replayed)
        match.settled, match.paid = standing.result.seats[match.seat - 1], standing.paid[match.seat - 1]
    match.carried_over = is_carried_over(link, (match.ended or match.started).seq)
    return match


def _tag(origin: str) -> str:
    return sha256(origin.encode()).hexdigest()[:8]


def _read_cursor(chain: Chain, cursor: str) -> tuple[Link, str]:
    """The log that it is of, and the place in that log. One from release 1.0 names no log."""
    place, _, tag = cursor.rpartition(".")
    if "." not in place:
        return chain.chosen or chain.newest, cursor
    for link in chain.links:
        if _tag(link.origin) == tag:
            return link, place
    raise Refusal("bad_cursor", f"{cursor[:40]!r} is no cursor of the logs that are searched. Begin again.")


def is_proved(chain: Chain, query: Query) -> bool:
    try:
        return all(search.is_proved(link.log, query) for link in _searched(chain, query))
    except Damage:  # which the search itself has met
        return False


def gaps_of(chain: Chain, query: Query) -> list[Gap]:
    """Those in the period, and any log that is missing since, which may have adjusted its rounds."""
    if chain.chosen:
        return gaps_after(chain, chain.chosen)
    since = chain.gaps(Period(query.period.start))
    return [gap for gap in since if gap.kind == "log_missing" or gap.touches(query.period)]


def similar_players(chain: Chain, player: str) -> list[str] | None:
    """For a reference that never played: a few that are like it. None if it did play."""
    links = chain.covering(Period())[::-1]
    if any(search.has_played(link.log, player) for link in links):
        return None
    return search.similar_players([link.log for link in links], player)
