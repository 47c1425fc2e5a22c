"""`housebook mirror`."""

import os
import signal
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click

from housebook.audit.log.anchors import read_key
from housebook.cli import options
from housebook.cli.output import emit, progress, say
from housebook.engine.errors import Refusal
from housebook.floor.mirror.follower import MirrorStatus, follow
from housebook.language.plurals import counted
from housebook.present.verdict import finding_line
from housebook.server.mirror_source import ServiceSource


@click.command()
@click.option("--url", envvar="HOUSEBOOK_URL", show_envvar=True, required=True, help="The casino's service.")
@click.option("--db", type=options.FILE, required=True, help="The copy. Its successors go beside it.")
@click.option(
    "--key",
    "key_files",
    type=options.FILE,
    multiple=True,
    required=True,
    help="The verifier key of the first log to copy. Repeat it for a successor that no log names.",
)
@click.option("--once", is_flag=True, help="Catch up, and end.")
@options.as_json
def mirror(url: str, db: Path, key_files: tuple[Path, ...], once: bool, as_json: bool) -> None:
    """Keep a copy of a service's log, and replay each entry as it comes, until Ctrl-C or SIGTERM.

    It needs an auditor's token in HOUSEBOOK_TOKEN. At a finding or a fork it exits with 1, leaves the
    copy as it was, and keeps the proof beside it. A casino can be restored from the copy by `rollover`.

    \b
    Example:
      housebook mirror --url https://casino.example --db copy.db --key casino.pub
      housebook mirror --url https://casino.example --db copy.db --key casino.pub --once
    """
    keys = [read_key(file) for file in key_files]
    if not (token := os.environ.get("HOUSEBOOK_TOKEN")):
        raise Refusal("sign_in_needed", "Set HOUSEBOOK_TOKEN to an auditor's token, from `housebook token`.")
    ok, shown = True, None
    with ExitStack() as stack:
        source = stack.enter_context(closing(ServiceSource(url, token, once=once)))
        if source.client.is_exposed and not as_json:
            say(f"Warning: What goes to and from {source.client.url} is not encrypted. Use https.", err=True)
        if not once:
            stack.enter_context(suppress(KeyboardInterrupt))
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, before)
        bar = stack.enter_context(ExitStack())  # it is for the first catch-up
        report = bar.enter_context(progress("Catching up"))
        for status in stack.enter_context(closing(follow(db, keys, source, once=once, progress=report))):
            bar.close()
            if as_json:
                emit(status)
            elif status.log != shown or status.warnings or not status.ok:
                _show(status)
            ok, shown = status.ok, status.log
    click.get_current_context().exit(0 if ok else 1)


def _show(status: MirrorStatus) -> None:
    entries = counted(status.entries, "entry", "entries")
    if status.ok:
        new = f"{status.new_entries:,} new, with {counted(status.new_rounds, 'round')}"
        say(f"{status.log}: verified up to {entries} of {status.origin} ({new}).", colour="green", bold=True)
    else:
        kept = f"It stays at {entries}" if status.entries else "Nothing was kept"
        say(f"{status.log}: STOPPED. {kept} of {status.origin}.", colour="red", bold=True)
    for label, notes in (("Finding", status.findings), ("Warning", status.warnings)):
        for note in notes:
            say(f"  {label}: {finding_line(note)}")
    if status.stopped_at:
        say(f"  The proof is in {status.proof}, from {status.stopped_at}. While it is there, no run goes on.")
    elif status.proof:
        say(f"  The reply is in {status.proof}. It proves nothing, so the next run asks again.")
