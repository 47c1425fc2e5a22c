import pytest

from housebook.floor import journal
from support.casino import Casino
from support.service import Served


@pytest.fixture
def casino(tmp_path, monkeypatch):
    """Commands that run in the test's process keep its clock."""
    with Casino(tmp_path) as casino:
        monkeypatch.setattr(journal, "system_clock", casino.clock)
        yield casino


@pytest.fixture
def served(casino):
    with Served(casino.floor) as served:
        yield served
