"""`housebook verify`."""

from contextlib import closing
from pathlib import Path

import click

from housebook.audit.log.anchors import read_checkpoint, read_key
from housebook.audit.verification.cluster import Cluster
from housebook.audit.verification.verify import verify_logs
from housebook.audit.verification.workers import MAX_JOBS, Processes, Workers
from housebook.cli import options, witness_options
from housebook.cli.output import emit, progress, say
from housebook.present.verdict import summary_line, verdict_lines


class _LogFile(click.Path):
    def split_envvar_value(self, rv: str) -> list[str]:
        """HOUSEBOOK_DB names one log, as for every other command, even with a colon in its path."""
        return [rv]


@click.command()
@click.option(
    "--db",
    "paths",
    type=_LogFile(dir_okay=False, path_type=Path),
    envvar="HOUSEBOOK_DB",
    show_envvar=True,
    required=True,
    multiple=True,
    help="A log. Repeat it for many, or for a chain of rollovers, in any order.",
)
@click.option(
    "--key",
    "key_files",
    type=options.FILE,
    multiple=True,
    help="A verifier key, obtained earlier. Repeatable.",
)
@options.checkpoints
@witness_options.policy
@witness_options.max_lag
@click.option(
    "--jobs", type=click.IntRange(1, MAX_JOBS), metavar="N", help="Use N processes. The default is 1."
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Use a Dask cluster, whose workers see the logs at the same paths."
)
@options.as_json
@click.pass_context
def verify(
    ctx: click.Context,
    paths: tuple[Path, ...],
    key_files: tuple[Path, ...],
    checkpoint_files: tuple[Path, ...],
    policy_file: Path | None,
    max_lag: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Check a whole log: its signature, its file, every control, and every card and payout.

    Without --key and --checkpoint, a log can only be shown to be consistent with itself.
    With --policy, a quorum of witnesses must have cosigned every round but the most recent.

    \b
    Example:
      housebook verify --db casino.db --key casino.pub --checkpoint monday.checkpoint
      housebook verify --db casino.db --key casino.pub --policy witnesses.policy
      housebook verify --db 2025.db --db 2026.db --jobs 4
    """
    if jobs and scheduler is not None:
        raise click.UsageError("Give --jobs or --scheduler, not both: a cluster uses all of its workers.")
    keys = [read_key(file) for file in key_files]
    checkpoints = [read_checkpoint(file) for file in checkpoint_files]
    witnessing = witness_options.witnessing(policy_file, max_lag)
    with closing(_workers(jobs or 1, scheduler)) as workers, progress("Verifying") as report:
        verdicts = verify_logs(paths, keys, checkpoints, report, workers, witnessing)
    ok = all(verdict.ok for verdict in verdicts)
    for verdict in verdicts:
        if as_json:
            emit(verdict)
        else:
            heading, *details = verdict_lines(verdict)
            say(heading, colour="green" if verdict.ok else "red", bold=True)
            for line in details:
                say(line)
    if len(verdicts) > 1 and not as_json:
        say(summary_line(verdicts), colour="green" if ok else "red", bold=True)
    ctx.exit(0 if ok else 1)


def _workers(jobs: int, scheduler: str | None) -> Workers:
    if scheduler is not None:
        return Cluster(scheduler)
    return Processes(jobs) if jobs > 1 else Workers()
