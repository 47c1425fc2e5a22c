"""`housebook table`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from housebook.audit.controls.history import History
from housebook.audit.log.entries import TableStatus
from housebook.audit.log.reader import Log, read
from housebook.cli import auth, options
from housebook.cli.auth import WriteOptions
from housebook.cli.output import listing, say
from housebook.floor.inputs import REASON_NOTICE
from housebook.present.office.listings import (
    localised,
    table_json,
    tables_json,
)
from housebook.present.office.table_history import HISTORY_UNPROVED, TableEventReply, TableHistory
from housebook.reports.cautions import closing_warnings

_name = click.argument("name", metavar="TABLE")


@click.group()
def table() -> None:
    """List, suspend, resume and close tables. A table exists from its first approved rules.

    \b
    Example:
      housebook table list --db casino.db
    """


@table.command("list")
@options.db
@options.as_json
def list_tables(db: Path, as_json: bool) -> None:
    """List the tables, with the rules in force, open rounds and scheduled changes.

    \b
    Example:
      housebook table list --db casino.db
    """
    tables, calendar = read(db, lambda log: (tables_json(History(log)), log.calendar))
    shown = localised(tables, calendar, "since")
    for row in shown:
        waiting = row["scheduled"]
        row["scheduled"] = waiting and f"{waiting['id']} at {calendar.shown(waiting['at'])}"
    keys = (
        "table",
        "status",
        "rules_name",
        "since",
        "currency",
        "meter",
        "rounds",
        "open_round",
        "scheduled",
    )
    listing(
        tables if as_json else shown,
        keys,
        as_json,
        "There are no tables. Open one with `housebook change propose`.",
    )


@table.command()
@click.argument("name", metavar="[TABLE]", required=False)
@options.db
@options.last
@options.as_json
def history(name: str | None, db: Path, last: int | None, as_json: bool) -> None:
    """Say what was in force at a table, or at each, from when, on whose word, and why.

    \b
    Example:
      housebook table history vip --db casino.db
    """

    def events(log: Log) -> list[TableEventReply]:
        known = History(log)
        names = known.table_names if name is None else [name]
        latest = slice(-last if last else None, None)
        return [row for one in names for row in TableHistory(known, one)[latest]]

    found, calendar = read(db, lambda log: (events(log), log.calendar))
    shown = [
        row | {"rules": f"{row['rules_name']} ({row['rules_hash'][:12]})"}
        for row in localised(found, calendar, "time", "proposed", "approved")
    ]
    keys = ("time", "event", "rules", "change", "proposed_by", "proposed", "approved", "by", "reason")
    listing(found if as_json else shown, keys if name else ("table", *keys), as_json, "There are no tables.")
    if not all(row["proved"] for row in found):
        say(f"Unproved: {HISTORY_UNPROVED}", colour="yellow", err=True)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", colour="yellow")


def _set_status(
    write: WriteOptions, name: str, status: TableStatus, reason: str | None, told: Sequence[str] = ()
) -> None:
    if reason is None and write.is_at_terminal:
        reason = click.prompt(f"Reason ({REASON_NOTICE})", err=True)
    # An alarm that stops a table must not fail for want of words, so the log says that it gave none.
    why = "No reason was given" if reason is None else reason
    with write.signed_in() as (floor, by):
        warnings = floor.office.set_status(by, name, status, why, request_id=write.request_id)
        reply = floor.journal.transact(lambda: table_json(floor.office.history(), name))
    if not write.as_json:
        _warn(warning for warning in warnings if warning not in told)
    still = f" {reply['open_round']} is still open, and may finish." * bool(
        reply["open_round"] and status != "open"
    )
    write.done({**reply, "warnings": warnings}, f"The table {name} is {reply['status']}.{still}", reason)


@table.command()
@auth.writes
@_name
@auth.reason(required=False)
def suspend(write: WriteOptions, name: str, reason: str | None) -> None:
    """Stop new rounds at a table. An open round may finish. It needs a manager.

    \b
    Example:
      housebook table suspend vip --reason "Checking a complaint" --db casino.db --user manager1
    """
    _set_status(write, name, "suspended", reason)


@table.command()
@auth.writes
@_name
@auth.reason(required=False)
def resume(write: WriteOptions, name: str, reason: str | None) -> None:
    """Let a suspended table deal again.

    \b
    Example:
      housebook table resume vip --reason "Nothing was wrong" --db casino.db --user manager1
    """
    _set_status(write, name, "open", reason)


@table.command()
@auth.writes
@_name
@auth.reason(required=False)
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
def close(write: WriteOptions, name: str, reason: str | None, yes: bool) -> None:
    """Close a table for good. An open round may finish, and the name is never used again.

    It warns of a jackpot meter that would be left with no table, and of changes that name this one.

    \b
    Example:
      housebook table close vip --reason "The room has shut" --db casino.db --user manager1
    """
    told = []
    if write.is_at_terminal and not yes:
        told = read(write.db, lambda log: closing_warnings(History(log).state, name))
    if told:
        _warn(told)
        write.confirm(f"Close {name} for good?")
    _set_status(write, name, "closed", reason, told)
