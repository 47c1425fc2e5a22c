"""`housebook complaint`: open one on a seat of a round, decide it, and list them."""

import click

from housebook.audit.disputes.complaints import Which
from housebook.cli import auth, chain_options
from housebook.cli.office import Office
from housebook.cli.office_options import command, writes
from housebook.cli.output import emit, listing, say_lines
from housebook.floor.complaints import CATEGORIES, DUE_DAYS, REFERENCE_NOTICE
from housebook.floor.inputs import PLAYER_NOTE_NOTICE
from housebook.present.office.complaints import (
    ComplaintReply,
    ComplaintWithWarningsReply,
    complaint_lines,
    standing,
)
from housebook.server.operations import complaints
from housebook.server.operations.scope import Scope

_id = click.argument("named", metavar="ID")


@click.group()
def complaint() -> None:
    """Open, decide and list players' complaints. What a player wrote stays out of the log.

    \b
    Example:
      housebook complaint list --overdue --db casino.db
    """


def _show(office: Office, found: ComplaintReply, reason: str | None = None) -> None:
    lines = [""] if office.as_json else list(complaint_lines(found, office.calendar.shown))
    say_lines(lines[:-1])
    office.done(found, lines[-1], reason)


def _show_with_warnings(office: Office, found: ComplaintWithWarningsReply, reason: str | None = None) -> None:
    if not office.as_json:
        say_lines(f"Warning: {warning}" for warning in found["warnings"])
    _show(office, found, reason)


@complaint.command("open")
@writes
@click.argument("round_id", metavar="ROUND")
@click.option("--seat", required=True, type=click.IntRange(1, 7), help="The seat, counted from 1.")
@click.option(
    "--category", required=True, type=click.Choice(CATEGORIES, case_sensitive=False), help="What it is about."
)
@click.option(
    "--due",
    metavar="TIME",
    help=f"When it must be closed. A date alone includes that gaming day. By default, {DUE_DAYS} days on.",
)
@click.option("--reference", metavar="TICKET", help=REFERENCE_NOTICE)
@click.option("--origin", help="The origin of the earlier log that holds the round.")
def open_complaint(
    office: Office,
    round_id: str,
    seat: int,
    category: str,
    due: str | None,
    reference: str | None,
    origin: str | None,
) -> None:
    """Record that a player disputes a seat of a round. It needs a manager or an auditor.

    \b
    Example:
      housebook complaint open main-42 --seat 1 --category payout --reference ZD-48213 \\
        --db casino.db --user auditor
    """
    opened = office.run(
        complaints.open_complaint, round_id, seat, category, due, reference, origin, office.request_id
    )
    _show_with_warnings(office, opened)


@complaint.command()
@writes
@_id
@click.option("--uphold", is_flag=True, help="The player is right. Give --amount or --no-adjustment too.")
@click.option("--reject", is_flag=True, help="The player is not.")
@click.option("--amount", help="What the player is due. It is proposed as an adjustment.")
@click.option("--no-adjustment", is_flag=True, help="No money moves, or an earlier adjustment has moved it.")
@auth.reason(required=True)
@click.option("--player-note", metavar="TEXT", help=PLAYER_NOTE_NOTICE)
@click.option("--currency", metavar="CODE", help="Only if the round's log cannot be read.")
def decide(
    office: Office,
    named: str,
    uphold: bool,
    reject: bool,
    amount: str | None,
    no_adjustment: bool,
    reason: str,
    player_note: str | None,
    currency: str | None,
) -> None:
    """Uphold or reject a complaint. An amount counts once another manager has approved it.

    If that adjustment is rejected or cancelled, the complaint is open again.

    \b
    Example:
      housebook complaint decide K1 --uphold --amount 25 --reason "The screen froze" \\
        --db casino.db --user auditor
      housebook change approve A1 --db casino.db --user manager1
    """
    if uphold == reject:
        raise click.UsageError("Give --uphold or --reject.")
    if uphold and no_adjustment == (amount is not None):
        raise click.UsageError("With --uphold, give either --amount or --no-adjustment.")
    found = office.run(
        complaints.decide_complaint,
        named,
        "upheld" if uphold else "rejected",
        reason,
        amount,
        player_note,
        currency,
        office.request_id,
    )
    _show_with_warnings(office, found, reason)


@complaint.command()
@command(chain=True)
@_id
def show(office: Office, named: str) -> None:
    """Show a complaint, each decision, and what became of its adjustment. Any other log is found for it.

    \b
    Example:
      housebook complaint show K1 --db casino.db
    """
    _show(office, office.run(complaints.show_complaint, Scope(chain=True), named))


@complaint.command("list")
@command(chain=True)
@click.option("--open", "only_open", is_flag=True, help="Only those that are not closed.")
@click.option("--overdue", is_flag=True, help="Only those that are not closed, and are past their due date.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N.")
@chain_options.whole
def list_complaints(office: Office, only_open: bool, overdue: bool, last: int | None, chain: bool) -> None:
    """List complaints, the oldest first. The newest log has every one that is open.

    \b
    Example:
      housebook complaint list --open --db casino.db
    """
    which: Which = "overdue" if overdue else "open" if only_open else "all"
    # A closed log would show as open what its successor has since decided.
    scope = Scope(chain or which != "all")
    found = office.run(complaints.list_complaints, scope, which, last or 10**9)
    chain_options.tell_gaps(
        found["gaps"], alone=not scope.chain and len(office.paths) < 2, as_json=office.as_json
    )
    if office.as_json:
        for item in reversed(found["items"]):
            emit(item)
        return
    when = office.calendar.shown
    rows = [
        {**it, "status": standing(it), "due": when(it["due"]), "adjustment": _last_adjustment(it)}
        for it in reversed(found["items"])
    ]
    keys = ("id", "status", "round", "seat", "category", "reference", "due", "adjustment")
    listing(rows, keys, False, "There are no complaints." if which == "all" else f"No complaint is {which}.")


def _last_adjustment(found: ComplaintReply) -> str | None:
    made = found["decisions"][-1]["adjustment"] if found["decisions"] else None
    return f"{made['id']}: {made['amount']} {made['currency']}, {made['status']}" if made else None
