"""A mirror stops at a fork, at a dropped tail and at whatever `verify` would find, and keeps the proof."""

import json
import shutil
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

import pytest

from housebook.audit.controls import snapshots
from housebook.audit.log import cosigned_heads, merkle
from housebook.audit.log.notes import open_checkpoint
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine import shuffle
from housebook.engine.errors import Damage, Refusal
from housebook.floor.keys import Keys
from housebook.floor.mirror import excerpts
from housebook.floor.mirror.excerpts import excerpt_of
from support import forgery
from support.casino import Clock, played
from support.chains import back_up, roll
from support.commands import run
from support.forgery import documents, first, forging, keys_of, sign_as, tamper
from support.mirrors import Files, answering, codes, contents, key_file, key_of, mirrored
from support.witness import Cosigning


def cosigned(path):
    note = read(path, lambda log: log.note)
    return note + Cosigning("witness").line(note)


def proof_of(status):
    return json.loads(Path(status.proof).read_bytes())


def twin_of(path, name="twin"):
    """The log and its key as they are now, to go on from in another way."""
    (folder := path.with_name(name)).mkdir()
    for ending in (".db", ".key", ".head"):
        shutil.copy(path.with_suffix(ending), folder)
    return folder / path.name


@pytest.fixture
def path(tmp_path):
    return played(tmp_path / "casino.db", rounds=4)


@pytest.mark.parametrize("rounds", [1, 4, 9], ids=["shorter", "as long", "longer"])
def test_a_fork_before_the_copys_head_is_proved_and_stays(path, copy, rounds):
    twin = played(twin_of(path), rounds=rounds, seed="other")
    mirrored(played(path, rounds=4), copy)
    before = copy.read_bytes()
    (status,) = mirrored(twin, copy)
    assert (status.ok, codes([status])) == (False, {"two_histories"})
    proof = proof_of(status)
    assert [proof["copy_head"], proof["service_head"]] == [
        read(it, lambda log: log.note) for it in (path, twin)
    ]
    assert mirrored(played(path, rounds=1), copy) == [status]  # though the first history is back
    assert copy.read_bytes() == before


def test_the_proof_of_a_longer_fork_needs_only_the_key(path, copy):
    twin = played(twin_of(path), rounds=9, seed="other")
    mirrored(played(path, rounds=4), copy)
    proof = proof_of(mirrored(twin, copy)[0])
    ours, theirs = (open_checkpoint(proof[name], key_of(path)) for name in ("copy_head", "service_head"))
    root, steps = b64decode(proof["start_root"]), list(map(b64decode, proof["start_proof"]))
    assert root != ours.root and merkle.is_consistent(ours.size, root, theirs.size, theirs.root, steps)


def test_a_fork_after_the_copys_head_is_caught_between_two_replies(path, copy, short_excerpts):
    mirrored(path, copy)
    before, twin = contents(copy), played(twin_of(path), rounds=9, seed="other")

    def switch(excerpt):
        source.path = twin
        return excerpt

    source = Files(played(path, rounds=9), switch)
    (status,) = mirrored(path, copy, source=source)
    assert codes([status]) == {"two_histories"} and contents(copy) == before
    assert proof_of(status)["pending_head"] == read(path, lambda log: log.note)


@pytest.mark.parametrize("copied_before", [False, True])
def test_a_cosigned_head_that_the_entries_do_not_fit_is_a_fork(path, copy, copied_before):
    other = read(played(twin_of(path), rounds=1, seed="other"), lambda log: log.note)
    mirrored(path, copy)

    def with_other(excerpt):
        excerpt.cover.cosigned = ["no note", other]
        return excerpt

    played(path, rounds=9)
    assert not copied_before or mirrored(path, copy)[-1].ok
    before = contents(copy)
    statuses = mirrored(path, copy, source=Files(path, with_other))
    assert codes(statuses) == {"two_histories"} and contents(copy) == before
    assert proof_of(statuses[-1])["cosigned_head"] == other


@pytest.mark.parametrize("has_successor", [False, True])
@pytest.mark.parametrize("copied_before", [False, True])
def test_a_cosigned_head_beyond_the_services_own_shows_entries_that_the_copy_never_got(
    path, copy, copied_before, has_successor
):
    longer = cosigned(played(twin_of(path), rounds=1))
    assert not copied_before or mirrored(path, copy)[-1].ok
    cosigned_heads.keep(path, [longer])
    if has_successor:
        run("rollover", "--db", path, "--to", path.with_name("next.db"))
    statuses = mirrored(path.with_name("next.db") if has_successor else path, copy, path)
    assert codes(statuses) == {"tail_dropped" if has_successor else "tail_cut"}
    assert "witnesses" in statuses[-1].findings[0].message
    assert proof_of(statuses[-1])["cosigned_head"] == longer


def test_a_head_that_is_cosigned_while_the_service_answers_is_no_finding(path, copy, monkeypatch):
    newer, cut = cosigned(played(twin_of(path), rounds=1)), excerpts._cut

    def cut_late(*arguments):
        cosigned_heads.keep(path, [newer])
        excerpt = cut(*arguments)
        cosigned_heads.save(path, [])
        return excerpt

    monkeypatch.setattr(excerpts, "_cut", cut_late)
    assert mirrored(path, copy)[-1].ok


def test_a_log_that_shrank_is_a_finding_with_exit_1(path, copy):
    twin = twin_of(path)
    mirrored(played(path, rounds=1), copy)
    with answering(twin, lambda to, body: to.reply(body)) as url:
        for _ in range(2):
            command = ("mirror", "--url", url, "--db", copy, "--key", key_file(path))
            told = run(*command, env={"HOUSEBOOK_TOKEN": "any"}, status=1).stdout
            assert "tail_cut" in told and "copy.db.finding" in told


def _payout(entries):
    [it for it in entries if it["kind"] == "round.settled"][-1]["result"]["seats"][0]["net"] += 1


def _request(entries):
    for entry in (first(entries, "round.started"), first(entries[::-1], "round.started")):
        entry["request"] = {"id": "twice", "digest": "0" * 64}


def _unsettled(entries):
    del entries[first(entries[::-1], "round.settled")["seq"] :]


def _unreadable(entries):
    entries[-1] = b'{"kind":\n"shift.revealed"\xc3\xa9'


FORGERIES = {
    "payout_mismatch": _payout,
    "request_repeated": _request,
    "round_not_settled": _unsettled,
    "unreadable_entry": _unreadable,
    "out_of_place": lambda entries: entries[-1].update(seq=9999),
    "shift_key_mismatch": lambda entries: entries[-1].update(key="0" * 64),
}


@pytest.mark.parametrize("code", FORGERIES)
def test_what_verify_finds_in_signed_entries_stops_it(path, copy, short_excerpts, code):
    size, keys = len(documents(path)), keys_of(path)
    entries = documents(played(path, rounds=6))
    FORGERIES[code](entries)
    sign_as(path, entries[:size], keys)
    mirrored(path, copy)
    before = contents(copy)
    sign_as(path, entries, keys)
    (status,) = mirrored(path, copy)
    assert code in codes([status]) <= forgery.codes(path)
    assert status.stopped_at and contents(copy) == before
    proof = proof_of(status)
    tree = merkle.Frontier(proof["start"], list(map(b64decode, proof["peaks"])))
    tree.extend([merkle.leaf_hash(text.encode()) for text in proof["entries"]])
    head, steps = open_checkpoint(proof["service_head"], key_of(path)), list(map(b64decode, proof["proof"]))
    assert merkle.is_consistent(tree.size, tree.root(), head.size, head.root, steps)


def test_a_first_run_that_finds_something_leaves_no_copy(path, copy):
    with forging(path) as entries:
        _payout(entries)
    assert codes(mirrored(path, copy)) == {"payout_mismatch"}
    assert [file.name for file in copy.parent.iterdir()] == ["copy.db.finding"]


@pytest.mark.parametrize("revealed_by", ["its own log", "a restore"])
def test_a_chosen_seed_is_caught_once_the_shifts_key_is_revealed(live, copy, monkeypatch, revealed_by):
    live.play(2)
    with monkeypatch.context() as patch:
        patch.setattr(shuffle, "round_seed", lambda *_: bytes(32))
        live.play(1)
    old = live.path
    assert mirrored(old, copy)[-1].ok
    if revealed_by == "a restore":
        backup = back_up(live, old.with_name("backups") / "casino.db")
        roll(live, old.with_name("next.db"), source=backup)
        old.unlink()
    live.close()
    found = mirrored(live.path, copy)[-1].findings
    assert [(it.code, it.round) for it in found] == [("seed_not_from_shift", "main-3")]


ALTERED = {
    "not_signed": lambda it: it._replace(lines=it.lines.replace(b'"p1"', b'"p2"')),
    "bad_signature": lambda it: setattr(it.cover, "head", it.cover.head.replace("\n", "\n1", 1)) or it,
    "bad_snapshot": lambda it: setattr(it.cover, "snapshot", it.cover.snapshot._replace(packed=b"")) or it,
}


@pytest.mark.parametrize("code", ALTERED)
def test_what_is_not_signed_is_not_taken_and_is_held_against_nobody(path, copy, code):
    mirrored(path, copy)
    before = contents(copy)
    (status,) = mirrored(played(path, rounds=2), copy, source=Files(path, ALTERED[code]))
    assert (codes([status]), status.stopped_at, contents(copy)) == ({code}, None, before)
    assert mirrored(path, copy)[-1].ok and contents(copy) == contents(path)


def test_an_entry_past_the_signed_head_is_not_taken(path, copy):
    mirrored(path, copy)
    note = read(played(path, rounds=1), lambda log: log.note)
    source = Files(played(path, rounds=1), lambda it: setattr(it.cover, "head", note) or it)
    tamper(path, "DELETE FROM snapshots")
    assert codes(mirrored(path, copy, source=source)) == {"not_signed"}


def test_a_signed_snapshot_of_another_state_is_a_finding(path, copy):
    def false_state(excerpt):
        if stored := excerpt.cover.snapshot:
            snapshot = stored.open(key_of(path))
            snapshot.state.rounds["main"] += 1
            excerpt.cover.snapshot = snapshots.sign(snapshot, keys_of(path).signer())
        return excerpt

    assert codes(mirrored(path, copy, source=Files(path, false_state))) == {"snapshot_mismatch"}


def test_a_newer_format_is_no_finding(path, copy):
    with forging(path) as entries:
        entries[-1]["v"] = 99
    with pytest.raises(Refusal, match="Upgrade Housebook"):
        mirrored(path, copy)
    assert not list(copy.parent.iterdir())


def test_another_casino_or_another_key_is_refused(path, copy, tmp_path):
    other, namesake = played(tmp_path / "other.db", rounds=1), tmp_path / "namesake.db"
    keys, entries = Keys("keys/1", keys_of(path).origin, "1" * 64, "1" * 64), documents(path)
    entries[0]["verifier_key"] = str(keys.signer().verifier)
    sign_as(namesake, entries, keys)
    for _ in ("with no copy", "with one"):
        for served, given in ((other, path), (path, other), (path, namesake)):
            with pytest.raises(Damage) as refused:
                mirrored(served, copy, given)
            assert refused.value.code == "wrong_key"
        assert mirrored(path, copy)[-1].ok


@pytest.mark.parametrize("key_given", [False, True])
@pytest.mark.parametrize("old_log", ["kept", "gone"])
def test_a_tail_dropped_under_cover_of_a_restore_is_a_finding(live, copy, key_given, old_log):
    old, backup = live.path, back_up(live, live.path.with_name("backups") / "casino.db")
    live.play(3)
    mirrored(old, copy)
    new = roll(live, old.with_name("next.db"), source=backup)
    for file in (old, backup) * (old_log == "gone"):
        file.unlink()
    (status,) = mirrored(new, copy, copy, *[new] * key_given)
    assert codes([status]) == {"tail_dropped"} and status.stopped_at
    assert proof_of(status)["service_head"] == read(backup if backup.exists() else new, _left_at)
    assert not copy.with_name("copy.2.db").exists()


def _left_at(log):
    return log.created.follows.head if log.created.follows else log.note


def test_a_successor_that_starts_behind_what_the_service_shows_of_the_old_log_is_a_finding(live, copy):
    old, backup = live.path, back_up(live, live.path.with_name("backups") / "casino.db")
    live.play(3)
    new = roll(live, old.with_name("next.db"), source=backup)

    def whole_old_log(excerpt):
        if excerpt.cover.origin == key_of(old).name:
            logs, excerpt = excerpt.cover.logs, excerpt_of(old, None, excerpt.cover.start)
            excerpt.cover.logs = logs
        return excerpt

    assert codes(mirrored(new, copy, old, new, source=Files(new, whole_old_log))) == {"tail_dropped"}


def test_a_second_successor_is_a_finding_even_with_its_key(live, copy, tmp_path):
    old, backup = live.path, back_up(live, tmp_path / "backups" / "casino.db")
    new = roll(live, tmp_path / "next.db")
    mirrored(new, copy, old)
    old.with_suffix(".retired").unlink()
    live.path = old
    other = roll(live, tmp_path / "other.db", source=backup)
    assert codes(mirrored(other, copy, old, other)) == {"log_dropped"}


def test_a_successor_that_the_closed_log_does_not_name_is_a_finding(live, copy):
    old = live.path
    new = roll(live, old.with_name("next.db"))
    live.close()
    keys, entries = Keys.generate(), documents(new)
    entries[0].update(origin=keys.origin, verifier_key=str(keys.signer().verifier))
    sign_as(new, entries, keys)
    assert codes(mirrored(new, copy, old, new)) == {"wrong_successor"}


def test_a_successor_that_carries_over_something_else_is_a_finding(live, copy):
    old = live.path
    new = roll(live, old.with_name("next.db"))
    live.close()
    with forging(new) as entries:
        entries[1]["carried"]["users"]["auditor"]["role"] = "manager"
    assert codes(mirrored(new, copy, old)) == {"carried_mismatch"}
    assert verify(copy).ok and not copy.with_name("copy.2.db").exists()


def test_an_approved_adjustment_of_no_round_of_an_earlier_log_is_a_finding(live, copy):
    live.play(1)
    old = live.path
    new = roll(live, old.with_name("next.db"))
    office = live.floor.office
    change = office.adjust("manager1", "main-1", 1, "5.00", "Goodwill", origin=key_of(old).name)
    office.approve("manager2", change.proposal.change)
    live.close()
    assert mirrored(new, copy.with_name("honest.db"), old)[-1].ok
    with forging(new) as entries:
        first(entries, "adjustment.proposed")["round"] = "main-9"
    assert codes(mirrored(new, copy, old)) == {"no_such_round"}


def test_a_clock_that_steps_back_is_only_a_warning(path, copy):
    (status,) = mirrored(played(path, rounds=1, clock=Clock("2025-01-01T00:00:00.000Z")), copy)
    assert status.ok and [it.code for it in status.warnings] == ["clock_stepped_back"]


@pytest.mark.parametrize("order", [(0, 0, 1, 2), (0, 2, 1, 2), (0, 2)])
def test_a_list_of_logs_that_was_altered_on_the_way_proves_nothing(live, copy, order):
    old = live.path
    mirrored(old, copy)
    roll(live, old.with_name("next.db"))
    last = roll(live, old.with_name("last.db"))

    def shuffled(excerpt):
        excerpt.cover.logs = [excerpt.cover.logs[place] for place in order]
        return excerpt

    with suppress(Refusal):
        assert not codes(mirrored(last, copy, old, source=Files(last, shuffled)))
    assert [status.ok for status in mirrored(last, copy, old)][-1]
