"""A round of any game: start, decide until no seat has the turn, then settle.

Live play, a restart after a crash and replay all come through here.
"""

import re
from collections.abc import Sequence

from housebook.engine import shuffle
from housebook.engine.cards import Cards
from housebook.engine.deal_plan import DealPlan
from housebook.engine.errors import Refusal
from housebook.engine.game import PlayedHand, check_stakes
from housebook.engine.money import POSSIBLE_DECIMALS
from housebook.engine.notation import Language, check_count, read_decision
from housebook.engine.playable import Fault, table_faults
from housebook.engine.round import BOARD, DEALER, Action, Meter, Move, Result, RoundState, SideBet, Stake
from housebook.engine.rules import Jackpot, Rules
from housebook.engine.side_bets import SideBetOffer
from housebook.games.table import GAME_BY_TYPE, game_of


def faults(rules: Rules) -> list[Fault]:
    """Every reason why these rules cannot be played."""
    game = game_of(rules)
    if not 1 <= rules.semantics <= game.semantics:
        return [
            Fault(("semantics",), f"this version plays semantics {game.semantics}, not {rules.semantics}")
        ]
    if not (rules.currency.decimals in POSSIBLE_DECIMALS and re.fullmatch("[A-Z]{3}", rules.currency.code)):
        return [Fault(("currency",), "a currency is three capital letters, with 0 to 8 decimals")]
    return [*table_faults(rules, game.min_seats, game.timeout_actions), *game.faults(rules)]


def min_seats(rules: Rules) -> int:
    return game_of(rules).min_seats


def side_bets(rules: Rules) -> dict[SideBet, SideBetOffer]:
    return game_of(rules).side_bets(rules)


def jackpot(rules: Rules) -> Jackpot | None:
    return GAME_BY_TYPE[type(rules)].jackpot(rules)


def start(rules: Rules, stakes: tuple[Stake, ...]) -> RoundState:
    game = GAME_BY_TYPE[type(rules)]
    check_stakes(game, rules, stakes)
    return game.start(rules, stakes)


def options(rules: Rules, play: RoundState) -> tuple[Action, ...]:
    """What the seat whose turn it is may do."""
    return () if play.turn is None else game_of(rules).options(rules, play)


def decide(rules: Rules, play: RoundState, move: Move) -> RoundState:
    game = GAME_BY_TYPE[type(rules)]
    if move.seat != play.turn:
        whose = "Every seat has decided" if play.turn is None else f"It is seat {play.turn}'s turn"
        raise Refusal("out_of_turn", f"{whose}, so seat {move.seat} is out of turn.")
    if move.places and move.action != game.draw_action and move.action in game.actions:
        raise Refusal("bad_places", "Only an exchange names places in the hand.")
    if move.show and move.action != game.show_action and move.action in game.actions:
        raise Refusal("action_not_offered", "Only a call can ask to show a beaten hand.")
    if move.multiple and move.action != game.raise_action and move.action in game.actions:
        raise Refusal("multiple_not_offered", f"Only a raise has a multiple, and a {move.action} has none.")
    return game.decide(rules, play, move)


def check_street(rules: Rules, play: RoundState, street: int) -> None:
    """After a timeout the same seat may be next, and a late decision must not be taken for the new street."""
    if play.turn is not None and street != (now := game_of(rules).street(rules, play)):
        raise Refusal("stale_street", f"The round is on street {now}, not {street}. Read the view again.")


def timeout_move(rules: Rules, play: RoundState) -> Move | None:
    """What is done for a seat that does not decide in time."""
    if rules.timeout is None or play.turn is None:
        return None
    return game_of(rules).timeout_move(rules, play, play.turn, rules.timeout.action)


def plan(rules: Rules, play: RoundState) -> DealPlan:
    """The cards that are out so far."""
    return GAME_BY_TYPE[type(rules)].plan(rules, len(play.stakes), play.moves)


def opening_plan(rules: Rules, seats: int) -> DealPlan:
    """The cards that are out before any decision."""
    return GAME_BY_TYPE[type(rules)].plan(rules, seats, ())


def hand_size(rules: Rules) -> int:
    """How many cards a seat is first dealt."""
    return len(opening_plan(rules, min_seats(rules)).shown(1, {}))


def dealer_size(rules: Rules) -> int:
    return len(opening_plan(rules, min_seats(rules)).shown(DEALER, {}))


def board_size(rules: Rules) -> int:
    return len(opening_plan(rules, min_seats(rules)).shown(BOARD, {}))


def cards_out(rules: Rules, play: RoundState, seed: bytes, client_seed: str) -> Cards:
    """The shuffled deck, as far as the round has dealt."""
    return shuffle.deal(rules.deck.cards, seed, client_seed, play.dealt)


def settle(
    rules: Rules, play: RoundState, deck: Cards, meter: Meter | None = None, *, void: bool = False
) -> Result:
    """The result of a finished round, or with `void`, of one that cannot finish."""
    if play.turn is not None and not void:
        raise Refusal("round_open", f"The round cannot settle before seat {play.turn} has decided.")
    return GAME_BY_TYPE[type(rules)].settle(rules, play, deck, meter, void)


def settle_hand(
    rules: Rules,
    ante: int,
    player: Cards,
    dealer: Cards = (),
    *,
    board: Cards = (),
    decisions: Sequence[str] = (),
    after_exchange: Cards | None = None,
    exchanged: int | None = None,
    fold: bool = False,
    side_bets: dict[SideBet, int] | None = None,
    meter: int | None = None,
    language: Language = "en",
    any_stake: bool = False,
) -> Result:
    """The result of a round with one seat, from hands that were dealt elsewhere, in the order dealt.

    `decisions` are in order, spelled like `raise:2` or `fold`, and `fold` adds a last one of those.
    `after_exchange` is the whole hand after an exchange, and `exchanged` the number of cards drawn,
    needed only where the hands leave it open. `meter` is what the meter shows when the hand is paid.
    `language` is the notation in which a refusal names cards. `any_stake` lifts the table's limits.
    """
    game = game_of(rules)
    if not game.settles_hands:
        why = (
            "has no dealer's hand. Use `hand compare`" if game.pays_whole_pot else "is only dealt from a seed"
        )
        raise Refusal("not_caribbean", f"{rules.name} is {game.noun}, which {why}.")
    stake = Stake("", ante, side_bets or {})
    moves = tuple(map(read_decision, decisions))
    if board:
        check_count(board, board_size(rules), "The board")
    hand = PlayedHand(
        stake, player, dealer, after_exchange, exchanged, fold, meter, language, any_stake, board, moves
    )
    return game.settle_hand(rules, hand)
