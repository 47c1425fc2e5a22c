"""`housebook rounds`: find them, void them and correct them."""

from decimal import Decimal
from itertools import zip_longest

import click

from housebook.audit.log.entries import read_round_id
from housebook.cli import auth
from housebook.cli.find import find
from housebook.cli.office import Office
from housebook.cli.office_options import writes
from housebook.cli.output import say_lines
from housebook.floor.inputs import PLAYER_NOTE_NOTICE
from housebook.floor.recorded_rounds import CorrectedCards, CorrectedSeat
from housebook.present.office.changes import change_outcome
from housebook.present.office.proposal import ChangeWithWarningsReply, seat_lines
from housebook.server.operations import corrections

_round = click.argument("round_id", metavar="ROUND", callback=lambda _, __, typed: read_round_id(typed))
_player_note = click.option("--player-note", metavar="TEXT", help=PLAYER_NOTE_NOTICE)


@click.group()
def rounds() -> None:
    """Find, void and adjust rounds. A correction is a new entry: the original always stays.

    \b
    Example:
      housebook rounds find --db casino.db --player p1 --day yesterday
    """


rounds.add_command(find)


def _show_proposal(office: Office, proposal: ChangeWithWarningsReply, reason: str) -> None:
    if not office.as_json:
        say_lines(seat_lines(proposal))
        say_lines(f"Warning: {warning}" for warning in proposal["warnings"])
    office.done(proposal, f"{proposal['summary']}. {change_outcome(proposal, office.calendar)}", reason)


@rounds.command()
@writes
@_round
@auth.reason(required=True)
@_player_note
def void(office: Office, round_id: str, reason: str, player_note: str | None) -> None:
    """End an open round that cannot finish, and return its stakes. It needs a manager.

    \b
    Example:
      housebook rounds void main-42 --reason "The game server failed" --db casino.db --user manager1
    """
    view = office.run(corrections.void_round, round_id, reason, player_note, office.request_id)
    prizes = "".join(
        f" Seat {seat['seat']} is also due {seat['net']} {view['currency']}."
        for seat in view["seats"]
        if Decimal(seat["net"] or 0)
    )
    office.done(view, f"{view['round']} is void, and its stakes are returned.{prizes}", reason)


@rounds.command()
@writes
@_round
@click.option("--seat", required=True, type=click.IntRange(1, 7), help="The seat, counted from 1.")
@click.option("--amount", required=True, help="What the player is due. Below zero, what they owe.")
@auth.reason(required=True)
@_player_note
@click.option("--origin", help="The origin of the earlier log that holds the round.")
@click.option("--currency", metavar="CODE", help="With --origin, where this log cannot tell the currency.")
def adjust(
    office: Office,
    round_id: str,
    seat: int,
    amount: str,
    reason: str,
    player_note: str | None,
    origin: str | None,
    currency: str | None,
) -> None:
    """Propose to correct what a seat was paid. It counts once another manager has approved it.

    It shows the seat's net, what replay says is owed, and its other adjustments, and warns of a repeat.

    \b
    Example:
      housebook rounds adjust main-42 --seat 1 --amount 25 --reason "Complaint 17" \\
        --db casino.db --user auditor
      housebook change approve A1 --db casino.db --user manager1
    """
    proposal = office.run(
        corrections.propose_adjustment,
        round_id,
        seat,
        amount,
        reason,
        player_note,
        origin,
        currency,
        office.request_id,
    )
    _show_proposal(office, proposal, reason)


@rounds.command()
@writes
@_round
@click.option(
    "--seat", "seats", multiple=True, type=click.IntRange(1, 7), help="A seat whose cards were misread."
)
@click.option(
    "--cards", "hands", multiple=True, metavar="CARDS", help="For each --seat: its hand as first dealt."
)
@click.option(
    "--drawn", "draws", multiple=True, metavar="CARDS", help="For each --seat: the cards that it drew."
)
@click.option("--dealer", metavar="CARDS", help="The dealer's hand.")
@click.option("--board", metavar="CARDS", help="The board.")
@auth.reason(required=True)
def correct(
    office: Office,
    round_id: str,
    seats: tuple[int, ...],
    hands: tuple[str, ...],
    draws: tuple[str, ...],
    dealer: str | None,
    board: str | None,
    reason: str,
) -> None:
    """Propose the right cards for a round that was dealt by hand. Another manager must approve them.

    Give each hand that was misread, whole and in the order dealt. It shows what that changes for each seat.

    \b
    Example:
      housebook rounds correct pit-7 --seat 1 --cards "Js Jh 4d 4c Jd" --reason "See the video" \\
        --db casino.db --user auditor
      housebook change approve A1 --db casino.db --user manager1
    """
    if {len(hands), len(draws)} - {0} != {len(seats)} - {0}:
        raise click.UsageError("Give --cards, or --drawn, once for each --seat.")
    right = tuple(CorrectedSeat(*given) for given in zip_longest(seats, hands, draws))
    cards = CorrectedCards(right, dealer, board)
    proposal = office.run(corrections.propose_correction, round_id, cards, reason, office.request_id)
    _show_proposal(office, proposal, reason)
