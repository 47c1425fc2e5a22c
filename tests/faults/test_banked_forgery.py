"""A banked game's log, in the hands of a forger with the real key, and of the first release."""

import pytest

from support import other_versions
from support.casino import played
from support.commands import run
from support.forgery import codes, forging


def test_a_raise_changed_to_another_that_was_offered_no_longer_gives_the_payout(tmp_path):
    run(
        "play",
        "--db",
        path := tmp_path / "t.db",
        "--rules=mississippi-stud",
        "--rounds=1",
        "--strategy=always-bet",
    )
    with forging(path) as entries:
        decided = next(entry for entry in entries if entry["kind"] == "round.decided")
        decided["multiple"] += 1
    assert codes(path) == {"payout_mismatch"}


@pytest.mark.parametrize("name", ["three-card-poker", "let-it-ride"])
def test_the_first_release_calls_a_banked_log_newer_and_never_damaged(tmp_path, name):
    (site := tmp_path / "site").mkdir()
    status, reply = other_versions.released(site).run("verify", "--db", played(tmp_path / "t.db", name, 2))
    assert (status, reply["error"]["code"]) == (2, "newer_format")
