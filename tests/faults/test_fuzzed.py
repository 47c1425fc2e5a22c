"""The fuzzer's targets hold on their seeds and notice a planted fault, and what they found stays mended."""

import json
import re
from string import ascii_letters

import pytest

from housebook.audit.chain import places
from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.feed import chain as feed
from housebook.audit.log import cosigned_heads, encoding
from housebook.audit.log.cosignatures import WitnessKey
from housebook.audit.log.entries import KINDS
from housebook.audit.log.notes import MAX_NOTE_BYTES
from housebook.audit.log.policy import Policy
from housebook.compliance.register.files import RegisterFiles
from housebook.engine import notation
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.floor import head_copy, sheet_rounds
from housebook.floor.credentials import Credentials
from housebook.floor.mirror.copy import Copy
from housebook.floor.retirement import Retirement
from housebook.games import by_hand
from housebook.games.table import GAMES
from housebook.reconcile import payouts, seats
from housebook.rules import loader
from housebook.rules.form.draft import Draft
from support.forgery import spelled
from support.fuzzing import disputes, logs, typed
from support.fuzzing.mutations import Mutator, reshaped
from support.fuzzing.targets import TARGETS
from support.refusals import refused


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_on_its_seeds_and_on_some_changes_to_them(name):
    target, mutator = TARGETS[name], Mutator(0)
    seeds = target.seeds()
    for seed in seeds:
        # A time is refused as a checkpoint, and a writer is refused beside a later head.
        (target.run if name in ("values", "side_files") else target.check)(seed)
    count = 3 if name in ("log", "recording", "form") else 12
    changed = {reshaped(target, mutator, mutator.random.choice(seeds)) for _ in range(count)}
    assert changed - {None, *seeds}
    for data in changed - {None}:
        target.run(data)


def test_the_seeds_hold_every_kind_of_entry_and_every_game():
    entries = list(map(json.loads, logs.entry_texts()))
    assert {entry["kind"] for entry in entries} >= set(KINDS.values())
    in_disputes = [json.loads(json.loads(file)["rules"]) for file in disputes.dispute_seeds()]
    assert {rules["game"] for rules in in_disputes} == set(GAMES)
    assert {rules.get("dealt") for rules in in_disputes} == {None, "by_hand"}


def crash(*_):
    raise KeyError("planted")


PLANTED = {
    "rules": (loader, "as_yaml", lambda real: lambda rules: real(rules).replace("seats: 3", "seats: 2")),
    "cards": (notation, "write_cards", lambda real: lambda cards, language: real(cards[::-1], language)),
    "dispute": (check_dispute, "root_of", lambda _: lambda *_: b""),
    "signed_dispute": (check_dispute, "shuffled", lambda real: lambda *args: real(*args)[::-1]),
    "entries": (encoding, "encode", lambda real: lambda entry: real(entry) + b" "),
    "log": ("housebook.audit.verification.segment_checks", "recompute_result", lambda _: crash),
    "rows": (
        payouts.Payouts,
        "_count",
        lambda real: lambda self, *args: setattr(self._report, "overpaid", 1) or real(self, *args),
    ),
    "workbook": (seats, "letters", lambda _: crash),
    "profile": ("housebook.compliance.profile", "_automatic", lambda _: crash),
    "values": (typed, "read_amount", lambda real: lambda *args: real(*args) + 1),
    "witnesses policy": (
        Policy,
        "quorum_time",
        lambda _: lambda _self, times: max(times.values(), default=0),
    ),
    "witnesses note": (WitnessKey, "time_of", lambda _: lambda *_: 1),
    "witnesses cosigned": (cosigned_heads, "worth_keeping", lambda real: lambda heads: real(heads[:-1])),
    "witnesses replies": (WitnessKey, "time_of", lambda _: lambda *_: 1),
    "followers replies": (Copy, "commit", lambda real: lambda self, _note, sealed: real(self, "", sealed)),
    "followers cursor": (feed, "holds", lambda _: lambda *_: False),
    "side_files passwords": (Credentials, "matches", lambda _: lambda *_: True),
    "side_files head": (head_copy, "lost_head", lambda _: lambda *_: None),
    "side_files marker": (Retirement, "marker", lambda _: lambda _: None),
    "side_files list": (places, "note_earlier_log", lambda _: lambda *_: None),
    "side_files register": (RegisterFiles, "_ids", lambda real: lambda self: {*sorted(real(self))[:4]}),
    "recording requests": (by_hand, "known_upcard", lambda _: lambda *_: "As"),
    "recording sheet": (sheet_rounds, "_text", lambda real: lambda money, units: real(money, 2 * units)),
    "form": (Draft, "_merged", lambda real: lambda self, below, above, keys: real(self, above, below, keys)),
}


def test_a_fault_is_planted_for_every_target():
    assert {planted.split()[0] for planted in PLANTED} == set(TARGETS)


@pytest.mark.parametrize("planted", PLANTED)
def test_a_target_notices_a_planted_fault(planted, monkeypatch):
    (name, _, reader), (owner, function, spoil) = planted.partition(" "), PLANTED[planted]
    seeds = [seed for seed in TARGETS[name].seeds() if seed.startswith(reader.encode())]
    if isinstance(owner, str):
        monkeypatch.setattr(f"{owner}.{function}", spoil(None))
    else:
        monkeypatch.setattr(owner, function, spoil(getattr(owner, function)))
    with pytest.raises(KeyError if name in ("workbook", "profile") else AssertionError):
        for seed in seeds:
            TARGETS[name].run(seed)


def test_no_time_anywhere_in_an_entry_can_be_a_day_that_does_not_exist():
    tried = set()
    for text in logs.entry_texts():
        for found in re.finditer(rb'"(\w+)":"(\d{4}-\d\d-\d\d)T', text):
            changed = text[: found.start(2)] + b"2026-02-30" + text[found.end(2) :]
            with pytest.raises(Refusal, match=r"day .*range"):
                encoding.decode(changed)
            assert encoding.decode_all([changed]) is None
            tried.add(found[1])
    assert tried >= {b"time", b"at", b"since", b"until", b"due", b"dealt_at", b"expires"}


def test_a_change_carried_over_under_another_id_is_read_by_every_command():
    entries = list(map(json.loads, logs.log_seeds()[1].split(b"\n")))
    changes = entries[1]["carried"]["changes"]
    changes["C77"] = changes.pop(next(name for name in changes if name.startswith("C")))
    del changes["C77"]["proposal"]["at"]
    logs.check_log(b"\n".join(map(spelled, entries)), logs.READERS)


def test_meters_of_a_log_that_never_stored_a_tables_rules_are_refused_in_words():
    entries = map(json.loads, logs.log_seeds()[3].split(b"\n"))
    lacking = [it | {"rules": "0" * 64} if it["kind"] == "rules.stored" else it for it in entries]
    logs.check_log(b"\n".join(map(spelled, lacking)), ["meter list", "change show A1"])


@pytest.mark.parametrize("reader", ["passwords", "key", "marker", "progress"])
def test_a_file_beside_the_log_that_is_nested_too_deeply_is_only_damaged(reader):
    TARGETS["side_files"].run(reader.encode() + b'\n{"deep":' + b"[" * 1500 + b"]" * 1500 + b"}")


@pytest.mark.parametrize(
    ("old", "new"),
    [(rb'"seats":\[{"ante".*?\],"seq"', b'"seats":[],"seq"'), (rb'"position":0,', b'"position":9,')],
)
def test_a_signed_round_with_no_seats_or_a_card_out_of_place_fails_both_checkers(old, new):
    for seed in disputes.signed_dispute_seeds():
        changed = re.sub(old, new, seed, count=1)
        passed, codes = disputes.both_checkers(disputes.signed(*changed.split(b"\n")))
        assert codes and not passed


def test_an_amount_in_a_forged_currency_is_written_short():
    assert [Currency("USD", it).text(-5) for it in (8, 9, 2**31, -1)] == [
        "-0.00000005",
        "-5e-9",
        "-5e-2147483648",
        "-5e1",
    ]


def test_a_dispute_file_without_its_prize_fails_both_checkers():
    files = [json.loads(seed) for seed in TARGETS["dispute"].seeds() if b"prize.proposed" in seed]
    assert files
    for file in files:
        kinds = [json.loads(it["entry"])["kind"] for it in file["entries"]]
        del file["entries"][kinds.index("prize.proposed") :]
        assert disputes.both_checkers(json.dumps(file).encode()) == (False, {"entry_missing"})


@pytest.mark.parametrize("part", ["passwords", "tokens", "factors"])
@pytest.mark.parametrize("damage", ["²", "1", "AAAAAAAA", "A" * 33])
def test_a_damaged_hash_or_key_in_the_password_file_signs_nobody_in(part, damage):
    name, _, text = next(it for it in TARGETS["side_files"].seeds() if it.startswith(b"passwords")).partition(
        b"\n"
    )
    held = json.loads(text)
    assert held[part]
    held[part] = {
        key: it | {"secret": damage} if part == "factors" else damage for key, it in held[part].items()
    }
    TARGETS["side_files"].run(name + b"\n" + json.dumps(held).encode())


def test_a_waiting_sign_in_with_the_last_number_is_damage():
    seed = next(it for it in TARGETS["side_files"].seeds() if b'"unlogged"' in it)
    with refused("bad_credentials_file"):
        TARGETS["side_files"].check(re.sub(rb'"number": ?\d+', b'"number":%d' % (2**53 - 1), seed))


@pytest.mark.parametrize("damage", [b"\0" * 7, b"\x81\x8d\n", b"\xff\0\xd8"])
def test_a_damaged_list_of_earlier_logs_is_refused_and_never_overwritten(tmp_path, damage):
    new, old = files = [tmp_path / name / "casino.db" for name in ("new", "old")]
    for log in files:
        log.parent.mkdir()
        log.touch()
    (listed := new.with_name(places.LIST_NAME)).write_bytes(content := "../é\n".encode() + damage)
    with pytest.raises(Refusal, match="not plain text"):
        places.note_earlier_log(new, old)
    assert listed.read_bytes() == content


def with_spare_bits_set(line):
    alphabet = ascii_letters.swapcase() + "0123456789+/"
    return f"{line[:-2]}{alphabet[alphabet.index(line[-2]) + 1]}="


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        (lambda own: own, True),
        (lambda own: "— witness AAAAAAAA", True),
        (lambda own: "— witness !!!!!!!!", False),
        (lambda own: "— witness AA==", False),
        (lambda own: "— wit+ness AAAAAAAA", False),
        (lambda own: "— wit\0ness AAAAAAAA", False),
        (lambda own: "— witness " + "A" * MAX_NOTE_BYTES, False),
        (with_spare_bits_set, False),
    ],
)
def test_both_checkers_judge_a_further_signature_alike(line, passes):
    file = json.loads(disputes.dispute_seeds()[0])
    file["head"] += line(file["head"].splitlines()[-1]) + "\n"
    disputes.check_dispute_file(content := json.dumps(file).encode())
    assert dispute_file.check(content).ok == passes


def test_half_a_surrogate_pair_anywhere_in_a_dispute_file_leaves_a_verdict_that_can_be_shown():
    file = json.loads(disputes.dispute_seeds()[0])
    entries = [[{"entry": "\ud800", "proof": []}], [{"entry": "", "proof": ["\ud800"]}], [{"\ud800": 1}]]
    for change in [*({key: "main\ud800"} for key in (*file, "\ud800")), *({"entries": e} for e in entries)]:
        disputes.check_dispute_file(json.dumps(file | change).encode())


def test_the_script_does_not_deal_to_more_seats_than_a_table_has():
    rules, first, start, *rest = disputes.signed_dispute_seeds()[0].split(b"\n")
    crowded = spelled(json.loads(start) | {"seats": [0] * 100_000})
    with pytest.raises(ValueError, match="more seats"):
        check_dispute.check(json.loads(disputes.signed(rules, first, crowded, *rest)), None)
