"""C2SP cosignatures: a witness's statement that, at some time, a head was the largest it had seen."""

from base64 import b64encode
from collections.abc import Iterable
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from housebook.audit.log.notes import Signature, key_id_of, split_key
from housebook.engine.errors import Refusal

MAX_CLOCK_SKEW_SECONDS = 300  # a cosignature that is dated further ahead is not counted

_COSIGNATURE_V1 = b"\x04"


class WitnessKey(NamedTuple):
    """A named Ed25519 key of type 0x04."""

    name: str
    public: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        name, kind, public = split_key(text) or ("", b"", b"")
        if kind == _COSIGNATURE_V1:
            return cls(name, public)
        why = f"it has type 0x{kind.hex()}" if kind else "it is not NAME+ID+KEY with an id that fits"
        raise Refusal("bad_key", f"a witness's key is an Ed25519 cosigning key, of type 0x04, and {why}")

    @property
    def key_id(self) -> bytes:
        return key_id_of(self.name, _COSIGNATURE_V1 + self.public)

    def __str__(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{b64encode(_COSIGNATURE_V1 + self.public).decode()}"

    def own(self, signatures: Iterable[Signature]) -> list[Signature]:
        """Those that claim to be by this key."""
        signer = self.name, self.key_id
        return [signature for signature in signatures if signature.signer == signer]

    def time_of(self, signature: Signature, text: str, now: float) -> int:
        """When this key cosigned a note's text, in seconds since 1970. A bad cosignature is refused."""
        time = int.from_bytes(signature.signed[4:12])
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(
                signature.signed[12:], cosigned_message(text, time)
            )
        except InvalidSignature:
            raise Refusal("bad_cosignature", "its cosignature does not match the head") from None
        if not time:
            raise Refusal("bad_cosignature", "its cosignature has no time")
        if time > now + MAX_CLOCK_SKEW_SECONDS:
            raise Refusal("bad_cosignature", "its cosignature is dated in the future")
        return time


def cosigned_message(text: str, time: int) -> bytes:
    return f"cosignature/v1\ntime {time}\n{text}".encode()
