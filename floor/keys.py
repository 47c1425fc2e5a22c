"""A log's private files: its keys, and beside them the password file and the copy of its last head."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from housebook.audit.log.entries import Hex
from housebook.audit.log.files import staged
from housebook.audit.log.notes import Signer, Verifier
from housebook.engine.errors import Damage, Refusal


class PrivateFiles(NamedTuple):
    key: Path

    @classmethod
    def of(cls, log: Path, key_file: Path | None = None) -> Self:
        files = cls(key_file or log.with_suffix(".key"))
        if len({path.resolve() for path in (log, *files.all)}) <= len(files.all):
            raise Refusal("bad_name", "Name a log like casino.db and its key file like casino.key.")
        return files

    @property
    def head_copy(self) -> Path:
        return self.key.with_suffix(".head")

    @property
    def head_copies(self) -> list[Path]:
        return self._beside_key(".head")

    @property
    def credentials(self) -> Path:
        places = self._beside_key(".secrets")
        found = next(filter(Path.exists, places), places[0])
        return found.resolve() if found.is_symlink() else found  # replacing a link would fork the file

    @property
    def retired_markers(self) -> list[Path]:
        return self._beside_key(".retired")

    @property
    def all(self) -> tuple[Path, ...]:
        return self.key, *(self.key.with_suffix(ending) for ending in (".head", ".secrets", ".retired"))

    def _beside_key(self, ending: str) -> list[Path]:
        """Beside the name that was given and, if that is a link, beside the key itself."""
        given = self.key.with_suffix(ending)
        if not self.key.is_symlink():
            return [given]
        real = self.key.resolve().with_suffix(ending)
        same = given.samefile(real) if given.exists() and real.exists() else given.resolve() == real.resolve()
        return [given] if same else [given, real]


class Keys(msgspec.Struct, frozen=True, omit_defaults=True):
    housebook_private: Literal["keys/1"]
    origin: str
    signing: Hex  # the Ed25519 seed that signs heads and snapshots
    sealing: Hex  # the AES-GCM key that hides shift keys until they are revealed
    # By a rollover while tables played. It is kept here so that a lost log is always made again the same way.
    made_live: bool = False

    def __repr__(self) -> str:
        return f"Keys({self.origin})"

    @classmethod
    def generate(cls, *, made_live: bool = False) -> Self:
        origin = f"housebook/{secrets.token_hex(16)}"
        return cls("keys/1", origin, secrets.token_hex(32), secrets.token_hex(32), made_live)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return msgspec.json.decode(file.read(4096), type=cls)
        except FileNotFoundError:
            raise Refusal(
                "key_missing",
                f"The log's private key is not at {path}. Name it with --key-file or HOUSEBOOK_KEY_FILE. "
                "If it is lost, start a new log from this one with `housebook rollover`.",
            ) from None
        except (ValueError, RecursionError):
            raise Refusal(
                "wrong_key", f"{path} is not a private key file. Name one with --key-file."
            ) from None

    @classmethod
    def load(cls, path: Path, verifier: Verifier) -> Self:
        """The keys of the log that `verifier` belongs to."""
        keys = cls.read(path)
        if keys.signer().verifier != verifier:
            raise Refusal(
                "wrong_key",
                f"{path} is the key of {keys.origin}, not of this log, {verifier.name}. "
                "Name the right one with --key-file.",
            )
        return keys

    @classmethod
    def holds(cls, path: Path, verifier: Verifier) -> bool:
        """Whether `path` is the key file of the log that `verifier` belongs to."""
        with suppress(Refusal):
            return path.is_file() and bool(cls.load(path, verifier))
        return False

    def save(self, path: Path) -> None:
        with staged(path, replace=False, private=True) as draft:
            draft.write_bytes(msgspec.json.encode(self) + b"\n")

    def signer(self) -> Signer:
        return Signer(self.origin, bytes.fromhex(self.signing))

    def seal(self, shift: int, key: bytes) -> bytes:
        nonce = secrets.token_bytes(12)
        return nonce + AESGCM(bytes.fromhex(self.sealing)).encrypt(nonce, key, self._label(shift))

    def unseal(self, shift: int, sealed: object) -> bytes:
        if isinstance(sealed, bytes) and len(sealed) > 12:
            with suppress(InvalidTag):
                return AESGCM(bytes.fromhex(self.sealing)).decrypt(
                    sealed[:12], sealed[12:], self._label(shift)
                )
        raise Damage(
            "shift_key_lost",
            f"The sealed key of shift {shift} is missing or damaged, so its rounds cannot go on. "
            "Restore a backup, and start a new log from it with `housebook rollover`.",
        )

    def _label(self, shift: int) -> bytes:
        return f"{self.origin}\nshift {shift}".encode()
