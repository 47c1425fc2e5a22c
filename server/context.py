"""One request: who is asking, and how much they may send."""

import secrets

from starlette.datastructures import FormData
from starlette.requests import HTTPConnection

from housebook.audit.log.entries import Role
from housebook.engine.errors import Refusal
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
        if session is None:
            raise Refusal("sign_in_needed", "Sign in, or send a token as `Authorization: Bearer TOKEN`.")
        self.use_session(session)

    def use_session(self, session: Session) -> None:
        self.user, self.csrf = session.user, session.csrf
        self.role = self.service.floor.state.users[session.user].role


def context_of(request: HTTPConnection) -> RequestContext:
    context: RequestContext = request.scope["housebook.context"]
    return context


def is_cross_site(request: HTTPConnection) -> bool:
    """By the headers that a browser sets and a page cannot. Other clients send neither."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def wants_page(request: HTTPConnection) -> bool:
    """A browser's request, and not a program's."""
    return not request.scope["path"].startswith("/api/") and "text/html" in request.headers.get("accept", "")


def current_user(request: HTTPConnection) -> tuple[Service, str]:
    """The service, and the user in whose name a route acts."""
    context = context_of(request)
    return context.service, context.user
