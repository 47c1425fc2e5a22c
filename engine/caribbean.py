"""Caribbean poker: each seat plays five cards against the dealer's five."""

from housebook.engine import side_bets
from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.money import winnings
from housebook.engine.ranking import Category, category_of, strength, strength_of
from housebook.engine.round import (
    DEALER,
    Action,
    Dealt,
    Hand,
    Meter,
    MeterMove,
    Move,
    Outcome,
    Play,
    Result,
    Stake,
    Wager,
    ranked,
    seat_result,
)
from housebook.engine.rules import CaribbeanRules

EVEN_MONEY = (1, 1)
LOWEST_QUALIFYING = {
    "ace_king": strength_of("high_card", [14, 13, 4, 3, 2]),
    "pair": strength_of("pair", [2, 2, 0, 0, 0]),  # deuces, whatever the kickers
}


def start(stakes: tuple[Stake, ...]) -> Play:
    """Five consecutive cards go to each seat in order, then five to the dealer."""
    return Play(stakes, (), 1, 5 * len(stakes) + 5)


def upcard_position(play: Play) -> int:
    """The dealer's last card is turned up."""
    return 5 * len(play.stakes) + 4


def options(rules: CaribbeanRules, play: Play) -> tuple[Action, ...]:
    """What the seat whose turn it is may do."""
    if rules.exchange is None:
        return ("bet", "fold")
    # An exchange keeps the turn, so if the last move was one, it was this seat's.
    if not play.moves or play.moves[-1].action != "exchange":
        return ("bet", "fold", "exchange")
    return ("bet",) if len(play.moves[-1].places) in rules.exchange.forces_bet else ("bet", "fold")


def decide(rules: CaribbeanRules, play: Play, move: Move) -> Play:
    if move.action not in options(rules, play):
        raise _not_allowed(rules, move)
    if move.action != "exchange":
        following = move.seat + 1 if move.seat < len(play.stakes) else None
        return Play(play.stakes, (*play.moves, move), following, play.dealt)
    if list(move.places) != sorted(set(move.places) & {1, 2, 3, 4, 5}):
        raise Refusal("bad_places", "An exchange names places from 1 to 5, each once and in order.")
    sizes = rules.exchange.sizes if rules.exchange else []
    if len(move.places) not in sizes:
        offered = " or ".join(map(str, sizes))
        raise Refusal("exchange_size", f"These rules exchange {offered} cards, not {len(move.places)}.")
    return Play(play.stakes, (*play.moves, move), move.seat, play.dealt + len(move.places))


def _not_allowed(rules: CaribbeanRules, move: Move) -> Refusal:
    if move.action == "fold":
        return Refusal("bet_forced", f"Seat {move.seat} must bet after that exchange, and cannot fold.")
    if move.action == "exchange" and rules.exchange:
        return Refusal("exchange_closed", f"Exchange closed: seat {move.seat} has already exchanged.")
    return Refusal("action_not_offered", f"These rules have no {move.action}.")


def lay_out(play: Play, deck: Cards) -> tuple[list[Dealt], list[Cards]]:
    """Who was dealt what, and the hand that each seat now holds."""
    deal, hands = [], []
    position = 0
    for seat in range(1, len(play.stakes) + 1):
        hands.append(deck[position : position + 5])
        deal.append(Dealt(position, seat, hands[-1]))
        position += 5
    deal.append(Dealt(position, DEALER, deck[position : position + 5]))
    position += 5
    for move in play.moves:
        if move.action == "exchange":
            # Discards never go back into the deck.
            drawn = deck[position : position + len(move.places)]
            kept = [card for place, card in enumerate(hands[move.seat - 1], 1) if place not in move.places]
            hands[move.seat - 1] = (*kept, *drawn)
            deal.append(Dealt(position, move.seat, drawn))
            position += len(drawn)
    return deal, hands


def settle(rules: CaribbeanRules, play: Play, deck: Cards, meter: Meter | None, void: bool) -> Result:
    """Pay every seat. A void returns every stake and fee, and pays the side bets already won."""
    deal, hands = lay_out(play, deck)
    wild_ranks = rules.deck.wild_ranks
    dealer = ranked(deal[len(hands)].cards, wild_ranks)  # even if every seat folded
    sides, meter_move = _side_bets(rules, play, deal, meter, void)
    seats = []
    for seat, stake in enumerate(play.stakes, 1):
        hand = ranked(hands[seat - 1], wild_ranks)
        did_bet, fee = False, None
        for move in play.moves:
            if move.seat == seat and move.action == "bet":
                did_bet = True
            elif move.seat == seat and move.action == "exchange" and rules.exchange:
                fee = stake.ante * rules.exchange.fees[str(len(move.places))]
        outcome: Outcome
        if void:
            outcome = "void"
        elif did_bet:
            outcome = compare(rules, hand, dealer)
        else:
            outcome = "fold"
        wagers = _ante_and_bet(rules, stake.ante, did_bet, outcome, hand)
        if fee is not None:
            wagers.append(Wager("exchange", fee, 0 if void else -fee))  # spent, win or lose
        if seat in sides:
            wagers += sides[seat]
        seats.append(seat_result(hand, outcome, wagers, shown=outcome in ("win", "lose", "push")))
    return Result(tuple(deal), tuple(seats), dealer, meter_move)


def compare(rules: CaribbeanRules, player: Hand, dealer: Hand) -> Outcome:
    """The outcome for a seat that bet."""
    if dealer.strength < LOWEST_QUALIFYING[rules.dealer_qualifies]:
        return "no_game"
    if player.strength == dealer.strength:
        return "push"
    return "win" if player.strength > dealer.strength else "lose"


def _ante_and_bet(
    rules: CaribbeanRules, ante: int, did_bet: bool, outcome: Outcome, hand: Hand
) -> list[Wager]:
    """Each wager is its name, its stake, the player's gain, and the odds at which it won."""
    bet = ante * rules.bet_multiple
    if not did_bet:
        return [Wager("ante", ante, 0 if outcome == "void" else -ante)]
    if outcome == "no_game":
        return [Wager("ante", ante, ante, EVEN_MONEY), Wager("bet", bet, 0)]
    if outcome == "lose":
        return [Wager("ante", ante, -ante), Wager("bet", bet, -bet)]
    if outcome == "win":
        return [Wager("ante", ante, ante, EVEN_MONEY), winning_bet(rules, bet, hand.category)]
    return [Wager("ante", ante, 0), Wager("bet", bet, 0)]  # a push or a void returns both


def winning_bet(rules: CaribbeanRules, bet: int, category: Category) -> Wager:
    """The paytable's odds, rounded down, and no more than the cap."""
    odds = rules.paytable.pays[category]
    won, dropped = winnings(bet, odds)
    paid = won if rules.max_payout is None else min(won, rules.max_payout)
    return Wager("bet", bet, paid, odds, withheld=won - paid, dropped=dropped)


def _side_bets(
    rules: CaribbeanRules, play: Play, deal: list[Dealt], meter: Meter | None, void: bool
) -> tuple[dict[int, list[Wager]], MeterMove | None]:
    """The side wagers by seat, and what they did to the meter. Decisions and exchanges play no part."""
    offered, wild_ranks = rules.side_bets, rules.deck.wild_ranks
    wagers: dict[int, list[Wager]] = {}
    jackpot_hands = {}
    for seat, stake in enumerate(play.stakes, 1):
        if not stake.side_bets:
            continue
        wagers[seat] = []
        first_five, upcard = deal[seat - 1].cards, deal[len(play.stakes)].cards[-1]
        if offered.five_plus_one and (staked := stake.side_bets.get("five_plus_one")):
            wagers[seat].append(
                side_bets.five_plus_one(offered.five_plus_one, staked, first_five, upcard, wild_ranks, void)
            )
        if "jackpot" in stake.side_bets:
            jackpot_hands[seat] = category_of(strength(first_five, wild_ranks))
    if not (offered.jackpot and jackpot_hands):
        return wagers, None
    jackpots, meter_move = side_bets.jackpot(offered.jackpot, meter, jackpot_hands, void)
    for seat, wager in jackpots.items():
        wagers[seat].append(wager)
    return wagers, meter_move
