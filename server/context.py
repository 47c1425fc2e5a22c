"""One request: who is asking, and how much they may send."""

import secrets

from starlette.datastructures import FormData
from starlette.requests import HTTPConnection

from housebook.audit.controls.access import must_enrol
from housebook.audit.log.entries import TESTER, Role
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.floor.credentials import enrolment_needed
from housebook.server.operations import wire
from housebook.server.operations.base import Call, Proof
from housebook.server.service import Service
from housebook.server.sessions import Session

MAX_BODY_BYTES = 1 << 20
MAX_OPEN_BODY_BYTES = 16 << 10  # before signing in
MAX_UPLOAD_BYTES = 128 << 20

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class RequestContext:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.id = secrets.token_hex(8)
        self.user = ""  # nobody, on an open path
        self.role: Role | None = None
        self.proof: Proof = "token"
        self.csrf = ""  # only with a cookie; a browser never sends a token unasked
        self.body_bytes = MAX_OPEN_BODY_BYTES
        self.refused: str | None = None  # the code, for the operational log
        self.form: FormData | None = None  # once it is read, so that an error page can give it back

    def identify(self, request: HTTPConnection) -> None:
        floor = self.service.floor
        if (authorization := request.headers.get("authorization")) is not None:
            scheme, _, token = authorization.partition(" ")
            if scheme.lower() == "bearer":
                self.user = floor.staff.token_user(token)
                self.role = floor.state.users[self.user].role
                return
        session = self.service.sessions.find(request)
        if session:
            self.use_session(session)
        elif floor.state.is_test and not request.cookies and self.is_local_command(request):
            self.user = TESTER  # as it would be with no service
        else:
            raise Refusal("sign_in_needed", Hinted(Hint.SIGN_IN))

    def is_local_command(self, request: HTTPConnection) -> bool:
        """Shown by the service's secret, and never by the address, which a proxy would make local."""
        secret = request.headers.get(wire.LOCAL_HEADER, "")
        return is_command(request) and self.service.announcement.is_secret(secret)

    def use_session(self, session: Session) -> None:
        self.user, self.csrf = session.user, session.csrf
        self.role = self.service.floor.state.users[session.user].role
        self.proof = "password" if session.way == "command" else "session"  # a command has just given it

    @property
    def must_enrol(self) -> bool:
        """A token is judged when it is shown."""
        return self.proof != "token" and must_enrol(self.service.floor.state, self.user)

    def require_enrolled(self) -> None:
        if self.must_enrol:
            raise enrolment_needed(self.service.floor.state, self.user)


def context_of(request: HTTPConnection) -> RequestContext:
    context: RequestContext = request.scope["housebook.context"]
    return context


def is_cross_site(request: HTTPConnection) -> bool:
    """By the headers that a browser sets and a page cannot. Other clients send neither."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def is_command(request: HTTPConnection) -> bool:
    path: str = request.scope["path"]
    return path.startswith(f"{wire.COMMANDS}/")


def wants_page(request: HTTPConnection) -> bool:
    """A browser's request, and not a program's."""
    return not request.scope["path"].startswith("/api/") and "text/html" in request.headers.get("accept", "")


def current_user(request: HTTPConnection) -> tuple[Service, str]:
    """The service, and the user in whose name a route acts."""
    context = context_of(request)
    return context.service, context.user


def call_of(request: HTTPConnection) -> Call:
    """The first argument of an operation."""
    context = context_of(request)
    return Call(context.service, context.user, context.is_local_command(request), proof=context.proof)
