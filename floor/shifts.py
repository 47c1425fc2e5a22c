"""Shift keys: made, sealed into the file, and revealed once no round needs them."""

import secrets

from sqlite_utils import Database

from housebook.audit.controls.shifts import SHIFT_SECONDS, busy_shifts
from housebook.audit.log.entries import Mode, ShiftRevealed, ShiftStarted
from housebook.engine.errors import Damage, Refusal
from housebook.engine.shuffle import commitment, shift_key_from_text
from housebook.floor.journal import Journal
from housebook.floor.keys import Keys
from housebook.floor.logging import logger


def seeded_key(seed: str | None, mode: Mode) -> bytes | None:
    if seed is not None and mode != "test":
        raise Refusal("live_log", "A live log refuses --seed: its shift keys come from the operating system.")
    return None if seed is None else shift_key_from_text(seed)


class Shifts:
    def __init__(self, journal: Journal, seed: str | None) -> None:
        self._journal = journal
        self._seeded_key = seeded_key(seed, "test" if journal.state.is_test else "live")
        self._keys: dict[str, bytes] = {}  # by commitment, which a failed commit cannot make stale
        self._own: str | None = None  # the commitment of the shift that this writer deals in
        self._began_ms = 0

    @property
    def running(self) -> int | None:
        """The shift that this writer started, unless it has ended or is a day old."""
        journal = self._journal
        shift = journal.state.shifts.get(journal.state.shift)
        if not shift or shift.commitment != self._own:
            return None
        # A day back counts too: a key made while the clock was a year ahead would stay hidden that long.
        return journal.state.shift if abs(journal.now_ms - self._began_ms) < 1000 * SHIFT_SECONDS else None

    @property
    def has_dealt(self) -> bool:
        return self._own is not None

    def current(self) -> int:
        """The shift to deal in, started now if there is none."""
        if running := self.running:
            return running
        journal, key = self._journal, self._seeded_key or secrets.token_bytes(32)
        number = journal.state.shift + 1
        journal.add(ShiftStarted(**journal.header(), shift=number, commitment=commitment(key)))
        journal.store.keep_sealed(number, journal.keys.seal(number, key))
        self._own, self._began_ms = commitment(key), journal.now_ms
        self._keys[self._own] = key
        logger().info("shift_started", shift=number)
        self.reveal_ended()
        return number

    def key(self, number: int) -> bytes:
        committed = self._journal.state.shifts[number].commitment
        if committed not in self._keys:
            self._keys[committed] = unsealed(self._journal.store.db, self._journal.keys, number, committed)
        return self._keys[committed]

    def reveal_ended(self) -> None:
        journal = self._journal
        if len(journal.state.shifts) == bool(self.running):
            return
        for number in sorted(journal.state.shifts.keys() - busy_shifts(journal.state) - {self.running}):
            try:
                key = self.key(number)
            except Damage:  # play can go on, and `verify` counts the rounds that stay unrevealed
                logger().debug("shift_key_lost", shift=number)
                continue
            journal.add(ShiftRevealed(**journal.header(), shift=number, key=key.hex()))
            journal.store.drop_sealed(number)

    def end(self) -> None:
        self._own = None
        self.reveal_ended()


def unsealed(db: Database, keys: Keys, shift: int, committed: str) -> bytes:
    row = db.execute("SELECT sealed FROM shift_keys WHERE shift = ?", [shift]).fetchone()
    key = keys.unseal(shift, row and row[0])
    if commitment(key) != committed:
        raise Damage(
            "shift_key_lost", f"The sealed key of shift {shift} is not the one that was committed to."
        )
    return key
