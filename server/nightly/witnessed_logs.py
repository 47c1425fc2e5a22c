"""Which logs of the chain the nightly verification holds to the service's witness policy."""

from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from housebook.audit.chain.reader import Chain, Link, Logs, read_chain
from housebook.audit.log import cosigned_heads
from housebook.audit.log.policy import policy_from
from housebook.engine.errors import Refusal


class WitnessedLogs(NamedTuple):
    paths: list[Path]  # oldest first
    is_whole_chain: bool


def witnessed_logs(current: Path, policy: str) -> WitnessedLogs:
    """The current log, and those before it, back to one that was never cosigned or that the policy omits.

    A log that is older than the witnesses could never pass, and would fail every night.
    """
    accepts = policy_from(policy).accepts

    def is_witnessed(link: Link) -> bool:
        return accepts(link.log.verifier) and cosigned_heads.file_of(link.path).exists()

    def find(chain: Chain) -> WitnessedLogs:
        earlier = [link.path for link in takewhile(is_witnessed, reversed(chain.links[:-1]))]
        return WitnessedLogs([*reversed(earlier), current], len(earlier) == len(chain.newest.header.earlier))

    try:
        return read_chain(Logs((current,), True), find)
    except Refusal:  # the verification of the whole chain will say why
        return WitnessedLogs([current], is_whole_chain=False)
