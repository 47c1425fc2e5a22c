"""An open log, with everything that may write to it."""

from pathlib import Path
from typing import Self

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import State, refuse
from housebook.audit.log.entries import LogUpgraded
from housebook.audit.log.layouts import newest_layout
from housebook.engine.errors import Refusal
from housebook.floor.complaints import Complaints
from housebook.floor.credentials import Credentials
from housebook.floor.dealing import Dealing
from housebook.floor.journal import Clock, Journal, system_clock
from housebook.floor.keys import PrivateFiles
from housebook.floor.logging import logger
from housebook.floor.office import Office
from housebook.floor.recording import Recording
from housebook.floor.staff import Staff
from housebook.floor.tables import Tables


class Floor:
    """It holds the log's lock until it is closed, and any number of threads may share it.

    Each write names its actor, `by`. Signing that person in comes first, and is up to the caller.
    """

    def __init__(
        self,
        path: Path,
        key_file: Path | None = None,
        *,
        seed: str | None = None,
        clock: Clock = system_clock,
    ) -> None:
        files = PrivateFiles.of(path, key_file)
        self.journal = Journal(path, files, clock)
        try:
            self.calendar = self.journal.store.log().calendar
            self.dealing = Dealing(self.journal, seed)
            self.staff = Staff(self.journal, Credentials(files.credentials, self.journal.keys.origin))
        except BaseException:
            self.journal.close()
            raise
        self.tables = Tables(self.journal, self.dealing)
        self.recording = Recording(self.journal, self.calendar)
        self.office = Office(self.journal)
        self.complaints = Complaints(self.journal, self.calendar)

    @property
    def state(self) -> State:
        """Safe to look a key up in. To walk it while other threads write, use `journal.transact`."""
        return self.journal.state

    def upgrade(self, by: str) -> int:
        """Give the file the newest layout, and return the one that it had. No existing entry changes."""
        journal = self.journal

        def work() -> int:
            check_role(journal.state, by, ("admin",), refuse)
            before, newest = journal.state.layout, newest_layout()
            if before < newest:
                journal.add(LogUpgraded(**journal.header(by), layout=newest))
                journal.note_release()
            return before

        return journal.transact(work)

    def tick(self) -> None:
        """Log the timeouts, scheduled changes and end of shift that are due, and waiting sign-ins."""
        self.journal.transact(self.dealing.tick)
        self.staff.log_attempts()
        self.staff.save_last_uses()

    def close(self) -> None:
        """End this writer's shift. Open rounds stay open, and go on under the next writer."""
        try:
            self.staff.save_last_uses(closing=True)
            if self.dealing.shifts.has_dealt:
                self.journal.transact(self.dealing.shifts.end)
        except Refusal as refusal:  # the next writer reveals the key instead
            logger().warning("shift_not_ended", code=refusal.code)
        finally:
            self.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
