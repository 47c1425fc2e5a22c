"""Dispute files of seeded, banked, hand-dealt and cosigned rounds, before both of the checkers."""

import io
import json
from contextlib import redirect_stdout
from functools import cache

from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log import encoding, merkle
from housebook.audit.log.notes import Head
from housebook.audit.log.policy import policy_from
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.present.disputes.dispute_check import checked_json, checked_lines
from housebook.present.replies import encode_reply
from support.forgery import documents, spelled
from support.fuzzing.base import KEYS, Target, saved
from support.fuzzing.logs import entries_under_our_key, logs
from support.fuzzing.mutations import Mutator
from support.witness import Cosigning, policy_text

_WITNESSES = Cosigning("w1"), Cosigning("w2")
_POLICY = policy_from(policy_text(*_WITNESSES))
_COSIGNED_AT = 1_772_366_400


def both_checkers(content):
    with redirect_stdout(io.StringIO()):
        passed = check_dispute.main([str(saved("dispute.json", content))]) == 0
    try:
        checked = dispute_file.check(content)
    except Refusal as refusal:
        refusal.message.encode()
        return passed, {refusal.code}
    encode_reply(checked_json(checked)), list(checked_lines(checked))
    assert checked.ok != bool(checked.findings)
    return passed, {finding.code for finding in checked.findings}


def check_dispute_file(data):
    """Nobody signed the changes, so the two checkers agree entirely, and no new cosignature counts."""
    passed, codes = both_checkers(data)
    assert passed == (not codes), f"the standalone checker says {passed}, and ours finds {codes}"
    if passed:
        head, witnessed = json.loads(data)["head"], dispute_file.check(data, policy=_POLICY)
        encode_reply(checked_json(witnessed)), list(checked_lines(witnessed))
        assert witnessed.ok == all(it.line(head, _COSIGNED_AT) in head for it in _WITNESSES)


def check_signed_dispute(data):
    """Whatever the house signed, what passes ours passes the script, and the script passes no wrong deal."""
    passed, codes = both_checkers(signed(*data.split(b"\n")))
    wrong = codes & {"not_signed", "bad_signature", "rules_mismatch", "seed_mismatch", "card_mismatch"}
    assert not wrong if passed else codes, f"the standalone checker says {passed}, and ours finds {codes}"


def signed(rules, *texts):
    seqs = [seq if (seq := encoding.loosely(text).get("seq")) in range(1024) else 0 for text in texts]
    placed = dict(zip(map(int, seqs), texts, strict=True))
    leaves = [merkle.leaf_hash(placed.get(seq, b"")) for seq in range(max(placed, default=0) + 1)]
    tree = merkle.Frontier()
    nodes = {(level, index): node for level, index, node in tree.extend(leaves, 0)}
    proofs = [merkle.inclusion_proof(int(seq), tree.size, lambda *at: nodes[at]) for seq in seqs]
    file = {
        "format": dispute_file.FORMAT,
        "version": dispute_file.VERSION,
        "round": encoding.loosely(texts[1] if texts[1:] else b"").get("round"),
        "head": KEYS.signer().sign(str(Head(KEYS.origin, tree.size, tree.root()))),
        "rules": rules.decode(errors="replace"),
        "entries": [
            {"entry": text.decode(errors="replace"), "proof": [node.hex() for node in proof]}
            for text, proof in zip(texts, proofs, strict=True)
        ],
    }
    return json.dumps(file).encode()


def _exported(path, rounds):
    return read(path, lambda log: [dispute_file.export(log, replay(log, name)) for name in rounds])


@cache
def dispute_seeds():
    """At each table of the banked games: the first round, and the last two, which were interrupted."""
    kinds, games = logs()["kinds"][0], logs()["games"][0]
    started = [entry["round"] for entry in documents(games) if entry["kind"] == "round.started"]
    tables = {name.partition("-")[0] for name in started}
    at_tables = [[name for name in started if name.startswith(f"{table}-")] for table in sorted(tables)]
    files = _exported(kinds, ["main-1", "main-2", "main-3", "cards-1", "pit-1", "pit-2", "pit-3", "pit-4"])
    files += _exported(games, dict.fromkeys(name for at in at_tables for name in (at[0], *at[-2:])))
    cosigned = json.loads(files[0])
    cosigned["head"] += "".join(it.line(cosigned["head"], _COSIGNED_AT) for it in _WITNESSES)
    return [*files, json.dumps(cosigned).encode()]


def signed_dispute_seeds():
    first = spelled(entries_under_our_key(logs()["kinds"][0])[0]).decode()
    files = map(json.loads, dispute_seeds()[:-1])
    return ["\n".join([f["rules"], first, *(e["entry"] for e in f["entries"][1:])]).encode() for f in files]


DISPUTE = Target(check_dispute_file, dispute_seeds, Mutator.json)
SIGNED_DISPUTE = Target(check_signed_dispute, signed_dispute_seeds, Mutator.lines)
