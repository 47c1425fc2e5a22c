"""`housebook verify`."""

from contextlib import closing
from pathlib import Path

import click

from housebook.audit.chain.reader import Logs
from housebook.audit.log.anchors import read_checkpoint, read_key
from housebook.audit.verification.cluster import Cluster
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import verify_logs
from housebook.audit.verification.workers import MAX_JOBS, Processes, Workers
from housebook.cli import chain_options, options, witness_options
from housebook.cli.kept_runs import kept_if_signed_in, name_as_typed, say_kept
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, progress, say, say_lines
from housebook.present.verdict import summary_line, verdict_lines
from housebook.server.check_jobs import VerifyRequest, paths_of


@click.command()
@command(chain=True, key_file=True)
@chain_options.whole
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
def verify(
    office: Office,
    chain: bool,
    key_files: tuple[Path, ...],
    checkpoint_files: tuple[Path, ...],
    policy_file: Path | None,
    max_lag: int | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Check a whole log: its signature, its file, every control, and every card and payout.

    Without --key and --checkpoint, a log can only be shown to be consistent with itself.
    With --policy, a quorum of witnesses must have cosigned every round but the most recent.
    With --user or --url, it runs in one process and is kept: see `housebook check`.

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
    policy = witnessing.policy.text if witnessing else None
    request = VerifyRequest(list(map(str, keys)), checkpoints, policy, max_lag, chain)

    def only_read() -> list[Verdict]:
        paths = paths_of(Logs(tuple(office.paths), chain))
        with closing(_workers(jobs or 1, scheduler)) as workers, progress("Verifying") as report:
            return verify_logs(paths, keys, checkpoints, report, workers, witnessing)

    def keep(paths: list[Path]) -> list[Verdict]:
        from housebook.server.operations import checks

        with office.progress("Verifying"):
            id, verdicts = office.run(checks.keep_verification, request, paths)
        say_kept(office, id)
        return verdicts

    verdicts = kept_if_signed_in(office, keep, only_read, by_token=not (jobs or scheduler))
    name_as_typed(office, verdicts)
    ok = all(verdict.ok for verdict in verdicts)
    for verdict in verdicts:
        if office.as_json:
            emit(verdict)
        else:
            heading, *details = verdict_lines(verdict)
            say(heading, colour="green" if verdict.ok else "red", bold=True)
            say_lines(details)
    if len(verdicts) > 1 and not office.as_json:
        say(summary_line(verdicts), colour="green" if ok else "red", bold=True)
    click.get_current_context().exit(0 if ok else 1)


def _workers(jobs: int, scheduler: str | None) -> Workers:
    if scheduler is not None:
        return Cluster(scheduler)
    return Processes(jobs) if jobs > 1 else Workers()
