"""Controls on the money of recorded rounds: what was really paid, prizes that wait, and corrections.

The state keeps a balance only for a seat whose account is not even, so a mispayment is known without its
round. Whether an entry's amounts fit that round is checked by `audit.controls.standing`.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from housebook import games
from housebook.audit.controls.meter_changes import EMPTY
from housebook.audit.controls.office_index import seat_key
from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log.entries import (
    AdjustmentProposed,
    Balance,
    Change,
    ChangeApproved,
    ChangeRejected,
    CorrectionProposed,
    MeterChange,
    MeterShift,
    PrizeProposed,
    RoundEnded,
    RoundPaid,
    RoundProposal,
    RoundStarted,
    SeatAmount,
    table_of,
)
from housebook.engine.jackpot import JACKPOT
from housebook.engine.money import Currency
from housebook.engine.round import Result, Stake
from housebook.engine.rules import Rules


def held_back(result: Result) -> list[int]:
    """Of each seat's net, what waits for a manager: a prize from the meter, and any envy for it."""
    if not (result.meter and result.meter.prizes):
        return [0] * len(result.seats)
    return [sum(it.net + it.stake for it in seat.wagers if it.name == JACKPOT) for seat in result.seats]


def due_at_once(result: Result) -> list[int]:
    return [seat.net - held for seat, held in zip(result.seats, held_back(result), strict=True)]


def paid_at_once(ended: RoundEnded) -> list[int]:
    """Each seat's net as the books have it when a recorded round ends: as stated, or else as due."""
    stated = dict(enumerate(ended.paid))
    return [due if (it := stated.get(at)) is None else it for at, due in enumerate(due_at_once(ended.result))]


def seat_amounts(stakes: Iterable[Stake], amounts: Iterable[int]) -> tuple[SeatAmount, ...]:
    """For the seats whose amount is not zero."""
    pairs = enumerate(zip(stakes, amounts, strict=False), 1)
    return tuple(SeatAmount(seat, it.player, amount, it.reference) for seat, (it, amount) in pairs if amount)


def taken_by_prizes(rules: Rules, result: Result) -> MeterShift | None:
    """What would put the meter where the round would have left it, had no hand won."""
    if not ((move := result.meter) and (terms := games.jackpot(rules))):
        return None
    made_good = move.house - (terms.reset if move.new else 0)  # the house's part, beyond seeding a new meter
    return MeterShift(move.name, move.prizes - made_good - move.released, move.released)


def round_ended(state: State, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
    result, state.to_settle = ended.result, None
    if ended.paid:
        short = [due - paid for due, paid in zip(due_at_once(result), paid_at_once(ended), strict=True)]
        for seat in seat_amounts(started.seats, short):
            _move(state, started.round, None, seat, rules.currency, ended.time)
    if result.meter and result.meter.prizes and (undo := taken_by_prizes(rules, result)):
        state.to_settle = started.round
        state.next_prize = PrizeProposed(
            seq=ended.seq + 1,
            time=ended.time,
            by=started.by,
            v=ended.v,
            change=state.next_adjustment,
            round=started.round,
            money=rules.currency,
            seats=seat_amounts(started.seats, held_back(result)),
            meter=undo,
        )


def prize_proposed(state: State, entry: PrizeProposed, flag: OnViolation) -> None:
    if entry != state.next_prize:
        flag("payout_mismatch", f"{entry.change} is not the prize that the round before it won.")
    state.next_prize = None
    state.adjustments_made += 1
    state.changes[entry.change] = Change(entry)


def correction_proposed(state: State, entry: CorrectionProposed, flag: OnViolation) -> None:
    state.check_adjustment_id(entry.change, flag)
    _require_round(state, entry, flag)
    for change in state.changes.values():
        made = change.proposal
        if isinstance(made, RoundProposal) and (made.round, made.origin) == (entry.round, entry.origin):
            code = "prize_waiting" if isinstance(made, PrizeProposed) else "correction_waiting"
            flag(code, f"{made.change} is waiting for {entry.round}. A manager must decide on that first.")
    state.adjustments_made += 1
    state.changes[entry.change] = Change(entry)


def paid(state: State, entry: RoundPaid, flag: OnViolation) -> None:
    _require_round(state, entry, flag)
    for seat in entry.seats:
        _move(state, entry.round, entry.origin, replace(seat, amount=-seat.amount), entry.money, entry.time)


def _require_round(state: State, entry: RoundPaid | CorrectionProposed, flag: OnViolation) -> None:
    if table_of(entry.round) in state.hand_tables:
        state.check_round(entry.round, entry.origin, flag)
    else:
        flag("wrong_dealing", f"{entry.round} was not dealt by hand.")


def meters_after(state: State, made: RoundProposal, approved: bool) -> tuple[MeterChange, ...]:
    """A rejected prize goes back on its meter, and an approved correction takes or returns one."""
    if made.meter is None or approved == isinstance(made, PrizeProposed):
        return ()
    before = state.meters.get(f"{made.meter.name}/{made.money.code}")
    meter = before or EMPTY
    # Later rounds may have emptied the meter. The house makes good what is then missing.
    amount, reserve = max(0, meter.amount + made.meter.amount), max(0, meter.reserve + made.meter.reserve)
    return (MeterChange(made.meter.name, before, replace(meter, amount=amount, reserve=reserve)),)


def is_handed_over(prize: int, overpaid: int) -> bool:
    """Whether what a seat got beyond its due was its prize. The table's own meter may have shown less."""
    return 0 < prize < 2 * overpaid


def to_pay(state: State, made: RoundProposal) -> tuple[SeatAmount, ...]:
    """The prizes that an approval pays: all but any that the table has handed over already."""

    def overpaid(seat: int) -> int:
        balance = state.balances.get(seat_key(made.round, seat, made.origin))
        return -balance.owed if balance else 0

    prizes = made.seats if isinstance(made, PrizeProposed) else ()
    return tuple(prize for prize in prizes if not is_handed_over(prize.amount, overpaid(prize.seat)))


def decided(
    state: State, made: RoundProposal, entry: ChangeApproved | ChangeRejected, flag: OnViolation
) -> None:
    approved = isinstance(entry, ChangeApproved)
    if entry.meters != meters_after(state, made, approved):
        flag("meter_mismatch", f"The meter is not recorded as the decision on {entry.change} leaves it.")
    if isinstance(entry, ChangeApproved):
        if entry.paid != to_pay(state, made):
            flag("payout_mismatch", f"The approval of {entry.change} does not pay the prizes that waited.")
        for seat in made.seats:
            if seat not in entry.paid:
                _move(state, made.round, made.origin, seat, made.money, entry.time)
    for change in entry.meters:
        if change.after:
            state.meters[f"{change.name}/{made.money.code}"] = change.after


def adjusted(state: State, made: AdjustmentProposed, time: str) -> None:
    """It is kept even where nothing is owed, since a payment or a correction may yet show what it was for."""
    if table_of(made.round) in state.hand_tables:
        seat, money = SeatAmount(made.seat, "", 0), made.money
        _move(state, made.round, made.origin, seat, money, time, made.amount)


def _move(
    state: State,
    round_id: str,
    origin: str | None,
    seat: SeatAmount,
    money: Currency,
    time: str,
    adjusted: int = 0,
) -> None:
    """`seat.amount` more is due than was paid."""
    key = seat_key(round_id, seat.seat, origin)
    balance = state.balances.get(key) or Balance(round_id, origin, seat.seat, "", money, time, 0, 0)
    if balance.money != money:  # a later log takes an adjustment in any currency, which settles nothing
        return
    short, adjusted = netted(balance.short + seat.amount, balance.adjusted + adjusted)
    if short or adjusted:
        since, player = balance.time if balance.short else time, seat.player or balance.player
        state.balances[key] = replace(balance, player=player, time=since, short=short, adjusted=adjusted)
    else:
        state.balances.pop(key, None)


def netted(short: int, adjusted: int) -> tuple[int, int]:
    """A mispayment that adjustments have settled exactly is forgotten, with them."""
    return (0, 0) if short == adjusted else (short, adjusted)
