"""`housebook settle`."""

import click

from housebook import games
from housebook.cli import options
from housebook.cli.options import hinting, naming
from housebook.cli.output import emit, say
from housebook.engine.cards import Cards
from housebook.engine.notation import Language, read_hand
from housebook.games.description import explain
from housebook.games.rounds import settle_hand
from housebook.language.words import Words
from housebook.present.games.explain import seat_json
from housebook.rules import loader


@click.command()
@click.option("--rules", "source", required=True, metavar="RULES", help="A shipped name or a path.")
@click.option("--ante", required=True, metavar="AMOUNT", help="The Ante. The Bet follows from the rules.")
@click.option("--player", required=True, metavar="HAND", help="The five cards first dealt to the player.")
@click.option("--dealer", required=True, metavar="HAND", help="The dealer's five cards, the upcard last.")
@click.option("--after-exchange", metavar="HAND", help="All five cards held after an exchange.")
@click.option(
    "--exchanged",
    type=click.IntRange(1, 5),
    metavar="N",
    help="How many cards were drawn, where the hands leave it open.",
)
@click.option("--fold", is_flag=True, help="The player folded instead of betting.")
@options.side_bet
@click.option("--meter", metavar="AMOUNT", help="What the jackpot meter shows when the hand is paid.")
@options.hand_language
@options.as_json
def settle(
    source: str,
    ante: str,
    player: str,
    dealer: str,
    after_exchange: str | None,
    exchanged: int | None,
    fold: bool,
    side_bet_texts: tuple[str, ...],
    meter: str | None,
    language: Language,
    as_json: bool,
) -> None:
    """Work out what one Caribbean hand pays, and why. No log is read or written.

    \b
    Example:
      housebook settle --rules caribbean-exchange --ante 10 \\
        --player "Js Jh 4d 4c 9s" --dealer "3s 3h Kd 8c 2d"
    """
    rules, words = loader.load(source).rules, Words(language)

    def hand(option: str, text: str) -> Cards:
        with naming(option):
            return read_hand(text, language, most=games.hand_size(rules))

    def amount(option: str, text: str) -> int:
        with naming(option):
            return rules.currency.units(text)

    with hinting(meter_needed="Give it with --meter.", exchange_ambiguous="Say how many with --exchanged."):
        result = settle_hand(
            rules,
            amount("--ante", ante),
            hand("--player", player),
            hand("--dealer", dealer),
            after_exchange=None if after_exchange is None else hand("--after-exchange", after_exchange),
            exchanged=exchanged,
            fold=fold,
            side_bets=options.side_bets(rules, side_bet_texts),
            meter=None if meter is None else amount("--meter", meter),
            language=language,
        )
    if meter is not None and result.meter is None:
        say("Note: the meter was not used, since no --side-bet jackpot=AMOUNT was given.", err=True)
    if as_json:
        emit(seat_json(words, rules, result, 1))
    else:
        for line in explain(words, rules, result, 1):
            say(line)
