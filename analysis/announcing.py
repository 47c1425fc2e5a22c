"""Telling a person why a command waits, when it comes upon a slow analysis that is not in the cache."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from housebook.analysis.edge import Progress

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


@contextmanager
def slow_work_announced(tell: Callable[[str], None]) -> Iterator[None]:
    """Within it, `tell` is given the name of each such game, once."""
    token = _listener.set(cache(tell))
    try:
        yield
    finally:
        _listener.reset(token)


def announcer(name: str) -> Progress | None:
    """An answer from the cache reports no progress, and so is not announced."""
    tell = _listener.get()
    return (lambda done, total: tell(name)) if tell else None
