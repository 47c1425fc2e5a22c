"""What would make a careful person say no to a proposal, and the account of the seat that it adjusts."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.controls.history import History
from housebook.audit.controls.office_index import seat_key
from housebook.audit.controls.proposals import ChangeRecord, adjustments_among
from housebook.audit.disputes import owed
from housebook.audit.disputes.across_logs import adjustments_in, follow_sequels, gaps_after, may_hold, merged
from housebook.audit.disputes.replay import Replay, replay_alone
from housebook.audit.log.access import path_of
from housebook.audit.log.entries import AdjustmentProposed, ChangeProposed, MeterProposed, RoundVoided
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.language.plurals import first_few
from housebook.reports.meters import MeterEffect, meter_change_warnings, meter_effects
from housebook.reports.recorded import for_approver
from housebook.reports.table_warnings import rule_change_warnings

OTHERS_SHOWN = 20  # of a seat's adjustments, the latest


class SeatAccount(NamedTuple):
    """The seat that an adjustment is for, leaving that adjustment out. Amounts are in the smallest unit."""

    player: str
    currency: Currency
    net: int | None  # as recorded
    adjusted: int  # by its other approved adjustments
    owed: int | None  # by the replay, after those; None if it cannot tell


class Cautions(NamedTuple):
    warnings: list[str]
    account: SeatAccount | None = None
    others: tuple[ChangeRecord, ...] = ()  # the seat's other adjustments, so that none is paid twice
    count_of_others: int = 0
    meters: tuple[MeterEffect, ...] = ()
    elsewhere: tuple[str, ...] = ()  # the ids of those others that only an earlier log holds
    round_facts: tuple[tuple[str, str], ...] = ()


def cautions(history: History, record: ChangeRecord, *, all_others: bool = False) -> Cautions:
    """It refuses nothing, so it can follow a write. What it could not check is itself a warning."""
    made, found = record.proposal, Cautions([])
    try:
        if isinstance(made, AdjustmentProposed):
            found = _of_adjustment(history, record, made, all_others)
        elif isinstance(made, ChangeProposed):
            found = Cautions(list(rule_change_warnings(history, record, made)))
        elif isinstance(made, MeterProposed):
            warnings = meter_change_warnings(history, made) if record.is_waiting else ()
            found = Cautions(list(warnings), meters=meter_effects(history, record, made))
        else:
            facts, doubts = for_approver(history, made)
            found = Cautions(doubts if record.is_waiting else [], round_facts=tuple(facts))
        if record.is_waiting and (user := history.state.users.get(made.by)) and user.disabled:
            found.warnings.insert(0, f"{made.by}, who proposed this, has since been disabled")
    except Refusal as refusal:
        found.warnings.append(f"this could not be checked against the log: {refusal.message.rstrip('. ')}")
    if record.status == "pending" and record.across_gap:
        found.warnings.append("this came across a gap in the log, where it may have been decided already")
    return found


def _of_adjustment(history: History, record: ChangeRecord, made: AdjustmentProposed, every: bool) -> Cautions:
    ids = history.adjustment_ids(made.round, made.seat, made.origin)
    latest = (name for name in reversed(ids) if name != made.change)
    others = list(map(history.change, islice(latest, None if every else OTHERS_SHOWN)))[::-1]
    past = _past(history, made)
    adjusted = history.index.adjusted.get(seat_key(made.round, made.seat, made.origin), 0)
    if made.change in history.index.proposals and history.status(made.change) == "approved":
        adjusted -= made.amount
    before, doubts = [], list(past.doubts)
    for earlier in past.adjustments:
        name = earlier.proposal.change
        here = history.change(name) if name in ids else record if name == made.change else None
        if here is None or here.proposal.time != earlier.proposal.time:
            before.append(earlier)
        elif earlier.status == "approved":  # carried over as pending, and so decided in a lost tail
            doubts.append(
                f"{name} was already approved in entries that a restore lost, so may have been paid"
            )
            if name != made.change and here.status != "approved":
                adjusted += getattr(earlier.proposal, "amount", 0)
    account = None
    if past.replay:
        paid = adjustments_among(before)
        adjusted += sum(it.amount for it, _ in owed.approved(paid, past.replay.rules.currency))
        account = _account(past.replay, made, adjusted, doubts)
    count = len(before) + len(ids) - (made.change in history.index.proposals)
    shown = tuple([*before, *others][None if every else -OTHERS_SHOWN :])
    elsewhere = tuple(it.proposal.change for it in before)
    if record.withdrawn:
        return Cautions([], account, shown, count, elsewhere=elsewhere)
    standing = (name for name in reversed(ids) if name != made.change and name not in history.index.withdrawn)
    read = {other.proposal.change: other for other in others}
    live = [read.get(name) or history.change(name) for name in islice(standing, OTHERS_SHOWN)]
    live += [it for it in before[::-1] if not it.withdrawn]
    warnings = [*_repeats(made, live), *(_beyond_what_is_owed(made, account) if account else ()), *doubts]
    return Cautions(warnings, account, shown, count, elsewhere=elsewhere)


class _Past(NamedTuple):
    """An adjustment's round, and what earlier logs than the adjustment's own hold for its seat."""

    replay: Replay | None
    adjustments: list[ChangeRecord]
    doubts: list[str]


def _past(history: History, made: AdjustmentProposed) -> _Past:
    origin = made.origin
    if origin is None:
        return _Past(replay_alone(history, made.round), [], [])

    def look(chain: Chain) -> _Past:
        link, own = chain.link(origin), chain.link(history.log.created.origin)
        between = chain.links[chain.links.index(link) : chain.links.index(own)]
        found = merged(it for log in between for it in adjustments_in(log, origin, made.round, [made.seat]))
        gaps = [gap for gap in gaps_after(chain, link) if gap.origin in own.header.earlier]
        doubts = [f"another adjustment to it could be missing. {gap.message.rstrip('.')}" for gap in gaps]
        if not may_hold(link, made.round):
            return _Past(None, found, [f"the log {origin}, as it was found, has no {made.round}", *doubts])
        replayed = replay_alone(link.history, made.round)
        follow_sequels(replayed, origin, [*between[1:], own])
        return _Past(replayed, found, doubts)

    try:
        return read_chain(Logs.of(path_of(history.log.db), whole=True), look, history.now)
    except Refusal as refusal:
        if refusal.code != "log_missing":
            raise
    doubt = (
        f"{made.round} is in the earlier log {origin}, which was not found, so this log cannot tell what the "
        "seat is owed, or what that log has already given it. Replay it there first"
    )
    return _Past(None, [], [doubt])


def _account(
    replayed: Replay, made: AdjustmentProposed, adjusted: int, doubts: list[str]
) -> SeatAccount | None:
    if made.seat > len(replayed.started.seats):
        doubts.append(f"{made.round} had no seat {made.seat}")
        return None
    seat = owed.account(replayed, made.seat, adjusted)
    if replayed.ended is None and not replayed.findings:
        doubts.append(f"{made.round} was left open, so replay cannot tell what the seat is owed")
    elif seat.owed is None:
        doubts.append(f"{made.round} does not verify, so replay cannot tell what the seat is owed")
    if isinstance(replayed.ended, RoundVoided):
        doubts.append(f"{made.round} was voided, and its stakes were already returned")
    player, net = replayed.started.seats[made.seat - 1].player, seat.paid
    return SeatAccount(player, replayed.rules.currency, net, adjusted, seat.owed)


def _repeats(made: AdjustmentProposed, others: list[ChangeRecord]) -> Iterator[str]:
    def listed(records: list[ChangeRecord]) -> str:
        return first_few(f"{it.proposal.change} ({it.status})" for it in records)

    same = [it for it in others if getattr(it.proposal, "amount", None) == made.amount]
    if same:
        yield f"this repeats {listed(same)}, for the same seat and the same amount"
    if rest := [it for it in others if it not in same]:
        yield f"this seat already has {listed(rest)}, perhaps for the same mistake"


def _beyond_what_is_owed(made: AdjustmentProposed, account: SeatAccount) -> Iterator[str]:
    due, money = account.owed, account.currency.labelled
    if due is None or min(due, 0) <= made.amount <= max(due, 0):
        return
    does = f"pays {money(made.amount)}" if made.amount > 0 else f"takes back {money(-made.amount)}"
    stands = f"was overpaid by {money(-due)}" if due < 0 else f"is owed {money(due) if due else 'nothing'}"
    yield f"this {does}, which is more than is owed: by replay, the seat {stands}"
