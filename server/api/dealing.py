"""What a game server does at its own tables."""

from typing import TYPE_CHECKING, Literal, TypedDict

from fastapi import Request
from pydantic import Field

from housebook.audit.log.entries import MAX_PLAYER_CHARACTERS
from housebook.engine.errors import Refusal
from housebook.engine.playable import MAX_MULTIPLE
from housebook.engine.round import Move
from housebook.floor.dealing import NextRound
from housebook.floor.inputs import TypedStake
from housebook.games.table import all_actions
from housebook.present.games.views import ViewReply, view_json
from housebook.present.replies import SIDE_BET_NAMES
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.requests import Amount, Body, RoundId, Seat, TableName, Write
from housebook.server.context import current_user

router = access.router(API, "Dealing")


if TYPE_CHECKING:
    ActionName = str
else:
    ActionName = Literal[*all_actions()]


class Stake(Body):
    player: str = Field(
        min_length=1,
        max_length=MAX_PLAYER_CHARACTERS,
        description="Your own reference for the player. It is kept for ever, so never use a name.",
        examples=["p1"],
    )
    ante: Amount
    side_bets: dict[str, Amount] = Field(default_factory=dict, json_schema_extra=SIDE_BET_NAMES)
    reference: str | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_PLAYER_CHARACTERS,
        description="Your own id for this seat's bet. Each of its movements carries it. It is kept for ever.",
    )


class Start(Write):
    seats: list[Stake] = Field(min_length=1, max_length=7)
    client_seed: str = Field(
        default="", description="The player's own part of the shuffle: at most 256 bytes."
    )
    commitment: str | None = Field(default=None, description="As it was read. Needed with a client seed.")
    rules_hash: str | None = Field(
        default=None, description="As it was read. Other rules then refuse the start."
    )


class Decision(Write):
    seat: int = Field(ge=1, le=7)
    action: ActionName
    places: list[int] = Field(
        default_factory=list, max_length=5, description="The cards to exchange, from 1, in rising order."
    )
    show: bool = Field(default=False, description="With a call: show the hand even if it is beaten.")
    multiple: int | None = Field(
        default=None, ge=1, le=MAX_MULTIPLE, description="With a raise: one of the view's `multiples`."
    )
    street: int | None = Field(
        default=None, ge=1, description="As it was read. If a timeout has moved the round on, it is refused."
    )


class OpenRoundReply(TypedDict):
    view: ViewReply | None


class SeedReply(TypedDict):
    round: str
    seed: str
    commitment: str
    client_seed: str


@router.post("/tables/{table}/rounds")
@allow("dealer")
async def start_round(request: Request, table: TableName, start: Start) -> ViewReply:
    """Put the stakes down and deal. The reply is the table's view, so it has no seat's cards."""
    service, by = current_user(request)
    view = await service.transact(
        lambda: service.floor.tables.start(
            by,
            table,
            [TypedStake(seat.player, seat.ante, seat.side_bets, seat.reference) for seat in start.seats],
            client_seed=start.client_seed,
            commitment=start.commitment,
            rules_hash=start.rules_hash,
            request_id=start.request_id,
        )
    )
    return view_json(view)


@router.post("/rounds/{round}/decisions")
@allow("dealer")
async def decide(request: Request, round: RoundId, decision: Decision) -> ViewReply:
    """Log a seat's decision. The last one settles the round. The reply is that seat's view."""
    service, by = current_user(request)
    move = Move(decision.seat, decision.action, tuple(decision.places), decision.show, decision.multiple or 0)
    view = await service.transact(
        lambda: service.floor.tables.decide(
            by, round, move, street=decision.street, request_id=decision.request_id
        )
    )
    return view_json(view)


@router.get("/rounds/{round}/seats/{seat}")
@allow("dealer")
async def seat_view(request: Request, round: RoundId, seat: Seat) -> ViewReply:
    """The round with this seat's own cards. Pass it on to that player alone."""
    service, by = current_user(request)
    return view_json(await service.transact(lambda: service.floor.tables.view(by, round, seat)))


@router.get("/tables/{table}/next")
@allow("dealer")
async def next_round(request: Request, table: TableName) -> NextRound:
    """The commitment to the next round's seed, to show a player before they bet."""
    service, by = current_user(request)
    return await service.transact(lambda: service.floor.tables.next_round(by, table))


@router.get("/rounds/{round}/view")
@allow("dealer")
async def table_view(request: Request, round: RoundId) -> ViewReply:
    """The round as everyone at the table may see it."""
    service, by = current_user(request)
    return view_json(await service.transact(lambda: service.floor.tables.view(by, round)))


@router.get("/tables/{table}/open-round")
@allow("dealer")
async def open_round(request: Request, table: TableName) -> OpenRoundReply:
    """The table's view of the round that is open, or null. Ask this after either side has restarted."""
    service, by = current_user(request)

    def look() -> ViewReply | None:
        round = service.floor.tables.open_round(by, table)
        return view_json(service.floor.tables.view(by, round)) if round else None

    return {"view": await service.transact(look)}


@router.get("/rounds/{round}/seed")
@allow("dealer")
async def round_seed(request: Request, round: RoundId) -> SeedReply:
    """The seed of a round that has ended, with which a player checks the commitment and the deal.

    It shows every seat's cards in that round, folded and mucked ones too, and nothing of any other round.
    """
    service, _ = current_user(request)
    record = await service.look_up(lambda history: history.round(round))
    if record.ended is None:
        raise Refusal("round_open", f"{round} is still open, so its seed is secret.")
    started, seed = record.started, record.ended.seed
    if seed is None or started.commitment is None:
        raise Refusal("wrong_dealing", f"{round} was dealt by hand, so it has no seed.")
    return {
        "round": round,
        "seed": seed,
        "commitment": started.commitment,
        "client_seed": started.client_seed,
    }
