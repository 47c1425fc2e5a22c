"""What requests to the API have in common: strict bodies, request ids and pages."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from housebook.audit.log.entries import MAX_REASON_CHARACTERS, MAX_REQUEST_CHARACTERS
from housebook.engine.errors import Refusal
from housebook.floor.inputs import REASON_NOTICE
from housebook.present.replies import PageReply
from housebook.server.operations.scope import Scope

T = TypeVar("T")

MAX_PAGE_ITEMS = 1000

TableName = Annotated[str, Path(description="A table's name.", examples=["main"])]
RoundId = Annotated[str, Path(description="The table's name and the round's number.", examples=["main-1"])]
Seat = Annotated[int, Path(description="Seats count from 1.", ge=1, le=7)]
Amount = Annotated[str, Field(description="A decimal string, never a number.", examples=["5.00"])]
Reason = Annotated[str, Field(min_length=1, max_length=MAX_REASON_CHARACTERS, description=REASON_NOTICE)]
TIME = "Like `2026-03-01T22:05Z`. Without a zone it is the operator's local time."


class Body(BaseModel):
    """A mistyped key is refused and not ignored, and no value is converted."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Write(Body):
    request_id: str | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_REQUEST_CHARACTERS,
        description="A new UUID for each write. Sending the same request again then does nothing twice.",
    )


class Reasoned(Write):
    reason: Reason


class MaybeReasoned(Write):
    reason: Reason | None = None


# For writes that need no body.
NO_ID, NO_REASON = Write(), MaybeReasoned()


class Filters(BaseModel):
    """A query string. A mistyped filter is refused, since ignoring it would give the wrong list."""

    model_config = ConfigDict(extra="forbid")


class InChain(BaseModel):
    """With neither, a route means the service's current log."""

    chain: bool = Field(default=False, description="Read the casino's earlier logs too.")
    origin: str | None = Field(default=None, max_length=200, description="Answer for this log of the chain.")

    @property
    def scope(self) -> Scope:
        return Scope(self.chain, self.origin)


class Paging(Filters):
    limit: int = Field(default=100, ge=1, le=MAX_PAGE_ITEMS)
    after: str | None = Field(default=None, description="The `next` of the page before.")


class Period(Filters):
    start: str | None = Field(default=None, alias="from", description=TIME)
    end: str | None = Field(
        default=None, alias="to", description="Up to this time. A bare date includes that day."
    )
    day: str | None = Field(default=None, description="One gaming day: `2026-03-01`, `today` or `yesterday`.")


def page_of(
    items: Sequence[tuple[str, T]], paging: Paging, wanted: Callable[[T], bool] = lambda _: True
) -> PageReply[T]:
    """Each item comes with a cursor that stays its own, so a list that grows skips and repeats nothing."""
    cursors = [cursor for cursor, _ in items]
    if paging.after is not None and paging.after not in cursors:
        raise Refusal(
            "bad_cursor", f"{paging.after[:40]!r} is not a cursor. Use the one from the page before."
        )
    first = 0 if paging.after is None else cursors.index(paging.after) + 1
    rest = [(cursor, item) for cursor, item in items[first:] if wanted(item)]
    return {
        "items": [item for _, item in rest[: paging.limit]],
        "next": rest[paging.limit - 1][0] if len(rest) > paging.limit else None,
    }
