"""A few answers that other people published, so that every clone checks itself against the outside."""

from base64 import b64decode
from itertools import combinations_with_replacement

import pytest

from housebook.audit.log import merkle
from housebook.audit.log.notes import Verifier
from housebook.engine.cards import RANKS
from housebook.engine.ranking import strength
from support import reference_data


def test_merkle_roots():
    """From testonly/constants.go of github.com/transparency-dev/merkle (Apache-2.0)."""
    leaves = [
        "",
        "00",
        "10",
        "2021",
        "3031",
        "40414243",
        "5051525354555657",
        "606162636465666768696a6b6c6d6e6f",
    ]
    roots = {
        0: "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        3: "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
        8: "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
    }
    for size, root in roots.items():
        frontier = merkle.Frontier()
        frontier.extend([merkle.leaf_hash(bytes.fromhex(leaf)) for leaf in leaves[:size]])
        assert frontier.root().hex() == root


def test_an_inclusion_proof():
    """From the test data of the same repository."""
    leaf, root, *path = map(
        b64decode,
        [
            "QnGia+DYqE8L1UyMMC58s6O10fpngKQLzOKHNHfatlg=",
            "XcnaeacGWamtVZy3Ad7ZoqudgjqtL0lgz+Nw7/RgQyg=",
            "vBoGQ7EuTS18d5GPROD095qDi2z57FtcKD4fTYhZnms=",
            "yoVOoSjtBQtBs1/8G4e46yveRh6eO1WW7Oa51ZdaCuA=",
            "037kGJdt2VdTwcc4Yrk5j6Kiz5tP8P3+izDNlSCWFLc=",
        ],
    )
    assert merkle.root_from_proof(5, 8, leaf, path) == root


def test_a_signed_note():
    """The example in signed-note.md of github.com/C2SP/C2SP (CC BY 4.0)."""
    key = Verifier.parse("example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k")
    signature = "Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM="
    text = "This is an example message.\n"
    assert key.open(f"{text}\n— example.com/foo {signature}\n") == text


def test_the_first_and_last_hand_of_each_category_have_cactus_kevs_numbers():
    """From the tests of github.com/charleskawczynski/PokerHandEvaluator.jl (MIT)."""
    published = {
        1: "Ac Kc Qc Jc Tc",
        10: "5c 4c 3c 2c Ac",
        11: "Ac Ah Ad As Ks",
        166: "2c 2h 2d 2s 3s",
        167: "Ac Ah Ad Ks Kc",
        322: "2c 2h 2d 3s 3c",
        323: "Ac Kc Qc Jc 9c",
        1599: "7c 5c 4c 3c 2c",
        1600: "Ac Kh Qd Js Td",
        1609: "5c 4h 3d 2s Ad",
        1610: "Ac Ah Ad Ks Qd",
        2467: "2c 2h 2d 4s 3d",
        2468: "Ac Ah Kd Ks Qs",
        3325: "3c 3h 2d 2s 4s",
        3326: "Ac Ah Kd Qs Js",
        6185: "2c 2h 5d 4s 3s",
        6186: "Ac Kh Qd Js 9s",
        7462: "7c 5h 4d 3s 2s",
    }
    strengths = set()
    for ranks in combinations_with_replacement(RANKS, 5):
        if len(set(ranks)) > 1:
            strengths.add(strength([rank + suit for rank, suit in zip(ranks, "cdhsc", strict=True)]))
        if len(set(ranks)) == 5:
            strengths.add(strength([rank + "s" for rank in ranks]))
    best_first = sorted(strengths, reverse=True)
    assert [best_first.index(strength(hand.split())) + 1 for hand in published.values()] == list(published)


def test_a_whole_set_that_is_missing_from_its_folder_is_a_failure(monkeypatch, tmp_path):
    monkeypatch.setattr(reference_data, "SHARED", tmp_path)
    with pytest.raises(pytest.fail.Exception, match="is missing"):
        reference_data.path("no-such-vectors.json")
