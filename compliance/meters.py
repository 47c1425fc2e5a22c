"""Each jackpot meter's account, kept from the seats' stakes and prizes, and not from its own figures."""

from msgspec import Struct

from housebook import games
from housebook.audit.log.entries import RoundEnded, RoundStarted, RoundVoided
from housebook.engine.money import Currency
from housebook.engine.round import Meter
from housebook.engine.rules import MILLION, Rules
from housebook.engine.side_bets import JACKPOT

MAX_ROUNDS_NAMED = 5


class Account(Struct):
    opening: Meter
    closing: Meter
    rounds: int = 0
    contributed_millionths: int = 0  # the rules' share of every stake that was spent
    house: int = 0
    prizes: int = 0
    faults: int = 0
    faulty_rounds: list[str] = []  # the first few

    @property
    def contributions(self) -> int:
        """The whole units that reached the meter."""
        return (self.opening.millionths + self.contributed_millionths) // MILLION


class Meters:
    def __init__(self) -> None:
        self.accounts: dict[tuple[str, Currency], Account] = {}

    def add(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        bet = games.jackpot(rules)
        if bet is None or not (stakes := sum(JACKPOT in stake.side_bets for stake in started.seats)):
            return
        move, key = ended.result.meter, (bet.meter, rules.currency)
        if key not in self.accounts:
            opening = move.before if move else Meter(0, 0)
            self.accounts[key] = Account(opening, opening)
        account = self.accounts[key]
        spent = 0 if type(ended) is RoundVoided else bet.stake
        contributed = stakes * spent * bet.contribution_millionths
        prizes = sum(w.net + spent for seat in ended.result.seats for w in seat.wagers if w.name == JACKPOT)
        house = move.house if move else 0
        due = _millionths(account.closing) + contributed + (house - prizes) * MILLION
        if move is None or move.before != account.closing or _millionths(move.after) != due:
            account.faults += 1
            account.faulty_rounds = [*account.faulty_rounds, started.round][:MAX_ROUNDS_NAMED]
        account.rounds += 1
        account.contributed_millionths += contributed
        account.house += house
        account.prizes += prizes
        account.closing = move.after if move else account.closing


def _millionths(meter: Meter) -> int:
    return meter.amount * MILLION + meter.millionths
