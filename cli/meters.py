"""`housebook meter`: jackpot meters, and changes to them under four eyes."""

import click

from housebook.cli import auth
from housebook.cli.changes import show_proposed
from housebook.cli.office import Office
from housebook.cli.office_options import reads, writes
from housebook.cli.output import listing
from housebook.floor.meter_requests import MeterRequest
from housebook.server.operations import meters

_name = click.argument("name", metavar="METER")
_currency = click.option(
    "--currency", metavar="CODE", help="If no rules name the meter yet, or it is in two currencies."
)


@click.group()
def meter() -> None:
    """List jackpot meters, and propose to open, correct or move one.

    A manager or an auditor proposes. Nothing changes until another manager approves.

    \b
    Example:
      housebook meter open main --amount 20000 --reason "From the old system" --db casino.db --user manager1
      housebook change approve A1 --db casino.db --user manager2
    """


def _propose(office: Office, request: MeterRequest, reason: str) -> None:
    show_proposed(office, office.run(meters.propose_meter_change, request, reason, office.request_id), reason)


@meter.command("list")
@reads
def list_meters(office: Office) -> None:
    """List the meters, each with its reserve, its tables and any change that waits.

    \b
    Example:
      housebook meter list --db casino.db
    """
    found = office.run(meters.list_meters)
    keys = ("meter", "currency", "amount", "reserve", "tables", "waiting")
    listing(found, keys, office.as_json, "No table has a jackpot, and no meter has a balance.")


@meter.command("open")
@writes
@_name
@click.option("--amount", required=True, help="What the meter shows.")
@click.option("--reserve", metavar="AMOUNT", help="What its hidden reserve holds.")
@_currency
@auth.reason(required=True)
def open_meter(
    office: Office, name: str, amount: str, reserve: str | None, currency: str | None, reason: str
) -> None:
    """Propose an opening balance, for a jackpot that was running elsewhere.

    Have it approved before the meter's first bet, which would start it at its reset.

    \b
    Example:
      housebook meter open main --amount 20000 --reserve 500 --currency USD \\
        --reason "From the old system" --db casino.db --user manager1
    """
    _propose(office, MeterRequest("open", name, amount, reserve, currency=currency), reason)


@meter.command()
@writes
@_name
@click.option("--amount", help="What to add to the meter. Below zero, what to take from it.")
@click.option("--reserve", metavar="AMOUNT", help="What to add to its reserve, or below zero, take.")
@_currency
@auth.reason(required=True)
def correct(
    office: Office, name: str, amount: str | None, reserve: str | None, currency: str | None, reason: str
) -> None:
    """Propose to add to a meter, or take from it. What is staked meanwhile still counts.

    \b
    Example:
      housebook meter correct main --amount 12.60 --reason "Bets during the outage" \\
        --db casino.db --user auditor
    """
    _propose(office, MeterRequest("correct", name, amount, reserve, currency=currency), reason)


@meter.command()
@writes
@_name
@click.option("--to", required=True, metavar="METER", help="Another meter, in the same currency.")
@click.option("--amount", help="Move only this much of the meter.")
@click.option("--reserve", metavar="AMOUNT", help="Move only this much of its reserve.")
@_currency
@auth.reason(required=True)
def move(
    office: Office,
    name: str,
    to: str,
    amount: str | None,
    reserve: str | None,
    currency: str | None,
    reason: str,
) -> None:
    """Propose to move a meter to another. With no amount, all of it moves, and its reserve too.

    \b
    Example:
      housebook meter move high --to main --reason "The high room closed" --db casino.db --user manager1
    """
    _propose(office, MeterRequest("move", name, amount, reserve, to, currency), reason)
