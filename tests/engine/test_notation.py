import pytest
from hypothesis import given
from hypothesis import strategies as st

from housebook.engine.cards import fresh_deck
from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES, MAX_CHARACTERS, read_hand, write_cards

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
        ("en", "“As Kh Td 5c JK”"),
        ("en", "('As', 'Kh', 'Td', '5c', 'JK')"),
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
        ("en", "aces kings queens jacks tens", "'aces'"),
        ("en", "As Kh Td 5c eighth", "'eighth'"),
        ("en", "1s Kh Td 5c 2c", "'1s'"),
        ("en", "12s Kh Td 5c 2c", "'12s'"),
        ("en", "As Kh Td 5c 2", "'2'"),
        ("uk", "Аs Kh Td 5c 2c", "U+0410"),
        ("en", "As Kh Td 5c ２c", "U+FF12"),
        ("en", "As Kh Td 5c 2c 3c 4c 6c", "8 cards"),
        ("en", "", "no cards"),
        ("en", HAND.ljust(MAX_CHARACTERS + 1), "500 characters"),
        pytest.param("en", "As " * 10**6, "500 characters", id="huge"),
    ],
)
def test_what_is_no_hand_is_refused_by_name(language, text, named):
    with pytest.raises(Refusal) as refused:
        read_hand(text, language)
    assert named in refused.value.message


def test_a_hand_at_the_length_limit_is_read():
    assert len(read_hand(HAND.ljust(MAX_CHARACTERS, ","))) == 5


@given(st.lists(st.sampled_from(fresh_deck(1, 4)), min_size=5, max_size=7), st.sampled_from(LANGUAGES))
def test_written_cards_read_back(cards, language):
    assert read_hand(write_cards(cards, language), language) == tuple(cards)
