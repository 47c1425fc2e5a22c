import pytest

from housebook.server.witnesses import cosigner


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(cosigner, "TICK_SECONDS", 0.05)
