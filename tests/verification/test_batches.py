"""Rows are checked a batch at a time, for speed. That must miss nothing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from housebook.audit.log.encoding import MAX_ENTRY_BYTES, decode, decode_all
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from support.forgery import forging, tamper


@pytest.fixture(scope="module")
def texts(original):
    return read(original, lambda log: [row.text for row in log.rows("seq < 40")])


def one_by_one(texts):
    try:
        return [decode(text) for text in texts]
    except Refusal:
        return None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"{", b"{ "),
        (b"03-01", b"02-31"),
        (b'"by":"', b'"by":"\\u0000'),
        (b'"by":"', b'"by":"\xff'),
        (b'"v":1', b'"v":1,"v":1'),
        pytest.param(b'"by":"', b'"by":"' + b"x" * MAX_ENTRY_BYTES, id="too long"),
    ],
)
def test_a_batch_is_refused_for_each_fault_that_one_entry_is(texts, old, new):
    assert decode_all(texts) == one_by_one(texts) is not None
    edited = [*texts[:-1], texts[-1].replace(old, new, 1)]
    assert decode_all(edited) is one_by_one(edited) is None


@settings(max_examples=200)
@given(st.integers(0, 39), st.integers(0, 10_000), st.sampled_from([b"", b"0", b"a", b" ", b'"', b"\\\\"]))
def test_a_batch_reads_as_its_entries_do_after_any_small_edit(texts, which, place, byte):
    edited, place = list(texts), place % len(texts[which])
    edited[which] = texts[which][:place] + byte + texts[which][place + 1 :]
    assert decode_all(edited) == one_by_one(edited)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("entry = CAST(entry AS BLOB)", "not_text"),
        ("leaf = zeroblob(32)", "entry_altered"),
        ("kind = 'round.voided'", "index_mismatch"),
        ("subject = CAST(subject AS BLOB)", "index_mismatch"),
        ("subject = CAST(x'ff' AS TEXT)", "index_mismatch"),
        ("time = '2020'", "index_mismatch"),
        ("request = 'r1'", "index_mismatch"),
    ],
)
def test_one_wrong_column_in_a_batch_is_found_at_its_entry(log, change, code):
    tamper(log, f"UPDATE entries SET {change} WHERE seq = 450")
    assert [(finding.code, finding.seq) for finding in verify(log).findings] == [(code, 450)]


def test_a_batch_is_refused_if_a_line_break_moves_from_one_entry_to_the_next(texts):
    assert decode_all([texts[0] + b"\n", texts[1]]) is None
    assert decode_all([texts[0], b"\n" + texts[1]]) is None
    assert decode_all([texts[0] + b"\n" + texts[1]]) is None


def test_a_round_that_is_replayed_later_has_its_findings_in_their_place(log):
    with forging(log) as entries:
        ends = [entry for entry in entries if entry["kind"] == "round.settled"][:3]
        ends[0]["result"]["seats"][0]["net"] += 1
        ends[1]["by"] = "dealer"
        ends[2]["result"]["seats"][0]["net"] += 1
    codes = ["payout_mismatch", "wrong_role", "payout_mismatch"]
    due = [(code, end["seq"], end["round"]) for code, end in zip(codes, ends, strict=True)]
    found = [(finding.code, finding.seq, finding.round) for finding in verify(log).findings]
    assert [finding for finding in found if finding[0] in codes] == due
