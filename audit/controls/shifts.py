"""Controls on shift keys: committed to before any deal, and revealed once no round needs them."""

from housebook.audit.controls.state import OnViolation, Shift, State
from housebook.audit.log.entries import ShiftRevealed, ShiftStarted
from housebook.audit.log.times import later
from housebook.engine.shuffle import commitment

SHIFT_SECONDS = 24 * 60 * 60


def started(state: State, entry: ShiftStarted, flag: OnViolation) -> None:
    if entry.shift != state.shift + 1:
        flag("shift_number", f"The next shift is {state.shift + 1}, not {entry.shift}.")
    if not state.is_test:
        if entry.commitment in state.shift_commitments:
            flag("shift_key_repeated", f"Shift {entry.shift} uses the key of an earlier shift.")
        state.shift_commitments.add(entry.commitment)
    state.shift = entry.shift
    state.shifts[entry.shift] = Shift(entry.commitment, later(entry.time, SHIFT_SECONDS))


def revealed(state: State, entry: ShiftRevealed, flag: OnViolation) -> None:
    shift = state.shifts.get(entry.shift)
    if shift is None:
        flag("unknown_shift", f"Shift {entry.shift} never started, or its key was already revealed.")
        return
    if commitment(bytes.fromhex(entry.key)) != shift.commitment:
        flag("shift_key_mismatch", f"The key revealed for shift {entry.shift} is not the one committed to.")
    if entry.shift in busy_shifts(state):
        flag("shift_revealed_early", f"The key of shift {entry.shift} was revealed with a round still open.")
    del state.shifts[entry.shift]


def busy_shifts(state: State) -> set[int]:
    return {round.started.shift for round in state.open_rounds.values()}
