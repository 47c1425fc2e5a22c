"""Policy files and cosignatures, by C2SP tlog-policy and tlog-cosignature."""

from base64 import b64decode, b64encode
from itertools import combinations

import pytest

from housebook.audit.log import cosigned_heads, merkle
from housebook.audit.log.cosignatures import MAX_CLOCK_SKEW_SECONDS, WitnessKey
from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.notes import Head, Signer, Verifier, open_checkpoint
from housebook.audit.log.policy import MAX_POLICY_BYTES, MAX_POLICY_FAULTS, MAX_WITNESSES, policy_from
from housebook.engine.errors import Refusal
from housebook.server.witnesses.client import request_body
from support import reference_data
from support.witness import Cosigning, policy_text

LOG = Signer("housebook/test", bytes(32))
NOW = 1_800_000_000
A, B, C = map(Cosigning, "abc")


def head(size=5):
    return LOG.sign(str(Head("housebook/test", size, bytes(32))))


def faults(text):
    with pytest.raises(Refusal) as refused:
        policy_from(text, "p")
    return refused.value.message.splitlines()


def test_the_exchange_with_a_stock_witness_verifies_and_our_requests_have_its_form():
    recorded = reference_data.load("witness.json")
    policy = policy_from(f"log {recorded['log_key']}\nwitness w {recorded['witness_key']}\nquorum w\n")
    assert str(policy.witnesses[0].key) == recorded["witness_key"]
    heads = {}
    for exchange in recorded["exchanges"]:
        lines, _, note = exchange["request"].partition("\n\n")
        first, *hashes = lines.split("\n")
        old, proof = int(first.removeprefix("old ")), list(map(b64decode, hashes))
        assert request_body(old, proof, CosignedHead.parse(note).note) == exchange["request"].encode()
        new = open_checkpoint(note, policy.logs[0])
        heads[new.size] = new.root
        if old:
            holds = merkle.is_consistent(old, heads[old], new.size, new.root, proof)
            assert holds == (exchange["status"] == 200)
        if exchange["status"] == 200:
            assert policy.check(note + exchange["reply"], NOW).has_quorum
            assert not policy.check(head() + exchange["reply"], NOW).has_quorum


def test_nested_groups_are_met_by_exactly_the_sets_that_the_specification_says():
    names = ["X1", "X2", "X3", "Y1", "Y2", "Y3"]
    witnesses = {name: Cosigning(name) for name in names}
    text = "".join(f"witness {name} {it.key}\n" for name, it in witnesses.items())
    policy = policy_from(f"{text}group X 2 X1 X2 X3\ngroup Y any Y1 Y2 Y3\ngroup both all X Y\nquorum both\n")
    for some in (some for count in range(7) for some in combinations(names, count)):
        note = head() + "".join(witnesses[name].line(head(), NOW) for name in some)
        expected = sum(name[0] == "X" for name in some) >= 2 and any(name[0] == "Y" for name in some)
        assert policy.check(note, NOW).has_quorum == expected


def test_a_quorum_is_as_old_as_the_oldest_cosignature_that_it_needs():
    note = head() + A.line(head(), 10) + B.line(head(), 30) + C.line(head(), 20)
    times = [policy_from(policy_text(A, B, C, need=need)).check(note, NOW).quorum_time for need in (1, 2, 3)]
    assert times == [30, 20, 10]


def test_one_witness_never_counts_twice():
    policy = policy_from(policy_text(A, B, need=2))
    again = A.line(head(), NOW) * 2 + A.line(head(), NOW - 1)
    signed = b64decode(A.line(head(), NOW).split()[2])
    as_b = f"— b.example {b64encode(policy.witnesses[1].key.key_id + signed[4:]).decode()}\n"
    witnessed = policy.check(head() + again + as_b, NOW)
    assert (witnessed.times, list(witnessed.rejected), witnessed.has_quorum) == ({"a": NOW}, ["b"], False)


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        (A.line(head(), NOW + MAX_CLOCK_SKEW_SECONDS), True),
        (A.line(head(), NOW + MAX_CLOCK_SKEW_SECONDS + 1), False),
        (A.line(head(), 2**64 - 1), False),
        (A.line(head(), 0), False),
        (A.line(head(6), NOW), False),
        (A.line(head(), NOW)[:-9] + "\n", False),
        (B.line(head(), NOW), False),
    ],
)
def test_only_a_sound_cosignature_counts(line, counts):
    assert policy_from(policy_text(A)).check(head() + line, NOW).has_quorum == counts


def test_every_fault_is_named_with_its_line():
    renamed = WitnessKey("other", WitnessKey.parse(A.key).public)
    lines = {
        f"witness a {A.key}": None,
        f"witness a {B.key}": "line 1 has already defined 'a'",
        f"witness twin {renamed}": "line 1 has the same public key",
        f"witness none {C.key}": "'none' is kept",
        f"witness plain {LOG.verifier}": "it has type 0x01",
        f"witness typo {C.key[:-2]}AA": "with an id that fits",
        f"log {C.key}": "of type 0x01",
        f"log {Verifier('x', renamed.public)}": "line 1 has the same public key",
        "group early any late": "no earlier line defines the member 'late'",
        "group self any self": "no earlier line defines the member 'self'",
        "group nobody any none": "the member 'none'",
        "group empty all": "write it as `group",
        "group many 2 a": "from 1 to 1, not '2'",
        "group again any a": "already a member on line 13",
        "group zero 0 twin": "not '0'",
        "Witness x": "not 'Witness'",
        "witness\x0cx": "U+000C",
        "quorum missing": "no earlier line defines the witness or group 'missing'",
        "quorum a": "line 18 has already given the quorum",
        "quorum a # why": "A comment takes a line of its own",
    }
    expected = [(number, words) for number, words in enumerate(lines.values(), 1) if words]
    for fault, (number, words) in zip(faults("\n".join(lines)), expected, strict=True):
        assert fault.startswith(f"p:{number}: ") and words in fault
    assert faults("") == ["p: it has no `quorum NAME` line."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_policy_means_the_same_however_it_was_saved(encoding, ending):
    clean = "# Zürich\n\n" + policy_text(A, B, need="any")
    saved = clean.replace(" ", " \t").replace("\n", f" {ending}  ").rstrip().encode(encoding)
    assert policy_from(saved)[1:] == policy_from(clean)[1:]


def test_a_policy_is_refused_past_its_limits():
    many = [Cosigning(f"w{n}") for n in range(MAX_WITNESSES + 1)]
    assert len(policy_from(policy_text(*many[1:]).ljust(MAX_POLICY_BYTES)).witnesses) == MAX_WITNESSES
    assert "at most 32 witnesses" in faults(policy_text(*many))[0]
    assert "64 KiB" in faults(policy_text(A).ljust(MAX_POLICY_BYTES + 1))[0]
    assert faults("quorum none\n" + "x\n" * 25)[MAX_POLICY_FAULTS:] == ["p: 5 more faults are not listed."]


def test_the_largest_head_of_every_set_of_witnesses_is_kept_and_the_file_stays_small(tmp_path):
    log = tmp_path / "t.db"
    for size in range(1, 61):
        signers = [A, B, C] if size == 3 else [A, B] if size < 10 else [A]
        for witness in signers:
            cosigned_heads.keep(log, [head(size) + witness.line(head(size))])
    kept = [(it.head.size, len(it.cosigners)) for it in cosigned_heads.load(log)]
    assert kept == [(60, 1), (59, 1), (9, 2), (8, 2), (3, 3)]


def test_the_kept_heads_have_limits(tmp_path):
    log, limit = tmp_path / "t.db", cosigned_heads.MAX_COSIGNED_HEADS
    cosigned_heads.keep(log, [head(n) + Cosigning(f"w{n}").line(head(n)) for n in range(1, limit + 9)])
    assert [it.head.size for it in cosigned_heads.load(log)] == list(range(limit + 8, 8, -1))
    file = cosigned_heads.file_of(log)
    file.write_bytes(file.read_bytes().rjust(cosigned_heads.MAX_COSIGNED_BYTES))
    assert len(cosigned_heads.load(log)) == limit
    file.write_bytes(file.read_bytes() + b" ")
    with pytest.raises(Refusal, match="over 4 MiB"):
        cosigned_heads.load(log)
