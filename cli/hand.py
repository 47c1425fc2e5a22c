"""`housebook hand`: rank and compare."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import click

from housebook.cli import options
from housebook.cli.options import hinting, naming
from housebook.cli.output import emit, say
from housebook.engine.cards import MAX_DECKS, MAX_JOKERS, RANKS
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.notation import MAX_CHARACTERS, Language, read_hand, read_rank
from housebook.engine.rules import Deck
from housebook.language.words import Words
from housebook.present.games import hands


def _deck_hints() -> AbstractContextManager[None]:
    return hinting(
        card_repeated="If the game has more decks, say so with --decks.",
        too_many_jokers="Say how many it has with --jokers.",
        card_count="Put each hand in quotes.",
        bad_card="Choose it with --lang.",
    )


def _deck_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        options.as_json,
        options.hand_language,
        click.option("--wild", multiple=True, metavar="RANK", help="A rank that is wild. May be repeated."),
        click.option(
            "--jokers", type=click.IntRange(0, MAX_JOKERS), default=0, metavar="N", help="Jokers in all."
        ),
        click.option(
            "--decks", type=click.IntRange(1, MAX_DECKS), default=1, metavar="N", help="Decks of 52 cards."
        ),
    ):
        command = option(command)
    return command


def _deck(decks: int, jokers: int, wild: tuple[str, ...], language: Language) -> Deck:
    with naming("--wild"):
        ranks = {read_rank(text, language) for text in wild}
    return Deck(decks, jokers, tuple(sorted(ranks, key=RANKS.index)))


@click.group()
def hand() -> None:
    """Rank and compare poker hands of five to seven cards.

    \b
    Example:
      housebook hand rank "As Ks Qs Js Ts"
    """


@hand.command()
@click.argument("texts", metavar="HAND...", nargs=-1, required=True)
@_deck_options
def rank(
    texts: tuple[str, ...], decks: int, jokers: int, wild: tuple[str, ...], language: Language, as_json: bool
) -> None:
    """Name each hand and its best five cards. With - it reads a hand from each line of standard input.

    Each hand is checked against the deck by itself. The first bad one stops the command.

    \b
    Example:
      housebook hand rank "7h 5s 4d 8s 4h 7d 8c"
      housebook hand rank --lang es --jokers 1 "As(d), A(t), A(c), A(p) y Comodín"
    """
    words, deck = Words(language), _deck(decks, jokers, wild, language)
    if "-" not in texts and all(len(text) < len("AsKsQsJsTs") for text in texts):
        texts = (" ".join(texts),)  # none is long enough for a hand, so this is one hand without quotes
    for number, argument in enumerate(texts, 1):
        for place, text in _lines() if argument == "-" else [(f"Hand {number}", argument)]:
            with _deck_hints(), naming(place):
                ranked = hands.rank_json(words, deck, read_hand(text, language))
            if as_json:
                emit(ranked)
            else:
                say(_described(words, ranked))


def _lines() -> Iterator[tuple[str, str]]:
    stream = click.open_file("-", encoding="utf-8-sig", errors="replace")
    empty = True
    for number, line in enumerate(iter(lambda: stream.readline(MAX_CHARACTERS + 1), ""), 1):
        text = line.removesuffix("\n")
        if "\ufffd" in text or "\0" in text:
            raise Refusal("bad_text", f"Line {number} is not UTF-8 text. Save the hands as UTF-8.")
        if len(text) > MAX_CHARACTERS:
            raise Refusal("hand_too_long", f"Line {number} is longer than {MAX_CHARACTERS} characters.")
        if text.strip():
            empty = False
            yield f"Line {number}", text
    if empty:
        raise Refusal("hand_count", "Standard input holds no hand. Give one on each line.")


def _described(words: Words, ranked: dict[str, Any]) -> str:
    return f"{ranked['description']}: {words.cards(ranked['best'])}"


@hand.command()
@click.argument("texts", metavar="HAND HAND...", nargs=-1, required=True)
@click.option(
    "--pot", metavar="AMOUNT", help="Share this out, in hundredths. Odd ones go to the first winners."
)
@_deck_options
def compare(
    texts: tuple[str, ...],
    pot: str | None,
    decks: int,
    jokers: int,
    wild: tuple[str, ...],
    language: Language,
    as_json: bool,
) -> None:
    """Say which hand wins and why. The hands come from one deck, and are given in seat order.

    \b
    Example:
      housebook hand compare "As Kd 9c 5h 3s" "Ah Kc 9d 5s 3h" --pot 1.01
    """
    words, deck, currency = Words(language), _deck(decks, jokers, wild, language), Currency("", 2)
    with naming("--pot"):
        units = None if pot is None else Currency("the pot", currency.decimals).units(pot)
    held = []
    with _deck_hints():
        for number, text in enumerate(texts, 1):
            with naming(f"Hand {number}"):
                held.append(read_hand(text, language))
        result, lines = hands.compare(words, deck, held, currency, units)
    if as_json:
        emit(result)
        return
    for number, ranked in enumerate(result["hands"], 1):
        share = f" = {words.number(result['shares'][number - 1])}" if result["shares"] else ""
        say(f"{number}. {_described(words, ranked)}{share}")
    for line in lines:
        say(line)
