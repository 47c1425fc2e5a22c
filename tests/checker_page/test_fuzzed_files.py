"""The page has its own readers of JSON, notes and entries. It must pass just what `dispute check` passes."""

from contextlib import suppress
from time import monotonic

import pytest

from housebook.audit.disputes.dispute_file import MAX_DIGITS
from support.checker_page import our_verdict, verdicts
from support.fuzzing import disputes
from support.fuzzing.mutations import Mutator, reshaped

PIECES = [bytes([it]) for it in b'"\\{}[],:0-.eE \n\t\0\xff'] + [b"\\u0000", b"\\ud800", b"\xef\xbb\xbf", b""]


def mutated(mutator, target, data):
    """Mostly in its structure, and otherwise in a byte, before or after the house signs it."""
    chance, at = mutator.random, mutator.random.randrange(len(data))
    changed = reshaped(target, mutator, data) if chance.random() < 0.6 else None
    return changed or data[:at] + chance.choice(PIECES) + data[at + chance.randrange(2) :]


def disagreements(page, seconds):
    """An input that gives a new set of findings is mutated further. Returns the count of runs too."""
    mutator, targets = Mutator(1), (disputes.DISPUTE, disputes.SIGNED_DISPUTE)
    corpus = [(target, seed) for target in targets for seed in target.seeds()]
    seen, found, runs, end = set(), [], 0, monotonic() + seconds
    while not runs or monotonic() < end:
        batch = []
        for target, seed in mutator.random.choices(corpus, k=100):
            data = mutated(mutator, target, seed)
            with suppress(UnicodeError):
                file = data if target is disputes.DISPUTE else disputes.signed(*data.split(b"\n"))
                batch.append((target, data, file))
        runs += len(batch)
        for (target, data, file), theirs in zip(batch, verdicts(page, [it[2] for it in batch]), strict=True):
            ours = our_verdict(file)
            if (ours[0] == "passed") != (theirs[0] == "passed"):
                found.append((ours, theirs, file))
            elif (outcome := repr([sorted(ours[1]), sorted(theirs[1])])) not in seen:
                seen.add(outcome)
                corpus.append((target, data))
    return found, runs


@pytest.mark.parametrize("seconds", [0, pytest.param(600, marks=pytest.mark.slow)])
def test_the_page_and_the_command_pass_the_same_files(page, tmp_path, seconds):
    found, runs = disagreements(page, seconds)
    print(f"{runs:,} runs")
    for number, (_, _, file) in enumerate(found[:100]):
        (tmp_path / f"{number}.json").write_bytes(file)
    assert [it[:2] for it in found] == [], f"the files are in {tmp_path}"


@pytest.mark.parametrize(("digits", "verdict"), [(MAX_DIGITS, "passed"), (MAX_DIGITS + 1, "failed")])
def test_both_take_the_same_longest_number(page, digits, verdict):
    seed = next(it for it in disputes.SIGNED_DISPUTE.seeds() if b'"kind":"change.rejected"' in it)
    start, _, rest = seed.rpartition(b'"before":{"amount":')
    file = disputes.signed(
        *(start + b'"before":{"amount":' + b"1" * digits + rest.lstrip(b"0123456789")).split(b"\n")
    )
    assert our_verdict(file)[0] == verdicts(page, [file])[0][0] == verdict


def test_a_page_that_hashed_wrongly_would_be_noticed(page):
    page.evaluate("() => { crypto.subtle.digest = async () => new ArrayBuffer(32) }")
    assert disagreements(page, 0)[0]
