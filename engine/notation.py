"""Hands as people write them in English, German and Spanish.

The language is chosen and never guessed, because `c` is clubs in English and hearts in Spanish.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, get_args

from housebook.engine.cards import JOKER, PACK, RANKS, SUITS, UNKNOWN, Card, Cards
from housebook.engine.errors import Refusal
from housebook.engine.round import Move
from housebook.engine.rules import Deck

Language = Literal["en", "de", "es", "uk"]  # Ukrainian writes cards as English does
LANGUAGES: tuple[Language, ...] = get_args(Language)

MAX_CHARACTERS = 500  # in one hand


def _spellings(meanings: str, *rows: str) -> dict[str, str]:
    """Each row has one spelling for each of `meanings`, or several joined by a slash."""
    return {
        spelling: meaning
        for row in rows
        for meaning, cell in zip(meanings, row.lower().split(), strict=True)
        for spelling in cell.split("/")
    }


_GERMAN_RANKS = "Zweier Dreier Vierer Fünfer Sechser Siebener Achter Neuner Zehner Bube Dame König As"
_GERMAN_SUITS = "Treff Karo Herz Pik"
_SPANISH_SUITS = "t d c p"

_SHORT_RANKS = "2 3 4 5 6 7 8 9 10/T J Q K A"
_RANKS = {
    "en": _spellings(
        RANKS, _SHORT_RANKS, "two/deuce three four five six seven eight nine ten jack queen king ace"
    ),
    "de": _spellings(
        RANKS,
        _SHORT_RANKS,
        _GERMAN_RANKS,
        "Zwei Drei Vier Fünf/Fuenf/Fuenfer Sechs Sieben/Siebner Acht Neun Zehn B D Koenig Ass",
    ),
    "es": _spellings(
        RANKS, _SHORT_RANKS, "dos tres cuatro cinco seis siete ocho nueve diez jota reina rey as"
    ),
}
_SYMBOLS = _spellings(SUITS, "♣/♧ ♦/♢ ♥/♡/❤ ♠/♤")
_SUITS = {
    "en": _spellings(SUITS, "c d h s", "clubs diamonds hearts spades") | _SYMBOLS,
    "de": _spellings(SUITS, _GERMAN_SUITS) | {"kreuz": "c"},
    "es": _spellings(SUITS, _SPANISH_SUITS, "tréboles/treboles diamantes corazones picas") | _SYMBOLS,
}
# The ways to write one card. RANK and SUIT stand for the language's spellings.
_FORMS = {
    "en": (r"RANK(?:\s+of\s+|\s*)SUIT", r"(?=SYMBOL)SUIT\s*RANK"),
    "de": (r"SUIT[\s\-‐‑–]*RANK\b", r"RANK\b"),
    "es": (r"RANK\s*\(\s*SUIT\s*\)", r"RANK(?:\s+de\s+|\s*(?=SYMBOL))SUIT", r"(?=SYMBOL)SUIT\s*RANK"),
}
_EXAMPLES = {
    "en": "In English a card is written Ah, 10h, A♥ or JK",
    "de": "In German a card is written Treff-As, Pik-Zehner, B♥ or Joker",
    "es": "In Spanish a card is written As(d), 10(p) or Comodín, with the suits t, d, c (hearts) and p",
}
_JOKER = re.compile("joker|jk|comod[ií]n|🃏")
_BETWEEN = re.compile(r"""(?:[\s,;./|&\-\[\](){}"'“”„‘’«»]|\b(?:and|und|y)\b)*""")
_GERMAN_SUIT = re.compile("|".join(_SUITS["de"]))
_GERMAN_CORNER = re.compile(rf"\b[bd](?=\s*[{''.join(_SYMBOLS)}])|(?<=[{''.join(_SYMBOLS)}])[bd]\b")
# Marks that come along unseen with pasted text: emoji styling, zero-width spaces, byte-order marks.
_UNSEEN = dict.fromkeys([0xFE0E, 0xFE0F, 0xFEFF, 0x200B, 0x200E, 0x200F, 0x2060])
_ALSO_WRITTEN = {*_SYMBOLS, *"🃏öüéí‐‑–“”„‘’«»"}
_PRINTED = frozenset((*PACK, JOKER))


def read_hand(text: str, language: Language = "en", *, most: int = 7, least: int = 5) -> Cards:
    """`least` to `most` cards, or just `most` if that is fewer. `check_deck` says if a deck holds them."""
    cards = read_cards(text, language)
    check_count(cards, most, f"The hand {text.strip()!r}", least)
    return cards


def read_cards(text: str, language: Language = "en") -> Cards:
    """Any number of cards, in the order written."""
    if len(text) > MAX_CHARACTERS:
        raise Refusal(
            "hand_too_long", f"A hand is written in {MAX_CHARACTERS} characters at most, not {len(text)}."
        )
    cards = tuple(text.split())
    if language == "es" or not _PRINTED.issuperset(cards):
        cards = _scan(unicodedata.normalize("NFC", text.translate(_UNSEEN)), language)
    return cards


def read_partly_known(text: str) -> Cards:
    """English cards, any of which may be UNKNOWN."""
    if UNKNOWN not in text or len(text) > MAX_CHARACTERS:
        return read_cards(text)
    return tuple(card for part in text.split(UNKNOWN) for card in (*read_cards(part), UNKNOWN))[:-1]


def check_count(cards: Cards, most: int, whose: str, least: int = 5) -> None:
    least = min(least, most)
    if not least <= len(cards) <= most:
        small = ("no cards", "one card", "two cards", "three cards", "four cards")
        held = f"{small[len(cards)]} ({len(cards)})" if len(cards) < 5 else f"{len(cards)} cards"
        needed = f"needs {most} cards" if least == most else f"needs {least} to {most} cards"
        raise Refusal(
            "card_count", f"{whose} has {held}, and {needed if most else 'this game deals it none'}."
        )


def read_decision(text: str, seat: int = 1) -> Move:
    """A decision as `Move.word` spells it, such as `fold` or `raise:3`. Its game says if it is offered."""
    match = re.fullmatch(r"([a-z]{1,20})(?:\s*[:\s]\s*([1-9][0-9]{0,5})\s*[x×]?)?", text.strip().lower())
    if not match:
        raise Refusal("bad_decision", f"{text[:40]!r} is not a decision. Write one such as fold or raise:2.")
    return Move(seat, match[1], multiple=int(match[2] or 0))


def read_rank(text: str, language: Language = "en") -> str:
    rank = _RANKS.get(language, _RANKS["en"]).get(text.strip().lower())
    if rank is None:
        raise Refusal("bad_rank", f"{text[:40]!r} is not a rank. Write one of 2 to 10, J, Q, K and A.")
    return rank


def check_deck(deck: Deck, hands: Iterable[Cards], language: Language = "en") -> None:
    """Refuse hands that one deck cannot hold together."""
    cards = [card for hand in hands for card in hand]
    if len(set(cards)) == len(cards) and JOKER not in cards:
        return
    for card, count in Counter(cards).items():
        if count <= (held := copies(deck, card)):
            continue
        times = {1: "once", 2: "twice"}.get(count, f"{count} times")
        if card == JOKER:
            raise Refusal(
                "too_many_jokers", f"A joker (JK) appears {times}, and the deck has {held or 'none'}."
            )
        name = f"{write_cards([card], language)} ({card})" if language in ("de", "es") else card
        decks = "one deck holds it once" if held == 1 else f"{held} decks hold it {held} times"
        raise Refusal("card_repeated", f"{name} appears {times}, and {decks}.")


def copies(deck: Deck, card: Card) -> int:
    return len(deck.cards) if card == UNKNOWN else deck.jokers if card == JOKER else deck.decks


def write_cards(cards: Sequence[Card], language: Language = "en") -> str:
    """In a form that `read_hand` reads back in the same language."""
    if language not in ("de", "es"):
        return " ".join(cards)
    write = _german if language == "de" else _spanish
    return ", ".join(card if card == UNKNOWN else write(card) for card in cards)


def _german(card: Card) -> str:
    if card == JOKER:
        return "Joker"
    return f"{_GERMAN_SUITS.split()[SUITS.index(card[1])]}-{_GERMAN_RANKS.split()[RANKS.index(card[0])]}"


def _spanish(card: Card) -> str:
    if card == JOKER:
        return "Comodín"
    return f"{card[0].replace('T', '10')}({_SPANISH_SUITS.split()[SUITS.index(card[1])]})"


@cache
def _patterns(notation: str) -> list[re.Pattern[str]]:
    def any_of(spellings: Iterable[str]) -> str:
        return "|".join(sorted(spellings, key=len, reverse=True))

    # A rank's name is a whole word, or "aces" would be the ace of spades.
    ranks = any_of(rf"{name}\b" if len(name) > 2 else name for name in _RANKS[notation])
    return [
        re.compile(
            form.replace("RANK", f"(?P<rank>{ranks})")
            .replace("SUIT", f"(?P<suit>{any_of(_SUITS[notation])})")
            .replace("SYMBOL", any_of(_SYMBOLS))
        )
        for form in _FORMS[notation]
    ]


def _scan(text: str, language: Language) -> Cards:
    _refuse_foreign(text)
    lower = text.lower()
    # German has no short form of its own, so a hand that names no German suit is in the English one.
    notation = "es" if language == "es" else "de" if language == "de" and _GERMAN_SUIT.search(lower) else "en"
    if language == "de" and notation == "en":  # as German packs print the Bube and the Dame
        lower = _GERMAN_CORNER.sub(lambda corner: "j" if corner[0] == "b" else "q", lower)
    cards, suit, at = [], "", 0
    while (between := _BETWEEN.match(lower, at)) and (at := between.end()) < len(lower):
        if match := _JOKER.match(lower, at):
            cards.append(JOKER)
        else:
            match = next(filter(None, (pattern.match(lower, at) for pattern in _patterns(notation))), None)
            if match and "suit" in match.re.groupindex:
                suit = _SUITS[notation][match["suit"]]  # in German it carries on to the next cards
            if not (match and suit):
                example = _EXAMPLES.get(language, _EXAMPLES["en"])
                raise Refusal(
                    "bad_card",
                    f"{_word_at(text, at)!r} is not a card. {example}; the language is never guessed.",
                )
            cards.append(_RANKS[notation][match["rank"]] + suit)
        at = match.end()
    return tuple(cards)


def _refuse_foreign(text: str) -> None:
    """A Cyrillic `с` looks just like `c`, so only its code point shows the writer what is wrong."""
    for at, char in enumerate(text):
        if not (" " <= char <= "~" or char.isspace() or char.lower() in _ALSO_WRITTEN):
            name = f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
            raise Refusal(
                "foreign_character",
                f"{_word_at(text, at)!r} is not a card: it holds {name}. Type it again in Latin letters.",
            )


def _word_at(text: str, at: int) -> str:
    return next(word[0] for word in re.finditer(r"[^\s,]+", text) if word.end() > at)[:40]
