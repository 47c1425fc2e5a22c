"""`housebook settle`."""

import click

from housebook import games
from housebook.cli import options
from housebook.cli.options import hinting, naming
from housebook.cli.output import emit, say, say_lines
from housebook.engine.cards import Cards
from housebook.engine.notation import Language, read_cards, read_hand
from housebook.games.description import explain
from housebook.games.rounds import settle_hand
from housebook.language.words import Words
from housebook.present.games.settlement import seat_json
from housebook.rules import loader


@click.command()
@click.option("--rules", "source", required=True, metavar="RULES", help="A shipped name or a path.")
@click.option("--ante", required=True, metavar="AMOUNT", help="The Ante. The other wagers follow from it.")
@click.option("--player", required=True, metavar="HAND", help="The cards first dealt to the player.")
@click.option(
    "--dealer", metavar="HAND", help="The dealer's cards, any upcard last, where there is a dealer."
)
@click.option("--board", metavar="CARDS", help="The whole board in the order dealt, where there is one.")
@click.option(
    "--decision",
    "decisions",
    multiple=True,
    metavar="D",
    help="In a banked game, once for each decision in order: raise:N, check, fold, ride or withdraw.",
)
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
    dealer: str | None,
    board: str | None,
    decisions: tuple[str, ...],
    after_exchange: str | None,
    exchanged: int | None,
    fold: bool,
    side_bet_texts: tuple[str, ...],
    meter: str | None,
    language: Language,
    as_json: bool,
) -> None:
    """Work out what one hand against the house pays, and why. No log is read or written.

    \b
    Example:
      housebook settle --rules caribbean-exchange --ante 10 \\
        --player "Js Jh 4d 4c 9s" --dealer "3s 3h Kd 8c 2d"
      housebook settle --rules ultimate-texas-holdem --ante 10 --player "Ah 9h" \\
        --dealer "Kc Kd" --board "Qh 7h 2h Js 8c" --decision check --decision raise:2
    """
    rules, words = loader.load(source).rules, Words(language)

    def hand(option: str, text: str | None, size: int) -> Cards:
        if text is None and size:
            raise click.UsageError(f"Missing option '{option}'. {rules.name} deals {size} cards there.")
        with naming(option):
            # Where the game deals none, it is the game that says what is wrong.
            return read_hand(text or "", language, most=size) if size else read_cards(text or "", language)

    def amount(option: str, text: str) -> int:
        with naming(option):
            return rules.currency.units(text)

    held = games.hand_size(rules)
    with hinting(
        meter_needed="Give it with --meter.",
        exchange_ambiguous="Say how many with --exchanged.",
        decision_missing="Give each with --decision, in order.",
    ):
        result = settle_hand(
            rules,
            amount("--ante", ante),
            hand("--player", player, held),
            hand("--dealer", dealer, games.dealer_size(rules)),
            board=hand("--board", board, games.board_size(rules)),
            decisions=decisions,
            after_exchange=None if after_exchange is None else hand("--after-exchange", after_exchange, held),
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
        say_lines(explain(words, rules, result, 1))
