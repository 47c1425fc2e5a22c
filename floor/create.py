"""Creating a casino's first log."""

from collections.abc import Callable
from pathlib import Path

from housebook.audit.log.entries import AnyEntry, LogCreated, Mode, UserAdded
from housebook.audit.log.notes import Verifier
from housebook.audit.log.times import Calendar, stamp_ms
from housebook.audit.log.zones import require_zone_name
from housebook.engine.errors import Refusal
from housebook.floor import inputs
from housebook.floor.credentials import hash_password, new_hashes
from housebook.floor.journal import Clock, system_clock
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.new_log import Contents, NewLog, claiming, header
from housebook.floor.release import this_release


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
    new, keys, now = NewLog(path, PrivateFiles.of(path, key_file)), Keys.generate(), stamp_ms(clock())
    with claiming(path):
        new.make_way()
        if not 0 < len(operator.strip()) <= 200:
            raise Refusal("bad_operator", "The operator's name has 1 to 200 characters.")
        calendar = Calendar(require_zone_name(timezone), day_starts)
        entries: list[AnyEntry] = [
            LogCreated(
                **header(0, now),
                format=1,
                origin=keys.origin,
                mode=mode,
                verifier_key=str(keys.signer().verifier),
                operator=operator.strip(),
                timezone=calendar.zone.key,
                day_starts=calendar.day_starts.isoformat("minutes"),
            )
        ]
        passwords = {}
        if admin is not None and password:
            name = inputs.user_name(admin)
            entries.append(UserAdded(**header(1, now), user=name, role="admin"))
            passwords[name] = hash_password(password(name))
        elif mode == "live":
            raise Refusal("admin_needed", "A live log needs a first admin.")
        with new.discarded_on_failure():
            new.draft(Contents(keys, entries, new_hashes(passwords), release=this_release()))
            new.publish()
    return keys.signer().verifier
