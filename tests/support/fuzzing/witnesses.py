"""Policies, signed notes, the file of cosigned heads, and what a witness answers.

The fuzzer holds no key. So whatever counts as signed must be one of the lines that the seeds were made with.
"""

import json
from contextlib import suppress
from functools import cache
from random import Random
from typing import NamedTuple

from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log import cosigned_heads
from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.notes import Verifier, open_checkpoint
from housebook.audit.log.policy import policy_from
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.audit.verification.witnessing import Witnessing
from housebook.engine.errors import Refusal
from housebook.server.witnesses.client import WitnessClient, read_policy_to_serve
from support.casino import Casino
from support.fuzzing.base import Target, finished, fresh, grouped, repeatable, saved, sure, text_of
from support.fuzzing.mutations import Mutator
from support.witness import REQUEST, Cosigning, policy_text

WITNESSES = {name: Cosigning(name) for name in ("w1", "w2", "w3", "w4")}
POLICY = policy_from(policy_text(*WITNESSES.values(), need=2))
_AT = 1_772_366_400
_CENTURY = 100 * 365 * 86_400


class _Signed(NamedTuple):
    log: object
    key: Verifier
    notes: list[str]  # by the log alone, the last of them at its end


@cache
def _signed():
    with repeatable(2), Casino(fresh("witnessed")) as casino:
        casino.approve_rules()
        notes = [read(casino.path, lambda log: log.note)]
        casino.play(2)
    notes.append(read(casino.path, lambda log: log.note))
    return _Signed(casino.path, read(casino.path, lambda log: log.verifier), notes)


def _cosigned(note, *names, at=_AT):
    return note + "".join(WITNESSES[name].line(note, at) for name in names)


def _true_cosigners(note):
    """Those whose line is in the note, in any spelling of its last letter's spare bits."""
    return {name for name, it in WITNESSES.items() if it.line(note, _AT)[:-4] in note}


def check_policy(data):
    """It reads back, and its quorum is met just when a second reading of its words says so."""
    policy = policy_from(data)
    assert sure(policy_from, policy.text)[1:] == policy[1:]
    with suppress(Refusal):
        for witness in read_policy_to_serve(saved("policy", data)).witnesses:
            WitnessClient(witness)  # which connects to nothing until it is asked to cosign
    lines = [
        [word for word in line.replace("\t", " ").split(" ") if word] for line in policy.text.split("\n")
    ]
    defined = {words[1]: words for words in lines if words[:1] in (["witness"], ["group"])}
    (quorum,) = (words[1] for words in lines if words[:1] == ["quorum"])
    names = [name for name in WITNESSES if Random(data + name.encode()).random() < 0.6]
    keys = [WITNESSES[name].key for name in names]

    def is_met(name):
        kind, _, what, *members = defined[name]
        if kind == "witness":
            return what in keys
        return sum(map(is_met, members)) >= int({"any": 1, "all": len(members)}.get(what, what))

    witnessed = sure(policy.check, _cosigned(_signed().notes[0], *names), _AT)
    assert witnessed.has_quorum == (quorum == "none" or is_met(quorum))


def check_note(data):
    note, signed = text_of(data), _signed()
    parsed, theirs = CosignedHead.parse(note), None
    assert sure(CosignedHead.parse, parsed.note) == parsed
    assert sure(POLICY.check, note, _AT).times.keys() <= _true_cosigners(note)
    with suppress(*check_dispute.FAILURES):
        theirs = check_dispute.open_head(note, str(signed.key))
    if parsed.is_signed_by(signed.key):
        assert any(it.startswith(parsed.text) for it in signed.notes)
        assert theirs == (open_checkpoint(note, signed.key) if parsed.note == note else None)
    else:
        assert theirs is None


def check_cosigned_file(data):
    """`verify` counts only true cosignatures, and whatever the file holds, cosigning goes on."""
    log, key, notes = _signed()
    cosigned_heads.file_of(log).write_bytes(data)
    witnessing, kept = Witnessing(POLICY, _CENTURY), cosigned_heads.load_if_sound(log)
    verdict = sure(verify, log, key, (), None, witnessing)
    sizes = [
        CosignedHead.parse(note).head.size
        for note in notes
        for same in [[it for it in kept if note.startswith(it.text) and it.is_signed_by(key)]]
        if len(set().union(*(_true_cosigners(it.note) for it in same))) >= 2
    ]
    assert (verdict.ok, verdict.witnessed_entries) == (bool(sizes), max(sizes, default=0))
    sure(cosigned_heads.keep, log, [_cosigned(notes[-1], "w1", "w2")])
    after = sure(verify, log, key, (), None, witnessing)
    if sum(it.head.size > after.entries for it in kept) < 2:  # two that claim to be larger take its place
        assert after.ok and after.witnessed_entries == after.entries, "a new cosigned head was not kept"


def check_replies(data):
    """The input lists a status and a body for each request that the client may make."""
    try:
        replies = [
            (int(status), str(body).encode(errors="surrogatepass")) for status, body in json.loads(data)
        ]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return
    head, asked = CosignedHead.parse(_signed().notes[-1]), []

    class Client(WitnessClient):
        async def _post(self, body):
            asked.append(request := REQUEST.fullmatch(body.decode()))
            assert request and int(request[1]) <= head.head.size and len(asked) <= 3
            return replies[min(len(asked), len(replies)) - 1] if replies else (500, b"")

    signature = finished(Client(POLICY.witnesses[0]).cosign(head, lambda old: [bytes(32)] * bool(old)))
    assert str(signature) == WITNESSES["w1"].line(head.note, _AT)


def policy_seeds():
    lines = [f"witness {name} {it.key} https://{name}.example/log" for name, it in WITNESSES.items()]
    nested = ["# Two firms", f"log {_signed().key}", *lines, "group a any w1 w2", "group b all w3 w4"]
    texts = [
        "\n".join([*nested, "group both 2 a b", "quorum both", ""]),
        "\n".join([*lines, "group most 3 w1 w2 w3 w4", "quorum most"]),
        f"{lines[0]}\r\nquorum\tw1\r\n",
        "quorum none",
    ]
    return [*(text.encode() for text in texts), texts[1].encode("utf-16")]


def note_seeds():
    first, last = _signed().notes
    ahead = _cosigned(_cosigned(last, "w1"), "w2", at=_AT + _CENTURY)
    return [note.encode() for note in (first, _cosigned(first, "w1", "w2"), ahead)]


def file_seeds():
    first, last = _signed().notes
    apart = [_cosigned(last, "w1"), _cosigned(last, "w3"), _cosigned(first, "w2")]
    together = [_cosigned(last, "w4"), _cosigned(first, "w1", "w2", "w3"), _cosigned(first, *WITNESSES)]
    return [json.dumps({"cosigned_heads": notes}).encode() for notes in (apart, together)]


def reply_seeds():
    first, last = _signed().notes
    right = [200, WITNESSES["w1"].line(last, _AT)]
    others = WITNESSES["w2"].line(last, _AT) + WITNESSES["w1"].line(first, _AT)
    ahead = WITNESSES["w1"].line(last, _AT + _CENTURY)
    exchanges = [right], [[409, "3\n"], [409, "5\n"], right], [[200, others + ahead + right[1]], [422, "no"]]
    return [json.dumps(replies).encode() for replies in exchanges]


TARGET = grouped(
    policy=Target(check_policy, policy_seeds, Mutator.rows),
    note=Target(check_note, note_seeds, Mutator.rows),
    cosigned=Target(check_cosigned_file, file_seeds, Mutator.json),
    replies=Target(check_replies, reply_seeds, Mutator.json),
)
