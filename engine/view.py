"""What one seat, or the table, may see of a round. No view holds a seed or a hidden card."""

from msgspec import Struct
from msgspec.structs import replace

from housebook.engine import game
from housebook.engine.cards import Card, Cards
from housebook.engine.round import Action, Hand, Outcome, Play, Result, SideBet, Wager, ranked
from housebook.engine.rules import Rules, ShowdownRules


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


def decisions(rules: Rules, play: Play, seat: int, result: Result | None) -> tuple[str, ...]:
    """A seat's decisions in order. A beaten showdown hand that was not shown ends in `muck`."""
    made: list[str] = [move.action for move in play.moves if move.seat == seat]
    if result and isinstance(rules, ShowdownRules):
        settled = result.seats[seat - 1]
        if settled.outcome == "lose" and not settled.shown:
            made.append("muck")
    return tuple(made)


def view(rules: Rules, play: Play, deck: Cards, result: Result | None, viewer: int | None) -> View:
    """The round as seat `viewer` sees it, or as the table does if that is None."""
    seats = []
    for seat, (stake, cards) in enumerate(zip(play.stakes, game.hands(rules, play, deck), strict=True), 1):
        settled = result.seats[seat - 1] if result else None
        visible = seat == viewer or bool(settled and settled.shown)
        wagers = settled.wagers if settled else ()
        seats.append(
            SeatView(
                seat=seat,
                player=stake.player,
                ante=stake.ante,
                side_bets=stake.side_bets,
                decisions=decisions(rules, play, seat, result),
                hand=ranked(cards, rules.deck.wild_ranks) if visible else None,
                outcome=settled.outcome if settled else None,
                net=settled.net if settled else None,
                # A side bet's category describes the first five cards, which only their holder sees.
                wagers=wagers if seat == viewer else tuple(replace(wager, category=None) for wager in wagers),
            )
        )
    return View(
        turn=None if result else play.turn,
        options=() if result else game.options(rules, play),
        upcard=game.upcard(rules, play, deck),
        dealer=result.dealer if result and result.seats[0].outcome != "void" else None,
        seats=tuple(seats),
    )
