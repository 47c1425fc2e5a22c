"""A mirror's side of `GET /entries`."""

import time
from collections.abc import Iterator
from urllib.parse import urlencode

from housebook.engine.errors import Damage, Refusal
from housebook.floor.logging import logger
from housebook.floor.mirror.excerpts import Excerpt
from housebook.server.client import REPLY_SECONDS, Client
from housebook.server.errors import status_of

MAX_REPLY_BYTES = 128 * 2**20  # the largest entry, and a snapshot
MAX_REPLY_SECONDS = 600  # however steadily it trickles
WAIT_SECONDS = 20
PAUSE_SECONDS = 0.5  # between long polls, so that a busy service is asked for many entries at a time
RETRY_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 5


class ServiceSource:
    def __init__(self, url: str, token: str, *, once: bool) -> None:
        self.client, self._once, self._asked = Client(url, RETRY_SECONDS), once, 0.0
        self.client.use_token(token)

    def excerpt(self, origin: str | None, start: int, end: int | None, wait: bool) -> Excerpt:
        if wait:
            time.sleep(max(0, self._asked + PAUSE_SECONDS - time.monotonic()))
        query = {"origin": origin, "start": start, "end": end, "wait": WAIT_SECONDS if wait else None}
        pause, told = PAUSE_SECONDS, None
        while True:
            self._asked = time.monotonic()
            path = f"/api/v1/entries?{urlencode({k: v for k, v in query.items() if v is not None})}"
            try:
                excerpt = self.client.send(path, None, _received, seconds=WAIT_SECONDS + REPLY_SECONDS)
            except Refusal as refusal:
                if self._once or _needs_a_person(refusal):
                    raise
                if refusal.code != told:
                    logger().warning("mirror_waiting", code=refusal.code, message=refusal.message)
                told, query["wait"] = refusal.code, None
            else:
                if told:
                    logger().warning("mirror_resumed")
                return excerpt
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def close(self) -> None:
        self.client.close()


def _needs_a_person(refusal: Refusal) -> bool:
    """After any other refusal, a mirror that runs on tries again."""
    is_token_refused = status_of(refusal) in (401, 403)
    return is_token_refused or isinstance(refusal, Damage) or refusal.code in ("not_found", "newer_format")


def _received(chunks: Iterator[bytes]) -> Excerpt:
    parts, size, deadline = [], 0, time.monotonic() + MAX_REPLY_SECONDS
    for chunk in chunks:
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise ValueError(f"it is over the limit of {MAX_REPLY_BYTES // 2**20} MiB")
        if time.monotonic() > deadline:
            raise ValueError(f"it took over {MAX_REPLY_SECONDS} seconds")
        parts.append(chunk)
    return Excerpt.parse(b"".join(parts))
