from base64 import b64decode
from functools import cache
from hashlib import sha256
from itertools import combinations_with_replacement

import pytest
from hypothesis import given
from hypothesis import strategies as st

from housebook.audit.log import merkle
from housebook.audit.log.reader import read
from support import reference_data
from support.casino import played


def literal_root(leaves):
    """RFC 6962, section 2.1, word for word."""
    if len(leaves) < 2:
        return sha256(b"\x00" + leaves[0] if leaves else b"").digest()
    split = 1
    while split * 2 < len(leaves):
        split *= 2
    return sha256(b"\x01" + literal_root(leaves[:split]) + literal_root(leaves[split:])).digest()


def grown(leaves, step=1):
    frontier = merkle.Frontier()
    for start in range(0, len(leaves), step):
        frontier = merkle.Frontier(frontier.size, frontier.peaks)
        frontier.extend([merkle.leaf_hash(leaf) for leaf in leaves[start : start + step]])
    return frontier


def test_the_published_roots_come_out():
    vectors = reference_data.load("rfc6962.json")["roots"]
    leaves = [bytes.fromhex(leaf) for leaf in vectors["leaves"]]
    (roots,) = (value for key, value in vectors.items() if key.startswith("root"))
    assert [merkle.leaf_hash(leaf).hex() for leaf in leaves] == vectors["leaf_hashes"]
    assert [grown(leaves[:size]).root().hex() for size in range(len(leaves) + 1)] == roots


def test_the_published_proofs_lead_to_their_roots():
    cases = reference_data.load("rfc6962.json")["valid_inclusion_proofs_base64"]
    assert cases
    for case in cases:
        path = [b64decode(node) for node in case["proof"] or ()]
        root = merkle.root_from_proof(case["leafIdx"], case["treeSize"], b64decode(case["leafHash"]), path)
        assert root == b64decode(case["root"])


@given(st.integers(0, 200), st.integers(1, 70))
def test_a_tree_grown_in_any_steps_has_the_literal_root(size, step):
    leaves = [b"%d" % n for n in range(size)]
    assert grown(leaves, step).root() == literal_root(leaves)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 8, 13])
def test_a_proof_holds_for_its_own_leaf_and_place_only(size):
    leaves = [b"%d" % n for n in range(size)]
    root = literal_root(leaves)
    for index, leaf in enumerate(map(merkle.leaf_hash, leaves)):
        path = merkle.inclusion_proof(
            index, size, lambda up, at: literal_root(leaves[at << up : at + 1 << up])
        )
        holds_at = [at for at in range(-1, size + 1) if merkle.root_from_proof(at, size, leaf, path) == root]
        assert holds_at == [index]
        assert merkle.root_from_proof(index, size, bytes(32), path) != root
        assert merkle.root_from_proof(index, size, leaf, [*path, root]) is None


def test_a_log_signs_the_literal_root_of_its_entries_and_proves_every_earlier_one(tmp_path):
    def check(log):
        texts = [row.text for row in log.rows("1")]
        assert log.head.root == literal_root(texts)
        for seq, text in enumerate(texts):
            assert (
                merkle.root_from_proof(seq, len(texts), merkle.leaf_hash(text), log.proof(seq))
                == log.head.root
            )
            assert log.root_at(seq + 1) == literal_root(texts[: seq + 1])
        return len(texts)

    assert read(played(tmp_path / "t.db", rounds=70), check) > 200


def literal_proof(old, root_of, start, end, whole=True):
    """SUBPROOF of RFC 6962, section 2.1.2, word for word, over leaves [start, end)."""
    if old == end - start:
        return [] if whole else [root_of(start, end)]
    split = 1
    while split * 2 < end - start:
        split *= 2
    if old <= split:
        return [*literal_proof(old, root_of, start, start + split, whole), root_of(start + split, end)]
    return [*literal_proof(old - split, root_of, start + split, end, False), root_of(start, start + split)]


@cache
def root_of(start, end):
    return literal_root([b"%d" % n for n in range(start, end)])


def node(level, index):
    return root_of(index << level, index + 1 << level)


def test_consistency_proofs_are_the_literal_ones_for_every_pair_of_sizes_up_to_200():
    for new in range(1, 201):
        assert merkle.consistency_proof(0, new, node) == []
        for old in range(1, new + 1):
            proof = merkle.consistency_proof(old, new, node)
            assert proof == literal_proof(old, root_of, 0, new)
            assert merkle.is_consistent(old, root_of(0, old), new, root_of(0, new), proof)


def test_a_consistency_proof_fails_with_any_hash_changed_added_or_left_out():
    for old, new in combinations_with_replacement(range(1, 20), 2):
        first, last, proof = root_of(0, old), root_of(0, new), merkle.consistency_proof(old, new, node)
        spoiled = [[*proof, last], [first, *proof]]
        for at in range(len(proof)):
            spoiled += [[*proof[:at], *instead, *proof[at + 1 :]] for instead in ([], [bytes(32)])]
        assert not any(merkle.is_consistent(old, first, new, last, other) for other in spoiled)
        assert not merkle.is_consistent(old, bytes(32), new, last, proof)
        assert not merkle.is_consistent(old, first, new, bytes(32), proof)
        assert merkle.is_consistent(new, last, old, first, proof) == (old == new)


def test_a_consistency_proof_reads_few_nodes_of_a_huge_tree():
    asked = []
    proof = merkle.consistency_proof(10**12 + 1, 2**50 - 1, lambda *at: asked.append(at) or bytes(32))
    assert len(proof) <= 51
    assert len(asked) <= 100


def test_a_log_proves_that_each_of_its_heads_extends_the_earlier_ones(tmp_path):
    def check(log):
        size = log.head.size
        for old, new in [(1, size), (63, 64), (64, 129), (100, 200), (size - 1, size), (size, size)]:
            proof = log.consistency_proof(old, new)
            assert merkle.is_consistent(old, log.root_at(old), new, log.root_at(new), proof)

    read(played(tmp_path / "t.db", rounds=70), check)
