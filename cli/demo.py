"""`housebook demo`."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from housebook.audit.disputes.replay import replay
from housebook.audit.disputes.search import Query, search
from housebook.audit.log.files import write_whole
from housebook.audit.log.policy import read_policy
from housebook.audit.log.reader import Log, read
from housebook.audit.verification.verify import verify
from housebook.audit.verification.witnessing import Witnessing
from housebook.cli import options
from housebook.cli.output import emit, say
from housebook.engine.rules import rules_hash
from housebook.floor import sample, sample_fork
from housebook.present.disputes.replay_reply import story_json
from housebook.present.verdict import verdict_lines
from housebook.rules import loader


@click.command()
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="housebook-demo",
    show_default=True,
    help="Where its files go. An earlier demo there is replaced.",
)
@click.option(
    "--serve", "serving", is_flag=True, help="Then open the console on it, with a sign-in per role."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="With --serve.")
@options.as_json
def demo(folder: Path, serving: bool, port: int, as_json: bool) -> None:
    """Validate rules, play a week into a test log, replay a round, verify the log and catch two forgeries.

    \b
    Example:
      housebook demo
      housebook demo --serve
    """
    db, altered, rule_file = folder / "demo.db", folder / "altered.db", folder / "vip-room.yaml"
    folder.mkdir(parents=True, exist_ok=True)
    sample.clear(db)
    sample.clear(altered)
    if not rule_file.exists():  # it may have been edited since the last run
        write_whole(rule_file, sample.VIP_RULES.encode())
    vip = loader.load_text(sample.VIP_RULES, rule_file.name)
    passwords = sample.fill(db, vip, with_passwords=serving)
    replayed, created, key, head = read(
        db, lambda log: (replay(log, _a_win(log)), log.created, log.verifier, log.note)
    )
    round_id = replayed.started.round
    verdict = verify(db, key, [head])
    sample.alter_payout(db, altered, round_id, 100)
    caught = verify(altered, key)
    fork = sample_fork.write_fork(folder)
    unwitnessed = verify(fork.second, fork.key, [fork.checkpoint])
    forked = verify(fork.second, fork.key, witnessing=Witnessing(read_policy(fork.policy)))
    if as_json:
        verdicts = {"verify": verdict, "altered": caught, "second_history": forked}
        emit({"log": str(db), "replay": story_json(replayed, created), **verdicts})
    else:
        valid = f"It is valid. Its hash is {rules_hash(vip.rules)}"
        _step("1. An operator writes house rules", *sample.VIP_RULES.splitlines(), "", valid)
        _step("2. Two managers agree to them, and a week is dealt", f"{verdict.rounds:,} rounds are in {db}.")
        _step(
            "3. An auditor replays a round",
            *(line["text"] for line in story_json(replayed, created)["story"]),
        )
        _step("4. The whole log is verified", *verdict_lines(verdict))
        _step(f"5. In a copy, someone cuts the payout of {round_id} to 1.00", *verdict_lines(caught))
        _step(
            "6. The key's holder goes back to a backup, and deals a second history",
            f"With the key and an earlier checkpoint, it {'passes' if unwitnessed.ok else 'fails'}.",
            f"The witness, which saw the real one, {'cosigns' if fork.was_cosigned else 'refuses'} it.",
            *verdict_lines(forked)[: 1 + len(forked.findings)],
        )
        if not serving:
            _step("Try next", *_suggestions(db, rule_file, round_id))
    if not verdict.ok or caught.ok or forked.ok:
        raise click.exceptions.Exit(1)
    if serving:
        _serve(db, passwords, port, as_json)


def _a_win(log: Log) -> str:
    matches = search(log, Query(table="vip", hand="two_pair", outcome="win"), [])
    return next(match.started.round for match in matches if (match.seat, len(match.started.seats)) == (1, 2))


def _step(title: str, *lines: str) -> None:
    say(title, bold=True)
    for line in (*lines, ""):
        say(f"   {line}".rstrip())


def _suggestions(db: Path, rule_file: Path, round_id: str) -> Iterator[str]:
    # After `make demo`, the command is in .venv and not on the PATH.
    command = "housebook" if shutil.which("housebook") else shlex.quote(sys.argv[0])
    log, rules = f"--db {shlex.quote(str(db))}", shlex.quote(str(rule_file))
    for arguments in (
        "demo --serve",
        f"play {log} --table main",
        f"analyze {rules}",
        f"rounds find {log} --player p1 --hand flush",
        f"dispute statement {log} {round_id} --seat 1 -o {shlex.quote(str(db.with_name('statement.html')))}",
        f"report performance {log}",
    ):
        yield f"{command} {arguments}"


def _serve(db: Path, passwords: dict[str, str | None], port: int, as_json: bool) -> None:
    from housebook.cli.serve import serve

    sign_ins = [
        {"user": name, "role": role, "password": passwords[name]} for name, role in sample.STAFF.items()
    ]
    if as_json:
        emit({"sign_ins": sign_ins})
    else:
        _step("Sign in as", *("{user:10}{password}   ({role})".format(**sign_in) for sign_in in sign_ins))
    click.get_current_context().invoke(serve, db=db, key_file=None, port=port, as_json=as_json)
