"""`housebook table`."""

from pathlib import Path

import click

from housebook.audit import snapshots
from housebook.audit.entries import TableStatus
from housebook.audit.history import History
from housebook.audit.log import read
from housebook.cli import acting, options
from housebook.cli.acting import Act
from housebook.cli.output import listing
from housebook.present.office import localised, table_history_json, tables_json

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
    found, calendar = read(
        db, lambda log: (tables_json(History(log), snapshots.current(log).state), log.calendar)
    )
    if not as_json:
        found = localised(found, calendar, "since")
        for row in found:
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
    listing(found, keys, as_json, "There are no tables. Open one with `housebook change propose`.")


@table.command()
@_name
@options.db
@options.as_json
def history(name: str, db: Path, as_json: bool) -> None:
    """Say what was in force at a table, from when, on whose word, and why.

    \b
    Example:
      housebook table history vip --db casino.db
    """
    found, calendar = read(db, lambda log: (table_history_json(History(log), name), log.calendar))
    if not as_json:
        found = [
            row | {"rules": f"{row['rules_name']} ({row['rules_hash'][:12]})"}
            for row in localised(found, calendar, "time")
        ]
    listing(found, ("time", "event", "rules", "change", "proposed_by", "by", "reason"), as_json, "")


def _set_status(act: Act, name: str, status: TableStatus, reason: str) -> None:
    with act.signed_in() as (floor, by):
        floor.office.set_status(by, name, status, reason, request_id=act.request_id)
        round = floor.state.open_rounds.get(name)
    still = f" {round.started.round} is still open, and may finish." if round and status != "open" else ""
    result = {"table": name, "status": status, "open_round": round.started.round if round else None}
    act.done(result, f"The table {name} is {status}.{still}", reason)


@table.command()
@acting.writes
@_name
@acting.reason(required=True)
def suspend(act: Act, name: str, reason: str) -> None:
    """Stop new rounds at a table. An open round may finish. It needs a manager.

    \b
    Example:
      housebook table suspend vip --reason "Checking a complaint" --db casino.db --user manager1
    """
    _set_status(act, name, "suspended", reason)


@table.command()
@acting.writes
@_name
@acting.reason(required=True)
def resume(act: Act, name: str, reason: str) -> None:
    """Let a suspended table deal again.

    \b
    Example:
      housebook table resume vip --reason "Nothing was wrong" --db casino.db --user manager1
    """
    _set_status(act, name, "open", reason)


@table.command()
@acting.writes
@_name
@acting.reason(required=True)
def close(act: Act, name: str, reason: str) -> None:
    """Close a table for good. An open round may finish, and the name is never used again.

    \b
    Example:
      housebook table close vip --reason "The room has shut" --db casino.db --user manager1
    """
    _set_status(act, name, "closed", reason)
