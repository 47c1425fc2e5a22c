"""The demo's second history, and a witness in memory to catch it."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from housebook.audit.log import cosigned_heads, merkle
from housebook.audit.log.cosignatures import WitnessKey, cosigned_message
from housebook.audit.log.entries import TESTER
from housebook.audit.log.files import write_whole
from housebook.audit.log.notes import Head, Signature, Verifier, open_checkpoint
from housebook.audit.log.reader import read
from housebook.engine.round import Stake
from housebook.floor import autoplay, sample
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.journal import system_clock
from housebook.floor.keys import PrivateFiles
from housebook.rules.loader import load

_TWO_HOURS_MS = 7_200_000


class SampleWitness:
    """Of one log. A real witness is someone else's server, and keeps its last head on disk."""

    def __init__(self, name: str, log: Verifier) -> None:
        self._secret, self._log = Ed25519PrivateKey.generate(), log
        self.key = WitnessKey(name, self._secret.public_key().public_bytes_raw())
        self.head = Head(log.name, 0, merkle.Frontier().root())

    def cosign(self, note: str, proof: Sequence[bytes]) -> Signature | None:
        """None unless the proof shows that this head extends the last."""
        old, new, now = self.head, open_checkpoint(note, self._log), int(time.time())
        if not merkle.is_consistent(old.size, old.root, new.size, new.root, proof):
            return None
        self.head, signed = new, self._secret.sign(cosigned_message(str(new), now))
        return Signature(self.key.name, self.key.key_id + now.to_bytes(8) + signed)


class Fork(NamedTuple):
    real: Path
    second: Path
    policy: Path
    key: Verifier
    checkpoint: str  # from before the two part
    was_cosigned: bool  # the second history's head


def write_fork(folder: Path) -> Fork:
    """Do what the key's holder could: go back to a backup, and deal the last rounds again."""
    real, second, policy = folder / "real.db", folder / "second-history.db", folder / "witnesses.policy"
    for path in (real, second):
        sample.clear(path)
        cosigned_heads.save(path, [])
    create_log(real, operator=sample.OPERATOR, clock=_two_hours_ago)
    _play(real, "before")
    key, checkpoint = read(real, lambda log: (log.verifier, log.note))
    witness = SampleWitness("witness.example", key)
    write_whole(policy, f"witness regulator {witness.key}\nquorum regulator\n".encode())
    _offer(real, witness)
    for file, copy in zip(_files_of(real), _files_of(second), strict=True):
        if file.exists():
            shutil.copy(file, copy)
    _play(real, "as it was")
    _offer(real, witness)
    _play(second, "as the house would like it")
    _play(second, "and on from there")
    return Fork(real, second, policy, key, checkpoint, _offer(second, witness))


def _two_hours_ago() -> int:
    return system_clock() - _TWO_HOURS_MS


def _files_of(log: Path) -> list[Path]:
    return [log, cosigned_heads.file_of(log), *PrivateFiles.of(log).all]


def _play(path: Path, seed: str) -> None:
    with Floor(path, seed=seed, clock=_two_hours_ago) as floor:
        if "main" not in floor.state.tables:
            floor.office.set_rules(TESTER, "main", load("caribbean-stud").rules, ())
        autoplay.play(floor, TESTER, "main", (Stake("p1", 1000),), 5)


def _offer(path: Path, witness: SampleWitness) -> bool:
    note, proof = read(path, lambda log: (log.note, log.consistency_proof(witness.head.size)))
    if cosignature := witness.cosign(note, proof):
        cosigned_heads.keep(path, [f"{note}{cosignature}"])
    return cosignature is not None
