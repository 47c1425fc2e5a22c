"""What a wallet reads."""

from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from housebook.present.movements import MovementsReply, movements_json
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api.requests import MAX_PAGE_ITEMS, Filters
from housebook.server.context import context_of

router = access.router(API, "Wallets")

MAX_WAIT_SECONDS = 60


class MovementsQuery(Filters):
    after: str | None = Field(
        default=None, description="The `cursor` of the last answer. Without it, the feed starts at its first."
    )
    limit: int = Field(default=100, ge=1, le=MAX_PAGE_ITEMS)
    wait: float = Field(
        default=0, ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for a movement, if there is none."
    )


@router.get("/movements")
@allow("wallet", *READERS)
async def list_movements(request: Request, query: Annotated[MovementsQuery, Query()]) -> MovementsReply:
    """Every stake, payout, refund and approved adjustment, in the order logged."""
    context = context_of(request)
    page = await context.service.feed.page(query.after, query.limit, query.wait)
    context.identify(request)  # again, since the token may have been revoked during the wait
    return movements_json(page)
