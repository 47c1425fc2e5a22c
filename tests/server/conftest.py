import pytest

from support.casino import Casino
from support.service import Served


@pytest.fixture
def casino(tmp_path):
    """The dealer deals at `main`, and not at `other`."""
    with Casino(tmp_path) as casino:
        casino.approve_rules("other")
        casino.floor.staff.assign("admin", "dealer", [])
        casino.approve_rules("main")
        yield casino


@pytest.fixture
def served(casino):
    with Served(casino.floor) as served:
        yield served
