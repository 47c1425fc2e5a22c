import pytest

from support.by_hand import by_hand
from support.casino import Casino


def _casino(folder):
    with Casino(folder) as casino:
        casino.approve_rules("main", by_hand("caribbean-stud-progressive"))
        casino.clock.advance(10 * 86_400)
        yield casino


@pytest.fixture
def casino(tmp_path):
    """With Caribbean stud and its jackpot dealt by hand at `main`, since ten days ago."""
    yield from _casino(tmp_path)


@pytest.fixture(scope="module")
def shared_casino(tmp_path_factory):
    """The same, for tests that write nothing."""
    yield from _casino(tmp_path_factory.mktemp("by_hand"))
