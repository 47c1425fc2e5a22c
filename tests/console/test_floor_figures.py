"""Floor's wagers and win: they equal the performance report's, however they came to be added up."""

import asyncio
import shutil
from collections import Counter
from datetime import timedelta

import pytest
from msgspec.structs import replace

from housebook.analysis import cache
from housebook.audit.chain.reader import Logs, read_chain
from housebook.compliance.monitor import running
from housebook.compliance.monitor.alerts import judge
from housebook.compliance.monitor.totals import Monitor
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.floor.rollover import rollover
from housebook.games.returns import TheoreticalReturn
from housebook.present.reports.performance import sections
from housebook.reports.building import build
from housebook.reports.period import DamageReport
from housebook.reports.scan import PeriodScan, parts_of
from housebook.server import floor_totals
from housebook.server.console.wording import amount
from housebook.server.floor_totals import FloorTotals, count_more
from support.by_hand import DEALER, FLUSH, JACKPOT, by_hand, pay, record, seat
from support.casino import Casino, Clock, as_rules
from support.forgery import tamper
from support.reports import YEN, easy_jackpot
from support.rule_files import rules_of
from support.service import Served, eventually

DAY = 86_400


class Follower:
    """Adds up as the service's process does, a few entries at a time."""

    def __init__(self, casino, most=37):
        self.casino, self.most, self.packed, self.shares = casino, most, None, []

    def overview(self, theory=None):
        while True:
            step = count_more(
                self.casino.path, self.packed, theory or {}, self.casino.clock.after(0), self.most
            )
            self.packed = step.packed
            self.shares.append(step.done)
            if step.overview:
                return step.overview

    def agrees(self):
        """With the report of each day, by table and currency, and of all the days, by currency."""
        found = self.overview()
        first, last = (str(found.days[at]) for at in (0, -1))
        figures = build(Logs.of(self.casino.path, whole=True), "performance", first, last).figures
        wanted = Counter()
        for place, it in figures.takings.items():
            currency = figures.rules[place.rules].currency if place.rules else place.currency
            for name, value in (("rounds", it.rounds), ("wagered", it.wagered), ("win", it.house_win)):
                wanted[place.table, currency, place.day, name] += value
        ours = {
            (table, account.currency, day, name): getattr(it, name)
            for table, accounts in found.tables.items()
            for account in accounts
            for day, it in zip(found.days, account.days, strict=True)
            for name in ("rounds", "wagered", "win")
        }
        assert Counter(ours) == wanted
        totals = next(sections(figures)).rows
        assert {
            it.currency: (it.whole.wagered, it.whole.win - it.whole.adjustments) for it in found.totals
        } == {row["currency"]: (row["wagered"], row["adjusted_house_win"]) for row in totals}
        return found


def follow(casino, name="next.db"):
    casino.close()
    old, casino.path = casino.path, casino.path.with_name(name)
    rollover(old, casino.path, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    casino.reopen()


@pytest.fixture
def own(tmp_path):
    with Casino(tmp_path, clock=Clock("2026-03-28T04:59:50.000Z")) as own:  # a day ends in ten seconds
        own.approve_rules("main")
        yield own


def test_the_figures_equal_the_reports_through_all_that_a_casino_does(own):
    office, follower = own.floor.office, Follower(own)
    own.approve_rules("meter", easy_jackpot())
    own.approve_rules("pot", "showdown-five")
    own.approve_rules("pit", by_hand("caribbean-stud-progressive"))
    own.play(20)
    own.play(10, "meter", seats=3, side_bets={"jackpot": 100})
    own.play(3, "pot")
    record(own, seat(paid="40"), table="pit")  # underpaid
    record(own, seat(), table="pit")
    prize = record(own, seat(FLUSH, side_bets=JACKPOT), table="pit")["prize"]["id"]
    left_open = own.start()
    found = follower.agrees()
    assert [it.rounds for it in found.tables["main"][0].days[-2:]] == [9, 11]
    assert found.tables["pit"][0].whole.win == -(4000 + 5000 + 11_000 - 100)
    assert 0 < follower.shares[0] < follower.shares[1] < follower.shares[-1] == 1

    own.clock.advance(DAY)  # of 23 hours, in Malta
    own.floor.tables.void("manager1", own.start("meter", side_bets={"jackpot": 100}), "It hung")
    own.finish(left_open)
    pay(own, "pit-2", "70")
    office.approve("manager2", office.adjust("auditor", "main-1", 1, "3", "Goodwill").proposal.change)
    own.approve_rules("main", rules_of(YEN))
    own.play(5)
    own.reopen()
    assert [it.currency.code for it in follower.agrees().tables["main"]] == ["JPY", "USD"]

    own.play(2)
    follow(own)
    own.floor.office.approve("manager1", prize)
    own.play(5)
    assert follower.agrees().totals[1].whole.adjustments == 300
    for days in (27, 1, 1, 1, -3):  # the first days fall away, and a clock that steps back brings them back
        own.clock.advance(days * DAY)
        own.play(1)
        follower.agrees()


def test_a_lost_log_or_a_restore_is_counted_again_and_a_gap_is_told(own, tmp_path):
    follower = Follower(own, 10_000)
    own.play(3)
    follow(own)
    own.play(4)
    own.reopen()
    backup = shutil.copyfile(own.path, tmp_path / "copy")
    own.play(5)
    assert follower.agrees().totals[0].whole.rounds == 12
    own.close()
    backup.replace(own.path)
    assert follower.agrees().totals[0].whole.rounds == 7
    (tmp_path / "casino.db").unlink()
    found = follower.agrees()
    assert found.totals[0].whole.rounds == 4 and "is missing" in found.gaps[0].message


def test_an_altered_payout_is_never_counted_and_the_figures_are_then_not_proved(own):
    own.play(3)
    own.close()
    assert Follower(own).overview().damage is None
    tamper(own.path, "UPDATE entries SET entry = replace(entry, 'net', 'ten') WHERE subject = 'main-2'")
    found = Follower(own).overview()
    assert "not proved" in found.damage and found.totals[0].whole.rounds == 2


def test_the_band_is_the_return_monitors_own(own):
    own.play(60, every=3000, seats=2)
    (ours,), now = Follower(own).overview().returns["main"], own.clock.after(0)

    def monitored(chain):
        monitor, period = Monitor(), running.last_days(chain, now)[1]
        for round in PeriodScan(
            parts_of(chain, period), chain.calendar, period, None, now, DamageReport()
        ).rounds():
            monitor.add(*round)
        return next(row for row in judge(monitor, 0.01, 1e-6, 1000) if row.table)

    theirs = read_chain(own.path, monitored)
    assert (ours.rounds, ours.returned, ours.status) == (60, theirs.returned, "too_few")
    assert (ours.expected, *ours.band) == pytest.approx((theirs.expected, *theirs.band))


def test_an_edge_is_never_guessed(own, monkeypatch):
    own.play(4, every=20)
    follower = Follower(own)
    found = follower.overview()
    ((digest, rules),) = found.unknown_edges.items()
    assert [it.unknown for it in found.totals[0].days[-2:]] == [None, "not yet known"]

    def whole(*returns):
        theory = {digest: [TheoreticalReturn("main", 500, "", it) for it in returns]}
        return follower.overview(theory).totals[0].whole

    assert whole(None).unknown == "not analysed"
    capped = whole(0.98, 0.95)
    assert (capped.least, capped.most) == pytest.approx((0.02 * capped.wagered, 0.05 * capped.wagered))

    def still_running(_):
        raise Refusal("analysis_running", "Not yet.")

    monkeypatch.setattr(floor_totals, "require_known_returns", still_running)
    assert floor_totals.known_theory({digest: rules}) == {}


def test_a_restart_goes_on_from_the_kept_totals_unless_they_were_altered(own, monkeypatch):
    began_from = []

    async def in_this_process(_, job):
        began_from.extend(job.args[1:2])
        return job() if job.func is count_more else {}

    def rounds_after_a_restart():
        began_from.clear()
        own.reopen()
        totals = FloorTotals(own.floor.journal, own.floor.calendar)
        asyncio.run(totals.refresh())
        return totals, totals.overview.totals[0].whole.rounds, began_from[0] is not None

    monkeypatch.setattr(floor_totals.Worker, "run", in_this_process)
    own.play(3, every=20)
    assert rounds_after_a_restart()[1:] == (3, False)
    own.play(2)
    totals, *found = rounds_after_a_restart()
    assert found == [5, True]
    kept = cache.read(totals._cache_key)
    assert b'"rounds":5' in kept
    cache.write(totals._cache_key, kept.replace(b'"rounds":5', b'"rounds":6'))
    totals, *found = rounds_after_a_restart()
    assert found == [5, False]
    own.clock.advance(timedelta(days=1).total_seconds())
    assert totals.overview  # until the writer next reads its clock
    own.floor.tick()
    assert totals.overview is None


def test_floor_puts_what_needs_a_person_first_and_then_the_money(own, person, monkeypatch):
    own.play(30)
    own.floor.office.propose("manager1", replace(as_rules("oasis"), name="trial"), (), ["main"], "A try")
    monkeypatch.setattr(floor_totals, "FIRST_SECONDS", 0)
    with Served(own.floor) as served:
        assert served.service.totals.overview is None
        proposer, other = person("manager1", at=served), person("manager2", at=served)
        whole = eventually(
            lambda: (it := served.service.totals.overview) and not it.unknown_edges and it.totals[0].whole,
            120,
        )
        floor, table = other.read("/"), other.read("/tables/main")
        assert "Another manager decides" in proposer.read("/")
        served.service.totals.catching_up = 0.4
        assert "still being caught up: 40% so far" in other.read("/")
    assert (
        floor.index("C2 waits for approval: trial at main")
        < floor.index("Approve or reject")
        < floor.index("Today")
    )
    dollars = Currency("USD", 2)
    assert whole.least == pytest.approx(
        whole.wagered * 0.025553, rel=1e-3
    )  # the game's known element of risk
    for page in (floor, table):
        assert f"30 days: house win {amount(whole.win, dollars)} USD" in page and "Proved" in page
        assert f"Should earn {amount(whole.least, dollars)}" in page and "caught up" not in page
    assert "Too few rounds to judge" in table and "in a band of" in table
    assert amount(-123456789, dollars) == "\N{MINUS SIGN}1,234,567.89"


@pytest.mark.parametrize(("dealer", "is_urgent"), [("2s 4h 6d 8c Td", False), (DEALER, True)])
def test_a_return_that_luck_does_not_explain_is_urgent(own, dealer, is_urgent):
    own.approve_rules("pit", by_hand())
    for _ in range(60 if is_urgent else 3):  # the dealer never fails to qualify, and never wins
        record(own, seat(), table="pit", dealer=dealer)
    totals = FloorTotals(own.floor.journal, own.floor.calendar)
    totals._latest = Follower(own, 10_000).overview()
    assert [(it.level, it.link) for it in totals.alerts()] == [("fail", "/tables/pit#return")] * is_urgent


def test_a_step_that_takes_too_long_is_given_up_and_shown(own, monkeypatch):
    monkeypatch.setattr(floor_totals, "MAX_STEP_SECONDS", 0.001)
    totals = FloorTotals(own.floor.journal, own.floor.calendar)
    asyncio.run(totals.refresh())
    totals.stop()
    assert totals.overview is None and totals.trouble and list(totals.alerts())
