import os

import pytest
from hypothesis import settings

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
