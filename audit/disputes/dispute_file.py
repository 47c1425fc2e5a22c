"""Dispute files: one round, with all that a stranger needs to check it and nothing of any other.

The format is stored, so it never changes. docs/reference/dispute-file.md describes it.
"""

import json
import time
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from housebook.audit.controls.history import History
from housebook.audit.disputes.replay import Replay, replay_alone, replay_entries
from housebook.audit.log import cosigned_heads, merkle
from housebook.audit.log.encoding import decode, is_newer, loosely
from housebook.audit.log.entries import AnyEntry, AnyRules, Hex, LogCreated, RoundPaid, RoundStarted
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Head, Verifier, join_note, open_checkpoint, split_note
from housebook.audit.log.policy import Policy, Witnessed
from housebook.audit.log.reader import Log
from housebook.audit.log.records import ROUND_ROWS
from housebook.audit.log.versions import RELEASED_FORMAT, has_newer_semantics, newer_format
from housebook.engine.errors import Damage, Refusal, at_place
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Rules, canonical_json
from housebook.games.rounds import faults

FORMAT = "housebook-dispute"
VERSION = 1

MAX_FILE_BYTES = 2**20  # the longest round, in the longest log, takes about a quarter of this
MAX_ENTRIES = 80  # the longest round, of seven seats and eight streets, has 58, and up to 15 sequels
MAX_DIGITS = 40  # as on the page
MAX_PROOF_HASHES = 53  # a log has fewer than 2**53 entries


class Proved(Struct, forbid_unknown_fields=True):
    entry: str  # the very text that was signed
    proof: Annotated[list[Hex], Meta(max_length=MAX_PROOF_HASHES)]


class DisputeFile(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    round: str
    head: str  # a signed note, with any witnesses' cosignatures as further lines
    rules: str  # the resolved document, as the text whose SHA-256 the round's start names
    entries: Annotated[list[Proved], Meta(min_length=1, max_length=MAX_ENTRIES)]  # entry 0, then the round's


class DisputeResult(Struct, kw_only=True):
    """What was found. The optional parts are set only once they are known to be signed."""

    round: str
    findings: list[Finding] = []
    anchored: bool = False  # the signer is the key that was obtained elsewhere
    verifier: Verifier | None = None
    head: Head | None = None
    cosigners: list[str] = []  # the names on the head's other signatures, which are not checked
    witnessed: Witnessed | None = None  # what a policy made of those
    created: LogCreated | None = None
    replay: Replay | None = None

    @property
    def ok(self) -> bool:
        return not self.findings and self.replay is not None and self.replay.verified

    def flag(self, code: str, message: str, seq: int | None = None) -> None:
        self.findings.append(Finding(code, seq, self.round, message))


def export(log: Log, replayed: Replay) -> bytes:
    """The file for a round that has ended. A mispaid round is exported as it stands: that is the evidence."""
    round_id = replayed.started.round
    rows = [*log.rows("seq = 0"), *log.rows(ROUND_ROWS, [round_id])]
    for row in rows:
        if getattr(log.proved(row), "round", round_id) != round_id:
            raise Damage(
                "misplaced_entry", Hinted(f"Entry {row.seq} is no part of {round_id}. ", Hint.VERIFY)
            )
    # A chain's replay also has sequels from later logs, whose `seq` means another entry in this one.
    if standing := replayed.standing and replay_alone(History(log), round_id).standing:
        approved = {made.change for made in (standing.prize, *(it for it, _ in standing.corrections)) if made}
        told = [it.seq for it in standing.sequels if isinstance(it, RoundPaid) or it.change in approved]
        rows += [row for seq in told for row in log.rows("seq = ?", [seq])]
    if replayed.ended is None:
        kind = Damage if replayed.findings else Refusal
        raise kind("round_open", f"{round_id} has not ended, so it has no seed to check yet.")
    cosigned = cosigned_heads.covering(log, max(row.seq for row in rows))
    note, size = (cosigned.note, cosigned.head.size) if cosigned else (log.note, log.head.size)
    entries = [Proved(row.text.decode(), [node.hex() for node in log.proof(row.seq, size)]) for row in rows]
    file = DisputeFile(FORMAT, VERSION, round_id, note, canonical_json(replayed.rules).decode(), entries)
    # In ASCII, so that no mail program or editor can change a signed character by its choice of code page.
    content = json.dumps(msgspec.to_builtins(file), indent=2).encode() + b"\n"
    for finding in check(content).findings:
        if finding.code == "not_signed":  # a damaged tree can spoil a proof of an entry that is itself sound
            raise Damage(finding.code, Hinted(f"{finding.message} ", Hint.VERIFY))
    return content


def awaits_witnesses(log: Log, content: bytes) -> bool:
    """Whether a file just exported has no cosignature, although witnesses cosign its log."""
    return not check(content).cosigners and cosigned_heads.covering(log, 0) is not None


def check_file(path: Path, keys: Sequence[Verifier] = (), policy: Policy | None = None) -> DisputeResult:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    try:
        return check(content, keys, policy)
    except Refusal as refusal:
        raise at_place(str(path), refusal) from None


def check(content: bytes, keys: Sequence[Verifier] = (), policy: Policy | None = None) -> DisputeResult:
    """Needs no log. What is no dispute file is refused, and one that was altered gets findings."""
    file = _parse(content)
    checked = _check_round(file, keys)
    if policy and checked.verifier:
        _check_witnesses(checked, checked.verifier, file.head, policy)
    return checked


def _check_witnesses(checked: DisputeResult, verifier: Verifier, note: str, policy: Policy) -> None:
    if not policy.accepts(verifier):
        checked.flag("log_not_in_policy", f"No `log` line of the policy has its key, {str(verifier)[:300]}.")
    elif policy.logs:
        checked.anchored = True
    checked.witnessed = witnessed = policy.check(note, time.time())
    if not witnessed.has_quorum:
        by = ", ".join(witnessed.times) or "none of the policy's witnesses"
        rejected = "".join(f" {name} is not counted: {why}." for name, why in witnessed.rejected.items())
        checked.flag("no_quorum", f"The file's head lacks the quorum: it is cosigned by {by}.{rejected}")


def _check_round(file: DisputeFile, keys: Sequence[Verifier]) -> DisputeResult:
    # JSON can spell half a surrogate pair, which no page can hold.
    checked = DisputeResult(round=file.round[:60].encode(errors="backslashreplace").decode())
    texts = [proved.entry.encode(errors="surrogatepass") for proved in file.entries]
    _check_head(checked, file.head, texts[0], keys)
    if checked.head is None:
        return checked
    entries = [_signed(checked, checked.head, *pair) for pair in zip(texts, file.entries, strict=True)]
    if checked.findings:
        return checked
    created, started = entries[0], entries[1] if len(entries) > 1 else None
    if not isinstance(created, LogCreated) or (created.seq, created.origin) != (0, checked.head.origin):
        checked.flag("bad_first_entry", "The file does not begin with entry 0 of the log that signed it.")
        return checked
    checked.created = created
    if not isinstance(started, RoundStarted) or started.round != file.round:
        checked.flag("entry_missing", f"Entry 0 is not followed by the start of {checked.round!r}.")
    elif rules := _rules(checked, file.rules, started):
        _replay(checked, rules, started, [entry for entry in entries[2:] if entry])
    return checked


def _parse(content: bytes) -> DisputeFile:
    if len(content) > MAX_FILE_BYTES:
        raise _not_a_dispute_file(f"it is over the limit of {MAX_FILE_BYTES // 2**20} MiB")
    try:
        fields = json.loads(content, object_pairs_hook=_each_key_once)
    except json.JSONDecodeError as error:
        raise _not_a_dispute_file(
            f"it is not JSON, or is cut short ({error.msg}: line {error.lineno}, column {error.colno})"
        ) from None
    except RecursionError:
        raise _not_a_dispute_file("it is nested too deeply") from None
    except ValueError as error:
        raise _not_a_dispute_file(f"it is not JSON ({str(error)[:200]})") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise _not_a_dispute_file(f'it does not say "format": "{FORMAT}"')
    if type(version := fields.get("version")) is int and version > VERSION:
        raise Refusal(
            "newer_format", "This dispute file is newer than this version knows. Upgrade Housebook."
        )
    try:
        file = msgspec.convert(fields, DisputeFile)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise _not_a_dispute_file(str(error)[:200]) from None
    if file.version != VERSION:
        raise _not_a_dispute_file(f"its version is not {VERSION}")
    return file


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Otherwise a person could read one value, and the check another."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise _not_a_dispute_file(f"it has the key {repeated[:40]!r} twice")
    return fields


def _not_a_dispute_file(why: str) -> Refusal:
    return Refusal(
        "not_a_dispute_file",
        f"This is not a whole dispute file: {why}. Ask for it again, as it was exported.",
    )


def _check_head(checked: DisputeResult, note: str, first: bytes, keys: Sequence[Verifier]) -> None:
    try:
        verifier = Verifier.parse(str(loosely(first).get("verifier_key")))
    except (Refusal, UnicodeError):
        checked.flag("bad_first_entry", "The file does not begin with entry 0, which names the verifier key.")
        return
    if keys and verifier not in keys:
        given = " or ".join(map(str, keys))
        message = f"The file names the key {str(verifier)[:300]}, not the one given: {given}."
        if all(key.name != verifier.name for key in keys):
            message += " That is another log, and each rollover makes a new one, with its own key."
        checked.flag("wrong_key", message)
        return
    try:
        head = open_checkpoint(note, verifier)
    except Refusal as refusal:
        checked.flag("bad_signature", f"The signed head is not valid: {refusal}.")
        return
    # Base64 has spare bits at its end, through which a changed letter could pass.
    text, signatures = split_note(note)
    if note != join_note(text, signatures):
        checked.flag("bad_signature", "The signed head is not valid: a signature is not spelled as written.")
        return
    checked.verifier, checked.head, checked.anchored = verifier, head, bool(keys)
    checked.cosigners = sorted({signature.name for signature in signatures} - {verifier.name})


def _signed(checked: DisputeResult, head: Head, text: bytes, proved: Proved) -> AnyEntry | None:
    seq = loosely(text).get("seq")
    if type(seq) is not int or not 0 <= seq < 2**53:
        checked.flag("not_signed", "An entry does not say where in the log it stands.")
        return None
    path = [bytes.fromhex(node) for node in proved.proof]
    if merkle.root_from_proof(seq, head.size, merkle.leaf_hash(text), path) != head.root:
        checked.flag("not_signed", f"Entry {seq}, or its proof, is not as the signed head has it.", seq)
        return None
    try:
        entry = decode(text)
        json.loads(text, parse_int=_require_short)
    except Refusal as refusal:
        if is_newer(text):
            raise newer_format(seq) from None
        checked.flag(refusal.code, f"Entry {seq} cannot be read: {refusal}.", seq)
        return None
    return entry


def _require_short(number: str) -> None:
    """Only a whole log can check a meter's balance, so nothing else would stop a forged one."""
    if len(number) > MAX_DIGITS:
        raise Refusal("unreadable_entry", f"it has a number of over {MAX_DIGITS} characters")


def _rules(checked: DisputeResult, document: str, started: RoundStarted) -> Rules | None:
    text = document.encode(errors="surrogatepass")
    if sha256(text).hexdigest() != started.rules:
        checked.flag("rules_mismatch", "The rules are not those that the round's start names.", started.seq)
        return None
    try:
        rules: Rules = msgspec.json.decode(text, type=AnyRules)
        if has_newer_semantics(rules):
            raise newer_format(started.seq)
        if canonical_json(rules) == text and not faults(rules):
            return rules
    except (ValueError, RecursionError):
        pass
    if started.v > RELEASED_FORMAT:
        raise newer_format(started.seq)
    checked.flag("unplayable_rules", "The rules that the round's start names are not sound.", started.seq)
    return None


def _replay(checked: DisputeResult, rules: Rules, started: RoundStarted, later: list[AnyEntry]) -> None:
    order = [entry.seq for entry in (started, *later)]
    if order != sorted(set(order)):
        checked.flag("misplaced_entry", "The round's entries are repeated, or out of their order.")
        return
    checked.replay = replay_entries(rules, started, later)
    if checked.replay.ended is None:
        missing = Finding("entry_missing", None, checked.round, "The entry that ends the round is missing.")
        checked.replay.findings.append(missing)
    checked.findings += checked.replay.findings


def checker_script() -> bytes:
    """The standalone checker, to hand over with a dispute file."""
    return files("housebook.audit.disputes.standalone").joinpath("check_dispute.py").read_bytes()
