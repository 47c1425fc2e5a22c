"""Creating a log. Its file appears last, and whole, so a log never exists without its key."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from housebook.audit.controls import apply
from housebook.audit.controls.state import State
from housebook.audit.log.access import beside
from housebook.audit.log.encoding import encode
from housebook.audit.log.entries import (
    HOUSE,
    AnyEntry,
    Follows,
    Header,
    LogCreated,
    LogUpgraded,
    Mode,
    UserAdded,
)
from housebook.audit.log.files import require_folder, staged
from housebook.audit.log.layouts import newest_layout
from housebook.audit.log.merkle import Frontier
from housebook.audit.log.notes import Verifier
from housebook.audit.log.times import Calendar, stamp_ms
from housebook.audit.log.zones import require_zone_name
from housebook.engine.errors import Refusal
from housebook.floor import inputs
from housebook.floor.credentials import Credentials, hash_password
from housebook.floor.journal import Clock, system_clock
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.locks import HeadCopy
from housebook.floor.store import Store


def create_log(
    path: Path,
    key_file: Path | None = None,
    *,
    mode: Mode = "test",
    operator: str = "Test casino",
    timezone: str = "UTC",
    day_starts: str = "00:00",
    admin: str | None = None,
    password: Callable[[str], str] | None = None,
    clock: Clock = system_clock,
) -> Verifier:
    """A live log needs a first `admin`, whose `password` is asked for once all else is in order."""
    files, keys, now = PrivateFiles.of(path, key_file), Keys.generate(), stamp_ms(clock())
    require_free(path, *files.all)
    if not 0 < len(operator.strip()) <= 200:
        raise Refusal("bad_operator", "The operator's name has 1 to 200 characters.")
    calendar = Calendar(require_zone_name(timezone), day_starts)
    entries: list[AnyEntry] = [first_entry(keys, now, mode, operator.strip(), calendar)]
    passwords = {}
    if admin is not None and password:
        name = inputs.user_name(admin)
        entries.append(UserAdded(**header(1, now), user=name, role="admin"))
        passwords[name] = hash_password(password(name))
    elif mode == "live":
        raise Refusal("admin_needed", "A live log needs a first admin.")
    with ExitStack() as undo:
        save_keys(files, keys, undo)
        if passwords:
            Credentials(files.credentials, keys.origin).update(passwords)
        write_log(path, files, keys, entries)
        undo.pop_all()
    return keys.signer().verifier


def header(seq: int, now: str, by: str = HOUSE) -> Header:
    return {"seq": seq, "time": now, "by": by, "v": 1, "request": None}


def first_entry(
    keys: Keys, now: str, mode: Mode, operator: str, calendar: Calendar, follows: Follows | None = None
) -> LogCreated:
    return LogCreated(
        **header(0, now),
        format=1,
        origin=keys.origin,
        mode=mode,
        verifier_key=str(keys.signer().verifier),
        operator=operator,
        timezone=calendar.zone.key,
        day_starts=calendar.day_starts.isoformat("minutes"),
        follows=follows,
    )


def require_free(path: Path, *private: Path) -> None:
    # SQLite would play a stray -wal into the new file.
    for taken in filter(os.path.lexists, (path, beside(path, "-wal"), *private)):
        whose = "" if taken == path else " It may belong to an earlier log of this name."
        raise Refusal(
            "file_exists", f"{taken} already exists, and is never overwritten.{whose} Use another name."
        )
    require_folder(path)


def save_keys(files: PrivateFiles, keys: Keys, undo: ExitStack) -> None:
    """`undo` takes the new private files away again, unless it is emptied first."""
    files.key.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    keys.save(files.key)
    for path in files.all:
        undo.callback(path.unlink, missing_ok=True)


def write_log(path: Path, files: PrivateFiles, keys: Keys, entries: Sequence[AnyEntry]) -> None:
    state = State()
    with staged(path, replace=False) as draft, closing(Store(draft, keys.signer(), Frontier())) as store:
        if (number := newest_layout()) > 1:
            entries = [*entries, LogUpgraded(**header(len(entries), entries[-1].time), layout=number)]
        for entry in map(state.versioned, entries):
            text = encode(entry)
            apply(state, entry)
            store.append(entry, text)
        note = store.commit(state)
        store.db.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with closing(HeadCopy(files.head_copy)) as copy:
            if note and not copy.read():  # a log that is made again must still be found behind its last head
                copy.write(note)
