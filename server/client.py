"""The HTTP client of the commands and of `housebook.connect`: retries, and errors as refusals."""

import ipaddress
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import httpx
import msgspec

from housebook.engine.errors import Damage, Refusal
from housebook.server.errors import DAMAGE_HEADER, OutcomeUnknown

T = TypeVar("T")

CONNECT_SECONDS = 5
REPLY_SECONDS = 30
MAX_SHORT_REPLY_BYTES = 1 << 20

# A read changes nothing. A write has a request id. Anything else is sent at most once.
Effect = Literal["read", "write", "unrepeatable"]
# Called before each attempt. It may refuse, and returns the request's httpx extensions.
Prepare = Callable[[], dict[str, Any]]

_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


class _Error(msgspec.Struct):
    code: str
    message: str


class _ErrorBody(msgspec.Struct):
    error: _Error


@dataclass
class _FailedAttempt(Exception):
    """One attempt that brought no result."""

    refusal: Refusal
    may_have_acted: bool = False
    is_transient: bool = False  # so it is worth trying again
    is_judged: bool = False  # refused on its merits, which comes after the look for its request id


class Client:
    """Threads may share it. It follows no redirect, which could lead a secret to another host."""

    def __init__(self, url: str, retry_seconds: float, *, direct: bool = False) -> None:
        """With `direct`, as for any loopback address, no proxy is used."""
        address = _address(url)
        self.url, self._retry_seconds = str(address).rstrip("/"), retry_seconds
        direct = direct or is_loopback(address.host)
        self.is_exposed = address.scheme == "http" and not direct
        # Loading the trusted certificates takes longer than a whole request, so plain HTTP goes without.
        is_tls = address.scheme == "https"
        trusted = ssl.create_default_context() if is_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.http = httpx.Client(base_url=address, verify=trusted, trust_env=not direct)

    def use_token(self, token: str) -> None:
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise Refusal("sign_in_failed", "The token is wrong or revoked, or its user is disabled.")
        self.http.headers["authorization"] = f"Bearer {token}"

    def json(
        self,
        path: str,
        body: Mapping[str, Any] | None = None,
        effect: Effect = "read",
        *,
        seconds: float = REPLY_SECONDS,
    ) -> dict[str, Any]:
        content = None if body is None else msgspec.json.encode(body)
        return self.send(path, content, whole_json, effect, seconds=seconds)

    def send(
        self,
        path: str,
        body: bytes | None,
        receive: Callable[[Iterator[bytes]], T],
        effect: Effect = "read",
        *,
        seconds: float | None = REPLY_SECONDS,
        prepare: Prepare = dict,
    ) -> T:
        """A POST, or with no body a GET. `receive` raises `ValueError` for a reply that it cannot read."""
        deadline, pause, in_doubt = time.monotonic() + self._retry_seconds, 0.05, False
        while True:
            try:
                return self._attempt(path, body, receive, seconds, prepare)
            except _FailedAttempt as failed:
                # A later refusal, of a sign-in say, does not show that an earlier attempt failed.
                in_doubt = effect != "read" and (in_doubt or failed.may_have_acted) and not failed.is_judged
                is_safe = not (in_doubt and effect == "unrepeatable")
                if not (failed.is_transient and is_safe and time.monotonic() + pause < deadline):
                    raise (_unknown(failed.refusal) if in_doubt else failed.refusal) from None
            time.sleep(pause)
            pause = min(2 * pause, 1)

    def _attempt(
        self,
        path: str,
        body: bytes | None,
        receive: Callable[[Iterator[bytes]], T],
        seconds: float | None,
        prepare: Prepare,
    ) -> T:
        if self.http.is_closed:
            raise Refusal("log_not_open", f"The connection to {self.url} is not open any more.")
        try:
            extensions = prepare()
        except Refusal as unproved:
            raise _FailedAttempt(unproved) from None
        try:
            with self.http.stream(
                "GET" if body is None else "POST",
                path,
                content=body,
                headers=None if body is None else {"content-type": "application/json"},
                timeout=httpx.Timeout(seconds, connect=CONNECT_SECONDS),
                extensions=extensions,
            ) as response:
                if response.status_code != 200:
                    raise self._refused(response)
                try:
                    return receive(response.iter_bytes())
                except (ValueError, RecursionError) as error:
                    message = f"The reply from {self.url} cannot be read: {error}."
                    raise _FailedAttempt(Refusal("bad_reply", message), may_have_acted=True) from None
        except httpx.RequestError as error:
            sent, why = not isinstance(error, _NOT_SENT), str(error).rstrip(".") or type(error).__name__
            message = f"The service at {self.url} {'did not answer' if sent else 'cannot be reached'}: {why}."
            refusal = Refusal("service_unreachable", message)
            raise _FailedAttempt(
                refusal, may_have_acted=sent, is_transient="CERTIFICATE" not in why
            ) from None

    def _refused(self, response: httpx.Response) -> _FailedAttempt:
        status, body = response.status_code, short_body(response)
        with suppress(ValueError, RecursionError):
            error = msgspec.json.decode(body, type=_ErrorBody).error
            if DAMAGE_HEADER in response.headers:
                return _FailedAttempt(Damage(error.code, error.message))
            return _FailedAttempt(
                Refusal(error.code, error.message),
                may_have_acted=error.code in ("fault", "write_failed"),
                is_transient=error.code
                in ("write_failed", "log_not_open", "log_changing", "stopping", "busy"),
                is_judged=status in (409, 422),
            )
        answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status >= 500:  # a proxy's, which may have passed the request on
            refusal = Refusal("service_unreachable", f"The service at {self.url} did not answer: {answer}.")
        else:
            refusal = Refusal("bad_reply", f"{self.url} answered {answer}, and not as Housebook would.")
        return _FailedAttempt(refusal, may_have_acted=status >= 500, is_transient=status >= 500)

    def close(self) -> None:
        self.http.close()


def _unknown(last: Refusal) -> OutcomeUnknown:
    """A failed write keeps its code, which means the same where there is no service."""
    return OutcomeUnknown(last.code if last.code == "write_failed" else "outcome_unknown", last.message)


def short_body(response: httpx.Response) -> bytes:
    """Of an error or a proof, which may come from any program. A longer one is taken for empty."""
    body = b""
    for chunk in response.iter_bytes():
        if len(body := body + chunk) > MAX_SHORT_REPLY_BYTES:
            return b""
    return body


def whole_json(chunks: Iterator[bytes]) -> dict[str, Any]:
    return msgspec.json.decode(b"".join(chunks), type=dict[str, Any])


def _address(url: str) -> httpx.URL:
    """The text is never quoted, since it may hold a password."""
    with suppress(httpx.InvalidURL, ValueError):
        address = httpx.URL(url.strip())
        is_host = re.fullmatch(r"[\w.:-]+", address.host)
        is_web = address.scheme in ("http", "https") and is_host and 0 < (address.port or 1) < 1 << 16
        if is_web and not (address.userinfo or address.query or address.fragment):
            return address.copy_with(path=address.path.rstrip("/").removesuffix("/api/v1") or "/")
    raise Refusal(
        "bad_url",
        "Give the service's address like https://casino.example or http://127.0.0.1:8000, "
        "with no user, password or query in it.",
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
