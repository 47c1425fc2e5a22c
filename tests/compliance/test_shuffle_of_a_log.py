"""`rng test --db` judges every round of its period, or none."""

import pytest

from support.casino import Clock, played
from support.commands import one_json, run
from support.forgery import tamper

SECOND_DAY = "time >= '2026-03-02'"


@pytest.fixture
def log(tmp_path):
    played(tmp_path / "t.db", rounds=60)
    return played(tmp_path / "t.db", rounds=70, clock=Clock("2026-03-02T12:00:00.000Z"))


def test_a_period_takes_the_rounds_that_ended_in_it(log):
    periods = [], ["--from", "2026-03-02"], ["--to", "2026-03-01"]
    assert [one_json("rng", "test", "--db", log, *p, status=2)["rounds"] for p in periods] == [130, 70, 60]


@pytest.mark.parametrize("period", [[], ["--from", "2026-03-02"]])
@pytest.mark.parametrize(
    "statement",
    [
        f"UPDATE entries SET kind = 'round.decided' WHERE kind = 'round.settled' AND {SECOND_DAY}",
        f"UPDATE entries SET time = '2020-01-01T00:00:00.000Z' WHERE {SECOND_DAY}",
        "DELETE FROM entries WHERE seq BETWEEN 256 AND 319",
        "DELETE FROM entries WHERE seq >= 320",
    ],
)
def test_rounds_that_were_hidden_or_deleted_are_damage_and_not_a_smaller_sample(log, statement, period):
    tamper(log, statement)
    assert "housebook verify" in run("rng", "test", "--db", log, *period, status=1).stderr
