"""`housebook change`: rule changes and adjustments, under four eyes."""

from pathlib import Path

import click

from housebook.audit.entries import ChangeProposed
from housebook.audit.history import ChangeRecord, History
from housebook.audit.log import Log, read
from housebook.cli import acting, options
from housebook.cli.acting import Act
from housebook.cli.output import emit, listing, say
from housebook.floor.floor import Floor
from housebook.floor.inputs import change_id
from housebook.present.office.listings import (
    Replacement,
    change_json,
    change_lines,
    change_outcome,
    localised,
    other_adjustment_lines,
    replacements,
)
from housebook.present.office.proposal import Effect
from housebook.rules import loader

_id = click.argument("named", metavar="ID")
_at = click.option(
    "--at", metavar="TIME", help="When it takes effect, in the operator's time zone. By default, on approval."
)


@click.group()
def change() -> None:
    """Propose and approve rule changes. Whoever approves is a manager, and never the proposer.

    An ID is like C1 for a rule change, or A1 for an adjustment from `housebook rounds adjust`.

    \b
    Example:
      housebook change propose vip.yaml --table vip --reason "New room" --db casino.db --user manager1
      housebook change approve C1 --db casino.db --user manager2
    """


def report(act: Act, record: ChangeRecord, reason: str | None, **more: object) -> None:
    act.done({**change_json(record), **more}, change_outcome(record, act.calendar), reason)


def _describe(db: Path, named: str, as_json: bool) -> tuple[ChangeRecord, dict[str, object]]:
    """Show a person the proposal and its effect. For JSON, return that effect instead."""

    def find(log: Log) -> tuple[ChangeRecord, list[Replacement], list[str]]:
        history = History(log)
        record = history.change(change_id(named))
        lines = list(change_lines(record, log.calendar))
        if isinstance(record.proposal, ChangeProposed):
            return record, replacements(log, record.proposal), lines
        return record, [], [*lines, *other_adjustment_lines(history, record.proposal)]

    record, parts, lines = read(db, find)
    effect = Effect(parts)
    for line in () if as_json else (*lines, *effect.lines(), ""):
        say(line)
    return record, {"effects": effect.as_json()}


@change.command()
@acting.writes
@click.argument("spec", metavar="RULES")
@click.option("--table", "tables", required=True, multiple=True, metavar="TABLE", help="May be repeated.")
@acting.reason(required=True)
@_at
def propose(act: Act, spec: str, tables: tuple[str, ...], reason: str, at: str | None) -> None:
    """Propose rules for some tables. A table that does not exist yet opens with them.

    The rules are resolved and stored now, so editing the file afterwards changes nothing.

    \b
    Example:
      housebook change propose vip.yaml --table vip --reason "Board decision 12" \\
        --at "2027-03-01 06:00" --db casino.db --user manager1
    """
    loaded, time = loader.load(spec), None if at is None else act.calendar.moment(at)
    with act.signed_in() as (floor, by):
        record = floor.office.propose(
            by, loaded.rules, loaded.sources, tables, reason, time, request_id=act.request_id
        )
    report(act, record, reason, **_describe(act.db, record.proposal.change, act.as_json)[1])


@change.command()
@acting.writes
@click.option("--table", required=True, metavar="TABLE", help="The table whose last change is undone.")
@acting.reason(required=False)
@_at
def rollback(act: Act, table: str, reason: str | None, at: str | None) -> None:
    """Propose the rules that a table had before its present ones. It needs approval like any change.

    \b
    Example:
      housebook change rollback --table vip --db casino.db --user manager1
    """
    time = None if at is None else act.calendar.moment(at)
    with act.signed_in() as (floor, by):
        record = floor.office.roll_back(by, table, reason, time, request_id=act.request_id)
    report(act, record, reason, **_describe(act.db, record.proposal.change, act.as_json)[1])


@change.command()
@acting.writes
@_id
@acting.reason(required=False)
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
def approve(act: Act, named: str, reason: str | None, yes: bool) -> None:
    """See what a proposal changes and what that does to the house edge, then approve it.

    \b
    Example:
      housebook change approve C1 --db casino.db --user manager2
    """
    with act.signed_in() as (floor, by):
        if act.request_id is None:  # a retry would be refused as already decided
            floor.office.check_approval(by, named)
    # The lock is let go while a person reads, so that a forgotten prompt cannot block a suspension.
    waiting, effects = _describe(act.db, named, act.as_json)
    if waiting.status == "pending" and not act.as_json:
        say(change_outcome(waiting, act.calendar))
    if not yes:
        act.confirm(f"Approve {change_id(named)}?")
    with Floor(act.db, act.key_file) as floor:
        record = floor.office.approve(by, named, reason, request_id=act.request_id)
    report(act, record, reason, **effects)


@change.command()
@acting.writes
@_id
@acting.reason(required=False)
def reject(act: Act, named: str, reason: str | None) -> None:
    """Turn down another person's proposal.

    \b
    Example:
      housebook change reject C2 --reason "The edge is too thin" --db casino.db --user manager2
    """
    with act.signed_in() as (floor, by):
        record = floor.office.reject(by, named, reason, request_id=act.request_id)
    report(act, record, reason)


@change.command()
@acting.writes
@_id
@acting.reason(required=False)
def cancel(act: Act, named: str, reason: str | None) -> None:
    """Withdraw a proposal, or an approved change whose time has not come.

    \b
    Example:
      housebook change cancel C2 --db casino.db --user manager1
    """
    with act.signed_in() as (floor, by):
        record = floor.office.cancel(by, named, reason, request_id=act.request_id)
    report(act, record, reason)


@change.command()
@_id
@options.db
@options.as_json
def show(named: str, db: Path, as_json: bool) -> None:
    """Show a proposal: who made it and why, the difference, and the change in edge.

    \b
    Example:
      housebook change show C1 --db casino.db
    """
    record, effects = _describe(db, named, as_json)
    if as_json:
        emit({**change_json(record), **effects})
    else:
        say(change_outcome(record, read(db, lambda log: log.calendar)))


@change.command("list")
@options.db
@click.option("--waiting", is_flag=True, help="Only those that are pending, stale or scheduled.")
@options.as_json
def list_changes(db: Path, waiting: bool, as_json: bool) -> None:
    """List rule changes and adjustments, oldest first.

    \b
    Example:
      housebook change list --db casino.db --waiting
    """
    records, calendar = read(db, lambda log: (History(log).changes.values(), log.calendar))
    found = [change_json(record) for record in records if record.is_waiting or not waiting]
    keys = ("id", "status", "summary", "proposed", "proposed_by", "approved_by", "at", "reason")
    listing(
        found if as_json else localised(found, calendar, "proposed", "at"), keys, as_json, "There are none."
    )
