"""`housebook table`."""

from pathlib import Path
from typing import Any

import click

from housebook.audit import snapshots
from housebook.audit.entries import TableStatus
from housebook.audit.history import History
from housebook.audit.log import Log, read
from housebook.cli import acting, options
from housebook.cli.acting import Act
from housebook.cli.output import listing
from housebook.floor.inputs import REASON_NOTICE
from housebook.present.office.listings import localised, table_history_json, tables_json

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
@click.argument("name", metavar="[TABLE]", required=False)
@options.db
@options.as_json
def history(name: str | None, db: Path, as_json: bool) -> None:
    """Say what was in force at a table, or at each, from when, on whose word, and why.

    \b
    Example:
      housebook table history vip --db casino.db
    """

    def events(log: Log) -> list[dict[str, Any]]:
        known = History(log)
        names = sorted({event.table for event in known.events}) if name is None else [name]
        return [row for one in names for row in table_history_json(known, one)]

    found, calendar = read(db, lambda log: (events(log), log.calendar))
    if not as_json:
        found = [
            row | {"rules": f"{row['rules_name']} ({row['rules_hash'][:12]})"}
            for row in localised(found, calendar, "time")
        ]
    keys = ("time", "event", "rules", "change", "proposed_by", "by", "reason")
    listing(found, keys if name else ("table", *keys), as_json, "There are no tables.")


def _set_status(act: Act, name: str, status: TableStatus, reason: str | None) -> None:
    if reason is None and act.is_at_terminal:
        reason = click.prompt(f"Reason ({REASON_NOTICE})", err=True)
    # An alarm that stops a table must not fail for want of words, so the log says that it gave none.
    why = "No reason was given" if reason is None else reason
    with act.signed_in() as (floor, by):
        floor.office.set_status(by, name, status, why, request_id=act.request_id)
        round = floor.state.open_rounds.get(name)
    still = f" {round.started.round} is still open, and may finish." if round and status != "open" else ""
    result = {"table": name, "status": status, "open_round": round.started.round if round else None}
    act.done(result, f"The table {name} is {status}.{still}", reason)


@table.command()
@acting.writes
@_name
@acting.reason(required=False)
def suspend(act: Act, name: str, reason: str | None) -> None:
    """Stop new rounds at a table. An open round may finish. It needs a manager.

    \b
    Example:
      housebook table suspend vip --reason "Checking a complaint" --db casino.db --user manager1
    """
    _set_status(act, name, "suspended", reason)


@table.command()
@acting.writes
@_name
@acting.reason(required=False)
def resume(act: Act, name: str, reason: str | None) -> None:
    """Let a suspended table deal again.

    \b
    Example:
      housebook table resume vip --reason "Nothing was wrong" --db casino.db --user manager1
    """
    _set_status(act, name, "open", reason)


@table.command()
@acting.writes
@_name
@acting.reason(required=False)
def close(act: Act, name: str, reason: str | None) -> None:
    """Close a table for good. An open round may finish, and the name is never used again.

    \b
    Example:
      housebook table close vip --reason "The room has shut" --db casino.db --user manager1
    """
    _set_status(act, name, "closed", reason)
