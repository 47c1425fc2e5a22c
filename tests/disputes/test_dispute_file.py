import ast
import copy
import json
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

from housebook import games
from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log.notes import Signer
from housebook.audit.log.reader import read
from housebook.engine import shuffle
from housebook.engine.cards import PACK, fresh_deck
from housebook.engine.errors import Refusal
from housebook.engine.round import Move, Stake
from housebook.floor.floor import Floor
from housebook.rules.loader import shipped_variants
from support.casino import Casino, Clock, as_rules, played, signed_in
from support.commands import one_json, run, run_json
from support.forgery import documents, first, forging, keys_of, sign_as, tamper

SHIPPED = shipped_variants()


def exported(db, round_id, status=0):
    path = db.parent.parent / f"{round_id}.json"
    run("dispute", "export", "--db", db, round_id, "-o", path, status=status)
    return path


@pytest.fixture
def file(harbour):
    return exported(harbour, "main-41")


def standalone(*arguments):
    return check_dispute.main([str(argument) for argument in arguments])


def passes(fields):
    """What each of the two checkers says."""
    try:
        checked = dispute_file.check(json.dumps(fields).encode())
        assert (ours := checked.ok) != bool(checked.findings)
    except Refusal:
        ours = False
    try:
        return ours, bool(check_dispute.check(fields, None))
    except check_dispute.FAILURES:
        return ours, False


def codes(path, *options):
    return {finding["code"] for finding in one_json("dispute", "check", path, *options, status=1)["findings"]}


@pytest.mark.parametrize("variant", SHIPPED)
def test_a_round_of_every_variant_is_found_exported_and_checked_with_no_log(variant, tmp_path):
    (folder := tmp_path / "casino").mkdir()
    side_bets = {name: offer.limits.min for name, offer in games.side_bets(as_rules(variant)).items()}
    db = played(folder / "test.db", variant, 30, seats=2, side_bets=side_bets)
    facts = ("--player", "p2", "--day", "2026-03-01", "--outcome", "won")
    seat = run_json("rounds", "find", "--db", db, *facts)[0]
    file, key = exported(db, seat["round"]), tmp_path / "casino.pub"
    key.write_text(run("key", "--db", db).stdout)
    for language in ("en", "de", "es", "uk"):
        run(
            "dispute",
            "statement",
            "--db",
            db,
            seat["round"],
            "--seat",
            2,
            "--lang",
            language,
            "-o",
            folder / "s",
        )
    db.unlink()
    checked = one_json("dispute", "check", file, "--key", key)
    assert (checked["ok"], checked["findings"], checked["anchored"]) == (True, [], True)
    assert checked["replay"]["seats"][1]["net"] == seat["net"]
    assert standalone(file, "--key", key) == 0


def test_a_void_and_a_client_seed_pass_both_checkers(harbour, tmp_path):
    assert passes(json.loads(exported(harbour, "main-42").read_bytes())) == (True, True)
    (tmp_path / "other").mkdir()
    with Casino(tmp_path / "other") as casino:
        casino.approve_rules()
        seen = casino.floor.tables.next_round("dealer", "main").commitment
        casino.floor.tables.start(
            "dealer", "main", (Stake("гравець", 500),), client_seed="щастя 🍀", commitment=seen
        )
        casino.bet("main-1")
    content = exported(casino.path, "main-1").read_bytes()
    assert content.isascii()
    assert passes(json.loads(content)) == (True, True)


def test_a_voids_cause_is_left_unproved(harbour, file):
    for checked, is_void in (exported(harbour, "main-42"), True), (file, False):
        left = {item["code"] for item in one_json("dispute", "check", checked)["unproved"]}
        assert ("void_cause" in left) == is_void


def test_the_check_lists_what_it_leaves_unproved(file, capsys):
    unproved = {item["code"] for item in one_json("dispute", "check", file)["unproved"]}
    assert unproved >= {"key", "rules_in_force", "adjustments", "opening_meter", "seed_source"}
    assert "Left unproved" in run("dispute", "check", file).stdout
    assert standalone(file) == 0
    assert "does not check the payout" in capsys.readouterr().out


def test_the_file_holds_nothing_of_another_round_and_no_shift_key(harbour):
    log, text = documents(harbour), exported(harbour, "main-5").read_text()
    held = [json.loads(item["entry"]) for item in json.loads(text)["entries"]]
    assert held == [log[0], *(entry for entry in log if entry.get("round") == "main-5")]
    assert [entry["round"] for entry in log if entry.get("seed", "?") in text] == ["main-5"]
    keys = [entry["key"] for entry in log if entry["kind"] == "shift.revealed"]
    assert keys
    assert not any(key in text for key in keys)


def test_after_a_rollover_the_file_holds_the_rules_but_nothing_else_that_was_carried(harbour):
    later, (user, env) = harbour.with_name("later.db"), signed_in("admin")
    with Floor(harbour, clock=Clock("2026-03-03T04:00:30.000Z")) as floor:
        floor.tables.void("manager1", "main-43", "Closing")
    run("rollover", "--db", harbour, "--to", later, *user, env=env)
    with Floor(later) as floor:
        floor.tables.start("dealer", "main", (Stake("p1", 500),))
        floor.tables.decide("dealer", "main-1", Move(1, "bet"))
    text = exported(later, "main-1").read_text()
    assert passes(json.loads(text)) == (True, True)
    assert "manager1" not in text
    assert "showdown" not in text


def altered(text, step):
    for at in range(0, len(text), step):
        yield text[:at] + chr(ord(text[at]) ^ 1) + text[at + 1 :]
    yield from (text[:-1], text + " ", "", "\ud800")


def test_changing_any_part_fails_both_checkers(file):
    fields = json.loads(file.read_bytes())
    assert passes(fields) == (True, True)
    places = [(fields, "round", 1), (fields, "head", 1), (fields, "rules", 7)]
    for item in fields["entries"]:
        places += [(item, "entry", 7), *((item["proof"], at, 64) for at in range(len(item["proof"])))]
    for holder, key, step in places:
        original = holder[key]
        for holder[key] in altered(original, step):
            assert passes(fields) == (False, False), holder[key]
        holder[key] = original


def test_dropping_repeating_reordering_or_borrowing_entries_fails_both_checkers(file, harbour):
    fields = json.loads(file.read_bytes())
    entries, others = fields["entries"], json.loads(exported(harbour, "main-40").read_bytes())["entries"]
    places = range(len(entries))
    lists = [entries[:at] for at in places] + [entries[:at] + entries[at + 1 :] for at in places]
    lists += [
        [*entries[:at], item, *entries[at:]] for at in [*places, len(entries)] for item in entries + others
    ]
    lists += [[*entries[:at], item, *entries[at + 1 :]] for at in places for item in others[1:]]
    for one, other in permutations(places, 2):
        lists.append(swapped := list(entries))
        swapped[one], swapped[other] = entries[other], entries[one]
    for changed in [*lists, others]:
        assert passes({**fields, "entries": changed}) == (False, False)


@pytest.mark.parametrize("value", [None, 1, True, "x", [], {}, [[]], [{}], 2**70])
def test_a_part_of_the_wrong_type_fails_both_checkers(file, value):
    fields = json.loads(file.read_bytes())
    for key in ("round", "head", "rules", "entries", "note"):
        assert passes({**fields, key: value}) == (False, False)
    for key in ("entry", "proof", "note"):
        changed = copy.deepcopy(fields)
        changed["entries"][2][key] = value
        assert passes(changed) == (False, False)


def test_a_cosignature_is_ignored(file):
    fields = json.loads(file.read_bytes())
    fields["head"] += (
        Signer("witness", bytes(32)).sign(fields["head"].split("\n\n")[0] + "\n").split("\n\n")[1]
    )
    assert passes(fields) == (True, True)


def test_a_log_signed_again_with_another_key_passes_only_without_the_real_key(harbour, seeded, tmp_path):
    (key := tmp_path / "casino.pub").write_text(run("key", "--db", harbour).stdout)
    entries, keys = documents(harbour), keys_of(seeded)
    entries[0].update(origin=keys.origin, verifier_key=str(keys.signer().verifier))
    sign_as(harbour, entries, keys)
    file = exported(harbour, "main-41")
    assert (one_json("dispute", "check", file)["anchored"], standalone(file)) == (False, 0)
    assert (codes(file, "--key", key), standalone(file, "--key", key)) == ({"wrong_key"}, 1)


def test_a_file_passes_under_any_one_of_a_chains_keys(harbour, tmp_path):
    own, other = tmp_path / "own.pub", tmp_path / "other.pub"
    own.write_text(run("key", "--db", harbour).stdout)
    other.write_text(str(Signer("housebook/other", bytes(32)).verifier))
    file = exported(harbour, "main-41")
    for keys in ((own, other), (other, own)):
        assert one_json("dispute", "check", file, "--key", keys[0], "--key", keys[1])["anchored"]
    assert "rollover" in run("dispute", "check", file, "--key", other, status=1).stdout


FORGERIES = {
    "payout": ("round.settled", lambda it: it["result"]["seats"][0].update(net=1), "payout_mismatch", 0),
    "card": ("round.settled", lambda it: it["result"]["deal"][1]["cards"].reverse(), "card_mismatch", 1),
    "hand": ("round.settled", lambda it: it["result"]["seats"][0]["hand"]["cards"].pop(), "card_mismatch", 1),
    "dealer": ("round.settled", lambda it: it["result"]["dealer"]["cards"].reverse(), "card_mismatch", 1),
    "upcard": ("round.started", lambda it: it.update(upcard="JK"), "card_mismatch", 1),
    "commitment": ("round.started", lambda it: it.update(commitment="0" * 64), "seed_mismatch", 1),
    "positions": ("round.started", lambda it: it.update(positions=[5, 0, 10]), "wrong_position", 1),
    "exchange": ("round.decided", lambda it: it.update(position=20), "wrong_position", 1),
    "link": ("round.decided", lambda it: it.update(prev=3), "broken_link", 1),
}


@pytest.mark.parametrize(("kind", "forge", "code", "standalone_status"), FORGERIES.values(), ids=FORGERIES)
def test_a_forgery_under_the_real_key_is_exported_and_caught(harbour, kind, forge, code, standalone_status):
    with forging(harbour) as entries:
        forge(first(entries, kind, round="main-41"))
    file = exported(harbour, "main-41", status=1)
    assert code in codes(file)
    assert "FAILED" in run("dispute", "check", file, status=1).stdout
    assert standalone(file) == standalone_status


def test_nothing_is_written_for_an_open_or_an_edited_round(harbour):
    assert not exported(harbour, "main-43", status=2).exists()
    tamper(harbour, "UPDATE entries SET entry = replace(entry, 'first-guest', 'x') WHERE subject = 'main-41'")
    assert not exported(harbour, "main-41", status=1).exists()
    assert "is a log" in run("dispute", "export", "--db", harbour, "main-1", "-o", harbour, status=2).stderr
    assert read(harbour, lambda log: log.head.size)


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "sorted, on one line": lambda text: json.dumps(
        json.loads(text), sort_keys=True, ensure_ascii=False
    ).encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_that_was_saved_again_still_passes(file, save):
    clean = one_json("dispute", "check", file)
    file.write_bytes(save(file.read_text()))
    assert (one_json("dispute", "check", file), standalone(file)) == (clean, 0)


UNREADABLE = {
    "cut short": lambda content: content[: len(content) // 2],
    "not JSON": lambda content: b"\xff\xff\xff" + content,
    "over the limit": lambda content: content + b" " * dispute_file.MAX_FILE_BYTES,
    "nested too deeply": lambda _: b"[" * 100_000,
    "does not say": lambda _: b"[]",
    "twice": lambda content: content.replace(b'"round":', b'"round": "main-1", "round":', 1),
    "newer": lambda content: content.replace(b'"version": 1', b'"version": 2'),
}


@pytest.mark.parametrize(("cause", "spoil"), UNREADABLE.items(), ids=UNREADABLE)
def test_what_is_no_dispute_file_is_refused_with_the_cause(file, cause, spoil):
    file.write_bytes(spoil(file.read_bytes()))
    assert cause in run("dispute", "check", file, status=2).stderr.replace(str(file), "")
    assert standalone(file) == 2


def test_the_standalone_checker_runs_alone_and_imports_only_cryptography(file, tmp_path):
    run("dispute", "checker", "-o", script := tmp_path / "check_dispute.py")
    imported = set()
    for node in ast.walk(ast.parse(script.read_text(), feature_version=(3, 9))):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            imported.add((getattr(node, "module", None) or node.names[0].name).partition(".")[0])
    assert imported - sys.stdlib_module_names == {"cryptography"}
    assert "PASSED" in subprocess.check_output([sys.executable, "-I", script, file], text=True)


def test_the_documented_shuffle_is_that_of_both_checkers():
    page = (Path(__file__).parents[2] / "docs" / "reference" / "dispute-file.md").read_text(encoding="utf-8")
    assert f"`{' '.join(shuffle.deal(PACK, bytes(32), '', 10))}`" in page
    for number in range(40):  # so large a deck skips a word in most shuffles
        seed = bytes([number]) * 32
        dealt = check_dispute.shuffled({"decks": 8, "jokers": 16}, seed, "é")
        assert tuple(dealt) == shuffle.deal(fresh_deck(8, 16), seed, "é", 432)
