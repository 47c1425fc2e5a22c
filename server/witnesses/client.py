"""The client's side of C2SP tlog-witness. Nothing in a reply is believed until it is checked."""

import asyncio
import re
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path

import httpx

from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.notes import Signature, split_note
from housebook.audit.log.policy import Policy, Witness, read_policy
from housebook.engine.errors import Refusal
from housebook.server.client import is_loopback

MAX_REPLY_BYTES = 65_536
MAX_REPLY_SECONDS = 20  # for a whole exchange, however slowly its bytes come

_ATTEMPTS = 3  # a witness that corrects our idea of its size has no cause to do so again
_SIZE = re.compile(rb"(0|[1-9][0-9]{0,19})\n")


class Ahead(Refusal):
    """The witness says that it has seen a larger head than the one that it was sent."""

    def __init__(self, size: int) -> None:
        super().__init__("witness_ahead", f"it says that it has cosigned a head of {size:,} entries")
        self.size = size


def request_body(old: int, proof: Sequence[bytes], note: str) -> bytes:
    return "".join(
        [f"old {old}\n", *(f"{b64encode(node).decode()}\n" for node in proof), "\n", note]
    ).encode()


def read_policy_to_serve(source: Path) -> Policy:
    """A policy that will do for `verify` may still not say where its witnesses are."""
    policy = read_policy(source)
    faults = [
        f"{source}:{witness.line}: to be sent heads, {witness.name[:60]!r} needs an http or https URL."
        for witness in policy.witnesses
        if not _is_prefix(witness.url or "")
    ]
    if faults or not policy.witnesses:
        raise Refusal("bad_policy", "\n".join(faults) or f"{source}: it has no `witness` line.")
    return policy


def _is_prefix(text: str) -> bool:
    try:
        url = httpx.URL(text)
        has_place = bool(url.host) and 0 < (url.port or 80) < 2**16
    except (httpx.InvalidURL, ValueError):
        return False
    return url.scheme in ("http", "https") and has_place and not (url.query or url.fragment)


class WitnessClient:
    def __init__(self, witness: Witness) -> None:
        self.witness = witness
        self.sizes: dict[str, int] = {}  # by origin: what the witness is thought to have
        self._url = httpx.URL(f"{(witness.url or '').rstrip('/')}/add-checkpoint")
        self._http: httpx.AsyncClient | None = None

    async def cosign(self, signed: CosignedHead, prove: Callable[[int], list[bytes]]) -> Signature:
        """`prove` gives the consistency proof from an earlier size."""
        origin, size, _ = signed.head
        for _attempt in range(_ATTEMPTS):
            old = self.sizes.get(origin, 0)
            old = old if old <= size else 0  # it is asked again, since it may have been wrong
            status, reply = await self._post(request_body(old, prove(old), signed.note))
            if status == 200:
                signature = self._cosignature_in(reply, signed.text)
                self.sizes[origin] = size
                return signature
            known = int(reply) if status == 409 and _SIZE.fullmatch(reply) else None
            if status == 422 or (status == 409 and old == size and known in (size, None)):
                raise Refusal(
                    "witness_differs", f"it says that it has seen other entries in the first {old:,}"
                )
            if known is None:
                raise _unexpected(status)
            self.sizes[origin] = known
            if known > size:
                raise Ahead(known)
        raise Refusal("witness_failed", "it keeps changing its account of the size that it has")

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        reply = b""
        try:
            self._http = self._http or httpx.AsyncClient(
                headers={"accept-encoding": "identity", "content-type": "text/plain; charset=utf-8"},
                timeout=None,  # its own is for each read, so an endless reply would never meet it
                # With a transport of its own it uses no proxy, whose loopback would not be ours.
                transport=httpx.AsyncHTTPTransport() if is_loopback(self._url.host) else None,
            )
            async with (
                asyncio.timeout(MAX_REPLY_SECONDS),
                self._http.stream("POST", self._url, content=body) as response,
            ):
                async for chunk in response.aiter_raw():
                    if len(reply := reply + chunk) > MAX_REPLY_BYTES:
                        raise Refusal("witness_failed", f"its reply is over {MAX_REPLY_BYTES // 1024} KiB")
        except TimeoutError:
            raise Refusal("witness_failed", f"it did not answer in {MAX_REPLY_SECONDS} seconds") from None
        except (httpx.HTTPError, OSError) as error:
            why = ascii(str(error)[:100] or type(error).__name__)
            raise Refusal("witness_failed", f"it cannot be reached ({why})") from None
        return response.status_code, reply

    def _cosignature_in(self, reply: bytes, text: str) -> Signature:
        key, fault = self.witness.key, "its reply has no cosignature by the key in the policy"
        try:
            _, signatures = split_note(f"{text}\n{reply.decode()}")
        except (Refusal, UnicodeError):
            signatures = []
        for signature in key.own(signatures):
            try:
                key.time_of(signature, text, time.time())
                return signature
            except Refusal as refusal:
                fault = refusal.message
        raise Refusal("bad_cosignature", fault)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()


def _unexpected(status: int) -> Refusal:
    if status in (403, 404):
        return Refusal("log_unknown", f"it does not know this log's key, or its URL is wrong (HTTP {status})")
    aside = ", and a redirect is never followed" if 300 <= status < 400 else ""
    return Refusal("witness_failed", f"it answered with HTTP {status}{aside}")
