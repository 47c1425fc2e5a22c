"""Rounds in a chain of logs. A round is known by its origin and its id, and any later log may adjust it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice

from msgspec import Struct

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Link
from housebook.audit.controls.history import SEATS
from housebook.audit.controls.office_index import round_key, seat_key
from housebook.audit.controls.proposals import ChangeRecord, adjustments_among
from housebook.audit.controls.tables import MAX_LATE_DAYS
from housebook.audit.disputes import complaints, search
from housebook.audit.disputes.recorded_view import sound_standing
from housebook.audit.disputes.replay import Replay, as_finding, follow_in_later_log, replay, sequels
from housebook.audit.disputes.search import Match, Query
from housebook.audit.log.findings import Finding, in_log
from housebook.audit.log.records import ROUND_ROWS, RoundRecord
from housebook.audit.log.times import Period
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hint, Hinted

# Adjustments


def merged(records: Iterable[ChangeRecord]) -> list[ChangeRecord]:
    """One that was pending at a rollover is in both logs, and only the later knows its fate.

    A restore gives out the ids of lost proposals again, so an id alone does not tell two apart.
    """
    known: dict[tuple[str, str], ChangeRecord] = {}
    for record in records:
        key = record.proposal.change, record.proposal.time
        if key not in known or known[key].status == "pending":
            known[key] = record
    return list(known.values())


def adjustments_in(link: Link, origin: str, round_id: str, seats: Iterable[int]) -> list[ChangeRecord]:
    """Those that one log holds for a round of the log `origin`."""
    named = None if origin == link.origin else origin
    held = [seat for seat in seats if link.holds_adjustments(seat_key(round_id, seat, named))]
    ids = [name for seat in held for name in link.history.adjustment_ids(round_id, seat, named)]
    return [link.history.change(name) for name in sorted(ids, key=lambda name: int(name[1:]))]


def _later_adjustments(
    chain: Chain, link: Link, round_id: str, seats: Iterable[int], findings: list[Finding]
) -> Iterator[ChangeRecord]:
    for later in chain.after(link):
        try:
            yield from adjustments_in(later, link.origin, round_id, seats)
        except Damage as damage:
            message = Hinted(
                f"The adjustments in the log {later.origin} cannot be read. ", message_of(damage)
            )
            if (finding := Finding(damage.code, None, None, message)) not in findings:
                findings.append(finding)


def gaps_after(chain: Chain, link: Link) -> list[Gap]:
    """Those that could hide an adjustment to a round of this log."""
    return [gap for gap in chain.gaps() if gap.origin is None or gap.origin not in link.header.earlier]


def earlier_round(origin: str | None, round_id: str, chain: Chain) -> RoundRecord | None:
    """For an adjustment. None if it may lie in a log, or a tail, that is missing or damaged."""
    link = next((link for link in chain.links if link.origin == origin), None)
    with suppress(Damage):
        if link and link.holds_round(round_id):
            return link.history.round(round_id)
        if link and not any(gap.origin == origin for gap in chain.gaps()):
            message = Hinted(f"The log {origin} has no round {round_id[:60]!r}. ", Hint.FIND_ROUND)
            raise Refusal("no_such_round", message)
    return None


# Replay


def replays(chain: Chain, round_id: str) -> list[tuple[Link, Replay]]:
    """The round of that id in each log that has one, oldest first."""
    named = chain.newest if chain.alone else chain.chosen
    links = [named] if named else [link for link in chain.links if may_hold(link, round_id)]
    if not links:
        gaps = (f"{gap.message} " for gap in chain.gaps())
        message = Hinted(
            *gaps, f"None of the logs that were read has a round {round_id[:60]!r}. ", Hint.FIND_ROUND
        )
        raise Refusal("no_such_round", message)
    found = []
    for link in links:
        replayed = replay(link.log, round_id, link.history)
        later = _later_adjustments(chain, link, round_id, SEATS, replayed.findings)
        replayed.adjustments = merged([*replayed.adjustments, *later])
        with as_finding(replayed.findings, round_id):
            replayed.complaints = complaints.of_round_since(chain, link, round_id)
        follow_sequels(replayed, link.origin, chain.after(link))
        replayed.findings += chain.damaged
        # Unless its log was named, a missing one may hold another round of this id.
        replayed.gaps = gaps_after(chain, link) if named else chain.gaps()
        replayed.carried_over = _is_carried_over(link, (replayed.ended or replayed.started).seq)
        found.append((link, replayed))
    return found


def follow_sequels(replayed: Replay, origin: str, later: Iterable[Link]) -> None:
    """A round that was dealt by hand may be paid, or have its cards corrected, after a rollover."""
    for link in later if replayed.standing else ():
        follow_in_later_log(replayed, sequels(link.history, replayed.started.round, origin))


def may_hold(link: Link, round_id: str) -> bool:
    try:
        return link.holds_round(round_id)
    except Damage as damage:
        if any(link.log.rows(ROUND_ROWS, [round_id])):
            return True  # the replay tells what it can, with the damage
        message = f"The log {link.origin} is damaged, so nobody can tell whether it has {round_id[:60]!r}. "
        raise Damage(damage.code, Hinted(message, message_of(damage))) from None


def _is_carried_over(link: Link, seq: int) -> bool:
    return link.cut is None or seq < link.cut.size


def one_replay(chain: Chain, round_id: str) -> tuple[Link, Replay]:
    """For an answer that is about one round. Of several, none is picked."""
    found = replays(chain, round_id)
    if len(found) > 1:
        shown = chain.calendar.shown
        each = "; ".join(f"{link.origin}, played at {shown(it.started.time)}" for link, it in found)
        message = Hinted(f"{len(found)} logs have a round {round_id}: {each}. ", Hint.GIVE_ORIGIN)
        raise Refusal("ambiguous_round", message)
    return found[0]


# Search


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
    if later := list(_later_adjustments(chain, link, match.started.round, [match.seat], findings)):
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
    match.carried_over = _is_carried_over(link, (match.ended or match.started).seq)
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
