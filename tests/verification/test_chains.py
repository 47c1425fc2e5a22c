"""Many logs in one call, and chains of rollovers made by the real floor."""

import shutil
from itertools import permutations

import pytest
from msgspec.structs import replace

from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify, verify_logs
from housebook.engine.deal_plan import DealPlan
from housebook.engine.money import Currency
from housebook.floor.floor import Floor
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.rollover import rollover
from support.casino import Casino, played
from support.chains import out_of_sight
from support.commands import run
from support.forgery import documents, first, forging, keys_of, sign_as, tamper


def roll(casino, name):
    """Roll over, and go on in the new log."""
    casino.close()
    to = casino.path.with_name(name)
    rollover(casino.path, to, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    casino.path = to
    casino.reopen()
    return to


def key_of(path):
    return read(path, lambda log: log.verifier)


def head_of(path):
    return read(path, lambda log: log.note)


def findings(*paths):
    return [{finding.code for finding in verdict.findings} for verdict in verify_logs(paths)]


def warnings(*paths):
    verdicts = verify_logs(paths)
    assert all(verdict.ok for verdict in verdicts), verdicts
    return [{warning.code for warning in verdict.warnings} for verdict in verdicts]


def anchored(paths, keys=(), checkpoints=()):
    return [verdict.anchored for verdict in verify_logs(paths, keys, checkpoints)]


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules="caribbean-stud-progressive")
        casino.floor.staff.create_token("admin", "dealer")
        casino.play(3, side_bets={"jackpot": 100})
        yield casino


@pytest.fixture
def chain(casino):
    paths = [casino.path]
    for name in ("second.db", "third.db"):
        paths.append(roll(casino, name))
        casino.play(2, side_bets={"jackpot": 100})
    casino.close()
    return paths


@pytest.fixture
def restored(casino, tmp_path):
    """A backup with main-4 open, the successor made from it, and the whole log, which went on to main-6."""
    left_open, path = casino.start(), casino.path
    casino.close()
    shutil.copy(path, tmp_path / "backup.db")
    casino.reopen()
    casino.finish(left_open)
    casino.play(2)
    casino.close()
    path.rename(tmp_path / "whole.db")
    (tmp_path / "backup.db").rename(path)
    return path, roll(casino, "second.db"), tmp_path / "whole.db"


def test_a_chain_verifies_in_any_order(chain):
    expected = dict(zip(chain, verify_logs(chain), strict=True))
    for order in permutations(chain):
        assert verify_logs(order) == [expected[path] for path in order]
    assert warnings(*chain) == [set()] * 3
    assert [expected[path].follows for path in chain] == [None, *(key_of(path).name for path in chain[:2])]


def test_a_missing_link_is_said_on_both_sides(chain):
    assert warnings(chain[0], chain[2]) == [{"successor_not_given"}, {"link_not_checked"}]
    assert "Not every rollover" in run("verify", "--db", chain[0], "--db", chain[2]).stdout
    assert anchored([chain[0], chain[2]], [key_of(chain[0])]) == [True, False]


@pytest.mark.parametrize("place", range(3))
def test_one_key_anchors_a_chain_that_was_closed_in_good_order(chain, place):
    verdicts = verify_logs(chain, [key_of(chain[place])])
    assert all(verdict.anchored for verdict in verdicts)
    assert [verdict.anchored_through is None for verdict in verdicts] == [n == place for n in range(3)]
    assert anchored(chain) == [False] * 3


def test_a_checkpoint_covers_every_earlier_log_and_no_later_one(chain):
    verdicts = verify_logs(chain, checkpoints=[head_of(chain[1])])
    assert [v.checkpoint_entries for v in verdicts] == [verdicts[0].entries, verdicts[1].entries, 0]


def test_trust_does_not_flow_to_a_successor_that_the_key_never_named(casino):
    earlier = casino.path
    casino.close()
    earlier.with_suffix(".key").unlink()
    paths = [earlier, roll(casino, "second.db")]
    assert warnings(*paths) == [set(), {"successor_not_named"}]
    assert anchored(paths, [key_of(earlier)]) == [True, False]
    assert anchored(paths, [key_of(paths[1])]) == [True, True]


def test_trust_does_not_flow_across_a_finding(chain):
    with forging(chain[2]) as entries:
        entries[1]["carried"]["changes_made"] += 1
    assert anchored(chain, [key_of(chain[0])]) == [True, True, False]


def test_a_key_or_checkpoint_of_a_log_that_is_not_there_is_a_finding(chain):
    *logs, strays = verify_logs(chain[:2], [key_of(chain[0]), key_of(chain[2])], [head_of(chain[2])])
    assert all(verdict.ok for verdict in logs)
    assert (strays.ok, strays.log, [f.code for f in strays.findings]) == (False, None, ["log_missing"] * 2)


def _meter(entries):
    next(iter(entries[1]["carried"]["meters"].values()))["amount"] += 1


FORGERIES = {
    "meters": _meter,
    "users": lambda entries: entries[1]["carried"]["users"].update(manager3={"role": "manager"}),
    "tokens": lambda entries: entries[1]["carried"]["tokens"].update({"0" * 12: "admin"}),
    "tables": lambda entries: entries[1]["carried"]["tables"]["main"].update(status="suspended"),
    "adjustments_made": lambda entries: entries[1]["carried"].update(adjustments_made=4),
    "earlier_logs": lambda entries: entries[1]["carried"]["earlier_logs"].insert(0, "housebook/0"),
    "mode": lambda entries: entries[0].update(mode="test"),
    "timezone": lambda entries: entries[0].update(timezone="UTC"),
}


@pytest.mark.parametrize("field", FORGERIES)
def test_what_is_carried_over_must_be_what_the_earlier_log_ended_with(casino, field):
    paths = [casino.path, roll(casino, "second.db")]
    casino.close()
    with forging(paths[1]) as entries:
        FORGERIES[field](entries)
    assert verify(paths[1]).ok
    (finding,) = verify_logs(paths)[1].findings
    assert finding.code == "carried_mismatch" and field in finding.message


def test_a_link_is_checked_even_if_the_stored_tree_is_damaged(chain):
    with forging(chain[2]) as entries:
        entries[1]["carried"]["changes_made"] += 1
    tamper(chain[2], "UPDATE entries SET leaf = NULL WHERE seq = 3")
    assert findings(*chain)[2] == {"entry_altered", "carried_mismatch"}


def test_a_rewrite_of_an_earlier_log_by_its_key_holder_shows(chain):
    with forging(chain[0]) as entries:
        first(entries, "round.started")["seats"][0]["player"] = "p9"
    assert verify(chain[0]).ok
    assert findings(*chain) == [{"two_histories"}, {"two_histories"}, set()]


def test_an_earlier_log_cut_short_and_signed_again_shows(chain):
    with forging(chain[0]) as entries:
        del entries[-1]
    assert findings(*chain) == [{"tail_cut"}, set(), set()]


def test_a_damaged_log_is_no_evidence_against_its_successor(chain):
    tamper(chain[0], "DELETE FROM entries WHERE seq = 5")
    earlier, later, _ = verify_logs(chain)
    assert not earlier.ok and later.ok and [w.code for w in later.warnings] == ["link_not_checked"]


def _sign_with_a_new_key(path, origin=None):
    keys, entries = Keys.generate(), documents(path)
    keys = replace(keys, origin=origin) if origin else keys
    entries[0].update(origin=keys.origin, verifier_key=str(keys.signer().verifier))
    sign_as(path, entries, keys)


def test_an_earlier_log_under_another_key_shows(chain):
    _sign_with_a_new_key(chain[0], key_of(chain[0]).name)
    assert findings(*chain[:2]) == [{"chain_key_mismatch"}] * 2


def test_a_successor_under_another_key_than_the_one_named_shows(chain):
    _sign_with_a_new_key(chain[2], key_of(chain[2]).name)
    assert findings(*chain) == [set(), set(), {"wrong_successor"}]


def test_an_unrelated_log_cannot_pass_as_the_successor_by_its_origin(chain, tmp_path):
    stranger = played(tmp_path / "stranger.db", rounds=1)
    _sign_with_a_new_key(stranger, key_of(chain[1]).name)
    assert findings(chain[0], stranger) == [set(), {"wrong_successor"}]


def test_two_successors_of_one_log_show_even_without_that_log(chain, tmp_path):
    rival = shutil.copy(chain[1], tmp_path / "rival.db")
    _sign_with_a_new_key(rival)
    assert findings(chain[1], rival) == [{"two_successors"}] * 2
    assert ["two_successors" in codes for codes in findings(chain[2], rival)] == [True, True]


def test_a_backup_agrees_with_its_log_and_a_rewritten_copy_does_not(tmp_path):
    path = played(tmp_path / "log.db", rounds=3)
    copy = tmp_path / "copy.db"
    shutil.copy(path, copy)
    played(path, rounds=2)
    assert findings(copy, path, path) == [set(), set()]
    entries = documents(copy)
    first(entries, "round.started")["seats"][0]["player"] = "p9"
    sign_as(copy, entries, keys_of(path))
    assert findings(copy, path) == [{"two_histories"}] * 2


def test_a_known_gap_is_stated_with_the_entries_that_were_lost(restored):
    backup, later, whole = restored
    assert warnings(backup, later) == [set(), {"gap", "successor_not_named"}]
    span = f"Entries {verify(backup).entries} to {verify(whole).entries - 1}"
    assert any(span in warning.message for warning in verify(later).warnings)
    assert "lost_tail_given" in warnings(whole, later)[1]


def test_an_unknown_gap_is_stated(casino):
    casino.close()
    PrivateFiles.of(casino.path, None).head_copy.unlink()
    later = roll(casino, "second.db")
    assert any("Nobody knows" in warning.message for warning in verify(later).warnings)


def test_a_log_that_went_on_after_its_rollover_is_a_finding(restored):
    backup, later, whole = restored
    whole.replace(backup)
    backup.with_suffix(".retired").unlink()
    with Floor(backup) as floor:
        floor.office.set_status("manager1", "main", "suspended", "Still in use")
    assert findings(backup, later) == [{"written_after_rollover"}] * 2


def test_a_round_left_open_cannot_be_dropped(casino, restored):
    backup, later, _ = restored
    casino.close()
    with forging(later) as entries:
        del entries[1]["left_open"]
    assert findings(backup, later) == [set(), {"carried_mismatch"}]


def test_shift_keys_revealed_by_the_successor_count_for_the_earlier_log(casino, restored):
    backup, later, _ = restored
    assert (verify(backup).unrevealed_rounds, verify_logs([backup, later])[0].unrevealed_rounds) == (4, 0)
    casino.close()
    with forging(later) as entries:
        entries[1]["shift_keys"]["1"] = "0" * 64
    earlier, forged = verify_logs([backup, later])
    assert (earlier.unrevealed_rounds, [f.code for f in forged.findings]) == (4, ["shift_key_mismatch"])


def test_chosen_seeds_show_once_the_successor_reveals_the_key(tmp_path, monkeypatch):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.play()
        with monkeypatch.context() as patch:
            patch.setattr("housebook.engine.shuffle.round_seed", lambda *_: bytes(32))
            casino.play()
            casino.start()
        casino.close()
        PrivateFiles.of(casino.path, None).head_copy.unlink()
        paths = [casino.path, roll(casino, "second.db")]
    assert verify(paths[0]).ok
    found = [(finding.code, finding.round) for finding in verify_logs(paths)[0].findings]
    assert found == [("seed_not_from_shift", "main-2"), ("seed_not_from_shift", "main-3")]


def test_the_upcard_of_a_round_left_open_is_checked(tmp_path, monkeypatch):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        with monkeypatch.context() as patch:
            patch.setattr(DealPlan, "upcard", lambda plan, deck: deck[0])
            casino.start()
        casino.close()
        PrivateFiles.of(casino.path, None).head_copy.unlink()
        assert findings(casino.path, roll(casino, "second.db")) == [{"card_mismatch"}, set()]


def test_a_shift_key_of_an_earlier_log_cannot_be_used_again(casino, monkeypatch):
    paths = [casino.path, roll(casino, "second.db")]
    old_key = bytes.fromhex(first(documents(paths[0]), "shift.revealed")["key"])
    monkeypatch.setattr("housebook.floor.shifts.secrets.token_bytes", lambda _: old_key)
    casino.play()
    assert findings(*paths) == [set(), {"shift_key_repeated"}]


@pytest.mark.parametrize(
    ("round_id", "seat", "currency", "codes"),
    [
        ("main-3", 1, "USD", set()),
        ("main-4", 1, "USD", {"no_such_round"}),
        ("main-3", 2, "USD", {"no_such_seat"}),
        ("main-3", 1, "EUR", {"wrong_currency"}),
    ],
)
def test_an_adjustment_is_checked_against_the_earlier_logs_round(casino, round_id, seat, currency, codes):
    paths = [casino.path, roll(casino, "second.db")]
    origin = key_of(paths[0]).name
    with out_of_sight(paths[0]):
        casino.floor.office.adjust("auditor", round_id, seat, "5", "Mispaid", origin, Currency(currency, 2))
    assert warnings(*paths) == [set(), codes]
    paths.append(roll(casino, "third.db"))
    casino.floor.office.approve("manager1", "A1")
    assert findings(*paths) == [set(), set(), codes]
    assert "adjustment_not_checked" in warnings(paths[2])[0]


def test_a_rejected_slip_leaves_no_mark(casino):
    paths = [casino.path, roll(casino, "second.db")]
    origin = key_of(paths[0]).name
    with out_of_sight(paths[0]):
        casino.floor.office.adjust("auditor", "main-99", 1, "5", "Mispaid", origin)
    casino.floor.office.reject("manager1", "A1", "No such round")
    assert warnings(*paths) == [set(), set()]


def test_an_adjustment_may_name_a_round_that_was_lost_in_a_gap(casino, restored):
    backup, later, whole = restored
    casino.floor.office.adjust("auditor", "main-6", 1, "5", "Lost", key_of(backup).name)
    casino.floor.office.approve("manager1", "A1")
    assert "no_such_round" in warnings(backup, later)[1]
    assert "no_such_round" not in warnings(whole, later)[1]
