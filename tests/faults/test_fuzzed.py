"""The fuzzer's targets hold on their seeds and notice a planted fault, and what they found stays mended."""

import json
import re
from string import ascii_letters

import pytest

from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log import encoding
from housebook.audit.log.notes import MAX_NOTE_BYTES
from housebook.engine import notation
from housebook.engine.errors import Refusal
from housebook.reconcile import payouts, seats
from housebook.rules import loader
from support import fuzzing
from support.forgery import spelled
from support.fuzzing import READERS, TARGETS, Mutator, reshaped


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_on_its_seeds_and_on_some_changes_to_them(name):
    target, mutator = TARGETS[name], Mutator(0)
    seeds = target.seeds()
    for seed in seeds:
        (target.run if name == "values" else target.check)(seed)  # a time is refused as a checkpoint
    changed = {reshaped(target, mutator, seeds[at % len(seeds)]) for at in range(3 if name == "log" else 12)}
    assert changed - {None, *seeds}
    for data in changed - {None}:
        target.run(data)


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
    "values": (fuzzing, "read_amount", lambda real: lambda *args: real(*args) + 1),
}


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_notices_a_planted_fault(name, monkeypatch):
    seeds, (owner, function, spoil) = TARGETS[name].seeds(), PLANTED[name]
    if isinstance(owner, str):
        monkeypatch.setattr(f"{owner}.{function}", spoil(None))
    else:
        monkeypatch.setattr(owner, function, spoil(getattr(owner, function)))
    with pytest.raises(KeyError if name in ("workbook", "profile") else AssertionError):
        for seed in seeds:
            TARGETS[name].run(seed)


def test_no_time_anywhere_in_an_entry_can_be_a_day_that_does_not_exist():
    tried = set()
    for text in fuzzing.entry_texts():
        for found in re.finditer(rb'"(\w+)":"(\d{4}-\d\d-\d\d)T', text):
            changed = text[: found.start(2)] + b"2026-02-30" + text[found.end(2) :]
            with pytest.raises(Refusal, match="out of range"):
                encoding.decode(changed)
            assert encoding.decode_all([changed]) is None
            tried.add(found[1])
    assert tried >= {b"time", b"at", b"since", b"until", b"due", b"dealt_at", b"expires"}


def test_a_change_carried_over_under_another_id_is_read_by_every_command():
    entries = list(map(json.loads, fuzzing.log_seeds()[1].split(b"\n")))
    changes = entries[1]["carried"]["changes"]
    changes["C77"] = changes.pop(next(name for name in changes if name.startswith("C")))
    del changes["C77"]["proposal"]["at"]
    fuzzing.check_log(b"\n".join(map(spelled, entries)), READERS)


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
    file = json.loads(fuzzing.dispute_seeds()[0])
    file["head"] += line(file["head"].splitlines()[-1]) + "\n"
    fuzzing.check_dispute_file(content := json.dumps(file).encode())
    assert dispute_file.check(content).ok == passes


def test_half_a_surrogate_pair_anywhere_in_a_dispute_file_leaves_a_verdict_that_can_be_shown():
    file = json.loads(fuzzing.dispute_seeds()[0])
    entries = [[{"entry": "\ud800", "proof": []}], [{"entry": "", "proof": ["\ud800"]}], [{"\ud800": 1}]]
    for change in [*({key: "main\ud800"} for key in (*file, "\ud800")), *({"entries": e} for e in entries)]:
        fuzzing.check_dispute_file(json.dumps(file | change).encode())


def test_the_script_does_not_deal_to_more_seats_than_a_table_has():
    rules, first, start, *rest = fuzzing.signed_dispute_seeds()[0].split(b"\n")
    crowded = spelled(json.loads(start) | {"seats": [0] * 100_000})
    with pytest.raises(ValueError, match="more seats"):
        check_dispute.check(json.loads(fuzzing.signed(rules, first, crowded, *rest)), None)
