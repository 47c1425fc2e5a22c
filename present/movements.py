"""The feed of movements, as JSON."""

from typing import Annotated, Literal, NotRequired, TypedDict

from msgspec import Meta

from housebook.audit.feed.movements import Gap, GapReason, Movement
from housebook.audit.feed.pages import Page
from housebook.present.replies import AmountText


class LeftOpenReply(TypedDict):
    origin: str
    round: str


class MovementReply(TypedDict):
    id: Annotated[str, Meta(description="Never used for another movement, even after a restore.")]
    kind: Literal["stake", "payout", "refund", "adjustment", "gap"]
    origin: Annotated[str, Meta(description="The log that holds the round, or that follows the gap.")]
    round: str | None
    seat: int | None
    player: Annotated[
        str | None, Meta(description="Null in a gap, and in an adjustment to a round that is not found.")
    ]
    amount: Annotated[AmountText, Meta(description="Negative when the player pays. A gap has `0`.")]
    currency: str | None
    time: str
    reference: Annotated[str | None, Meta(description="What the game server gave the seat.")]
    recorded: Annotated[bool, Meta(description="True if it was paid in chips, so must not be paid again.")]
    reason: Annotated[GapReason | None, Meta(description="Why there is a gap.")]
    since: Annotated[str | None, Meta(description="Of a gap, if known: what came before is not in doubt.")]
    left_open: NotRequired[
        Annotated[list[LeftOpenReply], Meta(description="Only in a gap: the rounds that will never end.")]
    ]


class MovementsReply(TypedDict):
    items: list[MovementReply]
    cursor: Annotated[str, Meta(description="Send it as `after` next, also when there are no items.")]
    more: Annotated[bool, Meta(description="False once the feed has been read to its end.")]


def movements_json(page: Page) -> MovementsReply:
    items = [_gap(item) if isinstance(item, Gap) else _movement(item) for item in page.items]
    return {"items": items, "cursor": str(page.cursor), "more": page.more}


def _movement(movement: Movement) -> MovementReply:
    stake = movement.stake
    return {
        "id": movement.id,
        "kind": movement.kind,
        "origin": movement.origin,
        "round": movement.round,
        "seat": movement.seat,
        "player": stake.player if stake else None,
        "amount": movement.currency.text(movement.amount),
        "currency": movement.currency.code,
        "time": movement.time,
        "reference": stake.reference if stake else None,
        "recorded": movement.recorded,
        "reason": None,
        "since": None,
    }


def _gap(gap: Gap) -> MovementReply:
    return {
        "id": gap.id,
        "kind": "gap",
        "origin": gap.origin,
        "round": None,
        "seat": None,
        "player": None,
        "amount": "0",
        "currency": None,
        "time": gap.time,
        "reference": None,
        "recorded": False,
        "reason": gap.reason,
        "since": gap.since,
        "left_open": [{"origin": origin, "round": round_id} for origin, round_id in gap.left_open],
    }
