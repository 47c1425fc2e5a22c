"""Side bets are paid from their terms alone, and a jackpot balances to the unit."""

import random

import pytest
from msgspec.structs import replace

from housebook import games
from housebook.engine.jackpot import most_added, prize_of, settle_jackpot
from housebook.engine.round import Meter, Move, Stake
from housebook.engine.rules import MILLION, CardCounts, Deck, Limits, OddsBet, SideBets
from housebook.engine.side_bets import DealtCards, settle_side_bets
from housebook.games.description import explain
from housebook.language.wagers import meter_balance
from housebook.language.words import Words
from support.rounds import played, started
from support.rule_files import rules_of

ROYAL, NOTHING, NOTHING_TOO = "As Ks Qs Js Ts", "2c 5h 7d 9c Jd", "2d 5c 7h 9d Jh"
DEALER = "3c 3d 8h Th Kd"


def progressive(terms):
    return rules_of(f"side_bets: {{jackpot: {{{terms}}}}}", "caribbean-stud-progressive")


def side(result, seat):
    return result.seats[seat - 1].wagers[-1]


def test_a_royal_flush_takes_the_meter_the_others_get_envy_and_the_reserve_tops_up_the_reset():
    rules = progressive("contribution: 60%, reserve: 10%, envy: {royal_flush: 1000}")
    hands = [ROYAL, NOTHING, NOTHING_TOO, DEALER]
    result = played(rules, hands, "bet fold bet", meter=Meter(2_000_000, 0, reserve=50_000))
    assert [prize_of(side(result, seat), False) for seat in (1, 2, 3)] == [2_000_180, 0, 0]
    assert [side(result, seat).net for seat in (1, 2, 3)] == [2_000_080, 99_900, 99_900]
    assert result.meter.after == Meter(1_050_030, 0, reserve=0)
    assert "The house pays 1000.00 USD as envy" in explain(Words(), rules, result, 2)[-2]
    assert meter_balance(Words(), rules.currency, result.meter).endswith(
        "+ reserve 500.30 USD - prizes 20001.80 USD = 10500.30 USD."
    )


def test_a_multiple_of_the_stake_is_paid_like_a_fixed_prize():
    rules = progressive("stake: 2.50, prizes: {four_of_a_kind: 300 for 1}")
    result = played(rules, ["9c 9d 9h 9s 2c", DEALER], "bet", meter=Meter(10_000, 0))
    assert (side(result, 1).net, result.meter.house, result.meter.after.amount) == (74_750, 64_825, 0)
    assert "wins 300 for 1, which is 750.00 USD." in explain(Words(), rules, result, 1)[-2]


def test_three_card_prizes_are_paid_from_the_lower_hand_up():
    prizes = "royal_flush: 100%, straight_flush: 50%, three_of_a_kind: 20%, straight: 10%, flush: 10%"
    terms = progressive(
        "cards: {seat: 3}, ranking: three_card, contribution: 0%, "
        f"prizes: {{{prizes}, four_of_a_kind: none, full_house: none}}"
    ).side_bets.jackpot
    wagers, _ = settle_jackpot(terms, Meter(1000, 0), {1: "straight", 2: "flush"}, void=False)
    assert [prize_of(wager, False) for wager in wagers.values()] == [90, 100]


def test_a_void_pays_envy_only_for_a_hand_that_it_pays():
    terms = progressive("envy: {flush: 7, straight: 3}").side_bets.jackpot
    hands = {1: "flush", 2: "straight", 3: "flush", 4: "pair"}
    for void, envy in ((False, [1000, 1400, 1000, 1700]), (True, [700, 1400, 700, 1400])):
        assert [w.envy for w in settle_jackpot(terms, None, hands, void)[0].values()] == envy


def test_every_unit_and_every_fraction_of_the_stakes_is_accounted_for():
    chance = random.Random(1)
    plain = progressive("envy: {royal_flush: 10}").side_bets.jackpot
    for _ in range(30):
        share = chance.randrange(MILLION)
        terms = replace(
            plain,
            stake=chance.randint(1, 999),
            contribution_millionths=share,
            reserve_millionths=chance.randrange(MILLION - share),
        )
        meter, staked, house, prizes = None, 0, 0, 0
        for _ in range(100):
            kinds = [*terms.prizes, *["pair"] * 20]
            hands = {seat: chance.choice(kinds) for seat in range(1, chance.randint(2, 8))}
            wagers, move = settle_jackpot(terms, meter, hands, void := chance.random() < 0.1)
            before, meter = move.before, move.after
            assert (
                before.amount + move.contributions + move.house + move.released == move.prizes + meter.amount
            )
            assert before.reserve + move.reserved == move.released + meter.reserve
            assert meter.amount + meter.reserve - before.amount - before.reserve <= most_added(
                terms, len(hands)
            )
            staked += 0 if void else len(hands) * terms.stake
            house += move.house
            prizes += sum(prize_of(wager, void) for wager in wagers.values())
        held = (meter.amount + meter.reserve) * MILLION + meter.millionths + meter.reserve_millionths
        assert held == staked * (share + terms.reserve_millionths) + (house - prizes) * MILLION


PAYS = {"flush": (20, 1), "pair_of_aces": (7, 2), "pair_of_kings": "push"}


@pytest.mark.parametrize(
    ("own", "counts", "on_fold", "folded", "void", "board_up", "net"),
    [
        ("Ah Ad", CardCounts(2, 0, 3), "stands", True, False, 5, 17),
        ("Ah Ad", CardCounts(2, 0, 3), "lost", True, False, 5, -5),
        ("Kh Kd", CardCounts(2, 0, 3), "stands", False, False, 5, 0),
        ("Qh Qd", CardCounts(2, 0, 3), "stands", False, False, 5, -5),
        ("Ah 3d", CardCounts(2, 0, 3), "stands", False, False, 5, -5),  # the second ace is the last card
        ("Ah 3d", CardCounts(2, 0, 5), "stands", False, False, 5, 17),
        ("Ah 3d", CardCounts(2, 1, 3), "stands", False, False, 5, 17),
        ("Ah Ad", CardCounts(2, 0, 3), "lost", False, True, 3, 17),
        ("Ah Ad", CardCounts(2, 0, 3), "lost", True, True, 3, 0),
        ("Ah Ad", CardCounts(2, 0, 3), "stands", True, True, 3, 17),
        ("Ah Ad", CardCounts(2, 0, 3), "stands", False, True, 2, 0),
        ("Ah Ad", CardCounts(2, 1, 3), "stands", False, True, 5, 0),
        ("Qh Qd", CardCounts(2, 0, 3), "stands", False, True, 5, 0),
    ],
)
def test_a_bet_counts_its_own_cards_and_a_void_only_those_that_were_seen(
    own, counts, on_fold, folded, void, board_up, net
):
    bets = SideBets(others={"aces": OddsBet(Limits(1, 9), PAYS, counts, on_fold=on_fold)})
    cards = DealtCards([tuple(own.split())], ("Ac", "4c"), ("2c", "7d", "9s", "Jh", "As"), board_up)
    stakes = [Stake("p", 1, {"aces": 5})]
    wagers, _ = settle_side_bets(bets, Deck(1, 0, ()), stakes, cards, [1] * folded, None, void)
    assert wagers[1][0].net == net


def test_a_void_says_nothing_of_a_jackpot_hand_that_was_not_seen():
    rules = progressive("cards: {seat: 4, dealer: 1}, envy: {royal_flush: 5}")
    deck = tuple(f"As Ks Qs Js 2h {NOTHING} Ts 3d 8h Th Kd".split())
    result = games.settle(rules, started(rules, 2), deck, Meter(500, 0), void=True)
    assert [(side(result, seat).net, side(result, seat).category) for seat in (1, 2)] == [(0, None)] * 2
    assert result.meter.after == Meter(500, 0)


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "First Three 1.00 USD: stake lost. The player folded, which loses this bet."),
        (
            "de",
            "Erste Drei 1,00 USD: Einsatz verloren. Der Spieler hat gepasst und damit diese Wette verloren.",
        ),
        ("es", "First Three 1,00 USD: se pierde. El jugador se retiró, y con ello pierde esta apuesta."),
    ],
)
def test_a_caribbean_bet_counts_the_cards_first_dealt_and_is_told_by_its_label(language, line):
    rules = rules_of(
        "side_bets: {three: {label: {en: First Three, de: Erste Drei}, stake: {min: 1, max: 5}, "
        "cards: {seat: 3}, ranking: three_card, on_fold: lost, pays: {straight: 6}}}",
        "oasis",
    )
    deck = tuple(f"4c 5d 6h Qs 2s {DEALER} 9s".split())
    play = games.decide(rules, started(rules, 1), Move(1, "exchange", (1,)))
    kept, folded = (
        games.settle(rules, games.decide(rules, play, Move(1, it)), deck) for it in ("bet", "fold")
    )
    assert (side(kept, 1).net, side(folded, 1).net) == (600, -100)
    assert explain(Words(language), rules, folded, 1)[-2] == line
