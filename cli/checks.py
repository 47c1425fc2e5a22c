"""`housebook check`: the verifications and compliance checks that were kept."""

from contextlib import suppress
from pathlib import Path
from typing import get_args

import click

from housebook.audit.log.files import write_whole
from housebook.cli import auth, options
from housebook.cli.comply import show_compliance
from housebook.cli.office import Office
from housebook.cli.office_options import command, writes
from housebook.cli.output import emit, say, say_lines, say_wrapped, table, warn
from housebook.engine.errors import Refusal
from housebook.floor.inputs import REASON_NOTICE
from housebook.present.compliance import register as kept
from housebook.present.compliance.checks import sign_off_line
from housebook.present.verdict import verdict_lines
from housebook.server.operations import checks

_ID = click.IntRange(1, 10**9 - 1)
_reads = command(key_file=True)  # the key itself is not read, only the head that is kept beside it


@click.group()
def check() -> None:
    """List and fetch kept checks, sign off a manual one, and answer a failure.

    A `verify` or `comply` is kept when the service runs it, or when it is given --user.

    \b
    Example:
      housebook check list --latest --db casino.db
    """


@check.command("list")
@_reads
@click.option("--kind", type=click.Choice(get_args(kept.Kind)), help="Only this kind.")
@click.option("--profile", metavar="NAME", help="Only checks against this profile.")
@click.option("--latest", is_flag=True, help="Only the latest of each profile, and failures that stand.")
@options.last
def list_checks(
    office: Office, kind: kept.Kind | None, profile: str | None, latest: bool, last: int | None
) -> None:
    """List kept checks, newest first. The exit status is 1 if any was altered or removed.

    \b
    Example:
      housebook check list --db casino.db --latest
    """
    reply = office.run(checks.list_checks, last or 10**9, None, kind, profile, latest, True)
    if office.as_json:
        for item in reply["items"]:
            emit(item)
    elif reply["items"]:
        calendar = office.calendar
        rows = (
            (
                it["id"],
                calendar.shown(it["time"]),
                it["by"],
                kept.subject(it, calendar),
                f"{it['entries']:,}",
                kept.outcome(it),
            )
            for it in reply["items"]
        )
        table(("Id", "Time", "By", "What", "Entries", "Result"), rows, right=("Id", "Entries"))
    else:
        say("No such check is kept.")
    for damage in reply["damage"]:
        if office.as_json:
            emit({"damage": damage, "acknowledged": reply["intact"]}, err=True)
        else:
            say(
                f"{'Acknowledged damage' if reply['intact'] else 'DAMAGED'}: {damage}", colour="red", err=True
            )
    click.get_current_context().exit(0 if reply["intact"] else 1)


@check.command()
@_reads
@click.argument("id", type=_ID)
def show(office: Office, id: int) -> None:
    """Show a kept check's whole result.

    \b
    Example:
      housebook check show 12 --db casino.db
    """
    reply = office.run(checks.kept_result, id)
    if office.as_json:
        emit(reply)
        return
    calendar = office.calendar
    say(
        f"Check {id}, run by {reply['by']} at {calendar.shown(reply['time'])}: {kept.outcome(reply)}.",
        bold=True,
    )
    if answer := reply["acknowledged"]:
        say_wrapped(f"{answer['by']}, at {calendar.shown(answer['time'])}: {answer['reason']}", 100)
    say()
    if not reply["compliance"]:
        for verdict in reply["verdicts"]:
            say_lines(verdict_lines(verdict))
        return
    show_compliance(reply["compliance"])
    for signed in reply["sign_offs"]:
        if signed["time"] > reply["time"]:
            say_wrapped(f"Since then, {signed['title']}: {sign_off_line(signed, calendar)}", 100, hanging=2)


@check.command()
@_reads
@click.argument("id", type=_ID)
@click.option("-o", "--output", type=options.FILE, required=True, help="The zip file to write.")
def pack(office: Office, id: int, output: Path) -> None:
    """Fetch the evidence pack that was made with a compliance check, to the byte.

    \b
    Example:
      housebook check pack 12 --db casino.db -o evidence.zip
    """
    options.check_ending(output, ".zip")
    options.check_outputs([output], office.paths)
    write_whole(output, office.run(checks.kept_pack, id))
    office.done({"id": id, "file": str(output)}, f"Wrote {output}.")
    if not office.as_json:
        with suppress(Refusal):  # of the result's file. The pack itself is as it was signed
            reply = office.run(checks.kept_result, id)
            if later := sorted(
                {it["requirement"] for it in reply["sign_offs"] if it["time"] > reply["time"]}
            ):
                made = f"This pack was made before the sign-off of {', '.join(later)}."
                warn(f"{made} For one that shows it, run `housebook comply` again with --pack.", err=True)


@check.command("sign-off")
@writes
@click.argument("id", type=_ID)
@click.argument("requirement")
@click.option("--note", required=True, metavar="TEXT", help=f"What was done. {REASON_NOTICE}")
@options.start
@options.end
@options.day
def sign_off(
    office: Office, id: int, requirement: str, note: str, start: str | None, end: str | None, day: str | None
) -> None:
    """Say, in your own name, that a manual check was done.

    It is for the profile of the kept check ID, and by default for its period. Later packs show it.

    \b
    Example:
      housebook check sign-off 12 rng_review --note "Lab report 26-114" --user auditor
    """
    signed = office.run(checks.sign_off, id, requirement, note, start, end, day, office.request_id)
    office.done(signed, f"{signed['title']} ({signed['profile']}): {sign_off_line(signed, office.calendar)}")


@check.command()
@writes
@click.argument("id", type=_ID, required=False)
@click.option("--damage", is_flag=True, help="In place of ID: records that are missing or altered.")
@auth.reason(required=True)
def acknowledge(office: Office, id: int | None, damage: bool, reason: str) -> None:
    """Answer a failure that no later run can clear. It leaves Floor, and stays in the list and in packs.

    \b
    Example:
      housebook check acknowledge 12 --reason "The key was another casino's" --user manager1
    """
    if (id is not None) == damage:
        raise click.UsageError("Give a check's id, or --damage.")
    reply = office.run(checks.acknowledge, id, reason, office.request_id)
    office.done(reply, "The damage is acknowledged." if damage else f"Check {id} is acknowledged.")
