import re
from collections import Counter

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from housebook import games
from housebook.engine import side_bets
from housebook.engine.errors import Refusal
from housebook.engine.ranking import CATEGORIES
from housebook.engine.round import Meter, Move, Stake
from housebook.engine.rules import MILLION, Deck
from housebook.games.view import view
from support import source
from support.rounds import SHOWDOWNS, VARIANTS, played, rounds, shipped, started

ALL_FIVE = Move(1, "exchange", (1, 2, 3, 4, 5))
ROYAL, THREES = "As Ks Qs Js Ts", "3s 3h Kc 8c 2d"
PROGRESSIVE = "caribbean-stud-progressive"


@pytest.mark.parametrize(
    ("name", "moves", "code"),
    [
        ("caribbean-exchange", [ALL_FIVE, ALL_FIVE], "exchange_closed"),
        ("caribbean-exchange", [Move(2, "bet")], "out_of_turn"),
        ("caribbean-exchange", [Move(1, "bet"), Move(2, "bet"), Move(2, "fold")], "out_of_turn"),
        ("caribbean-exchange", [Move(1, "exchange", (1, 2))], "exchange_size"),
        ("caribbean-exchange", [Move(1, "call")], "action_not_offered"),
        ("caribbean-stud", [ALL_FIVE], "action_not_offered"),
        ("oasis", [ALL_FIVE, Move(1, "fold")], "bet_forced"),
        ("oasis", [Move(1, "exchange", (1, 1))], "bad_places"),
        ("oasis", [Move(1, "exchange", (6,))], "bad_places"),
        ("oasis", [Move(1, "exchange")], "exchange_size"),
        ("oasis", [Move(1, "bet", (1,))], "bad_places"),
        ("showdown-five", [Move(1, "fold", show=True)], "action_not_offered"),
        ("showdown-five", [Move(1, "bet")], "action_not_offered"),
        ("showdown-five", [Move(1, "fold"), Move(2, "fold")], "out_of_turn"),
    ],
)
def test_an_illegal_move_is_refused_by_name(name, moves, code):
    rules = shipped(name)
    play = started(rules, 2)
    for move in moves[:-1]:
        play = games.decide(rules, play, move)
    with pytest.raises(Refusal) as refused:
        games.decide(rules, play, moves[-1])
    assert refused.value.code == code


@pytest.mark.parametrize(
    ("name", "stakes", "code"),
    [
        ("oasis", [Stake("a", 499)], "ante_outside_limits"),
        ("oasis", [Stake("a", 50001)], "ante_outside_limits"),
        ("oasis", [Stake("a", 500)] * 5, "seat_count"),
        ("oasis", [Stake("a", 500, {"jackpot": 100})], "side_bet_not_offered"),
        (PROGRESSIVE, [Stake("a", 500, {"jackpot": 101})], "side_bet_outside_limits"),
        ("showdown-five", [Stake("a", 500)], "seat_count"),
        ("showdown-five", [Stake("a", 500), Stake("b", 600)], "unequal_antes"),
    ],
)
def test_an_illegal_stake_is_refused_by_name(name, stakes, code):
    with pytest.raises(Refusal) as refused:
        games.start(shipped(name), tuple(stakes))
    assert refused.value.code == code


def test_a_timeout_cannot_fold_a_forced_bet():
    rules = shipped("oasis")
    assert games.timeout_move(rules, started(rules, 1)) == Move(1, "fold")
    assert games.timeout_move(rules, games.decide(rules, started(rules, 1), ALL_FIVE)) == Move(1, "bet")


def test_the_pair_qualifier_turns_a_dealers_ace_king_into_no_game():
    rules = replace(shipped("caribbean-stud"), dealer_qualifies="pair")
    dealers = ["Ah Kh Qh Jh 9c", "2h 2c 3c 4c 5d"]
    assert [played(rules, [ROYAL, dealer], "bet").seats[0].outcome for dealer in dealers] == [
        "no_game",
        "win",
    ]


def test_a_folded_royal_flush_wins_no_pot_and_the_last_player_shows_nothing():
    folded, last = played(shipped("showdown-five"), [ROYAL, THREES], "fold").seats
    assert (folded.net, last.net, last.shown) == (-1000, 1000, False)


def test_the_odd_unit_of_a_split_pot_goes_to_the_first_winner():
    result = played(shipped("showdown-five"), [THREES, ROYAL, "Ah Kh Qh Jh Th"], "fold call call", ante=501)
    assert [seat.net for seat in result.seats] == [-501, 251, 250]


@settings(max_examples=500)
@given(rounds(SHOWDOWNS))
def test_payouts_add_up_to_the_pot_and_go_to_the_best_hands_left(round_):
    *_, result = round_
    assert sum(seat.net for seat in result.seats) == 0
    left = [seat for seat in result.seats if seat.outcome in ("win", "lose")]
    for seat in left:
        assert (seat.outcome == "win") == all(seat.hand.strength >= other.hand.strength for other in left)


@settings(max_examples=500)
@given(rounds())
def test_no_card_is_dealt_twice(round_):
    rules, play, _, result = round_
    positions = [dealt.position + n for dealt in result.deal for n in range(len(dealt.cards))]
    assert positions == list(range(play.dealt))
    out = Counter(card for dealt in result.deal for card in dealt.cards)
    assert (
        Counter(card for seat in result.seats for card in seat.hand.cards) <= out <= Counter(rules.deck.cards)
    )


def cards_in(seen):
    return Counter(re.findall(r'"([2-9TJQKA][cdhs]|JK)"', msgspec.json.encode(seen).decode()))


@settings(max_examples=500)
@given(rounds())
def test_a_view_holds_only_the_cards_that_its_viewer_may_see(round_):
    rules, play, deck, result = round_
    upcard = Counter(result.dealer.cards[-1:] if result.dealer else ())
    assert cards_in(view(rules, play, deck, None, None)) == upcard
    assert cards_in(view(rules, play, deck, None, 1)) == upcard + Counter(result.seats[0].hand.cards)
    outcomes = [seat.outcome for seat in result.seats]
    public = upcard + Counter(result.dealer.cards if result.dealer and "void" not in outcomes else ())
    for number, seat in enumerate(result.seats, 1):
        if result.dealer:
            shown = seat.outcome in ("win", "lose", "push")
        elif seat.outcome == "win":
            shown = outcomes.count("fold") < len(outcomes) - 1
        else:
            shown = seat.outcome == "lose" and Move(number, "call", show=True) in play.moves
        public.update(seat.hand.cards if shown else ())
    table = view(rules, play, deck, result, None)
    assert cards_in(table) == public
    assert not any(wager.category for seat in table.seats for wager in seat.wagers)


@given(
    st.lists(st.lists(st.sampled_from(CATEGORIES[:-1]), min_size=1, max_size=7), min_size=1, max_size=8),
    st.integers(0, MILLION),
    st.none() | st.builds(Meter, st.integers(0, 10**9), st.just(0)),
)
def test_the_jackpot_balances_to_the_unit_and_loses_no_fraction(deals, share, meter):
    rules = replace(shipped(PROGRESSIVE).side_bets.jackpot, contribution_millionths=share)
    contributed = 0
    for hands in deals:
        wagers, move = side_bets.settle_jackpot(rules, meter, dict(enumerate(hands, 1)), void=False)
        meter = move.after
        contributed += move.contributions
        assert move.before.amount + move.contributions + move.house == move.prizes + meter.amount
        assert move.prizes == sum(wager.net + wager.stake for wager in wagers.values())
        assert meter.amount >= (rules.reset if "royal_flush" in hands else 0)
    assert contributed * MILLION + meter.millionths == sum(map(len, deals)) * rules.stake * share


def test_two_royals_share_what_lower_hands_leave_and_the_odd_unit_stays():
    rules = replace(shipped(PROGRESSIVE).side_bets.jackpot, contribution_millionths=0)
    hands = {1: "royal_flush", 2: "straight_flush", 3: "royal_flush"}
    wagers, move = side_bets.settle_jackpot(rules, Meter(2_000_001, 0), hands, void=False)
    assert [wager.net + wager.stake for wager in wagers.values()] == [900_000, 200_000, 900_000]
    assert (move.house, move.after.amount) == (rules.reset, rules.reset + 1)


def test_a_void_returns_every_stake_and_pays_a_prize_already_won():
    hands = [ROYAL, "2c 5h 7d 9c Jd", THREES]
    result = played(shipped(PROGRESSIVE), hands, "bet", meter=Meter(2_000_000, 0), void=True)
    assert [(seat.outcome, seat.net) for seat in result.seats] == [("void", 2_000_000), ("void", 0)]
    assert result.meter.contributions == 0


def test_side_bets_are_judged_on_the_cards_first_dealt():
    rules = replace(shipped("caribbean-stud-5plus1"), exchange=shipped("oasis").exchange)
    play = games.decide(rules, games.decide(rules, started(rules, 1), ALL_FIVE), Move(1, "bet"))
    (seat,) = games.settle(rules, play, tuple(f"2c 5h 7d 9c Jd {THREES} {ROYAL}".split())).seats
    assert (seat.hand.category, seat.wagers[-1].category, seat.wagers[-1].net) == (
        "royal_flush",
        "pair",
        -100,
    )


def test_an_open_round_cannot_settle():
    with pytest.raises(Refusal, match="before seat 2 has decided"):
        played(shipped("caribbean-stud"), [ROYAL, "2c 5h 7d 9c Jd", THREES], "bet")


def test_the_limits_of_the_ante_are_themselves_allowed():
    assert games.start(shipped("oasis"), (Stake("a", 500), Stake("b", 50000))).turn == 1


def test_each_seat_draws_the_next_cards_and_pays_its_own_fee():
    rules = shipped("oasis")
    play = started(rules, 2)
    for move in [
        Move(1, "exchange", (2, 4)),
        Move(1, "fold"),
        Move(2, "exchange", (1, 3, 5)),
        Move(2, "bet"),
    ]:
        play = games.decide(rules, play, move)
    deck = f"2c 5h 7d 9c Jd 4c 6h 8d Tc Qd {THREES} {ROYAL}"
    first, second = games.settle(rules, play, tuple(deck.split())).seats
    assert (" ".join(first.hand.cards), first.net) == ("2c 7d Jd As Ks", -1000 - 2000)
    assert (" ".join(second.hand.cards), second.net) == ("6h Tc Qs Js Ts", 1000 + 2000 - 3000)


@settings(max_examples=500)
@given(rounds())
def test_a_void_costs_no_player_anything(round_):
    rules, play, deck, _ = round_
    for seat in games.settle(rules, play, deck, void=True).seats:
        assert not seat.shown
        assert all(wager.net == 0 or (wager.category and wager.net > 0) for wager in seat.wagers)


def test_the_house_seeds_a_new_meter_once_and_each_stake_adds_its_share():
    rules, hands = shipped(PROGRESSIVE), ["2c 5h 7d 9c Jd", "4c 6h 8d Tc Qd", THREES]
    first = played(rules, hands, "bet fold").meter
    second = played(rules, hands, "bet fold", meter=first.after).meter
    assert (first.new, first.house, first.after.amount) == (True, 1_000_000, 1_000_140)
    assert (second.new, second.house, second.after.amount) == (False, 0, 1_000_280)


@pytest.mark.parametrize(
    ("meter", "hands", "prizes", "house", "after"),
    [
        (100_000, ["straight_flush", "four_of_a_kind"], [5_000, 50_000], 0, 45_000),
        (100_009, ["straight_flush", "straight_flush"], [10_000, 9_000], 0, 81_009),
        (12_000, ["full_house", "flush", "straight"], [10_000, 5_000, 0], 3_000, 0),
    ],
)
def test_lower_hands_are_paid_first_and_a_fixed_prize_in_full(meter, hands, prizes, house, after):
    rules = replace(shipped(PROGRESSIVE).side_bets.jackpot, contribution_millionths=0)
    wagers, move = side_bets.settle_jackpot(rules, Meter(meter, 0), dict(enumerate(hands, 1)), void=False)
    assert [wager.net + wager.stake for wager in wagers.values()] == prizes
    assert (move.house, move.after.amount) == (house, after)


def test_the_jackpot_ignores_a_royal_flush_that_was_drawn():
    rules = replace(shipped(PROGRESSIVE), exchange=shipped("oasis").exchange)
    play = games.decide(rules, games.decide(rules, started(rules, 1), ALL_FIVE), Move(1, "bet"))
    assert games.settle(rules, play, tuple(f"2c 5h 7d 9c Jd {THREES} {ROYAL}".split())).meter.prizes == 0


@pytest.mark.parametrize("name", ["caribbean-stud", "showdown-five"])
def test_a_wild_rank_counts_in_a_round(name):
    rules = replace(shipped(name), deck=Deck(1, 0, ("2",)))
    result = played(rules, ["2c 2h 7d 9c Jd", THREES], "call call" if "showdown" in name else "bet")
    other = result.dealer or result.seats[1].hand
    assert (result.seats[0].outcome, other.category) == ("win", "three_of_a_kind")


def test_a_showdown_winner_takes_every_ante_and_call():
    result = played(shipped("showdown-five"), [THREES, "2c 5h 7d 9c Jd", ROYAL], "call fold call")
    assert [seat.net for seat in result.seats] == [-3000, -1000, 4000]


def test_neither_the_engine_nor_a_game_names_a_variant():
    for module, tree in source.trees("engine", "games").items():
        assert not [name for name in VARIANTS for text in source.strings_in(tree) if name in text], module


@pytest.mark.parametrize("name", ["caribbean-stud-5plus1", PROGRESSIVE])
def test_a_wild_rank_counts_in_a_side_bet(name):
    rules = replace(shipped(name), deck=Deck(1, 0, ("2",)))
    (seat,) = played(rules, ["2c 2h 9d 9c Jd", "3s 3h Kc 8c 4d"], "fold").seats
    assert seat.wagers[-1].category == "four_of_a_kind"
