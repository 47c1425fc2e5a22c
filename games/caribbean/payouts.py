"""What each wager of a Caribbean seat is paid."""

from housebook.engine.cards import Cards
from housebook.engine.deal_plan import DealPlan
from housebook.engine.money import winnings
from housebook.engine.ranking import Category, strength_of
from housebook.engine.round import (
    Dealt,
    Hand,
    Meter,
    MeterMove,
    Outcome,
    Result,
    RoundState,
    Wager,
    ranked,
    seat_result,
)
from housebook.engine.side_bets import DealtCards, settle_side_bets
from housebook.games.caribbean.rules import CaribbeanRules

EVEN_MONEY = (1, 1)


LOWEST_QUALIFYING = {
    "ace_king": strength_of("high_card", [14, 13, 4, 3, 2]),
    "pair": strength_of("pair", [2, 2, 0, 0, 0]),  # deuces, whatever the kickers
}


def pay_seats(
    rules: CaribbeanRules, play: RoundState, plan: DealPlan, deck: Cards, meter: Meter | None, void: bool
) -> Result:
    """Pay every seat. A void returns every stake and fee, and pays the side bets already won."""
    deal = plan.deal(deck)
    wild_ranks = rules.deck.wild_ranks
    dealer = ranked(deal[len(play.stakes)].cards, wild_ranks)  # even if every seat folded
    sides, meter_move = _side_bets(rules, play, deal, meter, void)
    seats = []
    for seat, stake in enumerate(play.stakes, 1):
        hand = ranked(plan.hand(seat, deck), wild_ranks)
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
    return Result(deal, tuple(seats), dealer, meter_move)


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
    if outcome == "win" and hand.category:
        return [Wager("ante", ante, ante, EVEN_MONEY), winning_bet(rules, bet, hand.category)]
    return [Wager("ante", ante, 0), Wager("bet", bet, 0)]  # a push or a void returns both


def winning_bet(rules: CaribbeanRules, bet: int, category: Category) -> Wager:
    """The paytable's odds, rounded down, and no more than the cap."""
    odds = rules.paytable.pays[category]
    won, dropped = winnings(bet, odds)
    paid = won if rules.max_payout is None else min(won, rules.max_payout)
    return Wager("bet", bet, paid, odds, withheld=won - paid, dropped=dropped)


def last_ante_paid_in_full(rules: CaribbeanRules, cap: int, category: Category) -> int:
    won, staked = rules.paytable.pays[category]
    return ((cap + 1) * staked - 1) // (won * rules.bet_multiple)  # winnings are rounded down


def _side_bets(
    rules: CaribbeanRules, play: RoundState, deal: tuple[Dealt, ...], meter: Meter | None, void: bool
) -> tuple[dict[int, list[Wager]], MeterMove | None]:
    """They count the cards first dealt, so an exchange plays no part."""
    for stake in play.stakes:
        if stake.side_bets:
            folded = {move.seat for move in play.moves if move.action == "fold"}
            cards = DealtCards.of(deal)
            return settle_side_bets(rules.side_bets, rules.deck, play.stakes, cards, folded, meter, void)
    return {}, None
