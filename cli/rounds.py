"""`housebook rounds`: find them, void them and correct them."""

from decimal import Decimal

import click

from housebook.audit.log.entries import read_round_id
from housebook.cli import auth
from housebook.cli.auth import WriteOptions
from housebook.cli.find import find
from housebook.cli.output import say
from housebook.floor.inputs import PLAYER_NOTE_NOTICE
from housebook.present.games.views import view_json
from housebook.present.office.listings import change_outcome
from housebook.present.office.proposal import seat_lines, warnings_json
from housebook.reports.cautions import cautions
from housebook.settings import spellings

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


@rounds.command()
@auth.writes
@_round
@auth.reason(required=True)
@_player_note
def void(write: WriteOptions, round_id: str, reason: str, player_note: str | None) -> None:
    """End an open round that cannot finish, and return its stakes. It needs a manager.

    \b
    Example:
      housebook rounds void main-42 --reason "The game server failed" --db casino.db --user manager1
    """
    with write.signed_in() as (floor, by):
        voided = floor.tables.void(by, round_id, reason, player_note=player_note, request_id=write.request_id)
    view = view_json(voided)
    prizes = "".join(
        f" Seat {seat['seat']} is also due {seat['net']} {view['currency']}."
        for seat in view["seats"]
        if Decimal(seat["net"] or 0)
    )
    write.done(view, f"{view['round']} is void, and its stakes are returned.{prizes}", reason)


@rounds.command()
@auth.writes
@_round
@click.option("--seat", required=True, type=click.IntRange(1, 7), help="The seat, counted from 1.")
@click.option("--amount", required=True, help="What the player is due. Below zero, what they owe.")
@auth.reason(required=True)
@_player_note
@click.option("--origin", help="The origin of the earlier log that holds the round.")
@click.option("--currency", metavar="CODE", help="With --origin, where this log cannot tell the currency.")
def adjust(
    write: WriteOptions,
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
    named = None if currency is None else spellings.currency(currency)
    with write.signed_in() as (floor, by):
        record = floor.office.adjust(
            by,
            round_id,
            seat,
            amount,
            reason,
            origin,
            named,
            player_note=player_note,
            request_id=write.request_id,
        )
        found = floor.journal.transact(
            lambda: warnings_json(record, cautions(floor.office.history(), record))
        )
    for line in (
        () if write.as_json else (*seat_lines(found), *(f"Warning: {it}" for it in found["warnings"]))
    ):
        say(line)
    write.done(found, f"{found['summary']}. {change_outcome(found, floor.calendar)}", reason)
