"""The options that hold evidence to a witness policy."""

from pathlib import Path

import click

from housebook.audit.log.policy import read_policy
from housebook.audit.verification.witnessing import DEFAULT_LAG_SECONDS, LAG_RANGE, Witnessing
from housebook.cli import options

policy = click.option(
    "--policy", "policy_file", type=options.FILE, help="A witness policy, whose quorum must have cosigned."
)
max_lag = click.option(
    "--max-lag",
    type=click.IntRange(*LAG_RANGE),
    metavar="SECONDS",
    help=f"With --policy: how long a round may go uncovered. The default is {DEFAULT_LAG_SECONDS}.",
)


def witnessing(policy_file: Path | None, lag: int | None) -> Witnessing | None:
    if lag is not None and not policy_file:
        raise click.UsageError("--max-lag needs --policy.")
    return Witnessing.of(read_policy(policy_file).text if policy_file else None, lag)
