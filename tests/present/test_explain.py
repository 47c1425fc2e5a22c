import re

import pytest
from hypothesis import given
from msgspec.structs import replace

from housebook.engine.round import Meter, Move, ranked
from housebook.games.caribbean.narrator import CaribbeanNarrator, dealers_call
from housebook.games.description import explain
from housebook.language.wagers import meter_balance
from housebook.language.words import Words
from housebook.present.games.settlement import seat_json
from support.rounds import played, rounds, shipped

ROYAL, THREES = "As Ks Qs Js Ts", "3s 3h Kc 8c 2d"


@pytest.mark.parametrize(
    ("language", "cards", "call"),
    [
        ("en", "Qs Qh Qd 5c 5s", "Full house (queens over fives) won"),
        ("en", "As 2h 3d 4c 5s", "Straight (five high) won"),
        ("de", "Js Jh 4d 4c 9s", "Zwei Paare (Buben und Vierer): gewonnen"),
        ("es", "7s 7h 7d 4c 9s", "Gana con Pierna de sietes"),
        ("uk", "Js Jh 4d 4c 9s", "Дві пари (валети та четвірки) виграли"),
        ("uk", "Js Jh Jd Jc 9s", "Каре (валети) виграло"),
        ("uk", ROYAL, "Роял-флеш виграв"),
    ],
)
def test_a_call_describes_the_hand_and_agrees_with_it(language, cards, call):
    assert dealers_call(Words(language), "win", ranked(tuple(cards.split()), ())) == call


def test_the_dealer_closes_the_exchange_in_each_language():
    calls = [
        CaribbeanNarrator().dealer_call(Words(language), Move(1, "exchange", (1,)))
        for language in ("en", "de", "es", "uk")
    ]
    assert calls == ["Exchange closed", "Tausch beendet", "Cambio cerrado", "Обмін закрито"]


@given(rounds())
def test_every_seat_of_every_round_is_explained_down_to_its_net(round_):
    rules, _, _, result = round_
    for number, seat in enumerate(result.seats, 1):
        net = rules.currency.text(seat.net)
        assert explain(Words(), rules, result, number)[-1] == f"Net for the player: {net} USD."
        assert explain(Words("de"), rules, result, number)[-1].endswith(f"{net.replace('.', ',')} USD.")
        ukrainian = seat_json(Words("uk"), rules, result, number)
        assert set(re.findall("[A-Za-z]+", ukrainian["explanation"])) == {"USD"}
        assert sum(rules.currency.units(wager["net"]) for wager in ukrainian["wagers"]) == seat.net


def test_a_showdown_seats_explanation_does_not_depend_on_the_other_hands():
    rules = shipped("showdown-five")
    one, other = (played(rules, [THREES, hand], "call call") for hand in (ROYAL, "3c 3d Ac 8d 2c"))
    assert explain(Words(), rules, one, 1) == explain(Words(), rules, other, 1)
    assert "mucked" in seat_json(Words(), rules, one, 1)["explanation"]


def test_a_fraction_that_was_dropped_is_shown():
    stud = shipped("caribbean-stud")
    rules = replace(stud, bet_multiple=1, paytable=replace(stud.paytable, pays={"royal_flush": (3, 2)}))
    settled = seat_json(Words(), rules, played(rules, [ROYAL, THREES], "bet", ante=501), 1)
    assert (settled["wagers"][1]["net"], settled["wagers"][1]["dropped"]) == ("7.51", "1/2")
    assert "wins 7.51 USD at 3 to 2. Rounding down dropped 1/2 of 0.01 USD." in settled["explanation"]


def test_a_shared_jackpot_in_a_void_round_is_explained_without_the_dealers_hand():
    rules = shipped("caribbean-stud-progressive")
    result = played(rules, [ROYAL, "Ah Kh Qh Jh Th", THREES], "", meter=Meter(2_000_000, 0), void=True)
    assert explain(Words(), rules, result, 2) == [
        "The round is void. Every stake and fee is returned.",
        "Ante 10.00 USD: stake returned.",
        "Jackpot bet 1.00 USD (Royal flush): wins 1/2 of the meter, shared equally, which is 10000.00 USD.",
        "Net for the player: 10000.00 USD.",
    ]
    assert "- prizes 20000.00 USD" in meter_balance(Words(), rules.currency, result.meter)
