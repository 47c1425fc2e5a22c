"""A round as a seat or the table sees it, as JSON, for the Python surface and the HTTP API alike."""

from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta

from housebook.audit.disputes.recorded_view import RecordedView
from housebook.engine.money import Currency
from housebook.engine.ranking import Category
from housebook.engine.round import Hand, Outcome
from housebook.games.view import RoundView, SeatView
from housebook.present.games.recorded import (
    ByHandReply,
    PrizeReply,
    RecordedSeatAccount,
    add_account,
    by_hand_json,
    prize_json,
)
from housebook.present.games.settlement import WagerReply, wager_json
from housebook.present.replies import ActionText, AmountText, RoundStatus, SideBetStakes


class HandReply(TypedDict):
    cards: Annotated[
        list[str] | None,
        Meta(
            description="Like `As`, `Td` or `JK`, in the order dealt. Null where this view may not show them."
        ),
    ]
    category: Category | None


class SeatViewReply(HandReply, RecordedSeatAccount):
    seat: int
    player: str
    ante: AmountText
    side_bets: SideBetStakes
    decisions: list[str]
    outcome: Outcome | None
    net: Annotated[AmountText | None, Meta(description="The player's gain, once the round has ended.")]
    wagers: list[WagerReply]
    owed: NotRequired[
        Annotated[
            AmountText, Meta(description="Dealt by hand: what is due, less what was paid and adjusted.")
        ]
    ]


class ViewReply(TypedDict):
    """A round as one seat, or the whole table, may see it."""

    origin: Annotated[str, Meta(description="The log that holds the round.")]
    round: str
    status: RoundStatus
    rules_hash: str
    commitment: str
    client_seed: str
    currency: str
    turn: Annotated[int | None, Meta(description="The seat to decide.")]
    street: Annotated[int | None, Meta(description="On which it decides, counted from 1.")]
    options: list[ActionText]
    exchange_sizes: Annotated[list[int], Meta(description="How many cards that seat may exchange.")]
    multiples: Annotated[list[int], Meta(description="How many Antes that seat may raise.")]
    costs: Annotated[
        dict[str, AmountText],
        Meta(description="What each choice takes, such as `bet`, `raise:3` or `exchange:2`, or gives back."),
    ]
    deadline: Annotated[str | None, Meta(description="When the rules' timeout decides for that seat.")]
    upcard: str | None
    board: Annotated[
        list[str], Meta(description="The cards that every hand shares, as far as they are face up.")
    ]
    dealer: HandReply | None
    seats: list[SeatViewReply]
    recorded: Annotated[bool, Meta(description="True if it was dealt by hand. `commitment` is then empty.")]
    by_hand: NotRequired[ByHandReply]
    prize: NotRequired[PrizeReply | None]


def view_json(view: RoundView) -> ViewReply:
    reply: ViewReply = {
        "origin": view.origin,
        "round": view.round,
        "status": view.status,
        "rules_hash": view.rules_hash,
        "commitment": view.commitment,
        "client_seed": view.client_seed,
        "currency": view.currency.code,
        "turn": view.turn,
        "street": view.street,
        "options": list(view.options),
        "exchange_sizes": view.exchange_sizes,
        "multiples": view.multiples,
        "costs": {choice: view.currency.text(cost) for choice, cost in view.costs.items()},
        "deadline": view.deadline,
        "upcard": view.upcard,
        "board": list(view.board),
        "dealer": _hand(view.dealer) if view.dealer else None,
        "seats": [_seat(view.currency, seat) for seat in view.seats],
        "recorded": False,
    }
    if isinstance(view, RecordedView) and (by_hand := view.standing.started.by_hand):
        standing = view.standing
        reply["recorded"], reply["prize"] = True, prize_json(standing)
        reply["by_hand"] = by_hand_json(by_hand, standing.ended)
        for seat, owed in zip(reply["seats"], view.owed, strict=True):
            add_account(seat, standing, seat["seat"])
            seat["owed"] = view.currency.text(owed)
    return reply


def _hand(hand: Hand | None) -> HandReply:
    return {"cards": list(hand.cards) if hand else None, "category": hand.category if hand else None}


def _seat(currency: Currency, seat: SeatView) -> SeatViewReply:
    return {
        "seat": seat.seat,
        "player": seat.player,
        "ante": currency.text(seat.ante),
        "side_bets": {name: currency.text(stake) for name, stake in seat.side_bets.items()},
        "decisions": list(seat.decisions),
        "cards": list(seat.hand.cards) if seat.hand else None,
        "category": seat.hand.category if seat.hand else None,
        "outcome": seat.outcome,
        "net": None if seat.net is None else currency.text(seat.net),
        "wagers": [wager_json(currency, wager) for wager in seat.wagers],
    }
