"""One way into both games: start, decide until no seat has the turn, then settle.

Play, restart after a crash and replay all come through here. Starting and deciding need no cards,
which is why an open round can be logged and checked without giving any away.
"""

from functools import cache

from housebook.engine import caribbean, showdown, shuffle
from housebook.engine.cards import Card, Cards
from housebook.engine.errors import Refusal
from housebook.engine.round import Action, Meter, Move, Play, Result, SideBet, Stake
from housebook.engine.rules import CaribbeanRules, Limits, Rules, ShowdownRules, fewest_seats


def start(rules: Rules, stakes: tuple[Stake, ...]) -> Play:
    least = fewest_seats(rules)
    if not least <= len(stakes) <= rules.seats:
        raise Refusal("seat_count", f"These rules take {least} to {rules.seats} seats, not {len(stakes)}.")
    for seat, stake in enumerate(stakes, 1):
        if not rules.ante.min <= stake.ante <= rules.ante.max:
            raise _outside("ante_outside_limits", f"Seat {seat}'s Ante", stake.ante, rules.ante, rules)
        for name, staked in stake.side_bets.items():
            limits = side_bet_limits(rules).get(name)
            if limits is None:
                raise Refusal("side_bet_not_offered", f"These rules have no side bet called {name[:40]!r}.")
            if not limits.min <= staked <= limits.max:
                raise _outside("side_bet_outside_limits", f"Seat {seat}'s {name} bet", staked, limits, rules)
    return showdown.start(rules, stakes) if isinstance(rules, ShowdownRules) else caribbean.start(stakes)


def _outside(code: str, what: str, amount: int, limits: Limits, rules: Rules) -> Refusal:
    text = rules.currency.text
    allowed = text(limits.min) if limits.min == limits.max else f"{text(limits.min)} to {text(limits.max)}"
    return Refusal(code, f"{what} of {text(amount)} is outside the limits: {allowed} {rules.currency.code}.")


def side_bet_limits(rules: Rules) -> dict[SideBet, Limits]:
    """The side bets on offer, with the stakes that each takes."""
    offered: dict[SideBet, Limits] = {}
    if isinstance(rules, CaribbeanRules):
        if bet := rules.side_bets.five_plus_one:
            offered["five_plus_one"] = bet.stake
        if jackpot := rules.side_bets.jackpot:
            offered["jackpot"] = Limits(jackpot.stake, jackpot.stake)
    return offered


def options(rules: Rules, play: Play) -> tuple[Action, ...]:
    """What the seat whose turn it is may do."""
    if play.turn is None:
        return ()
    return showdown.OPTIONS if isinstance(rules, ShowdownRules) else caribbean.options(rules, play)


def decide(rules: Rules, play: Play, move: Move) -> Play:
    if move.seat != play.turn:
        whose = "Every seat has decided" if play.turn is None else f"It is seat {play.turn}'s turn"
        raise Refusal("out_of_turn", f"{whose}, so seat {move.seat} is out of turn.")
    if move.places and move.action != "exchange":
        raise Refusal("bad_places", "Only an exchange names places in the hand.")
    if move.show and move.action != "call":
        raise Refusal("action_not_offered", "Only a call can ask to show a beaten hand.")
    if isinstance(rules, ShowdownRules):
        return showdown.decide(play, move)
    return caribbean.decide(rules, play, move)


def timeout_move(rules: Rules, play: Play) -> Move | None:
    """What is done for a seat that does not decide in time. A forced Bet stays forced."""
    if rules.timeout is None or play.turn is None:
        return None
    return Move(play.turn, rules.timeout.action if rules.timeout.action in options(rules, play) else "bet")


def cards_out(rules: Rules, play: Play, seed: bytes, client_seed: str) -> Cards:
    """The shuffled deck, as far as the round has dealt."""
    return shuffle.deal(rules.deck.cards, seed, client_seed, play.dealt)


def first_positions(rules: Rules, play: Play) -> tuple[int, ...]:
    """Where in the deck each seat's first hand begins, and then the dealer's if there is one."""
    if isinstance(rules, ShowdownRules):
        return _positions(len(play.stakes), rules.cards)
    return _positions(len(play.stakes) + 1, 5)


@cache
def _positions(hands: int, cards_each: int) -> tuple[int, ...]:
    return tuple(range(0, hands * cards_each, cards_each))


def upcard(rules: Rules, play: Play, deck: Cards) -> Card | None:
    return None if isinstance(rules, ShowdownRules) else deck[caribbean.upcard_position(play)]


def hands(rules: Rules, play: Play, deck: Cards) -> list[Cards]:
    """What each seat holds now."""
    if isinstance(rules, ShowdownRules):
        return showdown.lay_out(rules, play, deck)[1]
    return caribbean.lay_out(play, deck)[1]


def settle(
    rules: Rules, play: Play, deck: Cards, meter: Meter | None = None, *, void: bool = False
) -> Result:
    """The result of a finished round, or with `void`, of one that cannot finish."""
    if play.turn is not None and not void:
        raise Refusal("round_open", f"The round cannot settle before seat {play.turn} has decided.")
    if isinstance(rules, ShowdownRules):
        return showdown.settle(rules, play, deck, void)
    return caribbean.settle(rules, play, deck, meter, void)
