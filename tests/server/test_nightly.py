"""The nightly work, on a clock that the test moves. Its jobs run in place, as a worker is slow to start."""

import asyncio
import json
import os
from contextlib import closing
from pathlib import Path

import pytest

from housebook.audit.log.times import stamp_ms
from housebook.audit.verification.verify import verify
from housebook.floor import backup
from housebook.floor.live_rollover import roll_over_live
from housebook.reports.building import NAMES
from housebook.server.nightly.schedule import Nightly
from housebook.server.nightly.settings import nightly_settings
from housebook.server.service import Service
from support.chains import out_of_sight
from support.commands import run
from support.forgery import first, forging, tamper
from support.service import ServerProcess, eventually, ok

DAY = 24 * 3600


class Nights:
    """It is 13:00 in Malta on 1 March 2026, and the work is due at 06:30."""

    def __init__(self, casino, keep=2, profiles=()):
        self.casino, self.settings = casino, nightly_settings("06:30", keep, profiles, None)
        self.service = None
        self.restart()

    def restart(self):
        async def in_place(work, *args):
            return work(*args)

        self.close()
        self.service = service = Service(self.casino.floor)
        service.job = in_place
        service.nightly = Nightly(service, self.settings, lambda: stamp_ms(self.casino.clock.ms))

    def close(self):
        if self.service:
            self.service.close()

    def after(self, seconds):
        self.casino.clock.advance(seconds)
        asyncio.run(self.service.nightly.run_what_is_due())

    @property
    def backups(self):
        return sorted(self.service.backups.glob("*.db"))

    @property
    def alerts(self):
        found = (alert.problem for source in self.service.alerts for alert in source())
        return [problem for problem in found if not problem.startswith("Warning")]

    def metric(self, name):
        lines = self.service.metrics.text().decode().splitlines()
        return next(float(line.rpartition(" ")[2]) for line in lines if line.startswith(f"housebook_{name} "))


@pytest.fixture
def nights(casino):
    with closing(Nights(casino)) as nights:
        yield nights


def test_missed_nights_are_made_up_once_for_every_day(casino):
    with closing(Nights(casino, profiles=["malta"])) as nights:
        casino.play(3)
        nights.after(DAY)
        casino.play(2)
        casino.clock.advance(3 * DAY)
        nights.restart()
        assert (
            len(nights.alerts) == 5 and "overdue. It was due at 2026-03-03 06:30:00 CET" in nights.alerts[0]
        )
        assert nights.metric('nightly_overdue{step="check of malta"}') == 1
        for _ in range(2):
            nights.after(60)
            nights.restart()
        assert nights.alerts == [] and len(nights.backups) == 2
        days = sorted(nights.service.nightly.reports.iterdir())
        assert [day.name for day in days] == [f"2026-03-0{day}" for day in (1, 2, 3, 4)]
        reports = [json.loads((day / "performance.json").read_text()) for day in days[:2]]
        assert [it["sections"]["summary"]["rows"][0]["rounds"] for it in reports] == [3, 2]
        standing = nights.service.checks.standing
        assert [run.by for run in standing.checks] == ["house"] * 4
        assert standing.latest["malta"].period == ("2026-03-02T05:00:00.000Z", "2026-03-05T05:00:00.000Z")
        assert len(run("check", "list", "--db", nights.backups[-1], "--json").stdout.splitlines()) == 4


def test_it_runs_at_its_time_and_again_after_a_clock_that_was_ahead(nights):
    nights.after(0)
    nights.after(17.5 * 3600 - 1)
    assert len(nights.service.checks.standing.checks) == 1
    for seconds, runs in ((1, 2), (3600, 2), (3 * DAY, 3), (-3 * DAY, 4), (DAY, 5)):
        nights.after(seconds)
        assert len(nights.service.checks.standing.checks) == runs


def test_retention_removes_only_its_own_unchanged_copies(casino, nights):
    nights.after(0)
    (changed,) = nights.backups
    changed.write_bytes(changed.read_bytes()[:-1] + b"\1")
    by_hand = Path(asyncio.run(nights.service.backup()).log)
    (namesake := nights.service.backups / "casino-20200101T000000.000Z.db").write_bytes(by_hand.read_bytes())
    made = []
    for _ in range(4):
        casino.play(1)
        nights.after(DAY)
        made.append(nights.backups[-1])
    assert set(nights.backups) == {changed, by_hand, namesake, *made[-2:]}


def test_a_log_that_was_rolled_over_keeps_one_whole_copy_for_good(casino, nights):
    nights.after(0)
    casino.play(3)
    closed = casino.path
    roll_over_live(casino.floor, "admin")
    for _ in range(4):
        nights.after(DAY)
    old = [it for it in map(verify, nights.backups) if it.origin == verify(closed).origin]
    assert [(it.ok, it.root) for it in old] == [(True, verify(closed).root)] and len(nights.backups) == 3
    assert nights.alerts == []


def test_a_full_backup_disk_fails_loudly_removes_nothing_and_stops_nothing_else(casino, nights, monkeypatch):
    def full(path, copy):
        raise OSError(28, os.strerror(28))

    for _ in range(2):
        nights.after(DAY)
    good = nights.backups
    with monkeypatch.context() as patch:
        patch.setattr(backup, "read_file", full)
        for _ in range(3):
            nights.after(DAY)
            casino.play(1)
        nights.restart()
    (alert,) = nights.alerts
    assert "The nightly backup failed" in alert and "No space left on device" in alert
    assert (nights.metric("backup_ok"), nights.metric('nightly_failed{step="backup"}')) == (0, 1)
    assert nights.backups == good and len(nights.service.checks.standing.checks) == 5
    nights.after(0)
    assert nights.alerts == [] and nights.metric("backup_ok") == 1


def test_a_damaged_log_fails_its_night_and_costs_no_good_copy(casino, nights):
    casino.play(3)
    nights.after(0)
    good = nights.backups
    tamper(casino.path, "UPDATE entries SET entry = replace(entry, 'p1', 'p9') WHERE kind = 'round.started'")
    for _ in range(3):
        nights.after(DAY)
    assert nights.backups == good and nights.metric("verification_ok") == nights.metric("backup_ok") == 0
    assert "The log did not verify." in nights.alerts


def rewrite(path):
    with forging(path) as entries:
        first(entries, "round.started")["seats"][0]["player"] = "p9"


@pytest.mark.parametrize(
    "harm",
    [
        rewrite,
        lambda path: tamper(path, "UPDATE head SET note = 'lost'"),
        lambda path: os.truncate(path, path.stat().st_size // 2),
    ],
)
def test_an_earlier_log_that_no_longer_fits_the_chain_fails_the_night(casino, nights, harm):
    casino.play(1)
    closed = casino.path
    roll_over_live(casino.floor, "admin")
    harm(closed)
    nights.after(0)
    assert nights.metric("verification_ok") == 0 and "The log did not verify." in nights.alerts
    run("verify", "--db", nights.service.path, "--chain", status=1)


def test_an_earlier_log_that_is_not_found_is_on_floor_until_it_is_back(casino, nights):
    closed = casino.path
    roll_over_live(casino.floor, "admin")
    with out_of_sight(closed):
        nights.after(0)
    nights.restart()
    (alert,) = nights.alerts
    assert "did not find 1 earlier log" in alert and nights.metric("logs_missing") == 1
    nights.after(DAY)
    assert nights.alerts == [] and nights.metric("logs_missing") == 0


def test_a_register_that_was_wiped_is_found_out_by_its_backup(nights):
    for _ in range(2):
        nights.after(DAY)
    folder = nights.service.checks.files.folder
    for path in (*folder.iterdir(), folder.with_suffix(".head")):
        path.unlink()
    nights.restart()
    nights.after(DAY)
    assert any("One of the two was changed" in alert for alert in nights.alerts)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--nightly", "6pm"], "not a time of day"),
        (["--profile", "malta"], "need --nightly"),
        (["--nightly", "06:30", "--profile", "malt"], "Did you mean malta"),
        (["--nightly", "06:30", "--keep-backups", "0"], "--keep-backups"),
    ],
)
def test_a_bad_setting_is_refused_at_the_start(casino, options, said):
    assert said in run("serve", "--db", casino.path, "--port", "0", *options, status=2).stderr


def test_serve_does_the_work_by_itself(casino, tmp_path):
    token = casino.floor.staff.create_token("admin", "auditor")[1]
    casino.close()
    options = "--nightly", "06:30", "--backup-dir", "safe", "--reports-dir", "days"
    with ServerProcess(casino.path, *options) as served:
        client = served.client(token)
        eventually(lambda: len(list(tmp_path.glob("days/*/*"))) == 3 * len(NAMES), 120)
        assert [it["by"] for it in ok(client.get("/api/v1/checks"))["items"]] == ["house"]
        assert "housebook_backup_ok 1.0" in client.get("/metrics").text
        assert served.stop() == 0
    assert verify(next(tmp_path.glob("safe/*.db"))).ok


def test_no_day_from_before_the_casino_was_founded_is_checked(casino):
    with closing(Nights(casino, profiles=["malta"])) as nights:
        nights.after(0)
        assert not nights.service.checks.standing.latest
        nights.after(DAY)
        period = nights.service.checks.standing.latest["malta"].period
        assert period == ("2026-03-01T05:00:00.000Z", "2026-03-02T05:00:00.000Z")
