"""Which of a casino's logs an operation reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from housebook.audit.chain.reader import Logs
from housebook.server.operations.base import Call


class Scope(NamedTuple):
    """By default, those that were given, or the service's current one."""

    chain: bool = False
    origin: str | None = None

    def logs(self, call: Call, later: Sequence[Path] = ()) -> Logs:
        return Logs(tuple(call.host.paths), self.chain, self.origin, tuple(later))
