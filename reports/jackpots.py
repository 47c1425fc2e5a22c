"""Each meter's account: what went on it and came off, its reserve, and every win, envy and change."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from housebook import games
from housebook.audit.controls.meter_changes import EMPTY, meter_decision
from housebook.audit.controls.meters import currencies_of
from housebook.audit.controls.state import State, meter_key
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import (
    AnyEntry,
    ChangeApproved,
    MeterChange,
    MeterProposed,
    RoundEnded,
    RoundStarted,
    Table,
    Tenure,
    table_of,
)
from housebook.engine.jackpot import JACKPOT, prize_of
from housebook.engine.money import Currency
from housebook.engine.ranking import RANKINGS, Category
from housebook.engine.round import Meter, MeterMove
from housebook.engine.rules import MILLION, Rules
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row


class Account(Struct):
    name: str
    currency: Currency
    opening: Meter
    closing: Meter
    contributions: int = 0
    house: int = 0
    prizes: int = 0
    envy: int = 0  # from the house, and never on the meter
    reserved: int = 0  # the contributions to the reserve
    released: int = 0  # from the reserve to the meter
    changed: int = 0  # by approved changes
    reserve_changed: int = 0
    elsewhere: int = 0  # moved in between by entries that are dated outside the period
    in_gaps: int = 0  # moved by entries that are missing from the chain
    reserve_in_gaps: int = 0


class Feed(Struct):
    """One table's part in a meter."""

    bets: int = 0
    staked: int = 0
    contributions: int = 0
    house: int = 0
    prizes: int = 0
    envy: int = 0
    reserved: int = 0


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
    origin: str | None = None  # its log, in a report of several
    approval: str | None = None  # at a table that is dealt by hand: waiting, approved or rejected


class Envy(Struct, frozen=True):
    """What one seat got for the other seats' hands."""

    time: str
    meter: str
    round: str
    seat: int
    player: str
    currency: Currency
    envy: int
    origin: str | None = None


class Changed(Struct, frozen=True):
    """What an approved change did to one meter."""

    proposal: MeterProposed | kinds.RoundProposal
    approval: ChangeApproved | kinds.ChangeRejected  # a rejected prize goes back on its meter
    change: MeterChange

    @property
    def key(self) -> str:
        return f"{self.change.name}/{self.proposal.money.code}"


class Jackpots(Struct, frozen=True):
    accounts: dict[str, Account] = {}
    feeds: dict[tuple[str, str], Feed] = {}  # by meter and table
    wins: list[Win] = []
    envies: list[Envy] = []
    changes: list[Changed] = []

    @property
    def active(self) -> bool:
        return bool(self.feeds or self.changes)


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
                prize = prize_of(wager, void)
                where = ended.seq, ended.time, ended.round, seat, stake.player
                wins.append(
                    Win(
                        *where,
                        wager.category,
                        share,
                        prize,
                        rules.currency,
                        move,
                        void,
                        approval="waiting" if started.by_hand else None,
                    )
                )
    order = RANKINGS[jackpot.ranking].index
    return sorted(wins, key=lambda win: (win.share_millionths == MILLION, order(win.category)))


def _envies(rules: Rules, started: RoundStarted, ended: RoundEnded, meter: str) -> Iterator[Envy]:
    for seat, (stake, result) in enumerate(zip(started.seats, ended.result.seats, strict=False), 1):
        if envy := sum(wager.envy for wager in result.wagers):
            yield Envy(ended.time, meter, ended.round, seat, stake.player, rules.currency, envy)


class JackpotsBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._standing = dict(self.state.meters)  # when the period began
        self._accounts: dict[str, Account] = {}
        self._feeds: dict[tuple[str, str], Feed] = defaultdict(Feed)
        self._wins: list[Win] = []
        self._held: dict[str, range] = {}  # the places in `_wins` of each prize that waits for a manager
        self._last_wins = range(0)
        self._envies: list[Envy] = []
        self._changes: list[Changed] = []
        self._joint: tuple[State, bool] | None = None  # as `log_changed` was told, until the meters are known
        self._currencies: dict[str, Currency] = {}  # of the meters of earlier logs
        self._offered = {
            table.tenure.rules for name, table in self.state.tables.items() if self._is_ours(name)
        }

    def _is_ours(self, table: str) -> bool:
        return self.scan.table in (None, table)

    def log_changed(self, before: State, joined: bool) -> None:
        self._joint = before, joined
        self._currencies |= currencies_of(before)
        if self.scan.entries.first > 1:  # past the entry that carries over
            self._cross_joint(self.state.meters, self.state.rules, self.state.time)

    def _cross_joint(self, meters: dict[str, Meter], rules: dict[str, Rules], time: str) -> None:
        """Each meter must begin in this log where the last one left it, unless entries are missing."""
        joint, self._joint = self._joint, None
        if joint is None or time < self.scan.period.bounds[0]:
            self._standing = dict(meters)
            return
        earlier, joined = joint
        self._currencies = currencies_of(State(rules=rules), meters) | self._currencies
        for key in sorted(earlier.meters.keys() | meters.keys()):
            left, found = earlier.meters.get(key, EMPTY), meters.get(key, EMPTY)
            if left == found:
                continue
            if joined:
                message = f"The meter {key} does not begin where the log before left it."
                self.scan.damage_report.add("meter_unbalanced", message, 1)
            name = key.partition("/")[0]
            account = self._accounts.setdefault(key, Account(name, self._currencies[key], left, left))
            account.elsewhere += left.amount - account.closing.amount
            account.in_gaps += found.amount - left.amount
            account.reserve_in_gaps += found.reserve - left.reserve
            account.closing = found

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.LogCarried):
            self._cross_joint(entry.carried.meters, entry.carried.rules, entry.time)
            tables = entry.carried.tables
            self._offered |= {table.tenure.rules for name, table in tables.items() if self._is_ours(name)}
        elif decided := meter_decision(self.state, entry):
            for change in decided.decision.meters:
                self._changed(Changed(*decided, change))
        if isinstance(entry, kinds.PrizeProposed):
            self._held[entry.change] = self._last_wins
        elif isinstance(entry, ChangeApproved | kinds.ChangeRejected) and self.scan.period.holds(entry.time):
            for at in self._held.pop(entry.change, ()):
                fate = "approved" if isinstance(entry, ChangeApproved) else "rejected"
                self._wins[at] = replace(self._wins[at], approval=fate)

    def _changed(self, changed: Changed) -> None:
        made, approval, change = changed.proposal, changed.approval, changed.change
        key, before, after = changed.key, change.before or EMPTY, change.after or EMPTY
        if not self.scan.period.holds(approval.time):
            if approval.time < self.scan.period.bounds[0]:
                self._standing[key] = after
                if change.after is None:
                    del self._standing[key]
            return
        if before != self.state.meters.get(key, EMPTY):
            message = f"In {made.change}, the meter {key} does not begin where it was left."
            self.scan.damage_report.add("meter_unbalanced", message, approval.seq)
        account = self._account(key, made.money, before, after)
        account.changed += after.amount - before.amount
        account.reserve_changed += after.reserve - before.reserve
        add_row(self._changes, changed)

    def _account(self, key: str, currency: Currency, before: Meter, after: Meter) -> Account:
        """Brought up to an entry that takes the meter from `before` to `after`."""
        if account := self._accounts.get(key):
            account.elsewhere += self.state.meters.get(key, EMPTY).amount - account.closing.amount
        else:
            account = self._accounts[key] = Account(key.partition("/")[0], currency, before, before)
        account.closing = after
        return account

    def new_rules(self, table: str, before: Table | None, after: Tenure, by: str) -> None:
        if self._is_ours(table):
            if before and self.scan.table and after.since <= self.scan.period.bounds[0]:
                self._offered.discard(before.tenure.rules)
            self._offered.add(after.rules)

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        move, self._last_wins = ended.result.meter, range(0)
        if move is None or (key := meter_key(rules)) is None:
            return
        if not self.scan.period.holds(ended.time):
            if ended.time < self.scan.period.bounds[0]:
                self._standing[key] = move.after
            return
        wins = wins_of(rules, started, ended)
        self._check(key, move, ended, wins)
        account = self._account(key, rules.currency, move.before, move.after)
        account.released += move.released
        envies = list(_envies(rules, started, ended, move.name))
        books: list[Account | Feed] = [account]
        if self._is_ours(table := table_of(ended.round)):
            books.append(feed := self._feeds[key, table])
            if isinstance(ended, kinds.RoundSettled):
                stakes = [w.stake for seat in ended.result.seats for w in seat.wagers if w.name == JACKPOT]
                feed.bets += len(stakes)
                feed.staked += sum(stakes)
            self._last_wins = range(len(self._wins), len(self._wins) + len(wins))
            for win in wins:
                add_row(self._wins, replace(win, origin=self.scan.origin))
            for envy in envies:
                add_row(self._envies, replace(envy, origin=self.scan.origin))
        for book in books:
            book.contributions += move.contributions
            book.house += move.house
            book.prizes += move.prizes
            book.reserved += move.reserved
            book.envy += sum(paid.envy for paid in envies)

    def _check(self, key: str, move: MeterMove, ended: RoundEnded, wins: list[Win]) -> None:
        paid_in = move.before.amount + move.contributions + move.house + move.released
        if move.before != self.state.meters.get(key, EMPTY):
            problem = "does not begin where the round before left it"
        elif paid_in != move.prizes + move.after.amount or move.prizes != sum(win.prize for win in wins):
            problem = "does not balance"
        elif move.before.reserve + move.reserved != move.released + move.after.reserve:
            problem = "has a reserve that does not balance"
        else:
            return
        self.scan.damage_report.add(
            "meter_unbalanced", f"In {ended.round}, the meter {key} {problem}.", ended.seq, ended.round
        )

    def figures(self) -> Jackpots:
        """A meter that did not move is listed too: it is still owed to the players."""
        accounts = dict(self._accounts)
        currencies = currencies_of(self.state, self._standing) | self._currencies
        for key, meter in self._standing.items():
            accounts.setdefault(key, Account(key.partition("/")[0], currencies[key], meter, meter))
        if self.scan.table:
            offered = filter(None, map(self.scan.known_rules, self._offered))
            fed = {key for key, _ in self._feeds} | {meter_key(rules) for rules in offered}
            accounts = {key: account for key, account in accounts.items() if key in fed}
        changes = [it for it in self._changes if it.key in accounts]
        return Jackpots(dict(sorted(accounts.items())), dict(self._feeds), self._wins, self._envies, changes)
