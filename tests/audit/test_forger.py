"""A forger who holds the real key, and signs again. Replay and the controls must still catch them."""

import copy

import pytest

from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.shuffle import commitment
from support.casino import played
from support.commands import one_json, run
from support.forgery import codes, first, forging, spelled


@pytest.fixture
def log(tmp_path):
    return played(tmp_path / "t.db", "caribbean-stud-progressive", 6, side_bets={"jackpot": 100})


def result_of(entries):
    return first(entries, "round.settled", round="main-2")["result"]


def test_signing_again_without_a_change_verifies(log):
    with forging(log, renumber=True):
        pass
    assert verify(log).ok


def other_card(result):
    cards = result["deal"][0]["cards"]
    cards[0] = "As" if cards[0] != "As" else "Ks"
    result["seats"][0]["hand"]["cards"] = cards


def other_ranking(result):
    result["seats"][0]["hand"]["category"] = "royal_flush"


def other_payout(result):
    result["seats"][0]["net"] += 100
    result["seats"][0]["wagers"][0]["net"] += 100


def other_meter(result):
    result["meter"]["after"]["amount"] -= 1


@pytest.mark.parametrize(
    ("forge", "code"),
    [
        (other_card, "card_mismatch"),
        (other_ranking, "ranking_mismatch"),
        (other_payout, "payout_mismatch"),
        (other_meter, "meter_mismatch"),
    ],
)
def test_a_changed_result_is_caught_by_verify_and_by_replay(log, forge, code):
    key = read(log, lambda opened: opened.verifier)
    with forging(log) as entries:
        forge(result_of(entries))
    assert (code, "main-2") in {(found.code, found.round) for found in verify(log, key).findings}
    replayed = one_json("replay", "--db", log, "main-2", status=1)
    assert replayed["verified"] is False
    assert code in {finding["code"] for finding in replayed["findings"]}


def test_a_picked_seed_is_caught_by_the_revealed_shift_key(log, tmp_path):
    other = played(
        tmp_path / "other.db", "caribbean-stud-progressive", 6, seed="x", side_bets={"jackpot": 100}
    )
    with forging(other) as picked, forging(log) as entries:
        start = first(entries, "round.started")["seq"]
        entries[start:-1] = picked[start:-1]
    assert codes(log) == {"seed_not_from_shift"}


def test_a_skipped_round_is_caught(log):
    with forging(log, renumber=True) as entries:
        entries[:] = [entry for entry in entries if entry.get("round") != "main-3"]
    assert "round_number" in codes(log)


def test_a_round_paid_twice_is_caught(log):
    with forging(log, renumber=True) as entries:
        settled = first(entries, "round.settled", round="main-2")
        entries.insert(settled["seq"], copy.deepcopy(settled))
    assert "round_not_open" in codes(log)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace(b",", b", ", 1),
        lambda text: text.replace(b'"seat":1', b'"seat":2,"seat":1'),
        lambda text: text.replace(b'"seat":1', b'"seat":1.0'),
        lambda text: text.replace(b'"by":"tester"', b'"by":"t\\u0065ster"'),
        lambda text: text.replace(b'"seat":1', b'"seat":1,"secret":1'),
        lambda text: text.replace(b'"by"', b'"automatic":false,"by"'),
    ],
)
def test_an_entry_has_one_spelling(log, respell):
    with forging(log) as entries:
        decided = first(entries, "round.decided")
        entries[decided["seq"]] = respell(spelled(decided))
    assert codes(log) & {"not_canonical", "unreadable_entry"}


@pytest.mark.parametrize("newer", [{"v": 2}, {"kind": "round.insured"}])
def test_a_signed_log_of_a_newer_format_is_status_2_and_not_damage(log, newer):
    with forging(log) as entries:
        entries[-1] |= newer
    assert "Upgrade" in run("verify", "--db", log, status=2).stderr


def test_a_clock_that_steps_back_is_only_a_warning(live):
    live.play(2)
    live.clock.advance(-3600)
    live.play(2)
    verdict = verify(live.path)
    assert verdict.ok
    assert [warning.code for warning in verdict.warnings] == ["clock_stepped_back"]


class TestControls:
    @pytest.fixture
    def log(self, live):
        floor = live.floor
        live.play(2)
        floor.office.set_status("manager1", "main", "suspended", "A check")
        floor.office.set_status("manager1", "main", "open", "All well")
        live.approve_rules("main", "oasis", at=live.clock.after(30))
        live.clock.advance(60)
        live.reopen()
        live.play(2)
        live.floor.tables.void("manager1", live.start(), "It hung")
        live.floor.office.adjust("auditor", "main-1", 1, "5", "Goodwill")
        live.floor.office.approve("manager2", "A1")
        live.floor.staff.disable("admin", "manager1")
        live.floor.office.set_status("manager2", "main", "closed", "The end")
        live.close()
        assert verify(live.path).ok
        return live.path

    @pytest.mark.parametrize(
        ("kind", "which", "forged", "code"),
        [
            ("change.approved", {"change": "C1"}, {"by": "manager1"}, "own_proposal"),
            ("change.approved", {"change": "C1"}, {"by": "auditor"}, "wrong_role"),
            ("change.approved", {"change": "A1"}, {"by": "admin"}, "wrong_role"),
            ("change.approved", {"change": "C1"}, {"by": "stranger"}, "unknown_user"),
            ("change.approved", {"change": "C1"}, {"by": "tester"}, "unknown_user"),
            ("change.approved", {"change": "C1"}, {"by": "house"}, "unknown_user"),
            ("table.status_set", {"status": "closed"}, {"by": "manager1"}, "disabled_user"),
            ("round.voided", {}, {"by": "dealer"}, "wrong_role"),
            ("round.started", {}, {"by": "manager1"}, "wrong_role"),
            ("round.decided", {}, {"by": "house", "automatic": True}, "wrong_timeout"),
            ("user.assigned", {}, {"tables": ["other"]}, "wrong_table"),
            ("user.added", {"user": "auditor"}, {"by": "manager1"}, "wrong_role"),
            ("change.proposed", {"change": "C2"}, {"replaces": {"main": None}}, "stale_proposal"),
            ("change.proposed", {"change": "C2"}, {"at": "2026-03-02T00:00:00.000Z"}, "change_too_early"),
            ("adjustment.proposed", {}, {"round": "main-99"}, "no_such_round"),
            ("adjustment.proposed", {}, {"currency": "EUR"}, "wrong_currency"),
        ],
    )
    def test_a_forged_field_is_named(self, log, kind, which, forged, code):
        with forging(log) as entries:
            first(entries, kind, **which).update(forged)
        assert code in codes(log)

    @pytest.mark.parametrize(
        ("kind", "which", "code"),
        [
            ("change.approved", {"change": "C1"}, "unapproved_rules"),
            ("change.applied", {"change": "C2"}, "unapproved_rules"),
            ("table.status_set", {"status": "open"}, "table_suspended"),
            ("round.settled", {}, "round_not_settled"),
            ("shift.started", {}, "wrong_shift"),
        ],
    )
    def test_a_dropped_step_is_named(self, log, kind, which, code):
        with forging(log, renumber=True) as entries:
            entries.remove(first(entries, kind, **which))
        assert code in codes(log)

    def test_rules_set_without_approval_are_named(self, log):
        with forging(log, renumber=True) as entries:
            applied = first(entries, "change.applied", change="C2")
            digest = first(entries, "change.proposed", change="C2")["rules"]
            del applied["change"]
            applied |= {"kind": "table.rules_set", "by": "manager1", "table": "main", "rules": digest}
        assert "unapproved_rules" in codes(log)

    def test_a_paytable_edited_under_its_old_hash_is_named(self, log):
        with forging(log) as entries:
            first(entries, "rules.stored")["document"]["paytable"]["pays"]["flush"] = [4, 1]
        assert "rules_hash_mismatch" in codes(log)

    def test_a_shift_key_used_twice_is_named(self, log):
        with forging(log) as entries:
            key = first(entries, "shift.revealed", shift=1)["key"]
            first(entries, "shift.started", shift=2)["commitment"] = commitment(bytes.fromhex(key))
        assert "shift_key_repeated" in codes(log)
