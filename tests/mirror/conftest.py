import pytest

from housebook.floor.mirror import excerpts


@pytest.fixture
def copy(tmp_path):
    (folder := tmp_path / "regulator").mkdir()
    return folder / "copy.db"


@pytest.fixture
def short_excerpts(monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_EXCERPT_ENTRIES", 7)
