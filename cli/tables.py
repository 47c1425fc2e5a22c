"""`housebook table`."""

from collections.abc import Sequence

import click

from housebook.audit.log.entries import TableStatus
from housebook.cli import auth, options
from housebook.cli.office import Office
from housebook.cli.office_options import reads, writes
from housebook.cli.output import listing, localised, say, warn
from housebook.floor.inputs import REASON_NOTICE
from housebook.present.office.table_history import HISTORY_UNPROVED
from housebook.present.office.tables import antes_text
from housebook.server.operations import tables

_name = click.argument("name", metavar="TABLE")


@click.group()
def table() -> None:
    """List, limit, suspend, resume and close tables. A table exists from its first approved rules.

    \b
    Example:
      housebook table list --db casino.db
    """


@table.command("list")
@reads
def list_tables(office: Office) -> None:
    """List the tables, with the rules in force, open rounds and scheduled changes.

    \b
    Example:
      housebook table list --db casino.db
    """
    found, calendar = office.run(tables.list_tables), office.calendar
    shown = localised(found, calendar, "since")
    for row, reply in zip(shown, found, strict=True):
        row["antes"] = antes_text(reply)
        waiting = row["scheduled"]
        row["scheduled"] = waiting and f"{waiting['id']} at {calendar.shown(waiting['at'])}"
    keys = (
        "table",
        "status",
        "rules_name",
        "since",
        "antes",
        "currency",
        "meter",
        "rounds",
        "open_round",
        "scheduled",
    )
    listing(
        found if office.as_json else shown,
        keys,
        office.as_json,
        "There are no tables. Open one with `housebook change propose`.",
    )


@table.command()
@reads
@click.argument("name", metavar="[TABLE]", required=False)
@options.last
def history(office: Office, name: str | None, last: int | None) -> None:
    """Say what was in force at a table, or at each, from when, on whose word, and why.

    \b
    Example:
      housebook table history vip --db casino.db
    """
    found, calendar, as_json = office.run(tables.table_history, name, last), office.calendar, office.as_json
    shown = [
        row | {"rules": f"{row['rules_name']} ({row['rules_hash'][:12]})", "antes": antes_text(reply)}
        for row, reply in zip(localised(found, calendar, "time", "proposed", "approved"), found, strict=True)
    ]
    keys: tuple[str, ...] = (
        "time",
        "event",
        "rules",
        "change",
        "proposed_by",
        "proposed",
        "approved",
        "by",
        "reason",
    )
    if any(row["narrowed"] for row in found):
        keys = (*keys[:3], "antes", *keys[3:])
    if any(row["approved_by"] not in (None, row["by"]) for row in found):
        keys = (*keys[:-2], "approved_by", *keys[-2:])
    listing(found if as_json else shown, keys if name else ("table", *keys), as_json, "There are no tables.")
    office.note_earlier_logs()
    if not all(row["proved"] for row in found):
        say(f"Unproved: {HISTORY_UNPROVED}", colour="yellow", err=True)


@table.command()
@writes
@_name
@click.option("--min", "least", metavar="AMOUNT", help="The least Ante. Without it, that stays as it is.")
@click.option("--max", "most", metavar="AMOUNT", help="The greatest Ante. Likewise.")
@click.option("--reset", is_flag=True, help="Put the rules' own Antes back.")
@auth.reason(required=False)
def limits(
    office: Office, name: str, least: str | None, most: str | None, reset: bool, reason: str | None
) -> None:
    """Narrow a table's Antes within its approved rules, at once. It needs one manager.

    An open round finishes as it began. The limits hold until they are set again or the rules change.

    \b
    Example:
      housebook table limits vip --min 25 --max 100 --db casino.db --user manager1
      housebook table limits vip --reset --db casino.db --user manager1
    """
    reply = office.run(tables.set_table_limits, name, least, most, reset, reason, office.request_id)
    if not office.as_json:
        warn(*reply["warnings"])
    antes = f"{reply['min_ante']} to {reply['max_ante']} {reply['currency']}"
    said = f"The table {name} takes Antes of {antes}{'' if reply['narrowed'] else ', as its rules say'}."
    still = f" {reply['open_round']} is still open, and finishes as it began." * bool(reply["open_round"])
    office.done(reply, said + still, reason)


def _set_status(
    office: Office, name: str, status: TableStatus, reason: str | None, warned: Sequence[str] = ()
) -> None:
    if reason is None and office.is_at_terminal:
        reason = click.prompt(f"Reason ({REASON_NOTICE})", err=True)
    # An alarm that stops a table must not fail for want of words, so the log says that it gave none.
    why = "No reason was given" if reason is None else reason
    reply = office.run(tables.set_table_status, name, status, why, office.request_id)
    if not office.as_json:
        warn(*(warning for warning in reply["warnings"] if warning not in warned))
    still = f" {reply['open_round']} is still open, and may finish." * bool(
        reply["open_round"] and status != "open"
    )
    office.done(reply, f"The table {name} is {reply['status']}.{still}", reason)


@table.command()
@writes
@_name
@auth.reason(required=False)
def suspend(office: Office, name: str, reason: str | None) -> None:
    """Stop new rounds at a table. An open round may finish. It needs a manager.

    \b
    Example:
      housebook table suspend vip --reason "Checking a complaint" --db casino.db --user manager1
    """
    _set_status(office, name, "suspended", reason)


@table.command()
@writes
@_name
@auth.reason(required=False)
def resume(office: Office, name: str, reason: str | None) -> None:
    """Let a suspended table deal again.

    \b
    Example:
      housebook table resume vip --reason "Nothing was wrong" --db casino.db --user manager1
    """
    _set_status(office, name, "open", reason)


@table.command()
@writes
@_name
@auth.reason(required=False)
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
def close(office: Office, name: str, reason: str | None, yes: bool) -> None:
    """Close a table for good. An open round may finish, and the name is never used again.

    It warns of a jackpot meter that would be left with no table, and of changes that name this one.

    \b
    Example:
      housebook table close vip --reason "The room has shut" --db casino.db --user manager1
    """
    warned = []
    if office.is_at_terminal and not yes:
        warned = office.run(tables.warnings_of_closing, name)
    if warned:
        warn(*warned)
        office.confirm(f"Close {name} for good?")
    _set_status(office, name, "closed", reason, warned)
