"""What needs a person. Floor lists it at the top."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

UPKEEP = "/upkeep"  # the page for trouble that is mended on the service's machine


class Alert(NamedTuple):
    level: Literal["fail", "warn", "info"]
    problem: str
    next_step: str
    link: str = UPKEEP  # the console's page on which to take that step


AlertSource = Callable[[], Iterable[Alert]]  # called on the event loop, so it only reads memory
