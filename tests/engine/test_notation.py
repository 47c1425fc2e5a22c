import pytest
from hypothesis import given
from hypothesis import strategies as st

from housebook.engine.cards import fresh_deck
from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES, MOST_CHARACTERS, read_hand, write_cards
from housebook.present.hands import MOST_HANDS
from support.commands import one_json, run, run_json

HAND = "As Kh Td 5c JK"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "AS, KH, 10D, 5C and Joker."),
        ("en", "asKhTd5cjk"),
        ("en", "\ufeffA♠️\u00a0K❤️\t10 ♦ 5♧ 🃏\r\n"),
        ("en", "♠A ♥K ♦10 ♣5 JK"),
        ("en", "['As', 'Kh', 'Td', '5c', 'JK']"),
        ("en", "As-Kh-Td-5c-JK"),
        ("en", "ace of spades; king of hearts; ten of diamonds; 5 of clubs; joker"),
        ("uk", HAND),
        ("de", HAND),
        ("de", "Pik-As, Herz-König, Karo-Zehner, Treff-Fünfer und Joker"),
        ("de", "PIK ASS herz–Ko\u0308nig Karo 10 Kreuz-Fuenf JK"),
        ("es", "As(p), K(c), 10(d), 5(t) y Comodín."),
        ("es", "A (P) k(corazones) 10♦ cinco de tréboles comodin"),
    ],
)
def test_ordinary_spellings_give_the_same_cards(language, text):
    assert read_hand(text, language) == tuple(HAND.split())


@pytest.mark.parametrize(
    ("language", "text", "named"),
    [
        ("en", "As(d) K(d) Q(d) J(d) 10(d)", "'As(d)'"),
        ("en", "Pik-As König Dame Bube Zehner", "'Pik-As'"),
        ("es", "Ac Kc Qc Jc Tc", "'Ac'"),
        ("es", "A(h) K(c) Q(c) J(c) 10(c)", "'A(h)'"),
        ("de", "As, Pik-König, Dame, Bube, Zehner", "'As'"),
        ("de", "Pik-König, Dame, Bube, Zehner, Ah", "'Ah'"),
        ("en", "1s Kh Td 5c 2c", "'1s'"),
        ("en", "12s Kh Td 5c 2c", "'12s'"),
        ("en", "As Kh Td 5c 2", "'2'"),
        ("uk", "Аs Kh Td 5c 2c", "U+0410"),
        ("en", "As Kh Td 5c ２c", "U+FF12"),
        ("en", "As Kh Td 5c 2c 3c 4c 6c", "8 cards"),
        ("en", "", "no cards"),
        ("en", HAND.ljust(MOST_CHARACTERS + 1), "500 characters"),
        pytest.param("en", "As " * 10**6, "500 characters", id="huge"),
    ],
)
def test_what_is_no_hand_is_refused_by_name(language, text, named):
    with pytest.raises(Refusal) as refused:
        read_hand(text, language)
    assert named in refused.value.message


def test_a_hand_at_the_length_limit_is_read():
    assert len(read_hand(HAND.ljust(MOST_CHARACTERS, ","))) == 5


@given(st.lists(st.sampled_from(fresh_deck(1, 4)), min_size=5, max_size=7), st.sampled_from(LANGUAGES))
def test_written_cards_read_back(cards, language):
    assert read_hand(write_cards(cards, language), language) == tuple(cards)


def test_hands_that_together_exceed_the_deck_are_refused():
    hands = ["As Kd 9c 5h 3s", "As Kc 9d 5s 2h"]
    message = run("hand", "compare", *hands, status=2).stderr
    assert "As appears twice" in message and "--decks" in message
    assert one_json("hand", "compare", *hands, "--decks=2")["winners"] == [1]


def test_comparing_stops_at_the_stated_number_of_hands():
    deck = fresh_deck(8, 16)
    full = [" ".join(deck[at : at + 5]) for at in range(0, 430, 5)]
    assert one_json("hand", "compare", *full, "--decks=8", "--jokers=16")["winners"]
    assert "at most" in run("hand", "compare", *[HAND] * (MOST_HANDS + 1), status=2).stderr


def test_standard_input_gives_a_hand_per_line_and_names_a_bad_line():
    saved = "\ufeffAs Ks Qs Js Ts\r\n\r\n2♣ 2d 5h 7s 9c\r\n".encode()
    assert [hand["category"] for hand in run_json("hand", "rank", "-", input=saved)] == [
        "royal_flush",
        "pair",
    ]
    assert "Line 4" in run("hand", "rank", "-", input=saved + b"As Ks", status=2).stderr
    assert "UTF-8" in run("hand", "rank", "-", input=HAND.encode("utf-16"), status=2).stderr
    assert "longer" in run("hand", "rank", "-", input=" " * 10**6, status=2).stderr
