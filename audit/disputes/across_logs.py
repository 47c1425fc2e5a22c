"""Rounds in a chain of logs. A round is known by its origin and its id, and any later log may adjust it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Link
from housebook.audit.controls.history import SEATS
from housebook.audit.controls.office_index import seat_key
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.disputes import complaints
from housebook.audit.disputes.replay import Replay, as_finding, follow_in_later_log, replay, sequels
from housebook.audit.log.findings import Finding
from housebook.audit.log.records import ROUND_ROWS, RoundRecord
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


def later_adjustments(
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
    if round_id.isdecimal():
        message = Hinted(
            f"{round_id[:60]!r} is no round's id, such as main-7. ",
            "If it is a table's own number for a round, search by that. ",
            Hint.FIND_ROUND,
        )
        raise Refusal("no_such_round", message)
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
        later = later_adjustments(chain, link, round_id, SEATS, replayed.findings)
        replayed.adjustments = merged([*replayed.adjustments, *later])
        with as_finding(replayed.findings, round_id):
            replayed.complaints = complaints.of_round_since(chain, link, round_id)
        follow_sequels(replayed, link.origin, chain.after(link))
        replayed.findings += chain.damaged
        # Unless its log was named, a missing one may hold another round of this id.
        replayed.gaps = gaps_after(chain, link) if named else chain.gaps()
        replayed.carried_over = is_carried_over(link, (replayed.ended or replayed.started).seq)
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


def is_carried_over(link: Link, seq: int) -> bool:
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
