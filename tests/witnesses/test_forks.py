"""The key's holder writes a second history. Each way passes with the key alone, and fails with a policy."""

import json
import shutil
import time

import pytest
from click.testing import CliRunner

from housebook.audit.log import cosigned_heads, times
from housebook.audit.log.entries import TESTER
from housebook.audit.log.reader import read
from housebook.audit.verification.witnessing import Witnessing
from housebook.cli.main import main
from housebook.compliance.comply import ComplyOptions, comply
from housebook.compliance.profile import load_profile
from housebook.floor.backup import verified_copy
from housebook.floor.rollover import rollover
from housebook.server.witnesses import offers
from support.casino import Clock, played
from support.commands import one_json, run
from support.witness import Cosigning, Witness, cosign, policy_file


class Operator:
    """Holds a test log and its key. Its clock and its witness's begin three hours ago."""

    def __init__(self, folder, witness):
        self.folder, self.witness = folder, witness
        self.clock = Clock(times.later(times.now(), -3 * 3600))
        witness.clock = lambda: self.clock() / 1000
        (folder / "real").mkdir()
        self.log, self.policy = folder / "real" / "t.db", policy_file(folder, witness)
        witness.trust(self.play(self.log))

    def play(self, log, player="p"):
        self.clock.advance(5)
        return played(log, rounds=2, clock=self.clock, seed=None, table=player)

    def catch_up(self):
        self.clock.ms = round(time.time() * 1000) - 60_000

    def copy(self, name="fork"):
        """With the key, its last head and the cosignatures, so that nothing on this machine can tell."""
        return shutil.copytree(self.log.parent, self.folder / name) / self.log.name

    def cosign(self, log=None):
        return cosign(log or self.log, self.policy)

    def roll_over(self, log, name="next.db"):
        self.clock.advance(5)
        rollover(log, log.with_name(name), sign_in=lambda *_: TESTER, recover=None, clock=self.clock)
        self.witness.trust(log.with_name(name))
        return log.with_name(name)

    def findings(self, *logs, more=()):
        """Those of `verify --policy`, on logs that pass without it."""
        given = [part for log in logs for part in ("--db", log)]
        run("verify", *given)
        result = CliRunner().invoke(
            main, list(map(str, ["verify", *given, "--policy", self.policy, *more, "--json"]))
        )
        self.verdicts = list(map(json.loads, result.stdout.splitlines()))
        codes = {finding["code"] for verdict in self.verdicts for finding in verdict["findings"]}
        assert result.exit_code == bool(codes), result.output
        return codes

    @property
    def warnings(self):
        return {warning["code"] for verdict in self.verdicts for warning in verdict["warnings"]}


@pytest.fixture
def operator(tmp_path):
    with Witness("w") as witness:
        yield Operator(tmp_path, witness)


def test_an_honest_log_passes_and_its_backup_takes_the_cosignatures_along(operator):
    assert operator.findings(operator.log) == {"no_quorum"}
    assert operator.verdicts[0]["witnessed_entries"] == 0
    operator.catch_up()
    covered = operator.cosign().entries
    verified_copy(operator.play(operator.log), backup := operator.folder / "backup.db")
    for log in (operator.log, backup):
        assert operator.findings(log) == operator.warnings == set()
        assert operator.verdicts[0]["witnessed_entries"] == covered < operator.verdicts[0]["entries"]
    assert operator.findings(backup, more=["--max-lag", 10]) == {"not_witnessed"}
    assert one_json("verify", "--db", backup)["witnessed_entries"] is None


def test_a_fork_that_begins_before_a_cosigned_head_is_caught(operator):
    fork = operator.copy()
    operator.cosign(operator.play(operator.log))
    operator.play(operator.play(fork, "q"), "q")
    assert operator.cosign(fork).alarms
    assert operator.findings(fork) == {"no_quorum"}
    shutil.copy(cosigned_heads.file_of(operator.log), fork.parent)
    assert operator.findings(fork) == {"two_histories", "no_quorum"}
    asked = len(operator.witness.answers)
    assert "no head is being sent" in operator.cosign(fork).alarms[0]
    assert len(operator.witness.answers) == asked


@pytest.mark.parametrize("dated", [0, 6 * 3600], ids=["as it happened", "hours ahead"])
def test_a_fork_that_begins_after_a_cosigned_head_is_caught(operator, dated):
    covered = operator.cosign().entries
    fork = operator.copy()
    operator.cosign(operator.play(operator.log))
    operator.clock.advance(dated)
    assert operator.cosign(operator.play(fork, "q")).alarms
    assert operator.findings(fork) == {"not_witnessed"}
    assert operator.verdicts[0]["witnessed_entries"] == covered
    assert operator.findings(operator.log) == set()


def test_a_log_cut_back_to_a_cosigned_head_shows_by_the_age_of_its_cosignatures(operator):
    operator.cosign()
    cut = operator.copy()
    operator.catch_up()
    operator.cosign(operator.play(operator.log))
    assert operator.cosign(cut).alarms
    assert (operator.findings(cut), operator.warnings) == (set(), {"witnessed_long_ago"})
    shutil.copy(cosigned_heads.file_of(operator.log), cut.parent)
    assert "tail_cut" in operator.findings(cut)


def test_closing_a_log_that_was_cut_back_does_not_hide_the_age_of_its_cosignatures(operator):
    operator.cosign()
    cut = operator.copy()
    operator.cosign(operator.roll_over(operator.play(operator.log)))
    assert (operator.findings(operator.log), "witnessed_long_ago" in operator.warnings) == (set(), False)
    operator.roll_over(cut)
    assert (operator.findings(cut), "witnessed_long_ago" in operator.warnings) == (set(), True)


@pytest.mark.parametrize("gap", ["none", "unknown", "known"])
def test_a_tail_that_is_dropped_under_cover_of_a_restore_is_caught(operator, gap):
    operator.catch_up()
    operator.cosign()
    restored = operator.copy()
    operator.cosign(operator.play(operator.log))
    if gap != "none":
        restored.with_suffix(".head").unlink()
    if gap == "known":
        shutil.copy(operator.log.with_suffix(".head"), restored.parent)
    successor = operator.play(operator.roll_over(restored))
    assert read(successor, lambda log: log.created.follows.gap) == gap
    status = operator.cosign(successor)
    assert status.alarms and status.witnessed_entries == status.entries
    assert operator.findings(restored, successor) == {"handover_not_witnessed"}
    # Alone, a log that claims an ordinary rollover cannot be told from one whose predecessor had no witness.
    alone = operator.findings(successor)
    assert "handover_not_witnessed" in (operator.warnings if gap == "none" else alone)
    policy_file(operator.folder, operator.witness, logs=[restored, successor])
    assert operator.findings(successor) == {"handover_not_witnessed"}
    policy_file(operator.folder, operator.witness, logs=[successor])  # the loss is accepted
    assert operator.findings(successor) == set() and not operator.cosign(successor).alarms


def test_a_successor_that_was_made_before_the_tail_is_caught(operator):
    restored = operator.copy()
    restored.with_suffix(".head").unlink()
    successor = operator.roll_over(restored)
    assert not operator.cosign(successor).alarms
    assert operator.findings(restored, successor) == set()
    operator.cosign(operator.play(operator.log))
    operator.catch_up()
    assert operator.cosign(operator.play(successor)).alarms
    assert operator.findings(restored, successor) == {"handover_not_witnessed"}


@pytest.mark.parametrize("restore", [False, True])
def test_rollovers_that_lose_nothing_pass_although_no_service_ran_between_them(operator, restore):
    operator.cosign()
    operator.play(operator.log)
    if restore:
        operator.log.with_suffix(".head").unlink()
    second = operator.play(operator.roll_over(operator.log))
    third = operator.play(operator.roll_over(second, "third.db"))
    status = operator.cosign(third)
    assert not status.alarms + status.problems
    assert operator.findings(operator.log, second, third) == set()
    for log in (operator.log, second, third):
        assert operator.findings(log) == set() and "handover_not_witnessed" not in operator.warnings
    asked = len(operator.witness.answers)
    operator.cosign(third)
    assert len(operator.witness.answers) == asked + 1


def test_log_lines_anchor_the_log_that_they_name_and_fail_any_other(operator):
    operator.cosign()
    assert operator.findings(operator.log) == set() and not operator.verdicts[0]["anchored"]
    policy_file(operator.folder, operator.witness, logs=[operator.log])
    assert operator.findings(operator.log) == set() and operator.verdicts[0]["anchored"]
    policy_file(operator.folder, operator.witness, logs=[played(operator.folder / "other.db", rounds=1)])
    assert operator.findings(operator.log) == {"log_not_in_policy"}


def test_a_cosigned_checkpoint_that_was_kept_elsewhere_counts(operator):
    assert (
        "No witness has cosigned" in run("checkpoint", "--db", operator.log, "--witnessed", status=2).stderr
    )
    operator.catch_up()
    covered = operator.cosign().entries
    operator.play(operator.log)
    assert one_json("checkpoint", "--db", operator.log, "--witnessed")["entries"] == covered
    (saved := operator.folder / "saved").write_bytes(
        run("checkpoint", "--db", operator.log, "--witnessed").stdout_bytes
    )
    cosigned_heads.file_of(operator.log).unlink()
    assert operator.findings(operator.log, more=["--checkpoint", saved]) == set()
    saved.write_text(read(operator.log, lambda log: log.note) + operator.witness.line(saved.read_text()))
    assert operator.findings(operator.log, more=["--checkpoint", saved]) == {"no_quorum"}
    assert "bad_cosignature" in operator.warnings


def test_a_dispute_file_carries_a_cosigned_head_where_one_covers_its_round(operator):
    covered = operator.cosign().entries
    operator.play(operator.log)
    early, late = (operator.folder / f"{round}.json" for round in ("p-2", "p-3"))
    for file in (early, late):
        said = run("dispute", "export", "--db", operator.log, file.stem, "-o", file).stdout
        assert ("No witness has cosigned this round" in said) == (file == late)
        assert "one_history" in str(one_json("dispute", "check", file)["unproved"])
    assert json.loads(late.read_text())["head"] == read(operator.log, lambda log: log.note)
    assert json.loads(early.read_text())["head"].split("\n")[1] == str(covered)
    checked = one_json("dispute", "check", early, "--policy", operator.policy)
    assert checked["witnesses"] == ["w"] and "one_history" not in str(checked["unproved"])
    assert "no_quorum" in run("dispute", "check", late, "--policy", operator.policy, status=1).stdout
    document = json.loads(late.read_text())
    document["head"] += json.loads(early.read_text())["head"].splitlines(keepends=True)[-1]
    late.write_text(json.dumps(document))
    assert "w is not counted" in run("dispute", "check", late, "--policy", operator.policy, status=1).stdout
    run(
        "dispute",
        "check",
        early,
        "--policy",
        policy_file(operator.folder, operator.witness, Cosigning("x")),
        status=1,
    )
    other = policy_file(
        operator.folder, operator.witness, logs=[played(operator.folder / "other.db", rounds=1)]
    )
    assert "log_not_in_policy" in run("dispute", "check", early, "--policy", other, status=1).stdout


def test_compliance_holds_a_log_to_a_policy(operator):
    def integrity():
        asked = ComplyOptions(load_profile("malta"), witnessing=Witnessing.of(operator.policy.read_text()))
        return next(
            it.answer for it in comply(operator.log, asked).checks if it.requirement.id == "integrity"
        )

    assert integrity().status == "fail"
    operator.cosign()
    assert integrity().status == "warn"  # the cosignature is hours old
    operator.catch_up()
    operator.cosign()
    assert integrity().status == "pass"
    policy_file(operator.folder, Cosigning("x"))
    result = run("comply", "--db", operator.log, "--profile", "malta", "--policy", operator.policy, status=1)
    assert "no_quorum" in result.stdout


def test_only_the_latest_rollovers_are_confirmed_at_once(operator, monkeypatch):
    monkeypatch.setattr(offers, "MAX_HANDOVERS", 1)
    second = operator.roll_over(operator.log)
    operator.cosign(operator.roll_over(second, "third.db"))
    assert operator.witness.size_of(second) and not operator.witness.size_of(operator.log)
