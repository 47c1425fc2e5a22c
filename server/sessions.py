"""Signing in with a password, and the cookie that follows. Sessions end with the service."""

import asyncio
import math
import re
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from starlette.requests import HTTPConnection
from starlette.responses import Response

from housebook.audit.log.entries import Way
from housebook.engine.errors import Refusal
from housebook.floor.floor import Floor
from housebook.floor.logging import logger
from housebook.floor.sign_in import Attempt
from housebook.server.errors import Wait

IDLE_SECONDS = 30 * 60
SESSION_SECONDS = 12 * 60 * 60
MAX_SESSIONS = 20  # of one user; a further one ends the oldest

# Failures within the window. The first limit is the low one, so that a guesser locks out only themselves.
FAILURE_SECONDS = 15 * 60
MAX_FAILURES = {"name at address": 5, "address": 50, "name": 100}
MAX_SIGN_INS_WAITING = 16

_Name = tuple[str, str | None]  # with the stamp of its password
_Key = tuple[str, _Name | None, str | None]  # one of MAX_FAILURES, and the name and address that it counts
_Keys = tuple[_Key, ...]


class Lockout(NamedTuple):
    until: float
    everywhere: bool  # or only at some addresses


@dataclass
class Session:
    key: str
    user: str
    stamp: object = field(repr=False)
    way: Way
    csrf: str
    began: float
    used: float


class Sessions:
    def __init__(self, floor: Floor, clock: Callable[[], float] = time.time) -> None:
        self._floor, self.clock = floor, clock
        self._sessions: dict[str, Session] = {}
        self._attempts: deque[tuple[float, _Keys]] = deque()
        self._failures: Counter[_Key] = Counter()
        self._noted: dict[_Key, float] = {}  # the lock-outs that the log has been told of
        self._waiting = 0
        self._hasher = ThreadPoolExecutor(1, "sign-in")  # a hash takes 64 MiB, and a core that tables need

    async def sign_in(
        self,
        request: HTTPConnection,
        response: Response,
        name: str,
        password: str,
        code: str | None = None,
        way: Way = "console",
    ) -> Session:
        """Check the password and any second factor, and set the cookie on `response`."""
        name = name.strip().lower()[:100].rstrip()  # the name that is counted must be the one that is checked
        stamp = self._floor.staff.session_stamp(name)  # before the check, in case it changes meanwhile
        user = await self.confirm(request, name, password, code, way)
        logger().info("signed_in", user=user)
        return self._set_cookie(request, response, self._begin(user, stamp, way))

    async def confirm(
        self, request: HTTPConnection, name: str, password: str, code: str | None, way: Way = "console"
    ) -> str:
        """A sign-in without a new session. Guesses count all the same."""
        staff, address = self._floor.staff, request.client.host if request.client else ""
        given = Attempt(name, password, code, way, address, may_enrol=True)
        attempt = self._admit((name, staff.password_stamp(name)), address)  # a new password ends a lock-out
        self._waiting += 1
        try:
            user = await asyncio.wrap_future(self._hasher.submit(staff.admit, given))
        except Refusal as refusal:
            if refusal.code != "code_needed":
                # A name that is nobody's may be a password typed in the wrong box.
                known = name if name in self._floor.state.users else None
                logger().warning("sign_in_failed", user=known, code=refusal.code)
            if refusal.code in ("sign_in_failed", "credentials_missing"):
                self._note_lockout(given, attempt[1])
            elif attempt in self._attempts:  # the password was right, and codes have their own count
                self._forget(attempt)
            raise
        finally:
            self._waiting -= 1
        if attempt in self._attempts:
            self._forget(attempt)
        return user

    def _note_lockout(self, given: Attempt, keys: _Keys) -> None:
        """Not waited for, since the time that it takes would show that the name is a user's."""
        locked = self._locked()
        self._noted = {key: until for key, until in self._noted.items() if locked.get(key) == until}
        if new := {key: locked[key] for key in keys if key[1] and key in locked and key not in self._noted}:
            self._noted |= new
            self._hasher.submit(self._floor.staff.note_lockout, given, max(new.values()) - self.clock())

    def renew(self, request: HTTPConnection, response: Response, user: str) -> Session:
        """For one who was just confirmed, and whose own change has ended all of their sessions."""
        return self._set_cookie(
            request, response, self._begin(user, self._floor.staff.session_stamp(user), "console")
        )

    def _set_cookie(self, request: HTTPConnection, response: Response, session: Session) -> Session:
        self._sessions.pop(request.cookies.get(cookie_name(request), ""), None)
        response.set_cookie(
            cookie_name(request),
            session.key,
            secure=_is_tls(request),
            httponly=True,
            samesite="strict",
        )
        return session

    def sign_out(self, request: HTTPConnection, response: Response) -> None:
        self._sessions.pop(request.cookies.get(cookie_name(request), ""), None)
        response.delete_cookie(
            cookie_name(request), secure=_is_tls(request), httponly=True, samesite="strict"
        )

    def find(self, request: HTTPConnection) -> Session | None:
        session = self._sessions.get(request.cookies.get(cookie_name(request), ""))
        if session is None:
            return None
        if not self._holds(session):
            del self._sessions[session.key]
            return None
        session.used = self.clock()
        return session

    def _holds(self, session: Session) -> bool:
        now, user = self.clock(), self._floor.state.users.get(session.user)
        return (
            now < min(session.used + IDLE_SECONDS, session.began + SESSION_SECONDS)
            and user is not None
            and not user.disabled
            and self._floor.staff.session_stamp(session.user) == session.stamp
        )

    def _begin(self, user: str, stamp: object, way: Way) -> Session:
        self._sessions = {key: session for key, session in self._sessions.items() if self._holds(session)}
        own = [key for key, session in self._sessions.items() if session.user == user]
        if len(own) >= MAX_SESSIONS:
            del self._sessions[own[0]]
        now = self.clock()
        session = Session(secrets.token_urlsafe(32), user, stamp, way, secrets.token_urlsafe(32), now, now)
        self._sessions[session.key] = session
        return session

    def lockouts(self) -> dict[str, Lockout]:
        """The users whose name is refused for too many failures."""
        self._forget_old()
        found: dict[str, Lockout] = {}
        for key, until in self._locked().items():
            if (name := key[1]) and name[1] == self._floor.staff.password_stamp(name[0]):
                here = Lockout(until, everywhere=key[2] is None)
                found[name[0]] = max(here, found.get(name[0], here), key=lambda it: it[::-1])
        now_ms = self._floor.journal.clock()
        for user, guesses in self._floor.staff.credentials.latest().guesses.items():
            if (codes := guesses.get("code")) and codes.locked_until_ms > now_ms:
                found[user] = Lockout(codes.locked_until_ms / 1000, everywhere=True)
        return found

    def _locked(self) -> dict[_Key, float]:
        """Each count that is at its limit, and when its oldest failure stops counting."""
        return {
            key: time + FAILURE_SECONDS
            for time, keys in reversed(self._attempts)
            for key in keys
            if self._failures[key] >= MAX_FAILURES[key[0]]
        }

    def _forget_old(self) -> None:
        now = self.clock()
        while self._attempts and self._attempts[0][0] + FAILURE_SECONDS <= now:
            self._forget(self._attempts[0])

    def _admit(self, name: _Name, address: str) -> tuple[float, _Keys]:
        """An attempt counts as a failure until it succeeds, so many at once gain nothing."""
        self._forget_old()
        now = self.clock()
        keys: _Keys = (("name at address", name, address), ("address", None, address), ("name", name, None))
        for key in keys:
            if self._failures[key] >= MAX_FAILURES[key[0]]:
                seconds = math.ceil(self._locked()[key] - now)
                message = f"Too many sign-ins have failed. Try again in {math.ceil(seconds / 60)} min."
                raise Wait("too_many_sign_ins", message, seconds)
        if self._waiting >= MAX_SIGN_INS_WAITING:
            raise Wait("too_many_sign_ins", "Too many people are signing in at once. Try again.", 2)
        self._attempts.append((now, keys))
        self._failures.update(keys)
        return now, keys

    def _forget(self, attempt: tuple[float, _Keys]) -> None:
        self._attempts.remove(attempt)
        for key in attempt[1]:
            self._failures[key] -= 1
            if not self._failures[key]:
                del self._failures[key]

    def close(self) -> None:
        self._hasher.shutdown(cancel_futures=True)


def cookie_name(request: HTTPConnection) -> str:
    # A browser takes a `__Host-` cookie only over TLS, and never from another subdomain.
    return "__Host-housebook" if _is_tls(request) else "housebook"


def _is_tls(request: HTTPConnection) -> bool:
    return request.scope.get("scheme") == "https"


def local_path(path: str) -> str:
    """Where to go after signing in. Anything that could lead to another site becomes `/`."""
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]*", path) else "/"
