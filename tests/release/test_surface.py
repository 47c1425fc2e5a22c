"""Programs written against a release keep working. No line ever leaves tests/released/surface.txt."""

import pytest

from housebook.cli.play import play
from support import surface


def test_nothing_public_has_gone_and_nothing_new_is_unlisted():
    current, listed = surface.current(), surface.listed()
    assert surface.breaks(listed, current) == [], "this would break programs written against a release"
    assert sorted(current - listed) == [], "make it private, or run `python tests/support/surface.py`"


def test_a_removed_flag_would_be_missed(monkeypatch):
    monkeypatch.setattr(play, "params", [each for each in play.params if each.name != "seed"])
    assert "command play --seed" in surface.listed() - set(surface.flags())


START = "route POST /api/v1/tables/{table}/rounds"


@pytest.mark.parametrize(
    "line",
    [
        "json verify: entries is integer",
        f"{START} gives seats[].net is string",
        f"{START} gives status = void",
        "route POST /api/v1/rounds/{round}/decisions takes action = exchange",
        "error code stale_commitment",
        "error code stale_commitment has status 409",
    ],
)
def test_a_changed_type_value_or_code_would_be_missed(line):
    assert surface.breaks(surface.listed(), surface.listed() - {line}) == [line]


@pytest.mark.parametrize(
    ("field", "breaks"), [("client_seed", True), ("seats[].box", True), ("new.id", False)]
)
def test_a_newly_required_field_is_a_break_unless_its_owner_is_new(field, breaks):
    line = f"{START} takes {field}{surface.REQUIRED}"
    assert surface.breaks(surface.listed(), surface.listed() | {line}) == [line] * breaks
