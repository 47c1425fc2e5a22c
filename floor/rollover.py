"""Starting a new log from an old one: for a key change, an archive, a lost key or a restore.

A log never changes its key and never signs two histories, so all four end the same way.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from housebook.audit.controls import snapshots
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.staff import active_admins
from housebook.audit.controls.state import State, refuse
from housebook.audit.log.entries import HOUSE, Follows, LogCarried, LogClosed, LogCreated
from housebook.audit.log.files import write_whole
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log, read
from housebook.audit.log.times import Calendar, stamp_ms
from housebook.engine.errors import Damage, Refusal
from housebook.floor import create, inputs
from housebook.floor.credentials import Credentials, SignIn, hash_password
from housebook.floor.dealing import apply_due_changes
from housebook.floor.floor import Floor
from housebook.floor.journal import Clock, system_clock
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.locks import HeadCopy, lost_head, sole_writer
from housebook.floor.shifts import unsealed


class RolledOver(NamedTuple):
    created: LogCreated
    follows: Follows
    carried: LogCarried
    key_file: Path


class _Old(NamedTuple):
    created: LogCreated
    state: State
    follows: Follows
    shift_keys: dict[int, bytes]  # those not yet revealed that could be unsealed
    can_close: bool  # whether its key may sign one last entry
    closed: LogClosed | None


def rollover(
    path: Path,
    to: Path,
    *,
    key_file: Path | None = None,
    new_key_file: Path | None = None,
    sign_in: SignIn,
    recover: Callable[[list[str], Path], tuple[str, str]],
    clock: Clock = system_clock,
) -> RolledOver:
    """`sign_in` names the admin. If the password file is lost, `recover` picks one and a new password."""
    files = PrivateFiles.of(path, key_file)
    new_files = PrivateFiles.of(to, new_key_file or (key_file and key_file.with_name(f"{to.stem}.key")))
    create.require_free(to)
    old = _examine(path, files)
    credentials = Credentials(files.credentials, old.created.origin)
    passwords, tokens = dict(credentials.hashes.passwords), credentials.hashes.tokens
    recovered = None
    if files.credentials.exists() or not old.state.users:
        by = sign_in(credentials, old.state)
        check_role(old.state, by, ("admin",), refuse)
    else:
        name, password = recover(active_admins(old.state), files.credentials)
        by, recovered = HOUSE, inputs.user_name(name)
        check_role(old.state, recovered, ("admin",), refuse)
        passwords[recovered] = hash_password(password)

    with ExitStack() as undo:
        if old.closed:
            keys = _successor_keys(path, old.closed, new_files, recovered)
        else:
            create.require_free(to, *new_files.all)
            keys = Keys.generate()
            create.save_keys(new_files, keys, undo)
        if (passwords or tokens) and not new_files.credentials.exists():
            Credentials(new_files.credentials, keys.origin).update(passwords, tokens)
        if old.can_close and not recovered:
            _close(path, files, by, keys, clock)
            undo.pop_all()  # the old log now names this key, so it must stay
            old = _examine(path, files)
        now = stamp_ms(clock())
        if old.closed and not recovered:
            # Made again, the successor is the same to the byte, so its key signs no second history.
            now, by = old.closed.time, old.closed.by
        calendar = Calendar(old.created.timezone, old.created.day_starts)
        created = create.first_entry(keys, now, old.created.mode, old.created.operator, calendar, old.follows)
        carried = _carry(old, now, by, recovered, set(tokens))
        create.write_log(to, new_files, keys, [created, carried])
        undo.pop_all()
    # A log that is closed, behind its head or without its key already takes no entries. Any other would
    # pay the meters out a second time, and play on with open cards that its successor has revealed.
    if not old.closed and old.follows.gap != "known" and files.key.exists():
        write_whole(files.retired, f"{keys.origin}\n".encode())
    return RolledOver(created, old.follows, carried, new_files.key)


def _examine(path: Path, files: PrivateFiles) -> _Old:
    verifier = read(path, lambda log: log.verifier)
    keys = Keys.load(files.key, verifier) if files.key.exists() else None
    with ExitStack() as held:
        held.enter_context(sole_writer(path))
        copy = (
            held.enter_context(closing(HeadCopy(files.head_copy))).read() if files.head_copy.exists() else ""
        )
        return read(path, lambda log: _as_found(log, files, keys, copy))


def _as_found(log: Log, files: PrivateFiles, keys: Keys | None, head_copy: str) -> _Old:
    state = snapshots.current(log).state
    lost = lost_head(log, head_copy, files.head_copy)
    follows = Follows(
        origin=log.created.origin,
        verifier_key=str(log.verifier),
        head=log.note,
        gap="known" if lost else "none" if head_copy or state.successor_key else "unknown",
        lost_head=lost,
    )
    shift_keys = {}
    if keys:
        for number, shift in state.shifts.items():
            with suppress(Damage):
                shift_keys[number] = unsealed(log.db, keys, number, shift.commitment)
    last = log.entry(log.head.size - 1)
    closed = last if isinstance(last, LogClosed) else None
    whole = follows.gap == "none" and len(shift_keys) == len(state.shifts)
    return _Old(log.created, state, follows, shift_keys, bool(keys) and whole and not closed, closed)


def _successor_keys(path: Path, closed: LogClosed, new_files: PrivateFiles, recovered: str | None) -> Keys:
    """A closed log has one successor, which can only be made again: after a crash, or if it was lost."""
    successor = Verifier.parse(closed.successor_key)
    with suppress(Refusal):
        if not (recovered and (new_files.head_copy.exists() or new_files.credentials.exists())):
            return Keys.load(new_files.key, successor)
    raise Refusal(
        "log_closed",
        f"{path} was already rolled over, to {successor.name}. Go on from that log. "
        "If it is lost and has no backup, repeat that rollover with the same --to.",
    )


def _close(path: Path, files: PrivateFiles, by: str, successor: Keys, clock: Clock) -> None:
    with Floor(path, files.key, clock=clock) as floor:
        journal = floor.journal

        def work() -> None:
            apply_due_changes(journal)
            if not journal.state.open_rounds:
                floor.dealing.shifts.end()
            journal.add(LogClosed(**journal.header(by), successor_key=str(successor.signer().verifier)))

        journal.transact(work)


def _carry(old: _Old, now: str, by: str, recovered: str | None, working_tokens: set[str]) -> LogCarried:
    carried = old.state.carried()
    return LogCarried(
        **create.header(1, now, by),
        carried=replace(
            carried, tokens={id: user for id, user in carried.tokens.items() if id in working_tokens}
        ),
        left_open=tuple(round.started for _, round in sorted(old.state.open_rounds.items())),
        shift_keys={str(number): key.hex() for number, key in old.shift_keys.items()},
        recovered_admin=recovered,
    )
