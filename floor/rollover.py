"""Starting a new log from an old one: for a key change, an archive, a lost key or a restore.

A log never changes its key and never signs two histories, so all four end the same way:

1. The successor is written in full, as a hidden draft, with its private files.
2. The old log is retired, by a file beside its key.
3. If its key can sign, nothing of it is lost and it is no mirror's, it is closed. Only this cannot be undone.
4. The draft is renamed.

After a kill at any point, the same command finishes the work. live_rollover.py does it while tables play.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from housebook.audit.chain.places import note_earlier_log
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.staff import active_admins
from housebook.audit.controls.state import State, refuse
from housebook.audit.log.encoding import encode
from housebook.audit.log.entries import HOUSE, Follows, LogCarried, LogClosed, LogCreated, Request
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import read
from housebook.audit.log.times import stamp_ms
from housebook.engine.errors import Refusal
from housebook.floor import inputs
from housebook.floor.credentials import Credentials, SignIn, hash_password, new_hashes
from housebook.floor.dealing import apply_due_changes
from housebook.floor.floor import Floor
from housebook.floor.head_copy import HeadCopy
from housebook.floor.journal import Clock, system_clock
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.locks import sole_writer
from housebook.floor.mirror.places import is_copy
from housebook.floor.new_log import NewLog, claiming
from housebook.floor.retirement import Retirement
from housebook.floor.successor import Authority, Predecessor, Successor, as_found, successor_of

Recover = Callable[[list[str], Path], tuple[str, str]]


class RolledOver(NamedTuple):
    created: LogCreated
    follows: Follows
    carried: LogCarried
    log: Path
    key_file: Path


def rollover(
    path: Path,
    to: Path,
    *,
    key_file: Path | None = None,
    new_key_file: Path | None = None,
    sign_in: SignIn,
    recover: Recover,
    clock: Clock = system_clock,
) -> RolledOver:
    """`sign_in` names the admin. If the password file is lost, `recover` picks one and a new password."""
    files = PrivateFiles.of(path, key_file)
    new_key_file = new_key_file or (key_file and key_file.with_name(f"{to.stem}.key"))
    new = NewLog(to, PrivateFiles.of(to, new_key_file))
    with claiming(to):
        with _held(path, files) as old:
            authority = _authority(
                old.state, Credentials(files.credentials, old.created.origin), sign_in, recover
            )
            retirement, now = Retirement(path, files, old.created.origin), stamp_ms(clock())
            if old.closed:
                made = successor_of(old, _named_keys(path, old.closed, new, authority), authority, now)
                retirement.record(
                    made.keys.origin, to, new.files.key, "live" if made.keys.made_live else "stopped"
                )
                note_earlier_log(to, path)
                new.make_again(made.contents)
                return _rolled_over(made, new)
            _make_way(new, retirement)
            if not (old.is_whole and files.key.exists()) or authority.recovered_admin or is_copy(path):
                made = successor_of(old, Keys.generate(), authority, now)
                with _prepared(made, new, retirement):
                    new.publish()
                return _rolled_over(made, new)
        with Floor(path, files.key, clock=clock) as floor:
            return _close(floor, authority.by, new)


def _rolled_over(made: Successor, new: NewLog) -> RolledOver:
    return RolledOver(made.created, made.follows, made.carried, new.path, new.files.key)


@contextmanager
def _held(path: Path, files: PrivateFiles) -> Iterator[Predecessor]:
    """No writer can move the log, or a copy of it, on from what is found here."""
    with ExitStack() as held:
        held.enter_context(sole_writer(path))
        keys = Keys.load(files.key, read(path, lambda log: log.verifier)) if files.key.exists() else None
        copies = {}
        if any(map(Path.exists, files.head_copies)):
            copies = held.enter_context(closing(HeadCopy(files))).read()
        yield read(path, lambda log: as_found(log, keys, copies))


def _authority(state: State, credentials: Credentials, sign_in: SignIn, recover: Recover) -> Authority:
    if credentials.path.exists() or not state.users:
        by = sign_in(credentials, state)
        check_role(state, by, ("admin",), refuse)
        return Authority(by, credentials.hashes)
    name, password = recover(active_admins(state), credentials.path)
    admin = inputs.user_name(name)
    check_role(state, admin, ("admin",), refuse)
    return Authority(HOUSE, new_hashes({admin: hash_password(password)}), admin)


def _named_keys(path: Path, closed: LogClosed, new: NewLog, authority: Authority) -> Keys:
    """A closed log has one successor, which can only be made again: after a crash, or if it was lost."""
    successor, files = Verifier.parse(closed.successor_key), new.files
    would_differ = authority.recovered_admin and (files.head_copy.exists() or files.credentials.exists())
    if Keys.holds(files.key, successor) and not would_differ:
        return Keys.load(files.key, successor)
    found = [
        key
        for key in files.key.parent.glob("*.key")
        if os.access(key, os.R_OK) and Keys.holds(key, successor)
    ]
    whose = f", whose key is {found[0]}" if found else ""
    raise Refusal(
        "log_closed",
        f"{path} was already rolled over, to {successor.name}{whose}. Go on from that log. "
        "If it was never made, or is lost and has no backup, repeat that rollover with the same --to.",
    )


def _make_way(new: NewLog, retirement: Retirement) -> None:
    """The old log is not closed, so an earlier attempt that left a draft can be undone."""
    if left := new.drafted():
        retirement.withdraw(left.origin)
    retirement.require_none()
    new.make_way(retirement.origin)


@contextmanager
def _prepared(made: Successor, new: NewLog, retirement: Retirement) -> Iterator[None]:
    """Steps 1 and 2, which are undone if they or the body fail."""
    try:
        new.draft(made.contents)
        note_earlier_log(new.path, retirement.log)
        retirement.record(
            made.keys.origin, new.path, new.files.key, "pending" if made.keys.made_live else "stopped"
        )
        yield
    except BaseException:
        with suppress(OSError):  # the next attempt tries again
            if new.drafted():
                retirement.withdraw(made.keys.origin)
            new.discard()
        raise


def add_last_entry(
    floor: Floor, by: str, new: NewLog, keys: Keys, request: Request | None = None
) -> Successor:
    """Steps 1 and 2, inside the transaction whose commit is step 3."""
    journal = floor.journal
    retirement = Retirement(journal.path, journal.files, journal.keys.origin)
    check_role(journal.state, by, ("admin",), refuse)
    floor.staff.log_attempts()
    apply_due_changes(journal)
    if not journal.state.open_rounds:
        floor.dealing.shifts.end()
    entry = LogClosed(**journal.header(by, request), successor_key=str(keys.signer().verifier))
    (last,) = map(journal.state.versioned, journal.rehearse(entry))
    created, hashes = journal.store.log().created, floor.staff.credentials.latest()
    head = journal.store.note_after(encode(last))
    follows = Follows(origin=created.origin, verifier_key=created.verifier_key, head=head, gap="none")
    old = Predecessor(created, journal.state, follows, {}, entry)
    made = successor_of(old, keys, Authority(by, hashes), entry.time)
    try:
        _make_way(new, retirement)
        with _prepared(made, new, retirement):
            journal.add(last)
    except OSError as error:  # as a refusal, it does not fail the requests that share this commit
        raise Refusal(
            "write_failed", f"{new.path} could not be made: {error}. Nothing was changed."
        ) from None
    return made


def _close(floor: Floor, by: str, new: NewLog) -> RolledOver:
    journal, keys = floor.journal, Keys.generate()
    retirement = Retirement(journal.path, journal.files, journal.keys.origin)
    try:
        made = journal.transact(lambda: add_last_entry(floor, by, new, keys))
    except BaseException:
        # A commit that failed may still be on the disk, so the key that it names stays. If it is there,
        # the log refuses entries by itself.
        with suppress(OSError):
            retirement.withdraw(keys.origin)
        raise
    try:
        new.publish()
    except (OSError, Refusal) as error:
        raise Refusal(
            "write_failed",
            f"{journal.path} is closed and its successor is ready, but could not be named {new.path}: "
            f"{str(error).rstrip('.')}. Mend that, then repeat this rollover with the same --to.",
        ) from None
    return _rolled_over(made, new)
