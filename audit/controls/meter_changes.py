"""Four eyes on a jackpot meter: an opening balance, a correction, or a move to another meter.

Tables play on while a proposal waits. So a correction or a move is an amount to add or take, and is
worked out against the meter as it stands at the approval, which records it before and after.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from housebook.audit.controls.meters import has_room, held, open_bets, too_much
from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log.entries import (
    AnyEntry,
    Change,
    ChangeApproved,
    ChangeRejected,
    MeterChange,
    MeterProposed,
    Proposal,
    RoundProposal,
)
from housebook.engine.money import MAX_UNITS
from housebook.engine.round import Meter
from housebook.engine.rules import MILLION

EMPTY = Meter(0, 0)

Obstacle = tuple[str, str]  # a code and a message


def proposed(state: State, entry: MeterProposed, flag: OnViolation) -> None:
    state.check_adjustment_id(entry.change, flag)
    if entry.seen != state.meters.get(entry.key_of(entry.meter)):
        flag("meter_mismatch", f"{entry.change} does not give the meter {entry.meter} as it then stood.")
    if fault := next(faults(state, entry), None):
        flag(*fault)
    state.adjustments_made += 1
    state.changes[entry.change] = Change(entry)


def approved(state: State, proposal: Proposal, entry: ChangeApproved, flag: OnViolation) -> None:
    """For the approval of any proposal, since no other kind may say that it changed a meter."""
    if not isinstance(proposal, MeterProposed):
        if entry.meters:
            flag("meter_mismatch", f"{entry.change} is no change to a meter, but its approval records one.")
        return
    if found := obstacle(state, proposal):
        flag(*found)
    elif entry.meters != effect(state, proposal):
        flag("meter_mismatch", f"The meters are not recorded as {entry.change} changes them.")
    for change in entry.meters:
        if change.after is None:
            state.meters.pop(proposal.key_of(change.name), None)
        else:
            state.meters[proposal.key_of(change.name)] = change.after


def effect(state: State, proposal: MeterProposed) -> tuple[MeterChange, ...]:
    """What an approval now would do, if there is no `obstacle`. The meter that gives comes first."""
    before = state.meters.get(proposal.key_of(proposal.meter))
    amount = Meter(proposal.amount or 0, 0, proposal.reserve)
    if proposal.to is None:
        return (MeterChange(proposal.meter, before, _sum(before, amount)),)
    other = state.meters.get(proposal.key_of(proposal.to))
    if proposal.amount is None:
        # With no balance, rather than one of zero, the house seeds it again if a table still plays for it.
        return MeterChange(proposal.meter, before), MeterChange(proposal.to, other, _sum(other, before))
    taken = replace(amount, amount=-amount.amount, reserve=-amount.reserve)
    return (
        MeterChange(proposal.meter, before, _sum(before, taken)),
        MeterChange(proposal.to, other, _sum(other, amount)),
    )


def _sum(first: Meter | None, second: Meter | None) -> Meter:
    one, other = first or EMPTY, second or EMPTY
    units, millionths = divmod(one.millionths + other.millionths, MILLION)
    reserved, reserve_millionths = divmod(one.reserve_millionths + other.reserve_millionths, MILLION)
    reserve = one.reserve + other.reserve + reserved
    return Meter(one.amount + other.amount + units, millionths, reserve, reserve_millionths)


def obstacle(state: State, proposal: MeterProposed) -> Obstacle | None:
    """Why it cannot be approved now."""
    return next(faults(state, proposal), None) or next(_lowered_under_bets(state, proposal), None)


def faults(state: State, proposal: MeterProposed) -> Iterator[Obstacle]:
    """Why it cannot be made as the meters now stand. Only the first is of use."""
    yield from _malformed(proposal)
    name, money = proposal.meter, proposal.money
    meter = state.meters.get(proposal.key_of(name))
    if proposal.action == "open" and meter:
        what = f"The meter {name} already has a balance, of {money.labelled(meter.amount)}"
        yield "meter_in_use", f"{what}. Propose a correction instead."
    if proposal.action != "open" and not meter:
        what = f"The meter {name} has no balance in {money.code}"
        yield "no_such_meter", f"{what}. It gets one from an opening balance, or from its first bet."
    for change in effect(state, proposal):
        before, after = change.before or EMPTY, change.after or EMPTY
        if min(after.amount, after.reserve) < 0:
            has = f"{money.labelled(before.amount)}, with a reserve of {money.text(before.reserve)}"
            yield "meter_below_zero", f"The meter {change.name} holds only {has}."
        if held(after) > held(before) and not has_room(state, proposal.key_of(change.name), after):
            yield "meter_full", too_much(change.name, money)


def _malformed(proposal: MeterProposed) -> Iterator[Obstacle]:
    action, amounts = proposal.action, (proposal.amount or 0, proposal.reserve)
    if proposal.to == proposal.meter:
        yield "bad_meter_change", f"The meter {proposal.meter} cannot be moved to itself."
    elif (action == "move") != (proposal.to is not None):
        yield "bad_meter_change", "A move, and nothing else, names another meter to move to."
    if proposal.amount is None and (action != "move" or proposal.reserve):
        yield "bad_amount", "Give an amount."
    if max(map(abs, amounts)) > MAX_UNITS:
        yield "bad_amount", f"An amount is above the limit of {proposal.money.labelled(MAX_UNITS)}."
    if action != "correct" and min(amounts) < 0:
        yield "bad_amount", "Only a correction can be below zero."
    if action == "open" and not proposal.amount:
        yield "bad_amount", "An opening balance must be above zero."
    if proposal.amount is not None and not any(amounts):
        yield "bad_amount", "Give an amount other than zero, for the meter or for its reserve."


def _lowered_under_bets(state: State, proposal: MeterProposed) -> Iterator[Obstacle]:
    """Players bet on what the meter showed. One with no balance shows its reset."""
    for change in effect(state, proposal):
        rounds = [
            bets.round
            for bets in open_bets(state, proposal.key_of(change.name))
            if _shown(change.after, bets.terms.reset) < _shown(change.before, bets.terms.reset)
        ]
        if rounds:
            more = f" and {len(rounds) - 5} more" if rounds[5:] else ""
            yield (
                "meter_in_play",
                f"This lowers the meter {change.name}, and bets on it are still open in "
                f"{', '.join(sorted(rounds)[:5])}{more}. Let them finish; suspend the tables if need be.",
            )


def _shown(meter: Meter | None, reset: int) -> int:
    return meter.amount if meter else reset


class MeterDecision(NamedTuple):
    """A decision that changed meters: an approval, or the rejection of a prize."""

    proposal: MeterProposed | RoundProposal
    decision: ChangeApproved | ChangeRejected


def meter_decision(state: State, entry: AnyEntry) -> MeterDecision | None:
    """`state` is as it stood before the entry."""
    if isinstance(entry, ChangeApproved | ChangeRejected) and entry.meters:
        made = change.proposal if (change := state.changes.get(entry.change)) else None
        if isinstance(made, MeterProposed | RoundProposal):
            return MeterDecision(made, entry)
    return None
