import os
import shutil
import signal
from contextlib import closing

import pytest

from housebook.audit.controls import snapshots
from housebook.audit.log.reader import read
from housebook.audit.verification.file_checks import check_file
from housebook.audit.verification.tasks import LogFile
from housebook.audit.verification.verify import verify, verify_logs
from housebook.audit.verification.workers import MAX_ATTEMPTS, Processes, Workers
from housebook.engine.errors import Refusal
from housebook.floor.floor import Floor
from support.casino import Casino, played
from support.forgery import tamper


@pytest.fixture(scope="module")
def pool():
    with closing(Processes(2)) as workers:
        yield workers


@pytest.fixture
def running(tmp_path, monkeypatch):
    """A writer in the middle of a shift, whose entries are still in the -wal."""
    monkeypatch.setattr(snapshots, "EVERY", 30)
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        for _ in range(12):
            casino.play(10)
        yield casino


def test_processes_agree_with_one_job_on_a_sound_log(original, pool):
    reports = []
    (verdict,) = verify_logs([original], progress=lambda *report: reports.append(report), workers=pool)
    assert verdict == verify(original)
    assert (verdict.ok, verdict.rounds, verdict.voids) == (True, 311, 1)
    assert len(reports) >= 10 and reports == sorted(reports) and reports[-1] == (verdict.entries,) * 2


def test_processes_agree_with_one_job_on_a_damaged_log(damaged, pool):
    path, code = damaged
    (verdict,) = verify_logs([path], workers=pool)
    assert verdict == verify(path)
    assert not verdict.ok and code in {finding.code for finding in verdict.findings}


def test_many_logs_share_the_processes(original, tmp_path, pool):
    paths = [original, *(played(tmp_path / f"{n}.db", rounds=n) for n in (3, 2, 1))]
    tamper(paths[2], "DELETE FROM entries WHERE seq = 5")
    verdicts = verify_logs(paths, workers=pool)
    assert verdicts == verify_logs(paths)
    assert [verdict.ok for verdict in verdicts] == [True, True, False, True]


@pytest.mark.parametrize("sound", [True, False])
def test_killed_processes_change_no_finding(log, pool, sound):
    if not sound:
        tamper(log, "DELETE FROM entries WHERE seq = 950")
    victims = pool.pids

    def kill(done, total):
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)

    before = set(victims)
    assert verify_logs([log], progress=kill, workers=pool) == [verify(log)]
    assert set(pool.pids) - before


def test_a_task_that_kills_every_process_is_refused_and_never_passed(original):
    class Fatal:
        def __reduce__(self):
            return os._exit, (1,)

    with closing(Processes(1)) as workers, pytest.raises(Refusal, match=f"died {MAX_ATTEMPTS} times"):
        read(original, lambda log: workers.submit(log.db, check_file, Fatal())())
    assert not workers.pids


def test_entries_added_meanwhile_are_no_part_of_the_verdict(running, pool, monkeypatch):
    with monkeypatch.context() as patch:  # a chosen seed, which shows only once the key is revealed
        patch.setattr("housebook.engine.shuffle.round_seed", lambda *_: bytes(32))
        running.play()
    before = verify(running.path)

    def go_on(done, total):
        running.clock.advance(86_400)  # so that the shift's key is revealed
        running.play(2)

    assert verify_logs([running.path], progress=go_on, workers=pool) == [before]
    assert (before.ok, before.rounds, before.unrevealed_rounds) == (True, 121, 121)
    assert [finding.code for finding in verify(running.path).findings] == ["seed_not_from_shift"]


def test_a_writer_that_stops_meanwhile_changes_nothing(running, pool):
    before = verify(running.path)
    assert verify_logs([running.path], progress=lambda *_: running.close(), workers=pool) == [before]


def test_a_writer_that_starts_meanwhile_makes_it_read_again(log, pool):
    writers = []

    def start(done, total):
        if not writers:
            writers.append(Floor(log))
            writers[0].office.set_status("manager1", "main", "suspended", "For the audit")

    (verdict,) = verify_logs([log], progress=start, workers=pool)
    writers[0].close()
    assert verdict.ok and verdict == verify(log)


def test_processes_see_the_entries_that_a_crash_left_in_the_wal(running, tmp_path, pool):
    (crashed := tmp_path / "crashed").mkdir()
    for name in ("casino.db", "casino.db-wal"):
        shutil.copy(tmp_path / name, crashed)
    before = {file.name: file.read_bytes() for file in crashed.iterdir()}
    (verdict,) = verify_logs([crashed / "casino.db"], workers=pool)
    assert (verdict.ok, verdict.rounds) == (True, 120)
    assert {file.name: file.read_bytes() for file in crashed.iterdir()} == before


def test_a_copy_with_the_same_size_and_date_does_not_answer_for_the_file(log, tmp_path):
    file = read(log, lambda log: LogFile.of(log.db))
    assert file.run(check_file) == []
    on_another_disk = file._replace(path=str(shutil.copy2(log, tmp_path / "copy.db")))
    with pytest.raises(Refusal, match="sees another file"):
        on_another_disk.run(check_file)


def test_a_wal_is_never_read_from_another_machine(running, monkeypatch):
    file = read(running.path, lambda log: LogFile.of(log.db))
    monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")
    with pytest.raises(Refusal, match="housebook backup"):
        file.run(check_file)


def test_the_file_check_starts_first_and_few_segments_are_in_flight(original):
    class Counting(Workers):
        started, waiting, most = [], 0, 0

        def submit(self, db, check, *values):
            self.started.append(check)
            self.waiting += 1
            self.most = max(self.most, self.waiting)

            def result():
                self.waiting -= 1
                return check(db, *values)

            return result

    workers = Counting()
    assert verify_logs([original], workers=workers)[0].ok
    assert workers.started[0] is check_file and workers.most <= 6 < len(workers.started)
