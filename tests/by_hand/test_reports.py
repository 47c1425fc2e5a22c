"""Recorded rounds in search, reports, the SQL views and compliance."""

from random import Random

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.log.reader import read
from housebook.compliance.monitor.totals import Monitor
from housebook.floor import sample_pit
from housebook.floor.live_rollover import roll_over_live
from support.by_hand import FLUSH, JACKPOT, ROYAL, by_hand, correct, given, pay, record, seat
from support.casino import stakes_for
from support.commands import one_json, run, run_json
from support.rule_files import rules_of

DAY, NEXT_DAY = "2026-03-11", "2026-03-12"


def report(casino, name, *options):
    made = one_json("report", name, "--db", casino.path, *options)
    assert made["ok"], made["findings"]
    return {key: section["rows"] for key, section in made["sections"].items()}


def checks(casino, *options, status=0):
    made = one_json("comply", "--db", casino.path, "--profile", "gli-19", *options, status=status)
    return {check["id"]: check for check in made["checks"]}


def pick(row, keys):
    return tuple(row[key] for key in keys.split())


def test_the_houses_win_goes_by_what_was_paid_and_a_past_day_never_changes(casino):
    record(casino, seat(paid="40"))
    record(casino)
    record(casino, seat(FLUSH, side_bets=JACKPOT))
    record(casino, seat(paid="-10"), misdeal="exposed_card", reason="An ace fell")
    before = report(casino, "performance", "--day", DAY)
    assert before["summary"][0]["house_win"] == "-189.00"  # 40 + 50 + 109, less 10 kept at the misdeal
    casino.clock.advance(86_400)
    record(casino, dealt_at=casino.clock.after(-86_400))
    pay(casino, "main-2", "57")
    casino.floor.office.approve("manager1", "A1")
    assert report(casino, "performance", "--day", DAY) == before
    after = report(casino, "performance", "--day", NEXT_DAY)
    assert pick(after["summary"][0], "rounds house_win") == (1, "-107.00")
    assert [pick(row, "day dealt rounds mispaid prizes_paid") for row in after["by_hand"]] == [
        (NEXT_DAY, DAY, 1, "7.00", "50.00")
    ]
    assert "their shuffles are not" in " ".join(
        run("report", "performance", "--db", casino.path).stdout.split()
    )
    assert pick(report(casino, "voids")["voids"][0], "reason paid") == (
        "Misdeal: exposed card. An ace fell",
        "-10.00",
    )
    events = [pick(it, "kind subject before after") for it in report(casino, "events")["events"]]
    assert ("round.paid", "main-2 seat 1", "50.00 USD", "57.00 USD") in events
    assert "prize.approved" in [kind for kind, *_ in events]
    query = "SELECT round, paid_units, recorded, misdeal FROM payments JOIN rounds USING (round) ORDER BY 1"
    rows = read(casino.path, lambda log: log.db.execute(query).fetchall())
    assert rows == [
        ("main-1", 4000, 1, None),
        ("main-2", 5700, 1, None),
        ("main-4", -1000, 1, "exposed_card"),
    ]


def test_a_payment_after_a_rollover_counts_with_or_without_the_earlier_log(casino):
    record(casino)
    casino.clock.advance(86_400)
    casino.path = casino.path.with_name("next.db")
    roll_over_live(casino.floor, "admin", casino.path)
    pay(casino, "main-1", "60")
    record(casino, dealt_at=casino.clock.after(-86_400))
    assert [pick(it, "rules house_win") for it in report(casino, "performance")["paytables"]] == [
        ("caribbean-stud-progressive", "-50.00"),
        ("of an earlier log", "-10.00"),
    ]
    assert [it["house_win"] for it in report(casino, "performance", "--chain")["paytables"]] == ["-110.00"]
    found = run_json("rounds", "find", "--db", casino.path, "--chain", "--day", DAY)
    assert [pick(it, "round paid") for it in found] == [("main-1", "60.00"), ("main-2", "50.00")]


def test_the_meter_balances_through_a_misdeal_a_rejected_prize_and_a_correction(casino):
    office = casino.floor.office
    for cards in (FLUSH, ROYAL, FLUSH):
        record(casino, seat(cards, side_bets=JACKPOT))
    record(casino, seat(side_bets=JACKPOT), misdeal="other")
    office.approve("manager1", "A1")
    office.reject("manager1", "A2")
    office.approve("manager1", correct(casino, "main-1", seats=[{"seat": 1, "cards": "2h 5c 7c 9c Qc"}]))
    record(casino, seat(ante="500", side_bets=JACKPOT), irregular="The pit boss let it stand")
    jackpots = report(casino, "jackpots")
    assert [it["status"] for it in jackpots["wins"]] == ["approved", "rejected", "waiting"]
    assert [it["id"] for it in jackpots["changes"]] == ["A2", "A4"]
    assert (
        jackpots["summary"][0]["closing"] == "9952.80"
    )  # the seed, four contributions, and the flush that waits
    found = checks(casino)
    assert found["jackpot"]["status"] == "pass" and found["irregular_rounds"]["status"] == "warn"
    assert found["irregular_rounds"]["evidence"].startswith("1 of 5 rounds dealt by hand was irregular")
    assert "Too few rounds to judge: 0," in found["shuffle"]["evidence"]
    assert "irregular_rounds" not in checks(casino, "--day", "2026-03-05")
    assert read(
        casino.path, lambda log: log.db.execute("SELECT round, change FROM corrections").fetchall()
    ) == [("main-1", "A4")]


def test_a_search_goes_by_when_a_round_was_dealt_and_by_its_corrected_cards(casino):
    casino.clock.advance(86_400)
    record(casino, seat(paid="40"), dealt_at=f"{DAY} 21:30")
    record(casino)
    casino.floor.office.approve("manager1", correct(casino, "main-2", seats=[{"seat": 1, "cards": FLUSH}]))

    def found(*facts):
        return [
            pick(it, "round recorded net paid")
            for it in run_json("rounds", "find", "--db", casino.path, *facts)
        ]

    for facts in (("--day", DAY), ("--day", DAY, "--table", "main"), ("--hand", "two_pair")):
        assert found(*facts) == [("main-1", True, "50.00", "40.00")]
    assert found("--day", NEXT_DAY) == found("--hand", "flush") == [("main-2", True, "110.00", "50.00")]
    assert "dealt by hand; paid 40.00" in run("rounds", "find", "--db", casino.path).stdout


def test_the_return_monitor_judges_rounds_with_unseen_cards_and_finds_a_rigged_table(casino):
    rules = casino.rules_at("main")
    for sitting in range(30):
        sample_pit.record_sitting(casino.floor, "main", rules, sitting, stakes_for(rules, seats=3))
    assert checks(casino)["return_monitor"]["status"] == "pass"
    casino.floor.recording.record_many(
        "dealer", "main", [given(seat("As Ks 4d 5c 9s", ante="100"), dealer="3s 5h Qd 8c 2d")] * 200
    )
    assert checks(casino, status=1)["return_monitor"]["status"] == "fail"


def test_a_side_bet_whose_cards_nobody_saw_is_said_not_to_be_judged(casino):
    rules = rules_of("dealt: by_hand\nside_bets: {pair_plus: {on_fold: lost}}", "three-card-poker")
    casino.approve_rules("three", rules)
    stake = {"pair_plus": rules.currency.text(games.side_bets(rules)["pair_plus"].limits.min)}
    deck = Random(1).sample(rules.deck.cards, 9)
    record(
        casino,
        seat(None, ["fold"], side_bets=stake),
        seat(deck[:3], ["raise"]),
        dealer=deck[3:6],
        table="three",
    )
    assert any("pair_plus is not judged" in line for line in checks(casino)["return_monitor"]["details"])


def test_the_monitor_takes_a_board_that_nobody_saw(casino):
    casino.approve_rules("holdem", rules := by_hand("casino-holdem"))
    deck, monitor = Random(1).sample(rules.deck.cards, 9), Monitor()
    record(casino, seat(None, ["fold"]), dealer=None, table="holdem")
    record(
        casino,
        seat(None, ["fold"]),
        seat(deck[:2], ["raise"]),
        dealer=deck[2:4],
        board=deck[4:],
        table="holdem",
    )
    for name in ("holdem-1", "holdem-2"):
        round = read(casino.path, lambda log, name=name: History(log).round(name))
        monitor.add(rules, round.started, round.ended)
    totals = next(iter(monitor.groups().values()))
    assert (totals.rounds, totals.seats, totals.wagered) == (2, 3, 5000)
