"""`housebook dispute`: an answer for the player, and evidence for a stranger."""

from pathlib import Path

import click

from housebook.audit.disputes import dispute_file as dispute_files
from housebook.audit.log.anchors import read_key
from housebook.audit.log.entries import read_round_id
from housebook.audit.log.files import write_whole
from housebook.audit.log.policy import read_policy
from housebook.cli import chain_options, options, witness_options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, say, say_toned
from housebook.engine.notation import Language
from housebook.present.disputes.dispute_check import checked_json, checked_lines
from housebook.server.operations.disputes import RoundFile, export_round, write_statement
from housebook.server.operations.scope import Scope

output_option = click.option("-o", "--output", type=options.FILE, required=True, help="The file to write.")


@click.group()
def dispute() -> None:
    """Write a player's statement, and export or check the evidence of one round.

    \b
    Example:
      housebook dispute export --db casino.db main-7 -o main-7.json
    """


@dispute.command()
@command(chain=True)
@click.argument("round")
@click.option("--seat", type=int, required=True, help="The player's seat, counted from 1.")
@options.language("The language of the page.")
@chain_options.later
@output_option
@chain_options.whole
@chain_options.origin
def statement(
    office: Office,
    round: str,
    seat: int,
    language: Language,
    later: tuple[Path, ...],
    output: Path,
    chain: bool,
    origin: str | None,
) -> None:
    """Write one printable page for one seat. It shows nothing of another player.

    If the round was mispaid, the page says so and the exit status is 1.

    \b
    Example:
      housebook dispute statement --db casino.db main-7 --seat 1 --lang de -o statement.html
    """
    options.check_ending(output, ".html")
    made = office.run(
        write_statement, Scope(chain, origin), read_round_id(round), seat, language, list(later)
    )
    if not (chain or origin or len(office.paths) > 1):
        chain_options.warn_of_later_logs(made.gaps)
    _write(output, made, office.as_json)


@dispute.command()
@command(chain=True)
@click.argument("round")
@output_option
@chain_options.whole
@chain_options.origin
def export(office: Office, round: str, output: Path, chain: bool, origin: str | None) -> None:
    """Write one round as a file that can be checked without the log.

    It shows every seat's reference and cards in that round, and nothing of any other round.
    A mispaid round is written as it stands, and the exit status is 1.

    \b
    Example:
      housebook dispute export --db casino.db main-7 -o main-7.json
    """
    options.check_ending(output, ".json")
    _write(output, office.run(export_round, Scope(chain, origin), read_round_id(round)), office.as_json)


def _write(output: Path, made: RoundFile, as_json: bool) -> None:
    write_whole(output, made.content)
    round, findings = made.round, made.findings
    if as_json:
        about = {"round": round, "origin": made.origin, "file": str(output), "findings": findings}
        emit({"gaps": made.gaps, "ok": not findings, **about})
    else:
        chain_options.tell_gaps(made.gaps, err=True)
        for line in (f"Wrote {output}.", *made.notes):
            say(line, err=not output.is_file())  # with -o /dev/stdout, the output is the file alone
        for finding in findings:
            say(f"{round} is NOT VERIFIED. {finding.code}: {finding.message}", colour="red", err=True)
    if findings:
        raise click.exceptions.Exit(1)


@dispute.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--key",
    "keys",
    type=options.FILE,
    multiple=True,
    help="The log's verifier key, obtained elsewhere than from FILE. Repeat it for each log of a chain.",
)
@witness_options.policy
@options.as_json
def check(file: Path, keys: tuple[Path, ...], policy_file: Path | None, as_json: bool) -> None:
    """Check a dispute file's signature and proofs, and replay its round. No log is needed.

    \b
    Example:
      housebook dispute check main-7.json --key casino.pub
    """
    policy = read_policy(policy_file) if policy_file else None
    checked = dispute_files.check_file(file, list(map(read_key, keys)), policy)
    if as_json:
        emit(checked_json(checked))
    else:
        say_toned(checked_lines(checked))
    if not checked.ok:
        raise click.exceptions.Exit(1)


@dispute.command()
@click.option("--html", is_flag=True, help="Write a page for a browser, which checks the payout too.")
@click.option(
    "--key",
    "keys",
    type=options.FILE,
    multiple=True,
    help="A verifier key to fix in the page. Repeat it for each log of a chain.",
)
@click.option("--policy", type=options.FILE, help="A C2SP witness policy to fix in the page.")
@output_option
@options.as_json
def checker(html: bool, keys: tuple[Path, ...], policy: Path | None, output: Path, as_json: bool) -> None:
    """Write a Python script, or one web page, that checks a dispute file without Housebook.

    The script checks the signature, the inclusion proofs, the commitment and the deal, but not the payout.
    The page checks all of those, on a phone and offline.

    \b
    Example:
      housebook dispute checker -o check_dispute.py
      housebook dispute checker --html --key casino.pub -o check.html
    """
    if html:
        from housebook.present.disputes.checker_page import checker_page

        content = checker_page(list(map(read_key, keys)), read_policy(policy) if policy else None)
        advice = "Open it in a browser, or host it at an https address."
    elif keys or policy:
        raise click.UsageError("--key and --policy go with --html. The script takes --key when it is run.")
    else:
        content, advice = dispute_files.checker_script(), f"Run it as: python3 {output} FILE --key KEY"
    write_whole(output, content)
    if as_json:
        emit({"file": str(output)})
    else:
        say(f"Wrote {output}. {advice}", err=not output.is_file())
