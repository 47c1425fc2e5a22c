"""`housebook comply`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from housebook.audit.log.anchors import read_checkpoint, read_key
from housebook.audit.log.files import write_whole
from housebook.cli import options, witness_options
from housebook.cli.output import emit, progress, say, say_wrapped, table
from housebook.compliance.profile import load_profile, schema, shipped_profile, shipped_profiles

if TYPE_CHECKING:
    from housebook.present.compliance.checks import ComplianceReply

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
@options.db
@click.option(
    "--profile", "spec", required=True, metavar="P", help=f"{', '.join(shipped_profiles())}, or a YAML file."
)
@options.start
@options.end
@options.day
@click.option("--key", "key_file", type=options.FILE, help="A verifier key, obtained earlier.")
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
@options.as_json
@click.pass_context
def comply(
    ctx: click.Context,
    db: Path,
    spec: str,
    start: str | None,
    end: str | None,
    day: str | None,
    key_file: Path | None,
    checkpoint_files: tuple[Path, ...],
    policy_file: Path | None,
    max_lag: int | None,
    page: Path | None,
    pack: Path | None,
    as_json: bool,
) -> None:
    """Check a log against a jurisdiction's profile: pass, warn, fail or manual for each check.

    The whole log is verified and replayed. The other checks cover the period, by default all of the log.
    The exit status is 1 if any check fails. A warning leaves it 0.

    \b
    Example:
      housebook comply --db casino.db --profile malta --day yesterday --pack evidence.zip
      housebook comply --print-profile gli-19 > house.yaml
    """
    from housebook.compliance.comply import ComplyOptions
    from housebook.compliance.comply import comply as check
    from housebook.present.compliance import checks as compliance

    key = read_key(key_file) if key_file else None
    asked = ComplyOptions(
        load_profile(spec),
        start,
        end,
        day,
        key,
        list(map(read_checkpoint, checkpoint_files)),
        witnessing=witness_options.witnessing(policy_file, max_lag),
    )
    options.check_ending(page, ".html")
    options.check_ending(pack, ".zip")
    options.check_outputs([page, pack], [db, Path(spec), key_file, policy_file, *checkpoint_files])
    with progress("Checking") as advance:
        result = check(db, asked, advance)
    # The result comes first, so that a full disk does not cost a nightly job its answer.
    (emit if as_json else _show)(compliance.compliance_json(result))
    if page:
        write_whole(page, compliance.page(result).encode())
        if not as_json:
            say(f"Wrote {page}.")
    if pack:
        from housebook.compliance.evidence import gather_evidence
        from housebook.present.compliance.pack import evidence_pack

        with progress("Making the evidence pack"):
            write_whole(pack, evidence_pack(gather_evidence(db, result)))
        if not as_json:
            say(f"Wrote {pack}.")
    ctx.exit(0 if result.ok else 1)


def _show(reply: "ComplianceReply") -> None:
    from housebook.present.compliance import checks as compliance

    for name, value in compliance.facts(reply):
        say(f"{name + ':':17}{value}")
    say()
    for check in reply["checks"]:
        say(f"{check['status'].upper():8}{check['title']}", colour=_COLOURS[check["status"]], bold=True)
        for line in compliance.check_lines(check):
            say_wrapped(line, 100, _INDENT, hanging=2 * line.startswith("- "))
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
