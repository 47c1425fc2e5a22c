"""Saying which refusal a test expects."""

from contextlib import contextmanager

import pytest

from housebook.engine.errors import Refusal


@contextmanager
def refused(code, saying=None):
    with pytest.raises(Refusal, match=saying) as caught:
        yield
    assert caught.value.code == code, caught.value


@contextmanager
def refused_unchanged(casino, code, saying=None):
    """The refusal adds no entry."""
    size = casino.floor.journal.store.size
    with refused(code, saying):
        yield
    assert casino.floor.journal.store.size == size
