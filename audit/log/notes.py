"""C2SP signed notes with Ed25519 keys, and the checkpoints that they carry."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted

MAX_NOTE_BYTES = 131_072  # room for the 16 signatures that C2SP asks for, post-quantum ones too

_ED25519 = b"\x01"
_NAME = r"[^\s+]+"
_VERIFIER_KEY = re.compile(rf"({_NAME})\+([0-9a-f]{{8}})\+([A-Za-z0-9+/]{{44}})")
_SIGNATURE = re.compile(
    rf"— ({_NAME}) ((?:[A-Za-z0-9+/]{{4}})+(?:[A-Za-z0-9+/]{{2}}==|[A-Za-z0-9+/]{{3}}=)?)"
)
_CHECKPOINT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,15})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*")
_NOT_IN_A_NOTE = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff]")


class Signature(NamedTuple):
    """A signature line of a note."""

    name: str
    signed: bytes  # a key's id, then what that key made

    @property
    def signer(self) -> tuple[str, bytes]:
        return self.name, self.signed[:4]

    def __str__(self) -> str:
        return f"— {self.name} {b64encode(self.signed).decode()}\n"


def key_id_of(name: str, typed_key: bytes) -> bytes:
    return sha256(name.encode() + b"\n" + typed_key).digest()[:4]


def split_key(text: str) -> tuple[str, bytes, bytes] | None:
    """The name, type and 32 public bytes of a verifier key, if it is one and its id fits."""
    if match := _VERIFIER_KEY.fullmatch(text):
        key = b64decode(match[3])
        if key_id_of(match[1], key).hex() == match[2]:
            return match[1], key[:1], key[1:]
    return None


def origin_of_key(verifier_key: str) -> str:
    """The log that a verifier key is named after. The key is not checked."""
    return verifier_key.partition("+")[0]


class Verifier(NamedTuple):
    """A named public key. Its text form is the verifier key."""

    name: str
    public: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        name, kind, public = split_key(text) or ("", b"", b"")
        if kind == _ED25519:
            return cls(name, public)
        raise Refusal("bad_key", Hinted("it is not a verifier key: one line, ", Hint.KEY_FORM))

    @property
    def key_id(self) -> bytes:
        return key_id_of(self.name, _ED25519 + self.public)

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the verifier key's text, for people to compare."""
        return sha256(str(self).encode()).hexdigest()

    def __str__(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{b64encode(_ED25519 + self.public).decode()}"

    def open(self, note: str) -> str:
        """The text of a note that this key signed. Signatures by other keys are ignored."""
        text, signatures = split_note(note)
        ours = [signed[4:] for name, signed in signatures if name == self.name and signed[:4] == self.key_id]
        if not ours:
            raise Refusal("bad_signature", f"it has no signature by the key {self.name}+{self.key_id.hex()}")
        try:
            for signature in ours:
                Ed25519PublicKey.from_public_bytes(self.public).verify(signature, text.encode())
        except InvalidSignature:
            raise Refusal("bad_signature", "its signature does not match its text") from None
        return text


class Signer:
    def __init__(self, name: str, secret: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(secret)
        self.verifier = Verifier(name, self._key.public_key().public_bytes_raw())
        self._key_id = self.verifier.key_id

    def sign(self, text: str) -> str:
        signature = b64encode(self._key_id + self._key.sign(text.encode())).decode()
        return f"{text}\n— {self.verifier.name} {signature}\n"


def split_note(note: str) -> tuple[str, list[Signature]]:
    """A note's text and its signatures, none of them checked."""
    if len(note) <= MAX_NOTE_BYTES and note.endswith("\n") and not _NOT_IN_A_NOTE.search(note):
        text, blank_line, lines = note[:-1].rpartition("\n\n")
        matches = [_SIGNATURE.fullmatch(line) for line in lines.split("\n")]
        if blank_line and all(matches):
            return text + "\n", [Signature(match[1], b64decode(match[2])) for match in matches if match]
    raise Refusal("bad_note", "it is not a signed note: some text, an empty line, then signatures")


def join_note(text: str, signatures: Iterable[Signature]) -> str:
    return f"{text}\n{''.join(map(str, signatures))}"


class Head(NamedTuple):
    """What a checkpoint says: this log had `size` entries, under this root."""

    origin: str
    size: int
    root: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _CHECKPOINT.fullmatch(text)
        if not match:
            raise Refusal("bad_note", "it is not a checkpoint: an origin, a size and a root, a line each")
        return cls(match[1], int(match[2]), b64decode(match[3]))

    @classmethod
    def in_note(cls, note: str) -> Self:
        """What a checkpoint says, with no signature checked."""
        return cls.parse(split_note(note)[0])

    def __str__(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"


def open_checkpoint(note: str, verifier: Verifier) -> Head:
    head = Head.parse(verifier.open(note))
    if head.origin != verifier.name:
        raise Refusal("bad_note", f"it names the log {head.origin}, not {verifier.name}")
    return head
