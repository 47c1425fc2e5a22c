"""Each meter's account: opening + contributions + house money = prizes + closing, and every win."""

from collections import defaultdict

from msgspec import Struct

from housebook import games
from housebook.audit.controls.state import meter_key
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, RoundEnded, RoundStarted, Tenure, table_of
from housebook.engine.currencies import DECIMALS
from housebook.engine.money import Currency
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Meter, MeterMove
from housebook.engine.rules import MILLION, Rules
from housebook.engine.side_bets import JACKPOT
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row

_EMPTY = Meter(0, 0)


class Account(Struct):
    name: str
    currency: Currency
    opening: Meter
    closing: Meter
    contributions: int = 0
    house: int = 0
    prizes: int = 0
    rounds: int = 0
    elsewhere: int = 0  # moved in between by rounds that are dated outside the period


class Feed(Struct):
    """One table's part in a meter."""

    bets: int = 0
    staked: int = 0
    contributions: int = 0
    house: int = 0
    prizes: int = 0


class Win(Struct, frozen=True):
    seq: int
    time: str
    round: str
    seat: int
    player: str
    category: Category
    share_millionths: int  # 0 for a fixed prize
    prize: int
    currency: Currency
    move: MeterMove
    void: bool


class Jackpots(Struct, frozen=True):
    accounts: dict[str, Account] = {}
    feeds: dict[tuple[str, str], Feed] = {}  # by meter and table
    wins: list[Win] = []

    @property
    def active(self) -> bool:
        return bool(self.feeds)


def wins_of(rules: Rules, started: RoundStarted, ended: RoundEnded) -> list[Win]:
    """In the order that they were paid: lower hands first, and those that take the whole meter last."""
    move, void = ended.result.meter, isinstance(ended, kinds.RoundVoided)
    if not (move and (jackpot := games.jackpot(rules))):
        return []
    wins = []
    for seat, (stake, result) in enumerate(zip(started.seats, ended.result.seats, strict=False), 1):
        for wager in result.wagers:
            if wager.name == JACKPOT and wager.category and wager.category in jackpot.prizes:
                share = jackpot.prizes[wager.category].share_millionths
                prize = wager.net if void else wager.net + wager.stake  # a void does not spend the stake
                where = ended.seq, ended.time, ended.round, seat, stake.player
                wins.append(Win(*where, wager.category, share, prize, rules.currency, move, void))
    return sorted(wins, key=lambda win: (win.share_millionths == MILLION, CATEGORIES.index(win.category)))


class JackpotsBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._standing = dict(self.state.meters)  # when the period began
        self._accounts: dict[str, Account] = {}
        self._feeds: dict[tuple[str, str], Feed] = defaultdict(Feed)
        self._wins: list[Win] = []
        self._offered = {
            table.tenure.rules for name, table in self.state.tables.items() if self._is_ours(name)
        }

    def _is_ours(self, table: str) -> bool:
        return self.scan.table in (None, table)

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.LogCarried):
            self._standing = dict(entry.carried.meters)
            tables = entry.carried.tables
            self._offered |= {table.tenure.rules for name, table in tables.items() if self._is_ours(name)}

    def new_rules(self, table: str, before: Tenure | None, after: Tenure, by: str) -> None:
        if self._is_ours(table):
            if before and self.scan.table and after.since <= self.scan.period.bounds[0]:
                self._offered.discard(before.rules)
            self._offered.add(after.rules)

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        move = ended.result.meter
        if move is None or (key := meter_key(rules)) is None:
            return
        if not self.scan.period.holds(ended.time):
            if ended.time < self.scan.period.bounds[0]:
                self._standing[key] = move.after
            return
        wins = wins_of(rules, started, ended)
        self._check(key, move, ended, wins)
        if key not in self._accounts:
            self._accounts[key] = Account(move.name, rules.currency, move.before, move.before)
        account = self._accounts[key]
        if account.rounds:
            account.elsewhere += self.state.meters[key].amount - account.closing.amount
        account.rounds += 1
        account.closing = move.after
        books: list[Account | Feed] = [account]
        if self._is_ours(table := table_of(ended.round)):
            books.append(feed := self._feeds[key, table])
            if isinstance(ended, kinds.RoundSettled):
                stakes = [w.stake for seat in ended.result.seats for w in seat.wagers if w.name == JACKPOT]
                feed.bets += len(stakes)
                feed.staked += sum(stakes)
            for win in wins:
                add_row(self._wins, win)
        for book in books:
            book.contributions += move.contributions
            book.house += move.house
            book.prizes += move.prizes

    def _check(self, key: str, move: MeterMove, ended: RoundEnded, wins: list[Win]) -> None:
        paid_in = move.before.amount + move.contributions + move.house
        if move.before != self.state.meters.get(key, _EMPTY):
            problem = "does not begin where the round before left it"
        elif paid_in != move.prizes + move.after.amount or move.prizes != sum(win.prize for win in wins):
            problem = "does not balance"
        else:
            return
        self.scan.damage_report.add(
            "meter_unbalanced", f"In {ended.round}, the meter {key} {problem}.", ended.seq, ended.round
        )

    def figures(self) -> Jackpots:
        """A meter that did not move is listed too: it is still owed to the players."""
        accounts = dict(self._accounts)
        currencies = {meter_key(rules): rules.currency for rules in self.state.rules.values()}
        for key, meter in self._standing.items():
            name, _, code = key.partition("/")
            # A rollover can carry a meter without the rules that fed it.
            currency = currencies.get(key) or Currency(code, DECIMALS.get(code, 2))
            accounts.setdefault(key, Account(name, currency, meter, meter))
        if self.scan.table:
            offered = filter(None, map(self.state.rules.get, self._offered))
            fed = {key for key, _ in self._feeds} | {meter_key(rules) for rules in offered}
            accounts = {key: account for key, account in accounts.items() if key in fed}
        return Jackpots(dict(sorted(accounts.items())), dict(self._feeds), self._wins)
