"""Each jackpot meter's account, kept from the seats' stakes and prizes, and not from its own figures."""

from collections import deque

from msgspec import Struct

from housebook import games
from housebook.audit.controls.meter_changes import EMPTY, MeterDecision, meter_decision
from housebook.audit.controls.state import State
from housebook.audit.log.entries import AnyEntry, LogCarried, RoundEnded, RoundStarted, RoundVoided
from housebook.engine.jackpot import JACKPOT, prize_of
from housebook.engine.money import Currency
from housebook.engine.round import Meter, MeterMove, Wager
from housebook.engine.rules import MILLION, Jackpot, Rules
from housebook.language.plurals import counted
from housebook.reports.scan import PeriodScan, ReportBuilder

MAX_ROUNDS_NAMED = 5


class MeterAccount(Struct):
    """opening + contributions + house + released + changed + in_gaps = prizes + closing."""

    opening: Meter
    closing: Meter
    rounds: int = 0
    contributions: int = 0  # the whole units that the rules' share of the stakes made
    house: int = 0
    prizes: int = 0
    envy: int = 0  # from the house, and never on the meter
    reserved: int = 0  # the whole units that reached the reserve
    released: int = 0  # from the reserve to the meter
    changes: list[str] = []  # the ids of those that were approved
    changed: int = 0
    reserve_changed: int = 0
    in_gaps: int = 0  # moved by entries that are missing from the chain
    reserve_in_gaps: int = 0
    faults: int = 0
    faulty_rounds: list[str] = []  # the first few, or the id of a change

    def fault(self, where: str) -> None:
        self.faults += 1
        self.faulty_rounds = [*self.faulty_rounds, where][:MAX_ROUNDS_NAMED]


class Meters:
    def __init__(self) -> None:
        self.accounts: dict[tuple[str, Currency], MeterAccount] = {}
        # Rounds arrive in batches, so an approval is heard of before the rounds that it follows.
        self._approvals: deque[MeterDecision] = deque()

    def listener(self, scan: PeriodScan) -> ReportBuilder:
        """Give it to the scan that the rounds come from, and call `catch_up` when that ends."""
        return _Approvals(scan, self._approvals, self.accounts)

    def catch_up(self, seq: int | None = None) -> None:
        """Count the changes that were approved before this entry, or else all of them."""
        while self._approvals and (seq is None or self._approvals[0][1].seq < seq):
            made, approval = self._approvals.popleft()
            for change in approval.meters:
                before, after = change.before or EMPTY, change.after or EMPTY
                account = self.accounts.setdefault((change.name, made.money), MeterAccount(before, before))
                if before != account.closing:
                    account.fault(made.change)
                account.changes.append(made.change)
                account.changed += after.amount - before.amount
                account.reserve_changed += after.reserve - before.reserve
                account.closing = after

    def add(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        bet = games.jackpot(rules)
        if bet is None or not (stakes := sum(JACKPOT in stake.side_bets for stake in started.seats)):
            return
        if getattr(ended, "misdeal", None):  # which judges no bet, and leaves the meter alone
            return
        self.catch_up(ended.seq)
        move, key, void = ended.result.meter, (bet.meter, rules.currency), type(ended) is RoundVoided
        if key not in self.accounts:
            opening = move.before if move else EMPTY
            self.accounts[key] = MeterAccount(opening, opening)
        account = self.accounts[key]
        wagers = [wager for seat in ended.result.seats for wager in seat.wagers if wager.name == JACKPOT]
        due = _account_for(account, bet, 0 if void else stakes * bet.stake, wagers, move, void)
        balances = move is not None and (move.before, move.after) == (account.closing, due)
        if not (balances and _is_envy_right(bet, wagers, void)):
            account.fault(started.round)
        account.closing = move.after if move else account.closing


def _account_for(
    account: MeterAccount, bet: Jackpot, staked: int, wagers: list[Wager], move: MeterMove | None, void: bool
) -> Meter:
    """Add a round to the account, and return what the meter should then hold."""
    before = account.closing
    contributions, millionths = divmod(before.millionths + staked * bet.contribution_millionths, MILLION)
    reserved, reserve_millionths = divmod(
        before.reserve_millionths + staked * bet.reserve_millionths, MILLION
    )
    won = [bet.prizes[wager.category] for wager in wagers if wager.category and wager.category in bet.prizes]
    released = before.reserve + reserved if any(prize.share_millionths == MILLION for prize in won) else 0
    house, prizes = move.house if move else 0, sum(prize_of(wager, void) for wager in wagers)
    account.rounds += 1
    account.contributions += contributions
    account.house += house
    account.prizes += prizes
    account.envy += sum(wager.envy for wager in wagers)
    account.reserved += reserved
    account.released += released
    amount = before.amount + contributions + house + released - prizes
    return Meter(amount, millionths, before.reserve + reserved - released, reserve_millionths)


def _is_envy_right(bet: Jackpot, wagers: list[Wager], void: bool) -> bool:
    hands = [wager.category for wager in wagers]
    envied = [bet.envy.get(hand, 0) if hand and (hand in bet.prizes or not void) else 0 for hand in hands]
    return [wager.envy for wager in wagers] == [sum(envied) - own for own in envied]


class _Approvals(ReportBuilder):
    def __init__(
        self,
        scan: PeriodScan,
        found: deque[MeterDecision],
        accounts: dict[tuple[str, Currency], MeterAccount],
    ) -> None:
        super().__init__(scan)
        self._found, self._accounts, self._joined = found, accounts, True

    def log_changed(self, before: State, joined: bool) -> None:
        self._joined = joined

    def _cross_joint(self, meters: dict[str, Meter]) -> None:
        for (name, currency), account in self._accounts.items():
            found = meters.get(f"{name}/{currency.code}", EMPTY)
            if not self._joined:
                account.in_gaps += found.amount - account.closing.amount
                account.reserve_in_gaps += found.reserve - account.closing.reserve
            elif found != account.closing:
                account.fault(f"the rollover to {self.scan.origin}")
            account.closing = found

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, LogCarried):
            self._cross_joint(entry.carried.meters)
        elif (decided := meter_decision(self.state, entry)) and self.scan.period.holds(entry.time):
            self._found.append(decided)


def account_lines(name: str, currency: Currency, account: MeterAccount) -> list[str]:
    """The sums that must hold, in words. Terms that the meter does not use are left out."""
    text, equals = currency.text, "against" if account.faults else "="
    opening, closing = account.opening, account.closing
    released = f" + from the reserve {text(account.released)}" * bool(account.released)
    changed = f" + changes {text(account.changed)} ({', '.join(account.changes)})" * bool(account.changes)
    changed += f" + moved in gaps {text(account.in_gaps)}" * bool(account.in_gaps)
    in_gaps = f" + moved in gaps {text(account.reserve_in_gaps)}" * bool(account.reserve_in_gaps)
    lines = [
        f"{name}, in {currency.code}: opening {text(opening.amount)} + contributions "
        f"{text(account.contributions)} + house {text(account.house)}{released}{changed} {equals} "
        f"prizes {text(account.prizes)} + closing {text(closing.amount)}, "
        f"over {counted(account.rounds, 'round')}."
    ]
    if opening.reserve or account.reserved or account.reserve_changed:
        lines.append(
            f"The reserve of {name}: opening {text(opening.reserve)} + contributions "
            f"{text(account.reserved)} + changes {text(account.reserve_changed)}{in_gaps} {equals} "
            f"to the meter {text(account.released)} + closing {text(closing.reserve)}."
        )
    if account.envy:
        lines.append(f"Envy for {name}, paid by the house and not from the meter: {text(account.envy)}.")
    return lines
