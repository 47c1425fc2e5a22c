"""Running an operation in the command's own process."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from housebook.audit.controls.history import History
from housebook.audit.log.reader import Log, read
from housebook.audit.log.times import Calendar
from housebook.engine.errors import Refusal

if TYPE_CHECKING:
    from housebook.compliance.register.register import Register
    from housebook.floor.credentials import Credentials, SignIn
    from housebook.floor.floor import Floor

T = TypeVar("T")
P = ParamSpec("P")


class LocalHost:
    """A `Host` that does all of the work in place. It has a floor only for an operation that `writes`."""

    def __init__(
        self, paths: Sequence[Path], key_file: Path | None, sign_in: "SignIn", floor: "Floor | None" = None
    ) -> None:
        self.paths, self.path, self.key_file, self.sign_in = paths, paths[0], key_file, sign_in
        self._floor = floor

    @property
    def floor(self) -> "Floor":
        if self._floor is None:
            raise TypeError("Only an operation that is declared with `writes` may use the floor.")
        return self._floor

    @cached_property
    def calendar(self) -> Calendar:
        return self._floor.calendar if self._floor else read(self.path, lambda log: log.calendar)

    @cached_property
    def checks(self) -> "Register":
        from housebook.floor.check_register import register_beside

        return register_beside(self.path, self.key_file)

    @cached_property
    def credentials(self) -> "Credentials | None":
        """None for a reader who cannot open the password file."""
        from housebook.floor.credentials import Credentials
        from housebook.floor.keys import PrivateFiles

        with suppress(OSError, Refusal):
            origin = read(self.path, lambda log: log.created.origin)
            return Credentials(PrivateFiles.of(self.path, self.key_file).credentials, origin)
        return None

    @property
    def now(self) -> str | None:
        return self._floor.journal.now if self._floor else None

    async def transact(self, work: Callable[[], T]) -> T:
        return self.floor.journal.transact(work)

    async def read(self, look: Callable[[Log], T]) -> T:
        return read(self.path, look)

    async def history(self, look: Callable[[History], T]) -> T:
        return read(self.path, lambda log: look(History(log, self.now)))

    async def job(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        return work(*args, **named)

    short_job = in_reader = job

    async def write(self, act: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        return act(*args, **named)


def finish(running: Coroutine[Any, Any, T]) -> T:
    """A `LocalHost` never waits, so this needs no event loop, and Ctrl-C stops the work at once."""
    try:
        running.send(None)
    except StopIteration as ended:
        result: T = ended.value
        return result
    running.close()
    raise TypeError("An operation may await only its host's methods and other operations.")
