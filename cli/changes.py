"""`housebook change`: rule changes and adjustments, under four eyes."""

from contextlib import nullcontext

import click

from housebook.audit.controls.proposals import WAITING
from housebook.cli import auth, options
from housebook.cli.office import Office
from housebook.cli.office_options import reads, writes
from housebook.cli.output import listing, localised, say, say_lines
from housebook.present.office.changes import ChangeReply, change_outcome
from housebook.present.office.proposal import ChangeWithEffectReply, review_lines
from housebook.rules import loader
from housebook.server.operations import about, changes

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
    office: Office, named: str, *, all_others: bool = False, wait: bool = False
) -> ChangeWithEffectReply:
    """Unless JSON is wanted, this also shows the proposal and its effect."""
    with office.progress("Working out the house edge") if wait else nullcontext():
        reply = office.run(changes.review_change, named, all_others, wait)
    if not office.as_json:
        say_lines([*review_lines(reply, office.calendar), ""])
    return reply


def _with_effects(reply: ChangeWithEffectReply) -> dict[str, object]:
    """The commands were released with `effects` for the key that the API calls `effect`."""
    return {"effects" if key == "effect" else key: value for key, value in reply.items()}


def show_proposed(office: Office, proposed: ChangeReply, reason: str | None) -> None:
    reply = _review(office, proposed["id"])
    office.done(_with_effects(reply), change_outcome(reply, office.calendar), reason)


@change.command()
@writes
@click.argument("spec", metavar="RULES")
@click.option("--table", "tables", required=True, multiple=True, metavar="TABLE", help="May be repeated.")
@auth.reason(required=True)
@_at
def propose(office: Office, spec: str, tables: tuple[str, ...], reason: str, at: str | None) -> None:
    """Propose rules for some tables. A table that does not exist yet opens with them.

    The rules are resolved and stored now, so editing the file afterwards changes nothing.

    \b
    Example:
      housebook change propose vip.yaml --table vip --reason "Board decision 12" \\
        --at "2027-03-01 06:00" --db casino.db --user manager1
    """
    proposed = office.run(
        changes.propose_change, loader.gather(spec), list(tables), reason, at, office.request_id
    )
    show_proposed(office, proposed, reason)


@change.command()
@writes
@click.option("--table", required=True, metavar="TABLE", help="The table whose last change is undone.")
@auth.reason(required=False)
@_at
def rollback(office: Office, table: str, reason: str | None, at: str | None) -> None:
    """Propose the rules that a table had before its present ones. It needs approval like any change.

    \b
    Example:
      housebook change rollback --table vip --db casino.db --user manager1
    """
    show_proposed(office, office.run(changes.propose_rollback, table, reason, at, office.request_id), reason)


@change.command()
@writes
@_id
@auth.reason(required=False)
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
def approve(office: Office, named: str, reason: str | None, yes: bool) -> None:
    """See a proposal, what it does to the house edge or to the seat, and any warnings. Then approve it.

    \b
    Example:
      housebook change approve C1 --db casino.db --user manager2
    """
    if office.request_id is None:
        office.run(changes.check_approval, named)
    else:  # a retry would be refused as already decided
        office.run(about.require_role, changes.approve_change.roles)
    reply = _review(office, named)
    if reply["status"] == "pending" and not office.as_json:
        say(change_outcome(reply, office.calendar))
    if not yes:
        office.confirm(f"Approve {reply['id']}{', despite the warnings' * bool(reply['warnings'])}?")
    approved = office.run(changes.approve_change, named, reason, office.request_id)
    # The effect and the warnings stay those that the approver was shown.
    decided = {key: value for key, value in approved.items() if key in ChangeReply.__annotations__}
    office.done(_with_effects(reply) | decided, change_outcome(approved, office.calendar), reason)


@change.command()
@writes
@_id
@auth.reason(required=False)
def reject(office: Office, named: str, reason: str | None) -> None:
    """Turn down another person's proposal.

    \b
    Example:
      housebook change reject C2 --reason "The edge is too thin" --db casino.db --user manager2
    """
    reply = office.run(changes.reject_change, named, reason, office.request_id)
    office.done(reply, change_outcome(reply, office.calendar), reason)


@change.command()
@writes
@_id
@auth.reason(required=False)
def cancel(office: Office, named: str, reason: str | None) -> None:
    """Withdraw a proposal, or an approved change whose time has not come.

    \b
    Example:
      housebook change cancel C2 --db casino.db --user manager1
    """
    reply = office.run(changes.cancel_change, named, reason, office.request_id)
    office.done(reply, change_outcome(reply, office.calendar), reason)


@change.command()
@reads
@_id
@click.option("--wait", is_flag=True, help="Work out in full an edge that is rough or not yet known.")
def show(office: Office, named: str, wait: bool) -> None:
    """Show a proposal: who made it and why, the difference, and the change in edge.

    \b
    Example:
      housebook change show C1 --db casino.db
    """
    reply = _review(office, named, all_others=True, wait=wait)
    office.done(_with_effects(reply), change_outcome(reply, office.calendar))


@change.command("list")
@reads
@click.option("--waiting", is_flag=True, help="Only those that are pending, stale or scheduled.")
@options.last
def list_changes(office: Office, waiting: bool, last: int | None) -> None:
    """List rule changes and adjustments, oldest first.

    \b
    Example:
      housebook change list --db casino.db --waiting
    """
    found, as_json = office.run(changes.list_changes, waiting, last), office.as_json
    shown = [
        row | {"in_force_from": row["took_effect"] or (row["at"] if row["status"] in WAITING else None)}
        for row in ([] if as_json else localised(found, office.calendar, "proposed", "at", "took_effect"))
    ]
    keys = ("id", "status", "summary", "proposed", "proposed_by", "approved_by", "in_force_from", "reason")
    listing(found if as_json else shown, keys, as_json, "There are none.")
    if not waiting:
        office.note_earlier_logs()
