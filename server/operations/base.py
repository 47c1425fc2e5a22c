"""An operation is an async function. Its parameters are the request, and its annotated result the reply.

    @writes("manager")
    async def reject_change(call: Call, change: str, request_id: str | None = None) -> ChangeReply:
        ...

It awaits only its host's methods and other operations, since without a service there is no event loop.
A keyword-only parameter is for callers in the same process, and no command can send it.
"""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, ParamSpec, Protocol, TypeVar, get_args

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.history import History
from housebook.audit.controls.state import refuse
from housebook.audit.log.entries import Role
from housebook.audit.log.reader import Log
from housebook.audit.log.times import Calendar

if TYPE_CHECKING:
    from housebook.compliance.register.register import Register
    from housebook.floor.credentials import Credentials
    from housebook.floor.floor import Floor

T = TypeVar("T")
P = ParamSpec("P")

EVERYONE: tuple[Role, ...] = get_args(Role)
STAFF: tuple[Role, ...] = ("admin", "manager", "auditor", "dealer")  # a wallet reads movements alone
READERS: tuple[Role, ...] = ("manager", "auditor")

Kind = Literal["reads", "writes", "maintains"]
# What the caller has shown: a token, the cookie of an earlier sign-in, or just now a password with its code.
Proof = Literal["token", "session", "password"]


class Host(Protocol):
    """Where an operation runs: the `Service`, which describes these, or a `LocalHost`."""

    @property
    def path(self) -> Path: ...
    @property
    def paths(self) -> Sequence[Path]: ...
    @property
    def floor(self) -> "Floor": ...
    @property
    def calendar(self) -> Calendar: ...
    @property
    def checks(self) -> "Register": ...
    @property
    def credentials(self) -> "Credentials | None": ...
    @property
    def now(self) -> str | None: ...

    async def transact(self, work: Callable[[], T]) -> T: ...
    async def write(self, act: Callable[P, T], *args: P.args, **named: P.kwargs) -> T: ...
    async def read(self, look: Callable[[Log], T]) -> T: ...
    async def history(self, look: Callable[[History], T]) -> T: ...
    async def in_reader(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T: ...
    async def job(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T: ...
    async def short_job(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T: ...


class Spool:
    """A file in a reply, too large to hold in memory. Whoever has the reply finds it at `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path


def new_spool(cleanup: ExitStack) -> Spool:
    """The file does not exist yet, and goes when `cleanup` is closed."""
    return Spool(Path(cleanup.enter_context(TemporaryDirectory(prefix="housebook-"))) / "spool")


@dataclass
class Call:
    host: Host
    by: str  # nobody, where a command works on files that it can open for itself
    is_local: bool = False  # asked on the log's own machine, by someone who can read its private files
    progress: Callable[[int, int], None] | None = None  # never in the service, so a job may be given it
    cleanup: ExitStack = field(default_factory=ExitStack)  # whoever makes a call with spools closes this
    proof: Proof = "token"

    def spool(self) -> Spool:
        return new_spool(self.cleanup)


Function = Callable[Concatenate[Call, P], Coroutine[Any, Any, T]]


class Operation(Generic[P, T]):
    def __init__(
        self, function: Function[P, T], kind: Kind, roles: tuple[Role, ...], repeatable: bool
    ) -> None:
        self.function, self.kind, self.roles, self.repeatable = function, kind, roles, repeatable
        self.name = function.__name__
        self.before_enrolment = False

    def check_role(self, call: Call) -> None:
        if call.by or not call.is_local:
            check_role(call.host.floor.state, call.by, self.roles, refuse)

    async def __call__(self, call: Call, /, *args: P.args, **named: P.kwargs) -> T:
        self.check_role(call)
        return await self.function(call, *args, **named)


def before_enrolment(operation: Operation[P, T]) -> Operation[P, T]:
    """Open to a user who must still enrol a second factor."""
    operation.before_enrolment = True
    return operation


class _Declaration:
    def __init__(self, kind: Kind, roles: tuple[Role, ...], repeatable: bool = False) -> None:
        self._kind, self._roles, self._repeatable = kind, roles, repeatable

    def __call__(self, function: Function[P, T]) -> Operation[P, T]:
        return Operation(function, self._kind, self._roles, self._repeatable)


def reads(*roles: Role) -> _Declaration:
    """Whoever can open the log's file needs no sign-in for it. Through a service it needs a role."""
    return _Declaration("reads", roles)


def writes(*roles: Role, repeatable: bool = False) -> _Declaration:
    """The log's one writer does it: the service if one holds the log, and otherwise the command.

    One that is `repeatable` acts only once without a request id.
    """
    return _Declaration("writes", roles, repeatable)


def maintains(*roles: Role) -> _Declaration:
    """Like `writes`, but without a service it opens the files and signs in for itself, as a backup does."""
    return _Declaration("maintains", roles)
