import os

import pytest
from argon2 import PasswordHasher
from hypothesis import settings

from housebook.floor import credentials
from support.casino import Casino

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    """Keep the developer's own settings and cache out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("HOUSEBOOK_")]:
            patch.delenv(name)
        patch.setenv("HOUSEBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _cheap_password_hashes():
    """Still argon2, but not at a cost that is meant to slow a guesser. Other processes use the real one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(credentials, "_HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
        yield


@pytest.fixture
def live(tmp_path):
    """An open live log, whose table `main` has approved rules with an exchange."""
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", "caribbean-exchange")
        yield casino
