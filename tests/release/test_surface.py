"""Programs written against a release keep working. No line ever leaves tests/released/surface.txt."""

from housebook.cli.play import play
from support import surface


def test_nothing_public_has_gone_and_nothing_new_is_unlisted():
    current, listed = surface.current(), surface.listed()
    assert sorted(listed - current) == [], "this would break programs written against a release"
    assert sorted(current - listed) == [], "make it private, or run `python tests/support/surface.py`"


def test_a_removed_flag_would_be_missed(monkeypatch):
    monkeypatch.setattr(play, "params", [each for each in play.params if each.name != "seed"])
    assert "command play --seed" in surface.listed() - set(surface.flags())
