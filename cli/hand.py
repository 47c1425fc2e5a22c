"""`housebook hand`: rank and compare."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import click

from housebook.cli import options
from housebook.cli.options import hinting, naming
from housebook.cli.output import emit, say, say_lines
from housebook.engine.cards import MAX_DECKS, MAX_JOKERS, RANKS, Cards
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.notation import MAX_CHARACTERS, Language, read_hand, read_rank
from housebook.engine.ranking import RANKINGS, Ranking
from housebook.engine.rules import Deck
from housebook.language.words import Words
from housebook.present.games import hands


def _deck_hints() -> AbstractContextManager[None]:
    return hinting(
        card_repeated="If the game has more decks, say so with --decks.",
        too_many_jokers="Say how many it has with --jokers.",
        card_count="Put each hand in quotes. For fewer than five cards, see --board and --ranking.",
        bad_card="Choose it with --lang.",
    )


def _deck_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        options.as_json,
        options.hand_language,
        click.option("--board", metavar="CARDS", help="Up to five cards that every hand shares."),
        click.option(
            "--ranking",
            type=click.Choice(list(RANKINGS), case_sensitive=False),
            default="five_card",
            show_default=True,
            help="With three cards, three of a kind beats a straight, which beats a flush.",
        ),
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


def _table(
    decks: int, jokers: int, wild: tuple[str, ...], ranking: Ranking, board: str | None, language: Language
) -> hands.Table:
    if ranking == "three_card" and (decks > 1 or jokers or wild or board is not None):
        raise click.UsageError("The three_card ranking has one deck, no wild cards and no board.")
    with naming("--wild"):
        ranks = {read_rank(text, language) for text in wild}
    with hinting(bad_card="Choose it with --lang."), naming("--board"):
        shared = () if board is None else read_hand(board, language, most=5, least=1)
    return hands.Table(Deck(decks, jokers, tuple(sorted(ranks, key=RANKS.index))), ranking, shared)


def _read(table: hands.Table, text: str, language: Language) -> Cards:
    least, most = table.hand_sizes
    return read_hand(text, language, most=most, least=least)


@click.group()
def hand() -> None:
    """Rank and compare poker hands of five to seven cards, or of three.

    \b
    Example:
      housebook hand rank "As Ks Qs Js Ts"
    """


@hand.command()
@click.argument("texts", metavar="HAND...", nargs=-1, required=True)
@_deck_options
def rank(
    texts: tuple[str, ...],
    decks: int,
    jokers: int,
    wild: tuple[str, ...],
    ranking: Ranking,
    board: str | None,
    language: Language,
    as_json: bool,
) -> None:
    """Name each hand and its best five cards. With - it reads a hand from each line of standard input.

    Each hand is checked against the deck by itself. The first bad one stops the command.

    \b
    Example:
      housebook hand rank "7h 5s 4d 8s 4h 7d 8c"
      housebook hand rank --lang es --jokers 1 "As(d), A(t), A(c), A(p) y Comodín"
    """
    words, table = Words(language), _table(decks, jokers, wild, ranking, board, language)
    if "-" not in texts and all(len(text) < len("As") * table.hand_sizes[0] for text in texts):
        texts = (" ".join(texts),)  # none is long enough for a hand, so this is one hand without quotes
    for number, argument in enumerate(texts, 1):
        for place, text in _lines() if argument == "-" else [(f"Hand {number}", argument)]:
            with _deck_hints(), naming(place):
                ranked = hands.rank_json(words, table, _read(table, text, language))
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
    ranking: Ranking,
    board: str | None,
    language: Language,
    as_json: bool,
) -> None:
    """Say which hand wins and why. The hands come from one deck, and are given in seat order.

    \b
    Example:
      housebook hand compare "As Kd 9c 5h 3s" "Ah Kc 9d 5s 3h" --pot 1.01
      housebook hand compare "Ah 9h" "Kc Kd" --board "Qh 7h 2h Js 8c"
      housebook hand compare "4c 5d 6h" "As Js 8s" --ranking three_card
    """
    words, currency = Words(language), Currency("", 2)
    table = _table(decks, jokers, wild, ranking, board, language)
    with naming("--pot"):
        units = None if pot is None else Currency("the pot", currency.decimals).units(pot)
    held = []
    with _deck_hints():
        for number, text in enumerate(texts, 1):
            with naming(f"Hand {number}"):
                held.append(_read(table, text, language))
        result, lines = hands.compare(words, table, held, currency, units)
    if as_json:
        emit(result)
        return
    for number, ranked in enumerate(result["hands"], 1):
        share = f" = {words.number(result['shares'][number - 1])}" if result["shares"] else ""
        say(f"{number}. {_described(words, ranked)}{share}")
    say_lines(lines)
