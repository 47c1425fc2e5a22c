"""`housebook change`: rule changes and adjustments, under four eyes."""

from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import click

from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import WAITING, ChangeRecord
from housebook.audit.log.reader import Log, read
from housebook.audit.log.times import Calendar
from housebook.cli import auth, options
from housebook.cli.auth import WriteOptions
from housebook.cli.output import emit, listing, progress, say
from housebook.floor.floor import Floor
from housebook.floor.inputs import change_id
from housebook.present.office.listings import ChangeReply, change_json, change_outcome, localised
from housebook.present.office.proposal import ChangeWithEffectReply, review_json, review_lines
from housebook.reports.review import review
from housebook.rules import loader

_id = click.argument("named", metavar="ID")
_at = click.option(
    "--at", metavar="TIME", help="When it takes effect, in the operator's time zone. By default, on approval."
)


@click.group()
def change() -> None:
    """Propose and approve rule changes. Whoever approves is a manager, and never the proposer.

    An ID is like C1 for a rule change, or A1 for one from `housebook rounds adjust` or `housebook meter`.

    \b
    Example:
      housebook change propose vip.yaml --table vip --reason "New room" --db casino.db --user manager1
      housebook change approve C1 --db casino.db --user manager2
    """


def _review(
    db: Path, named: str, calendar: Calendar, as_json: bool, *, all_others: bool = False, wait: bool = False
) -> ChangeWithEffectReply:
    """Unless JSON is wanted, this also shows the proposal and its effect."""
    with progress("Working out the house edge") if wait else nullcontext() as advance:
        reply = review_json(review(db, change_id(named), all_others=all_others, wait=advance))
    for line in () if as_json else (*review_lines(reply, calendar), ""):
        say(line)
    return reply


def _with_effects(reply: ChangeWithEffectReply) -> dict[str, object]:
    """The commands were released with `effects` for the key that the API calls `effect`."""
    return {"effects" if key == "effect" else key: value for key, value in reply.items()}


def show_proposed(write: WriteOptions, record: ChangeRecord, calendar: Calendar, reason: str | None) -> None:
    reply = _review(write.db, record.proposal.change, calendar, write.as_json)
    write.done(_with_effects(reply), change_outcome(reply, calendar), reason)


@change.command()
@auth.writes
@click.argument("spec", metavar="RULES")
@click.option("--table", "tables", required=True, multiple=True, metavar="TABLE", help="May be repeated.")
@auth.reason(required=True)
@_at
def propose(write: WriteOptions, spec: str, tables: tuple[str, ...], reason: str, at: str | None) -> None:
    """Propose rules for some tables. A table that does not exist yet opens with them.

    The rules are resolved and stored now, so editing the file afterwards changes nothing.

    \b
    Example:
      housebook change propose vip.yaml --table vip --reason "Board decision 12" \\
        --at "2027-03-01 06:00" --db casino.db --user manager1
    """
    loaded = loader.load(spec)
    with write.signed_in() as (floor, by):
        time = None if at is None else floor.calendar.moment(at)
        record = floor.office.propose(
            by, loaded.rules, loaded.sources, tables, reason, time, request_id=write.request_id
        )
    show_proposed(write, record, floor.calendar, reason)


@change.command()
@auth.writes
@click.option("--table", required=True, metavar="TABLE", help="The table whose last change is undone.")
@auth.reason(required=False)
@_at
def rollback(write: WriteOptions, table: str, reason: str | None, at: str | None) -> None:
    """Propose the rules that a table had before its present ones. It needs approval like any change.

    \b
    Example:
      housebook change rollback --table vip --db casino.db --user manager1
    """
    with write.signed_in() as (floor, by):
        time = None if at is None else floor.calendar.moment(at)
        record = floor.office.roll_back(by, table, reason, time, request_id=write.request_id)
    show_proposed(write, record, floor.calendar, reason)


@change.command()
@auth.writes
@_id
@auth.reason(required=False)
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
def approve(write: WriteOptions, named: str, reason: str | None, yes: bool) -> None:
    """See a proposal, what it does to the house edge or to the seat, and any warnings. Then approve it.

    \b
    Example:
      housebook change approve C1 --db casino.db --user manager2
    """
    with write.signed_in() as (floor, by):
        if write.request_id is None:  # a retry would be refused as already decided
            floor.office.check_approval(by, named)
    # The lock is let go while a person reads, so that a forgotten prompt cannot block a suspension.
    reply = _review(write.db, named, floor.calendar, write.as_json)
    if reply["status"] == "pending" and not write.as_json:
        say(change_outcome(reply, floor.calendar))
    if not yes:
        write.confirm(f"Approve {change_id(named)}{', despite the warnings' * bool(reply['warnings'])}?")
    with Floor(write.db, write.key_file) as floor:
        record = floor.office.approve(by, named, reason, request_id=write.request_id)
    approved = change_json(record)
    write.done(_with_effects(reply) | approved, change_outcome(approved, floor.calendar), reason)


@change.command()
@auth.writes
@_id
@auth.reason(required=False)
def reject(write: WriteOptions, named: str, reason: str | None) -> None:
    """Turn down another person's proposal.

    \b
    Example:
      housebook change reject C2 --reason "The edge is too thin" --db casino.db --user manager2
    """
    with write.signed_in() as (floor, by):
        record = floor.office.reject(by, named, reason, request_id=write.request_id)
    reply = change_json(record)
    write.done(reply, change_outcome(reply, floor.calendar), reason)


@change.command()
@auth.writes
@_id
@auth.reason(required=False)
def cancel(write: WriteOptions, named: str, reason: str | None) -> None:
    """Withdraw a proposal, or an approved change whose time has not come.

    \b
    Example:
      housebook change cancel C2 --db casino.db --user manager1
    """
    with write.signed_in() as (floor, by):
        record = floor.office.cancel(by, named, reason, request_id=write.request_id)
    reply = change_json(record)
    write.done(reply, change_outcome(reply, floor.calendar), reason)


@change.command()
@_id
@options.db
@click.option("--wait", is_flag=True, help="Work out in full an edge that is rough or not yet known.")
@options.as_json
def show(named: str, db: Path, wait: bool, as_json: bool) -> None:
    """Show a proposal: who made it and why, the difference, and the change in edge.

    \b
    Example:
      housebook change show C1 --db casino.db
    """
    calendar = read(db, lambda log: log.calendar)
    reply = _review(db, named, calendar, as_json, all_others=True, wait=wait)
    if as_json:
        emit(_with_effects(reply))
    else:
        say(change_outcome(reply, calendar))


@change.command("list")
@options.db
@click.option("--waiting", is_flag=True, help="Only those that are pending, stale or scheduled.")
@options.last
@options.as_json
def list_changes(db: Path, waiting: bool, last: int | None, as_json: bool) -> None:
    """List rule changes and adjustments, oldest first.

    \b
    Example:
      housebook change list --db casino.db --waiting
    """

    def listed(log: Log) -> list[ChangeReply]:
        history = History(log)
        latest = islice(history.change_ids(*(WAITING if waiting else ()), newest_first=True), last)
        return [change_json(history.change(name)) for name in reversed(list(latest))]

    found, calendar = read(db, lambda log: (listed(log), log.calendar))
    shown = [
        row | {"in_force_from": row["took_effect"] or (row["at"] if row["status"] in WAITING else None)}
        for row in ([] if as_json else localised(found, calendar, "proposed", "at", "took_effect"))
    ]
    keys = ("id", "status", "summary", "proposed", "proposed_by", "approved_by", "in_force_from", "reason")
    listing(found if as_json else shown, keys, as_json, "There are none.")
