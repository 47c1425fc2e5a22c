"""C2SP policy files: which logs and witnesses are trusted, and how many witnesses make a quorum."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from housebook.audit.log.cosignatures import WitnessKey
from housebook.audit.log.notes import Verifier, split_note
from housebook.engine.errors import Refusal

MAX_POLICY_BYTES = 65_536
MAX_WITNESSES = 32
MAX_POLICY_FAULTS = 20  # that are listed

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_FORMS = {
    "log": "log KEY [URL]",
    "witness": "witness NAME KEY [URL]",
    "group": "group NAME all|any|NUMBER MEMBER...",
    "quorum": "quorum NAME",
}


class Witness(NamedTuple):
    name: str  # within the policy. Its key has a name of its own
    key: WitnessKey
    url: str | None
    line: int


class Group(NamedTuple):
    name: str
    threshold: int
    members: tuple[str, ...]


class Witnessed(NamedTuple):
    """What a policy makes of one head's cosignatures."""

    times: dict[str, int]  # by witness: when it last cosigned, in seconds since 1970
    rejected: dict[str, str]  # by witness: why a cosignature in its name was not counted
    has_quorum: bool
    quorum_time: int | None  # the latest time at or after which a whole quorum cosigned


class Policy(NamedTuple):
    text: str
    logs: tuple[Verifier, ...]  # none means that the log's key is known in some other way
    witnesses: tuple[Witness, ...]
    groups: tuple[Group, ...]  # each after its members
    quorum: str | None  # None asks for no cosignature

    def accepts(self, log: Verifier) -> bool:
        return not self.logs or log in self.logs

    def check(self, note: str, now: float) -> Witnessed:
        """Count a note's cosignatures. The log's own signature is the caller's to check."""
        text, signatures = split_note(note)
        times: dict[str, int] = {}
        rejected = {}
        for witness in self.witnesses:
            for signature in witness.key.own(signatures):
                try:
                    time = witness.key.time_of(signature, text, now)
                    times[witness.name] = max(time, times.get(witness.name, 0))
                except Refusal as refusal:
                    rejected[witness.name] = refusal.message
        quorum_time = self.quorum_time(times)
        return Witnessed(times, rejected, self.quorum is None or quorum_time is not None, quorum_time)

    def quorum_time(self, times: Mapping[str, int]) -> int | None:
        met = dict(times)
        for group in self.groups:
            newest_first = sorted((met[name] for name in group.members if name in met), reverse=True)
            if len(newest_first) >= group.threshold:
                met[group.name] = newest_first[group.threshold - 1]
        return None if self.quorum is None else met.get(self.quorum)


def read_policy(path: Path) -> Policy:
    with path.open("rb") as file:
        return policy_from(file.read(MAX_POLICY_BYTES + 1), str(path))


def policy_from(content: str | bytes, source: str = "policy") -> Policy:
    """Every fault is named at once, with its line."""
    if len(content) > MAX_POLICY_BYTES:
        limit = f"{MAX_POLICY_BYTES // 1024} KiB"
        raise Refusal("file_too_large", f"{source} is over the limit of {limit} for a policy.")
    if isinstance(content, bytes):
        is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        content = content.decode("utf-16" if is_wide else "utf-8", errors="backslashreplace")
    # The specification has neither a byte order mark nor carriage returns, but editors add them.
    lines = re.split("\r\n?|\n", content.removeprefix("\ufeff"))
    parser, faults = _Parser(), []
    for number, line in enumerate(lines, 1):
        try:
            parser.take(line, number)
        except Refusal as fault:
            faults.append(f"{source}:{number}: {fault}.")
    if not parser.quorum_line:
        faults.append(f"{source}: it has no `quorum NAME` line.")
    if faults:
        if more := faults[MAX_POLICY_FAULTS:]:
            faults[MAX_POLICY_FAULTS:] = [f"{source}: {len(more)} more faults are not listed."]
        raise Refusal("bad_policy", "\n".join(faults))
    return Policy(
        "\n".join(lines), tuple(parser.logs), tuple(parser.witnesses), tuple(parser.groups), parser.quorum
    )


def _fault(message: str) -> Refusal:
    return Refusal("bad_policy", message)


def _quoted(word: str) -> str:
    return repr(word[:60])


class _Parser:
    def __init__(self) -> None:
        self.logs: list[Verifier] = []
        self.witnesses: list[Witness] = []
        self.groups: list[Group] = []
        self.quorum: str | None = None
        self.quorum_line = 0
        # Each of these gives the line that first had it.
        self._names: dict[str, int] = {}
        self._members: dict[str, int] = {}
        self._keys: dict[bytes, int] = {}

    def take(self, line: str, number: int) -> None:
        if control := _CONTROL.search(line):
            raise _fault(f"it has the character U+{ord(control[0]):04X}. Save it as plain UTF-8 text")
        words = re.findall("[^ \t]+", line)
        if not words or words[0].startswith("#"):
            return
        match words:
            case ["log", key, *url] if len(url) < 2:
                self._log(key, number)
            case ["witness", name, key, *url] if len(url) < 2:
                self._witness(name, key, url[0] if url else None, number)
            case ["group", name, threshold, *members] if members:
                self._group(name, threshold, members, number)
            case ["quorum", name]:
                self._quorum(name, number)
            case [keyword, *rest] if keyword in _FORMS:
                if keyword == "quorum":
                    self.quorum_line = self.quorum_line or number
                aside = ". A comment takes a line of its own" if any(w[0] == "#" for w in rest) else ""
                raise _fault(f"write it as `{_FORMS[keyword]}`{aside}")
            case _:
                raise _fault(f"a line begins with log, witness, group or quorum, not {_quoted(words[0])}")

    def _log(self, text: str, number: int) -> None:
        try:
            key = Verifier.parse(text)
        except Refusal:
            raise _fault("a log's key is its verifier key, of type 0x01, and this is not one") from None
        self._claim_key(key.public, number)
        self.logs.append(key)

    def _witness(self, name: str, text: str, url: str | None, number: int) -> None:
        self._define(name, number)
        key = WitnessKey.parse(text)
        self._claim_key(key.public, number)
        if len(self.witnesses) == MAX_WITNESSES:
            raise _fault(f"a policy may have at most {MAX_WITNESSES} witnesses")
        self.witnesses.append(Witness(name, key, url, number))

    def _group(self, name: str, threshold: str, members: list[str], number: int) -> None:
        self._define(name, number)
        for member in members:
            if self._names.get(member, number) == number:
                raise _fault(f"no earlier line defines the member {_quoted(member)}")
            if member in self._members:
                first = self._members[member]
                raise _fault(
                    f"{_quoted(member)} is already a member on line {first}, and may count only once"
                )
            self._members[member] = number
        as_number = int(threshold) if re.fullmatch("[0-9]{1,9}", threshold) else 0
        needed = {"any": 1, "all": len(members)}.get(threshold, as_number)
        if not 1 <= needed <= len(members):
            raise _fault(f"the threshold is all, any, or from 1 to {len(members)}, not {_quoted(threshold)}")
        self.groups.append(Group(name, needed, tuple(members)))

    def _quorum(self, name: str, number: int) -> None:
        if self.quorum_line:
            raise _fault(f"line {self.quorum_line} has already given the quorum")
        self.quorum_line = number
        if name != "none" and name not in self._names:
            raise _fault(f"no earlier line defines the witness or group {_quoted(name)}")
        self.quorum = None if name == "none" else name

    def _define(self, name: str, number: int) -> None:
        if name == "none":
            raise _fault("the name 'none' is kept for `quorum none`")
        if (first := self._names.setdefault(name, number)) != number:
            raise _fault(f"line {first} has already defined {_quoted(name)}")

    def _claim_key(self, public: bytes, number: int) -> None:
        """Also between a log and a witness: a log is no witness to itself."""
        if (first := self._keys.setdefault(public, number)) != number:
            raise _fault(f"line {first} has the same public key, and a key may count only once")
