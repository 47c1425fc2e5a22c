"""Running an operation in a service: at an address that was given, or the one that holds a log here."""

import hmac
import secrets
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx
import msgspec

from housebook.engine.errors import Refusal
from housebook.server.announcement import Address
from housebook.server.client import CONNECT_SECONDS, REPLY_SECONDS, Client, Effect, short_body, whole_json
from housebook.server.operations import wire
from housebook.server.operations.base import Spool

RETRY_SECONDS = 2


class RemoteService:
    is_local = False

    def __init__(self, url: str) -> None:
        self.client = Client(url, RETRY_SECONDS, direct=self.is_local)

    def prepare(self) -> dict[str, Any]:
        """Before each request, as `client.Prepare`."""
        return {}

    def sign_in(self, name: str, password: str, code: str | None) -> None:
        """Once for a command. The session's cookie and CSRF token then go with each request."""
        body = msgspec.json.encode({"user": name, "password": password, "code": code})
        reply = self.client.send(wire.SIGN_IN, body, whole_json, prepare=self.prepare)
        self.client.http.headers["x-csrf-token"] = str(reply.get("csrf"))

    def run(
        self, operation: wire.AnyOperation, arguments: Mapping[str, object], new_spool: Callable[[], Spool]
    ) -> Any:
        effect: Effect = "write" if operation.repeatable or arguments.get("request_id") else "unrepeatable"
        return self.client.send(
            f"{wire.RUN}/{operation.name}",
            wire.encode_request(arguments, self.is_local),
            lambda chunks: wire.decode_reply(operation, chunks, new_spool),
            "read" if operation.kind == "reads" else effect,
            seconds=REPLY_SECONDS if operation.kind == "writes" else None,  # the service limits its jobs
            prepare=self.prepare,
        )

    def close(self) -> None:
        """A session that is left would in time push out one of the user's own in the console."""
        if "x-csrf-token" in self.client.http.headers:
            with suppress(Refusal, httpx.HTTPError):
                self.client.http.post(wire.SIGN_OUT, timeout=CONNECT_SECONDS, extensions=self.prepare())
        self.client.close()


class LocalService(RemoteService):
    """Each request follows a proof on the same connection, so no other program can take the port between."""

    is_local = True

    def __init__(self, address: Address, log: Path) -> None:
        super().__init__(address.url)
        self._address, self._log = address, log
        self.client.http.headers[wire.LOCAL_HEADER] = address.secret

    def holds_the_log(self) -> bool:
        challenge = secrets.token_hex(16)
        # Not built by the client, so it has none of the client's headers or cookies.
        request = httpx.Request(
            "GET",
            f"{self.client.url}{wire.PROOF}?challenge={challenge}",
            extensions={"timeout": httpx.Timeout(CONNECT_SECONDS).as_dict()},
        )
        try:
            with closing(self.client.http.send(request, stream=True)) as response:
                proof = short_body(response)
        except httpx.HTTPError:
            return False
        return hmac.compare_digest(proof, self._address.proof(challenge, self._log).encode())

    def prepare(self) -> dict[str, Any]:
        if not self.holds_the_log():
            raise Refusal("service_unreachable", f"The service that held {self._log} no longer answers.")
        return {"trace": _no_new_connection}


def _no_new_connection(event: str, _: object) -> None:
    if event == "connection.connect_tcp.started":
        raise httpx.ConnectError("it closed the connection")
