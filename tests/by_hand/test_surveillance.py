"""The surveillance report, and the tests of a table's recorded cards."""

from datetime import date
from random import Random

import pytest

from housebook import games
from housebook.analysis.rng.recorded import RecordedBattery, RecordedDeal
from housebook.engine.cards import PACK, RANKS, UNKNOWN
from housebook.engine.round import ranked
from housebook.engine.rules import Deck
from housebook.floor.live_rollover import roll_over_live
from support.by_hand import FLUSH, JACKPOT, ROYAL, by_hand, correct, given, pay, record, seat
from support.commands import one_json, run

NO_ACES = [card for card in PACK if card[0] != "A"]
DAY, NEXT_DAY = "2026-03-11", "2026-03-12"


def report(casino, *options):
    made = one_json("report", "surveillance", "--db", casino.path, *options)
    assert made["ok"], made["findings"]
    return {key: section["rows"] for key, section in made["sections"].items()}


def pick(rows, keys):
    return [tuple(row[key] for key in keys.split()) for row in rows]


def folds(hand, upcard):
    """Without a pair, or with one below the upcard, so that the known cards are far from a fair sample."""
    ranks = [RANKS.index(card[0]) for card in hand]
    paired = max((rank for rank in ranks if ranks.count(rank) > 1), default=-1)
    return paired < RANKS.index(upcard[0]) - 4 or (paired < 0 and len({card[1] for card in hand}) > 1)


@pytest.mark.parametrize(
    ("daily", "status"), [(20, "too_small"), pytest.param(400, "pass", marks=pytest.mark.slow)]
)
def test_a_month_shows_a_deck_with_no_aces_and_a_croupier_who_overpays_flushes(casino, daily, status):
    rules, random, overpaid = by_hand("caribbean-stud"), Random(1), 0
    for table in "fair", "short":
        casino.approve_rules(table, rules)
    for day in range(30):
        casino.clock.advance(86_400)
        for table, deck, count in ("fair", PACK, daily), ("short", NO_ACES, 6):
            rounds = []
            for _ in range(count):
                cards, croupier, seats = tuple(random.sample(deck, 25)), random.choice(["c1", "c2", "c3"]), []
                for hand in (cards[at : at + 5] for at in range(5, 25, 5)):
                    is_flush = ranked(hand, ()).category == "flush"
                    if folds(hand, cards[4]) and not is_flush:
                        seats.append(seat(None, ["fold"], paid="-10"))
                        continue
                    net = games.settle_hand(rules, 1000, hand, cards[:5]).seats[0].net
                    is_planted = is_flush and croupier == "c2"
                    overpaid += is_planted
                    slip = 2000 if is_planted else random.choice([-500, 500]) * (random.random() < 0.004)
                    seats.append(seat(hand, paid=rules.currency.text(net + slip)))
                dealer = cards[:5] if any(it["cards"] for it in seats) else None
                rounds.append(given(*seats, dealer=dealer, croupier=croupier))
            made = casino.floor.recording.record_many("dealer", table, rounds)
            assert all(isinstance(it, str) for it in made), (day, made)

    fair = one_json("rng", "test", "--db", casino.path, "--table", "fair", status=2 * (status != "pass"))
    assert (fair["status"], fair["recorded"]) == (status, True) and 0 < fair["rounds"] < 15 * daily
    said = run("rng", "test", "--db", casino.path, "--table", "SHORT", status=1).stdout
    assert "Count of the rank A: 0, where a fair deck gives about" in said
    seeded = one_json("rng", "test", "--db", casino.path, status=2)
    assert seeded["rounds"] == 0 and "180 rounds dealt by hand at short" in seeded["notes"][1]

    found = report(casino)
    assert found["croupiers"][0]["croupier"] == "c2" and len(found["hands"]) > 3
    assert pick(found["hands"][:1], "croupier hand overpaid_hands share others_share") == [
        ("c2", "flush", overpaid, 1.0, 0.0)
    ]
    assert pick(found["tables"], "table rounds hands") == [
        ("fair", 30 * daily, 120 * daily),
        ("short", 180, 720),
    ]


def judged(deal_cards, rounds=2500, *, hide=True, write=tuple, seed=0):
    """One seat of Caribbean stud. `deal_cards` gets the day and the cards of the round before."""
    battery, random, cards, unseen = RecordedBattery(), Random(seed), [], (UNKNOWN,) * 5
    for number in range(rounds):
        day = date(2026, 3, 1 + number * 10 // rounds)
        cards = deal_cards(random, day, cards)
        hand, dealer = write(cards[:5]), write(cards[5:])
        is_folded = folds(hand, cards[9])
        hand, dealer = (unseen, unseen) if hide and is_folded else (hand, dealer)
        first = None if is_folded else hand
        battery.add(RecordedDeal(Deck(1, 0, ()), day, [hand], dealer[:4], dealer[4:], (), first))
    verdict, notes = battery.verdict()
    return verdict, {it.name for it in verdict.tests if it.status == "fail"}, " ".join(notes)


def fairly(random, day, before):
    return random.sample(PACK, 10)


def by_rank(cards):
    return tuple(sorted(cards, key=PACK.index))


@pytest.mark.parametrize("rounds", [10_000, pytest.param(400_000, marks=pytest.mark.slow)])
def test_a_fair_deck_passes_though_the_play_decides_which_cards_are_known(rounds):
    assert judged(fairly, rounds)[0].status == "pass"


def by_suit(cards):
    return tuple(sorted(cards, key=lambda card: "shcd".index(card[1])))


@pytest.mark.parametrize("write", [by_rank, by_suit])
def test_sorted_hands_are_tested_whole_or_not_at_all(write):
    verdict, _, _ = judged(fairly, hide=False, write=write)
    assert (verdict.status, verdict.cards) == ("pass", 25_000)
    verdict, _, notes = judged(fairly, write=write)
    assert (verdict.status, verdict.cards) == ("too_small", 0) and "written sorted" in notes


def test_cards_that_a_game_does_not_deal_are_not_said_to_be_tested():
    battery = RecordedBattery()
    battery.add(RecordedDeal(Deck(1, 0, ()), date(2026, 3, 1), [tuple(PACK[:3])], (), (), (), None))
    assert battery.verdict()[1] == ["The seats' hands are known in every round, and are tested."]


def short_for_a_day(random, day, before):
    return random.sample(PACK[:-1] if day.day == 4 else PACK, 10)


def keeping_two_cards(random, day, before):
    cards = before[:2] + random.sample([card for card in PACK if card not in before[:2]], 10)
    return random.sample(cards[:10], 10)


def clumping(key):
    def deal(random, day, before):
        cards = random.sample(PACK, 10)
        return sorted(cards, key=key) if random.random() < 0.3 else cards

    return deal


@pytest.mark.parametrize(
    ("fault", "test", "named"),
    [
        (short_for_a_day, "cards_by_day", "the card As on 2026-03-04: 0,"),
        (keeping_two_cards, "overlaps", "cards from the round before"),
        (clumping(lambda card: card[0]), "poker", "ranks repeated"),
        (clumping(lambda card: card[1]), "suits", "suits lacking"),
    ],
)
def test_each_test_finds_its_fault(fault, test, named):
    _, failed, notes = judged(fault, hide=False)
    assert test in failed and named in notes


def test_a_misspelt_table_is_refused_and_a_misdeal_is_left_out(casino):
    record(casino, seat("As As"), misdeal="foul_deck")
    assert "mian" in run("rng", "test", "--db", casino.path, "--table", "mian", status=2).stderr
    assert (
        "Left out: 1 misdeal." in run("rng", "test", "--db", casino.path, "--table", "main", status=2).stdout
    )


def test_over_and_under_are_kept_apart_through_payments_corrections_prizes_and_adjustments(casino):
    office = casino.floor.office
    record(casino, seat(paid="40"), seat(FLUSH, player="p2", paid="120"), croupier="c1", number=7)
    record(casino, croupier="c2")
    record(casino, croupier="c2")
    record(casino, seat(paid="0"), misdeal="exposed_card", croupier="c2")
    pay(casino, "main-2", "57")
    office.approve("manager2", correct(casino, "main-3", seats=[{"seat": 1, "cards": FLUSH}]))
    office.approve("manager2", office.adjust("manager1", "main-1", 1, "10", "Paid short").proposal.change)
    record(casino, seat(ROYAL, side_bets=JACKPOT))
    office.approve("manager2", "A3")
    found = report(casino, "--day", DAY)
    assert pick(found["croupiers"], "croupier rounds misdeals unstated overpaid underpaid") == [
        ("c1", 1, 0, 0, "10.00", "10.00"),
        ("c2", 3, 1, 1, "7.00", "60.00"),
        ("", 1, 0, 1, "0.00", "0.00"),
    ]
    assert pick(found["mispayments"], "round number seat hand adjusted") == [
        ("main-1", "7", 1, "two_pair", "10.00"),
        ("main-1", "7", 2, "flush", "0.00"),
        ("main-2", None, 1, "two_pair", "0.00"),
        ("main-3", None, 1, "flush", "0.00"),
    ]
    assert ("c2", "flush", 1, 1.0) in pick(found["hands"], "croupier hand hands share")
    assert pick(found["misdeals"], "round croupier kind") == [("main-4", "c2", "exposed_card")]


def test_a_later_payment_leaves_its_rounds_day_as_it_was_and_counts_once_across_a_rollover(casino):
    record(casino, croupier="c1")
    before, first = report(casino, "--day", DAY), casino.path
    casino.clock.advance(86_400)
    casino.path = casino.path.with_name("next.db")
    roll_over_live(casino.floor, "admin", casino.path)
    pay(casino, "main-1", "60")
    assert pick(report(casino, "--day", NEXT_DAY)["earlier"], "round change") == [("main-1", "10.00")]
    whole = report(casino, "--chain")
    assert pick(whole["croupiers"], "croupier unstated overpaid") == [("c1", 0, "10.00")]
    assert "earlier" not in whole
    casino.path = first
    assert report(casino, "--day", DAY) == before
