"""A round as a seat or the table sees it, as JSON, for the Python surface and the HTTP API alike."""

from typing import Any

from housebook.audit.views import RoundView
from housebook.engine.money import Currency
from housebook.engine.round import Hand
from housebook.engine.view import SeatView
from housebook.present.games.explain import wager_json


def view_json(view: RoundView) -> dict[str, Any]:
    return {
        "round": view.round,
        "status": view.status,
        "rules_hash": view.rules_hash,
        "commitment": view.commitment,
        "client_seed": view.client_seed,
        "currency": view.currency.code,
        "turn": view.turn,
        "options": list(view.options),
        "exchange_sizes": view.exchange_sizes if "exchange" in view.options else [],
        "deadline": view.deadline,
        "upcard": view.upcard,
        "dealer": _hand(view.dealer) if view.dealer else None,
        "seats": [_seat(view.currency, seat) for seat in view.seats],
    }


def _hand(hand: Hand | None) -> dict[str, Any]:
    return {"cards": list(hand.cards) if hand else None, "category": hand.category if hand else None}


def _seat(currency: Currency, seat: SeatView) -> dict[str, Any]:
    return {
        "seat": seat.seat,
        "player": seat.player,
        "ante": currency.text(seat.ante),
        "side_bets": {name: currency.text(stake) for name, stake in seat.side_bets.items()},
        "decisions": list(seat.decisions),
        **_hand(seat.hand),
        "outcome": seat.outcome,
        "net": None if seat.net is None else currency.text(seat.net),
        "wagers": [wager_json(currency, wager) for wager in seat.wagers],
    }
