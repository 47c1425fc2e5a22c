from functools import cache

import pytest
from msgspec.structs import replace

from housebook.engine.errors import Refusal
from housebook.engine.given import settle_given
from housebook.engine.rules import Deck
from housebook.rules import loader
from support.commands import one_json, run

ROYAL, NOTHING, THREES = "As Ks Qs Js Ts", "2s 5h 7d 9c Js", "3s 3h Kd 8c 2d"
JACKPOT = ("caribbean-stud-progressive", "--side-bet=jackpot=1")


def command(player, rules, *more, ante=10):
    return ["settle", "--rules", rules, f"--ante={ante}", "--player", player, "--dealer", THREES, *more]


@pytest.mark.parametrize(
    ("after", "fee"),
    [
        ("Jh 5h 7d 9c Js", "10.00"),
        ("Js 9c 7d Jh 4c", "20.00"),
        ("Js 9c 6d Jh 4c", "30.00"),
        ("Js Tc 6d Jh 4c", "20.00"),
        ("Jd Tc 6d Jh 4c", "10.00"),
    ],
)
def test_the_fee_follows_from_the_cards_that_changed(after, fee):
    settled = one_json(*command(NOTHING, "oasis", "--after-exchange", after))
    assert (settled["outcome"], settled["wagers"][2]["stake"]) == ("win", fee)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ((NOTHING, "caribbean-stud", "--after-exchange=Jd Tc 6d Jh 4c"), "action_not_offered"),
        ((NOTHING, "caribbean-exchange", "--after-exchange=Js Tc 6d Jh 4c"), "exchange_size"),
        ((NOTHING, "oasis", "--after-exchange", NOTHING), "exchange_size"),
        ((NOTHING, "oasis", "--after-exchange=Jd Tc 6d Jh 4c", "--exchanged=2"), "exchange_size"),
        ((NOTHING, "oasis", "--after-exchange=Jd Tc 6d Jh 4c", "--fold"), "bet_forced"),
        ((NOTHING, "oasis", "--after-exchange=Jd Tc 6d Jh 3s"), "card_repeated"),
        ((NOTHING, "oasis", "--exchanged=2"), "exchange_incomplete"),
        ((THREES, "oasis"), "card_repeated"),
        ((NOTHING + " Ac", "oasis"), "card_count"),
        ((NOTHING, "oasis", "--ante=0"), "ante_outside_limits"),
        ((NOTHING, "oasis", "--ante=-10"), "ante_outside_limits"),
        ((NOTHING, "oasis", "--meter=100"), "side_bet_not_offered"),
        ((NOTHING, "showdown-five"), "not_caribbean"),
        ((ROYAL, *JACKPOT), "meter_needed"),
        ((ROYAL, *JACKPOT, "--meter=-1"), "bad_amount"),
    ],
)
def test_what_could_not_have_happened_is_refused_by_name(arguments, code):
    assert f'"code": "{code}"' in run(*command(*arguments), "--json", status=2).stderr


@cache
def two_decks(name):
    return replace(loader.load(name).rules, deck=Deck(2, 0, ()))


def fee_with_two_decks(name, **more):
    player, dealer, after = (tuple(hand.split()) for hand in (NOTHING, THREES, "Js Tc 6d Jh 4c"))
    (seat,) = settle_given(two_decks(name), 1000, player, dealer, after_exchange=after, **more).seats
    assert sorted(seat.hand.cards) == sorted(after)
    return seat.wagers[2].stake


def test_an_exchange_that_several_decks_leave_open_is_not_guessed():
    with pytest.raises(Refusal, match="4 or 5 cards"):
        fee_with_two_decks("oasis")
    assert [fee_with_two_decks("oasis", exchanged=size) for size in (4, 5)] == [2000, 1000]
    assert fee_with_two_decks("caribbean-exchange") == 1000


@pytest.mark.parametrize(("player", "net"), [(ROYAL, "123455.78"), ("9h 8h 7h 6h 5h", "12344.67")])
def test_a_share_comes_from_the_meter_exactly_as_shown_even_after_a_fold(player, net):
    assert one_json(*command(player, *JACKPOT, "--meter=123456.78", "--fold"))["wagers"][-1]["net"] == net


def test_a_fixed_prize_needs_no_meter():
    assert "fixed prize" in one_json(*command("Ah 9h 7h 6h 5h", *JACKPOT))["explanation"]


def test_the_cap_limits_the_bet_alone_and_records_what_it_withheld():
    settled = one_json(*command(ROYAL, JACKPOT[0], ante=100))
    assert (settled["net"], settled["wagers"][1]["withheld"]) == ("5100.00", "15000.00")
    assert "wins 20000.00 USD at 100 to 1. The cap limits this to 5000.00 USD" in settled["explanation"]


@pytest.mark.parametrize(("dealer", "net"), [("3s 3h Kd 8c 2d", "-5.00"), ("3s 3h 8c 2d Kd", "35.00")])
def test_five_plus_one_uses_the_dealers_last_card(dealer, net):
    arguments = command("Ks Kh 4c 7d 9c", "caribbean-stud-5plus1", "--side-bet=five_plus_one=5")
    assert one_json(*arguments, "--dealer", dealer)["wagers"][-1]["net"] == net
