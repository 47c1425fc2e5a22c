"""Keys and a witness policy, as they reach a phone: in a message, quoted and wrapped."""

import json
import textwrap
from random import Random

import pytest

from housebook.audit.log.notes import Signer
from housebook.audit.log.policy import policy_from
from housebook.engine.errors import Refusal
from housebook.present.disputes.checker_page import _policy_json
from support.checker_page import choose, steps
from support.rounds import shipped
from support.signed_rounds import SIGNER, random_round, signed_file
from support.witness import Cosigning

KEY, OTHER_KEY = str(SIGNER.verifier), str(Signer("housebook/other", bytes(range(1, 33))).verifier)
LAB, LAB2, STATE = map(Cosigning, ("lab", "lab2", "state"))
POLICY = f"""# The witness group that we trust, and its quorum
log {KEY}
witness lab {LAB.key} https://lab.example/witness
witness lab2 {LAB2.key}
# witness retired {Cosigning("retired").name}
witness state {STATE.key} https://state.example
group labs any lab lab2
group both all labs state
quorum both
"""


def read(page, texts):
    """What the page makes of each text, or the code with which it refuses it."""
    script = "(texts) => Promise.all(texts.map((it) => readPasted(it).catch(({ code }) => String(code))))"
    return page.evaluate(script, texts)


def wrapped(text, width, indent=""):
    lines = (textwrap.wrap(line, width, break_on_hyphens=False) for line in text.splitlines())
    return "\r\n".join(indent + part for parts in lines for part in parts)


def test_a_key_is_found_however_a_message_carried_it(page):
    texts = [
        *(f"{KEY[:at]}\n{KEY[at:]}" for at in range(len(KEY))),
        f"\u201c{KEY}\u201d",
        f"Hello, our key is:{KEY}. Regards",
        f"\xa0{KEY[:20]}\u200b{KEY[20:50]}\xad{KEY[50:]} ",
        wrapped(KEY, 30, "> > "),
    ]
    assert read(page, texts) == [{"keys": [KEY], "policy": None}] * len(texts)
    assert read(page, [f"Old: {OTHER_KEY}\nNew: {KEY}"])[0]["keys"] == [OTHER_KEY, KEY]


def test_a_damaged_key_or_the_files_own_is_refused(page):
    file = signed_file(shipped("oasis"), random_round(Random(1), shipped("oasis")))
    texts = ["hello", KEY[1:], KEY[:-1], f"{KEY[:-3]} Regards", f"{OTHER_KEY} {KEY[:-1]}", json.dumps(file)]
    texts += [KEY.ljust(70_000)]
    assert read(page, texts) == ["bad_key"] * len(texts)


def test_a_policy_is_read_as_the_command_reads_it_however_it_was_wrapped(page):
    texts = [
        POLICY,
        f"Here is the witness policy:\n\u201c{POLICY.strip()}\u201d\nAsk us if the quorum is unclear.",
        POLICY.replace(" ", "\xa0 "),
        " ".join(line for line in POLICY.splitlines() if line[0] != "#"),
        *(wrapped(POLICY, width, "> ") for width in (9, 14, 20, 33, 72)),
    ]
    expected = {"keys": [], "policy": json.loads(json.dumps(_policy_json(policy_from(POLICY))))}
    assert read(page, texts) == [expected] * len(texts)


def test_a_line_break_in_any_word_never_gives_another_policy(page):
    ending = "group labs 2 lab lab2 state\nquorum lab2"
    whole = f"witness lab {LAB.key}\nwitness lab2 {LAB2.key}\nwitness state {STATE.key}\n{ending}"
    broken = [f"{whole[:at]}\n{whole[at:]}" for at in range(whole.index("quorum"), len(whole))]
    broken += [f"{POLICY[:at]}\n{POLICY[at:]}" for at in range(POLICY.index("group labs"), len(POLICY))]
    right = read(page, [whole, POLICY])
    assert [it for it in read(page, broken) if it not in [*right, "bad_policy"]] == []


def test_a_policy_that_the_command_refuses_is_refused(page):
    faults = [
        ("quorum both", ""),
        ("quorum both", "quorum nobody"),
        ("quorum both", "quorum both\nquorum lab"),
        ("any lab lab2", "any lab lab"),
        ("any lab lab2", "any lab lab3"),
        ("any lab lab2", "3 lab lab2"),
        ("any lab lab2", "0 lab lab2"),
        ("all labs state", "all labs state lab"),
        (str(LAB2.key), str(LAB.key)),
        ("witness lab2", "witness lab"),
        ("witness lab2", "witnes lab2"),
    ]
    texts = [POLICY.replace(*fault) for fault in faults]
    for text in texts:
        with pytest.raises(Refusal):
            policy_from(text)
    assert read(page, texts) == ["bad_policy"] * len(texts)


def test_a_pasted_policy_is_applied_and_never_replaces_the_pages_own(opened, tmp_path):
    rules, page = shipped("oasis"), opened()
    file = signed_file(rules, random_round(Random(1), rules))
    page.tap("#key-label")
    page.fill("#key", POLICY)
    page.get_by_text("Keys of the casino: 1. Witnesses: 3.").wait_for()
    assert (choose(page, file)[0], steps(page)["witnesses"]) == ("failed", "failed")
    cosigned = file | {"head": file["head"] + LAB2.line(file["head"]) + STATE.line(file["head"])}
    assert "checks out" in choose(page, cosigned)[1] and steps(page)["witnesses"] == "proved"

    (fixed := tmp_path / "policy").write_text(f"witness lab {LAB.key}\nquorum lab\n")
    page = opened("--policy", fixed)
    page.tap("#key-label")
    for pasted, verdict in ((POLICY, "cannot"), (KEY, "failed")):
        page.fill("#key", pasted)
        assert choose(page, cosigned)[0] == verdict
