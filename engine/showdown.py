"""Showdown: the seats play each other for a pot, with one round of calling or folding."""

from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.money import split
from housebook.engine.round import (
    Action,
    Dealt,
    Move,
    Outcome,
    Play,
    Result,
    Stake,
    Wager,
    ranked,
    seat_result,
)
from housebook.engine.rules import ShowdownRules

OPTIONS: tuple[Action, ...] = ("call", "fold")


def start(rules: ShowdownRules, stakes: tuple[Stake, ...]) -> Play:
    if len({stake.ante for stake in stakes}) > 1:
        raise Refusal("unequal_antes", "Every seat puts the same ante in the pot.")
    return Play(stakes, (), 1, rules.cards * len(stakes))


def decide(play: Play, move: Move) -> Play:
    if move.action not in OPTIONS:
        raise Refusal("action_not_offered", f"A showdown seat can call or fold, and cannot {move.action}.")
    moves = (*play.moves, move)
    left = len(play.stakes) - sum(made.action == "fold" for made in moves)
    finished = left == 1 or move.seat == len(play.stakes)
    return Play(play.stakes, moves, None if finished else move.seat + 1, play.dealt)


def lay_out(rules: ShowdownRules, play: Play, deck: Cards) -> tuple[list[Dealt], list[Cards]]:
    """Each seat gets its cards one after another, in seat order."""
    positions = range(0, play.dealt, rules.cards)
    deal = [Dealt(at, seat, deck[at : at + rules.cards]) for seat, at in enumerate(positions, 1)]
    return deal, [dealt.cards for dealt in deal]


def settle(rules: ShowdownRules, play: Play, deck: Cards, void: bool) -> Result:
    """The best hand among those left takes the pot, and equal hands split it."""
    deal, held = lay_out(rules, play, deck)
    hands = {seat: ranked(cards, rules.deck.wild_ranks) for seat, cards in enumerate(held, 1)}
    calls = {move.seat: move for move in play.moves if move.action == "call"}
    folded = {move.seat for move in play.moves if move.action == "fold"}
    left = [seat for seat in hands if seat not in folded]
    best = max(hands[seat].strength for seat in left)
    winners = [seat for seat in left if hands[seat].strength == best]
    ante = play.stakes[0].ante
    call = ante * rules.call_multiple
    pot = ante * len(hands) + call * len(calls)
    shares = {} if void else dict(zip(winners, split(pot, len(winners)), strict=True))

    seats = []
    for seat, hand in hands.items():
        wagers = [Wager("ante", ante, 0 if void else -ante)]
        if seat in calls:
            wagers.append(Wager("call", call, 0 if void else -call))
        outcome: Outcome
        if void:
            outcome, shown = "void", False
        elif seat in shares:
            wagers.append(Wager("pot", 0, shares[seat]))
            outcome, shown = "win", len(left) > 1  # a last player left wins without showing
        elif seat in folded:
            outcome, shown = "fold", False
        else:
            outcome, shown = "lose", calls[seat].show  # beaten, and mucked unless the seat asked to show
        seats.append(seat_result(hand, outcome, wagers, shown))
    return Result(tuple(deal), tuple(seats))
