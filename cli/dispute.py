"""`housebook dispute`: an answer for the player, and evidence for a stranger."""

from pathlib import Path

import click

from housebook.audit.disputes import dispute_file as dispute_files
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.anchors import read_key
from housebook.audit.log.entries import RoundVoided
from housebook.audit.log.files import write_whole
from housebook.audit.log.policy import read_policy
from housebook.audit.log.reader import Log, read
from housebook.cli import options, witness_options
from housebook.cli.output import emit, say
from housebook.cli.replay import later_option, replay_typed, tell, warn_of_later_logs
from housebook.language.words import Words
from housebook.present.disputes.dispute_check import checked_json, checked_lines

output_option = click.option("-o", "--output", type=options.FILE, required=True, help="The file to write.")


@click.group()
def dispute() -> None:
    """Write a player's statement, and export or check the evidence of one round.

    \b
    Example:
      housebook dispute export --db casino.db main-7 -o main-7.json
    """


@dispute.command()
@options.db
@click.argument("round")
@click.option("--seat", type=int, required=True, help="The player's seat, counted from 1.")
@options.language("The language of the page.")
@later_option
@output_option
@options.as_json
def statement(
    db: Path, round: str, seat: int, language: str, later: tuple[Path, ...], output: Path, as_json: bool
) -> None:
    """Write one printable page for one seat. It shows nothing of another player.

    If the round was mispaid, the page says so and the exit status is 1.

    \b
    Example:
      housebook dispute statement --db casino.db main-7 --seat 1 --lang de -o statement.html
    """
    from housebook.present.disputes.statement import statement as page

    options.check_ending(output, ".html")

    def job(log: Log) -> tuple[Replay, bytes, bool]:
        (replayed,), incomplete = replay_typed(log, [round], later)
        return replayed, page(log.created, replayed, seat, Words(language)).encode(), incomplete

    replayed, content, incomplete = read(db, job)
    if incomplete:
        warn_of_later_logs()
    _write(output, replayed, content, as_json)


@dispute.command()
@options.db
@click.argument("round")
@output_option
@options.as_json
def export(db: Path, round: str, output: Path, as_json: bool) -> None:
    """Write one round as a file that can be checked without the log.

    It shows every seat's reference and cards in that round, and nothing of any other round.
    A mispaid round is written as it stands, and the exit status is 1.

    \b
    Example:
      housebook dispute export --db casino.db main-7 -o main-7.json
    """
    options.check_ending(output, ".json")

    def job(log: Log) -> tuple[Replay, bytes]:
        (replayed,), _ = replay_typed(log, [round])
        return replayed, dispute_files.export(log, replayed)

    replayed, content = read(db, job)
    notes = []
    if len(replayed.started.seats) > 1:
        notes.append("It shows every seat's reference and cards, so it is for a regulator and not a player.")
    if isinstance(replayed.ended, RoundVoided):
        notes.append("It shows the staff's reason for the void, which the player's statement does not.")
    if replayed.adjustments:
        names = ", ".join(record.proposal.change for record in replayed.adjustments)
        notes.append(f"It does not hold this round's adjustments ({names}). `housebook replay` lists them.")
    _write(output, replayed, content, as_json, *notes)


def _write(output: Path, replayed: Replay, content: bytes, as_json: bool, *notes: str) -> None:
    write_whole(output, content)
    round, findings = replayed.started.round, replayed.findings
    if as_json:
        emit({"ok": not findings, "round": round, "file": str(output), "findings": findings})
    else:
        for line in (f"Wrote {output}.", *notes):
            say(line, err=not output.is_file())  # with -o /dev/stdout, the output is the file alone
        for finding in findings:
            say(f"{round} is NOT VERIFIED. {finding.code}: {finding.message}", colour="red", err=True)
    if findings:
        raise click.exceptions.Exit(1)


@dispute.command()
@click.argument("file", type=options.FILE)
@click.option("--key", type=options.FILE, help="The log's verifier key, obtained elsewhere than from FILE.")
@witness_options.policy
@options.as_json
def check(file: Path, key: Path | None, policy_file: Path | None, as_json: bool) -> None:
    """Check a dispute file's signature and proofs, and replay its round. No log is needed.

    \b
    Example:
      housebook dispute check main-7.json --key casino.pub
    """
    policy = read_policy(policy_file) if policy_file else None
    checked = dispute_files.check_file(file, read_key(key) if key else None, policy)
    if as_json:
        emit(checked_json(checked))
    else:
        tell(checked_lines(checked))
    if not checked.ok:
        raise click.exceptions.Exit(1)


@dispute.command()
@output_option
@options.as_json
def checker(output: Path, as_json: bool) -> None:
    """Write a short Python script that checks a dispute file without Housebook.

    It checks the signature, the inclusion proofs, the commitment and the deal, but not the payout.

    \b
    Example:
      housebook dispute checker -o check_dispute.py
    """
    write_whole(output, dispute_files.checker_script())
    if as_json:
        emit({"file": str(output)})
    else:
        say(f"Wrote {output}. Run it as: python3 {output} FILE --key KEY", err=not output.is_file())
