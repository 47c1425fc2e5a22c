"""What a mirror reads. It comes from the committed file, so the writer does nothing for it."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from housebook.engine.errors import Refusal
from housebook.floor.mirror.excerpts import excerpt_of
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api.description import file_reply
from housebook.server.api.movements import MAX_WAIT_SECONDS
from housebook.server.api.requests import Filters
from housebook.server.context import context_of
from housebook.server.service import Service

router = access.router(API, "Evidence")

_MEDIA_TYPE = "application/x-ndjson"
_LOOK_SECONDS = 0.1


class EntryRange(Filters):
    origin: str | None = Field(default=None, max_length=200, description="The log. By default the current.")
    start: int = Field(default=0, ge=0, le=2**53, description="The first entry's `seq`.")
    end: int | None = Field(default=None, ge=1, le=2**53, description="Send no entry from this `seq` on.")
    wait: float = Field(
        default=0, ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait, if the log ends at `start`."
    )


@router.get(
    "/entries",
    response_class=Response,
    responses=file_reply("A line with the signed head and proofs, then one for each entry.", _MEDIA_TYPE),
)
@allow(*READERS)
async def log_entries(request: Request, query: Annotated[EntryRange, Query()]) -> Response:
    """A run of entries as they were signed, for `housebook mirror`. It holds no hidden card or open key."""
    service = (context := context_of(request)).service
    with suppress(TimeoutError):
        async with asyncio.timeout(query.wait):
            while _ends_at(service, query) and not service.is_stopping:
                await asyncio.sleep(_LOOK_SECONDS)
    context.identify(request)  # again, since the token may have been revoked during the wait
    excerpt = await service.in_reader(excerpt_of, service.path, query.origin, query.start, query.end)
    return Response(excerpt.encoded(), media_type=_MEDIA_TYPE)


def _ends_at(service: Service, query: EntryRange) -> bool:
    journal = service.floor.journal
    with suppress(Refusal):  # between a failed write and the next, the writer has no file open
        return query.origin in (None, journal.keys.origin) and journal.store.size == query.start
    return False
