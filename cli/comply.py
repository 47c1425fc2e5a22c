"""`housebook comply`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from housebook.audit.log.anchors import read_checkpoint, read_key
from housebook.audit.log.files import write_whole
from housebook.audit.log.times import Calendar
from housebook.cli import chain_options, options, witness_options
from housebook.cli.kept_runs import kept_if_signed_in, name_as_typed, say_kept
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, say, say_wrapped, table
from housebook.compliance.profile import load_profile, schema, shipped_profile, shipped_profiles
from housebook.engine.errors import Refusal

if TYPE_CHECKING:
    from housebook.present.compliance.reply import ComplianceReply

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "manual": "blue"}
_INDENT = " " * 8


def _print_profile(ctx: click.Context, _: click.Parameter, name: str | None) -> None:
    if name is not None:
        click.echo(shipped_profile(name).text, nl=False)
        ctx.exit()


def _print_schema(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(json.dumps(schema(), indent=2))
        ctx.exit()


@click.command()
@command(chain=True, key_file=True)
@chain_options.whole
@click.option(
    "--profile", "spec", required=True, metavar="P", help=f"{', '.join(shipped_profiles())}, or a YAML file."
)
@options.start
@options.end
@options.day
@click.option("--key", "verifier_file", type=options.FILE, help="A verifier key, obtained earlier.")
@options.checkpoints
@witness_options.policy
@witness_options.max_lag
@click.option(
    "--page", type=options.FILE, help="Also write the result, with plots, as a printable HTML page."
)
@click.option("--pack", type=options.FILE, help="Also write the evidence pack, as a zip file.")
@click.option(
    "--print-profile",
    metavar="NAME",
    is_eager=True,
    expose_value=False,
    callback=_print_profile,
    help="Print a shipped profile, to copy and edit, and exit.",
)
@click.option(
    "--print-schema",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the JSON Schema of a profile, and exit.",
)
def comply(
    office: Office,
    chain: bool,
    spec: str,
    start: str | None,
    end: str | None,
    day: str | None,
    verifier_file: Path | None,
    checkpoint_files: tuple[Path, ...],
    policy_file: Path | None,
    max_lag: int | None,
    page: Path | None,
    pack: Path | None,
) -> None:
    """Check a log against a jurisdiction's profile: pass, warn, fail or manual for each check.

    The whole log is verified and replayed. The other checks cover the period, by default all of the log.
    The exit status is 1 if any check fails. A warning leaves it 0.
    With --user or --url, the check is kept with its pack: see `housebook check`.

    \b
    Example:
      housebook comply --db casino.db --profile malta --day yesterday --pack evidence.zip
      housebook comply --print-profile gli-19 > house.yaml
    """
    from housebook.server.check_jobs import ComplyRequest
    from housebook.server.operations import checks

    key, profile = str(read_key(verifier_file)) if verifier_file else None, load_profile(spec)
    checkpoints = list(map(read_checkpoint, checkpoint_files))
    witnessing = witness_options.witnessing(policy_file, max_lag)
    policy, own = witnessing.policy.text if witnessing else None, None if profile.shipped else profile.text
    request = ComplyRequest(profile.name, start, end, day, key, checkpoints, policy, max_lag, chain, own)
    options.check_ending(page, ".html")
    options.check_ending(pack, ".zip")
    options.check_outputs(
        [page, pack], [*office.paths, Path(spec), verifier_file, policy_file, *checkpoint_files]
    )
    with office.progress("Checking"):
        made = kept_if_signed_in(
            office,
            lambda paths: office.run(checks.keep_compliance_check, request, paths, bool(page), bool(pack)),
            lambda: office.run(checks.read_compliance, request, list(office.paths), bool(page), bool(pack)),
        )
    name_as_typed(office, [made.reply["verify"]])
    # The result comes first, so that a full disk does not cost a nightly job its answer.
    (emit if office.as_json else show_compliance)(made.reply)
    say_kept(office, made.id)
    for path, content in ((page, made.page and made.page.encode()), (pack, made.pack)):
        if path and content:
            write_whole(path, content)
            if not office.as_json:
                say(f"Wrote {path}.")
    if pack and made.no_pack:
        raise Refusal(*made.no_pack)
    click.get_current_context().exit(0 if made.reply["ok"] else 1)


def show_compliance(reply: "ComplianceReply") -> None:
    from housebook.present.compliance import checks as compliance

    for name, value in compliance.facts(reply):
        say(f"{name + ':':17}{value}")
    say()
    for check in reply["checks"]:
        label = compliance.status_label(check)
        title = check["title"] + f" ({label})" * (label != check["status"])
        say(f"{check['status'].upper():8}{title}", colour=_COLOURS[check["status"]], bold=True)
        for line in compliance.check_lines(check):
            say_wrapped(line, 100, _INDENT, hanging=2 * line.startswith("- "))
        for signed in check["sign_offs"]:
            say_wrapped(compliance.sign_off_line(signed, Calendar(reply["timezone"])), 100, _INDENT)
        if check["status"] == "manual":
            say(f"{_INDENT}Its id, to sign it off: {check['id']}")
    for rows in compliance.returns_by_wager(reply):
        say()
        say(rows[0]["title"], bold=True)
        say(compliance.theory_line(rows[0]))
        headings = compliance.RETURN_HEADINGS
        table(headings, map(compliance.return_cells, rows), right=headings[1:-1])
    say()
    for note in [compliance.RETURN_BASIS] * bool(reply["returns"]) + [compliance.SCOPE]:
        say_wrapped(note, 100)
    gravest = "fail" if not reply["ok"] else "warn" if reply["counts"]["warn"] else "pass"
    say(compliance.headline(reply), colour=_COLOURS[gravest], bold=True)
