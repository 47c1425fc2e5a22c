"""What one seat, or the table, may see of a round. No view holds a seed or a hidden card."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from housebook import games
from housebook.engine.cards import Card, Cards
from housebook.engine.money import Currency
from housebook.engine.round import BOARD, Action, Hand, Move, Outcome, Result, RoundState, SideBet, Wager
from housebook.engine.rules import Rules
from housebook.games.table import game_of


class SeatView(Struct, frozen=True):
    seat: int
    player: str
    ante: int
    side_bets: dict[SideBet, int]
    decisions: tuple[str, ...]
    hand: Hand | None  # None where this viewer may not see it
    outcome: Outcome | None
    net: int | None
    wagers: tuple[Wager, ...]


class View(Struct, frozen=True):
    turn: int | None
    options: tuple[Action, ...]
    upcard: Card | None
    dealer: Hand | None
    seats: tuple[SeatView, ...]
    exchange_sizes: list[int]  # how many cards the seat whose turn it is may give up
    board: Cards  # as far as it is face up
    multiples: list[int]  # of the Ante, that the seat whose turn it is may raise
    street: int | None  # on which that seat decides, counted from 1
    costs: dict[str, int]  # of each choice that it has, such as `bet`, `raise:3` or `exchange:2`


class RoundView(View, frozen=True):
    """A view of a logged round, which is what the floor answers a table with."""

    origin: str  # of the log that holds it
    round: str
    status: Literal["open", "settled", "void"]
    rules_hash: str
    commitment: str
    client_seed: str
    currency: Currency
    deadline: str | None  # for the seat whose turn it is


def view(rules: Rules, play: RoundState, deck: Cards, result: Result | None, viewer: int | None) -> View:
    """The round as seat `viewer` sees it, or as the table does if that is None."""
    game, plan, seats = game_of(rules), games.plan(rules, play), []
    options, known = () if result else games.options(rules, play), plan.face_up(deck)
    face_up = tuple(known.values())
    for seat, stake in enumerate(play.stakes, 1):
        settled = result.seats[seat - 1] if result else None
        visible = seat == viewer or bool(settled and settled.shown)
        wagers = settled.wagers if settled else ()
        hand = settled.hand if settled and settled.hand.category is None else None  # it cannot be ranked
        seats.append(
            SeatView(
                seat=seat,
                player=stake.player,
                ante=stake.ante,
                side_bets=stake.side_bets,
                decisions=game.decisions(play, seat, result),
                hand=(hand or game.rank(rules, plan.hand(seat, deck), face_up)) if visible else None,
                outcome=settled.outcome if settled else None,
                net=settled.net if settled else None,
                # A side bet's category describes cards that only their holder sees.
                wagers=wagers if seat == viewer else tuple(replace(wager, category=None) for wager in wagers),
            )
        )
    sizes = game.draw_sizes(rules) if game.draw_action in options else []
    multiples = game.multiples(rules, play) if options else []
    return View(
        turn=None if result else play.turn,
        options=options,
        upcard=plan.upcard(deck),
        dealer=result.dealer if result and result.seats[0].outcome != "void" else None,
        seats=tuple(seats),
        exchange_sizes=sizes,
        board=tuple(filter(None, plan.shown(BOARD, known))),
        multiples=multiples,
        street=game.street(rules, play) if options else None,
        costs=_costs(rules, play, options, sizes, multiples) if options else {},
    )


def _costs(
    rules: Rules, play: RoundState, options: tuple[Action, ...], sizes: list[int], multiples: list[int]
) -> dict[str, int]:
    game, seat, costs = game_of(rules), play.turn or 0, {}
    for action in options:
        if action == game.draw_action:
            for size in sizes:
                costs[f"{action}:{size}"] = game.cost(rules, play, Move(seat, action, (*range(1, size + 1),)))
        else:
            for multiple in multiples if action == game.raise_action else (0,):
                move = Move(seat, action, multiple=multiple)
                costs[move.word] = game.cost(rules, play, move)
    return costs
