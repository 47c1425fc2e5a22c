"""A round whose cards were physical. They are laid out as the top of a deck and played through the engine.

No payout is worked out here. The writer, replay and the verifier all come through `settle_given`.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from housebook.engine.cards import JOKER, PACK, UNKNOWN, Cards
from housebook.engine.errors import Refusal
from housebook.engine.game import check_stakes
from housebook.engine.money import MAX_UNITS
from housebook.engine.notation import check_count, check_deck
from housebook.engine.round import (
    BOARD,
    DEALER,
    Dealt,
    Hand,
    Meter,
    Move,
    Result,
    RoundState,
    Stake,
    paid,
    seat_result,
)
from housebook.engine.rules import Jackpot, Rules
from housebook.engine.side_bets import DealtCards
from housebook.games import rounds
from housebook.games.table import game_of

_NAMES = frozenset((*PACK, JOKER, UNKNOWN))


class GivenSeat(NamedTuple):
    cards: Cards  # as first dealt
    decisions: Sequence[Move]  # in order. An exchange's `multiple` is the number of cards drawn, if stated
    after_exchange: Cards | None = None


def whose(holder: int) -> str:
    return {DEALER: "The dealer's hand", BOARD: "The board"}.get(holder) or f"Seat {holder}'s hand"


def limits_broken(rules: Rules, stakes: tuple[Stake, ...]) -> list[Refusal]:
    """The limits that these stakes are outside. A stake that no rule says how to pay is refused."""
    game, broken = game_of(rules), []
    try:
        check_stakes(game, rules, stakes)
        return []
    except Refusal as refusal:
        if not refusal.code.endswith("_outside_limits"):
            raise
    for seat, stake in enumerate(stakes, 1):
        if not all(0 < amount <= MAX_UNITS for amount in (stake.ante, *stake.side_bets.values())):
            raise Refusal("bad_amount", f"Seat {seat} has a stake that is not above zero.")
        # Each stake alone, at its own seat, so that the message names both.
        least = Stake("", rules.ante.min)
        alone = {"": Stake("", stake.ante)}
        alone |= {name: replace(least, side_bets={name: it}) for name, it in stake.side_bets.items()}
        for name, one in alone.items():
            try:
                check_stakes(game, rules, (*[least] * (seat - 1), one))
            except Refusal as refusal:
                offer = rounds.side_bets(rules).get(name)
                if name and (offer is None or isinstance(offer.terms, Jackpot)):
                    raise
                broken.append(refusal)
    return broken


def first_deal(rules: Rules, seats: Sequence[GivenSeat], dealer: Cards, board: Cards) -> Cards:
    """In the order of the game's plan. A hand that is not given is unknown."""
    plan, deck = rounds.opening_plan(rules, len(seats)), list[str]()
    given = {seat: it.cards for seat, it in enumerate(seats, 1)} | {DEALER: dealer, BOARD: board}
    for holder, count in ({DEALER: 0, BOARD: 0} | plan.counts).items():
        if len(given[holder]) not in (0, count):
            check_count(given[holder], count, whose(holder), count)
    for holder, count in plan.counts.items():
        deck += given[holder] or (UNKNOWN,) * count
    return tuple(deck)


def play_out(
    rules: Rules, play: RoundState, seats: Sequence[GivenSeat], deck: Cards, *, to_the_end: bool = True
) -> tuple[RoundState, Cards]:
    """Make each seat's decisions in the game's turn. Returns the round, and the deck with any cards drawn."""
    game = game_of(rules)
    waiting = [_with_exchange(game.draw_action, rules, seat) for seat in seats]
    while (turn := play.turn) and waiting[turn - 1]:
        given = waiting[turn - 1].pop(0)
        move = Move(turn, given.action, multiple=given.multiple)
        if move.action == game.draw_action and move.action in game.options(rules, play):
            places, drawn = _drawn(rules, turn, seats[turn - 1], deck, move.multiple or None)
            move, deck = Move(turn, move.action, places), deck + drawn
        elif move == Move(turn, game.raise_action or "") and len(only := game.multiples(rules, play)) == 1:
            move = replace(move, multiple=only[0])
        try:
            play = rounds.decide(rules, play, move)
        except Refusal as refusal:
            if refusal.message.startswith("Seat"):
                raise
            raise Refusal(refusal.code, f"Seat {turn} cannot {move.word}. {refusal.message}") from None
    if play.turn and (to_the_end or any(waiting)):
        offered = " or ".join(game.options(rules, play))
        raise Refusal("decision_missing", f"A decision of seat {play.turn} is missing: it may {offered}.")
    for seat, left in enumerate(waiting, 1):
        if left:
            message = f"Seat {seat}'s {left[0].word} comes after the seat has nothing more to decide."
            raise Refusal("too_many_decisions", message)
    return play, deck


def _with_exchange(draw: str | None, rules: Rules, seat: GivenSeat) -> list[Move]:
    """A hand after an exchange says that there was one."""
    if seat.after_exchange is None or any(move.action == draw for move in seat.decisions):
        return list(seat.decisions)
    if draw is None:
        raise Refusal("action_not_offered", f"{rules.name} has no exchange.")
    return [Move(0, draw), *seat.decisions]


def _drawn(
    rules: Rules, number: int, seat: GivenSeat, deck: Cards, stated: int | None
) -> tuple[tuple[int, ...], Cards]:
    before, after = seat.cards or (UNKNOWN,) * rounds.hand_size(rules), seat.after_exchange
    try:
        if after is None and set(before) != {UNKNOWN}:
            message = f"An exchange needs after_exchange, the whole hand, with {UNKNOWN} for an unknown card."
            raise Refusal("exchange_incomplete", message)
        others = tuple((Counter(deck) - Counter(before)).elements())
        return game_of(rules).exchange_between(rules, before, after or before, others, stated)
    except Refusal as refusal:
        advice = " Say how many, like exchange:2." * (refusal.code == "exchange_ambiguous")
        raise Refusal(refusal.code, f"Seat {number}: {refusal.message}{advice}") from None


def deck_of(result: Result) -> Cards:
    return tuple([card for dealt in result.deal for card in dealt.cards])


def known_upcard(rules: Rules, seats: int, deck: Cards) -> str | None:
    upcard = rounds.opening_plan(rules, seats).upcard(deck)
    return None if upcard == UNKNOWN else upcard


def settle_given(rules: Rules, play: RoundState, deck: Cards, meter: Meter | None) -> Result:
    """A card may be UNKNOWN only if no payout depends on it. A hand that has one is not ranked."""
    if len(deck) != play.dealt or not _NAMES.issuperset(deck):
        raise Refusal("card_count", f"The round needs {play.dealt} cards, and those are not what it has.")
    check_deck(rules.deck, [deck])
    if UNKNOWN not in deck:
        return rounds.settle(rules, play, deck, meter)
    # Any cards can stand in, since it is then checked that none of them counted.
    spare = (Counter(rules.deck.cards) - Counter(deck)).elements()
    result = rounds.settle(rules, play, tuple([next(spare) if it == UNKNOWN else it for it in deck]), meter)
    plan = rounds.plan(rules, play)
    deal, board = plan.deal(deck), plan.hand(BOARD, deck)
    _require_known(rules, play, result, deck)

    def as_known(hand: Hand, holder: int) -> Hand:
        cards = plan.hand(holder, deck)
        return Hand(cards, None, 0) if UNKNOWN in cards + board else hand

    seats = [replace(it, hand=as_known(it.hand, seat)) for seat, it in enumerate(result.seats, 1)]
    return Result(deal, tuple(seats), result.dealer and as_known(result.dealer, DEALER), result.meter)


def _require_known(rules: Rules, play: RoundState, result: Result, deck: Cards) -> None:
    plan, offers = rounds.plan(rules, play), rounds.side_bets(rules)
    dealt = DealtCards.of(plan.deal(deck))
    for seat, (stake, settled) in enumerate(zip(play.stakes, result.seats, strict=True), 1):
        folded = settled.outcome == "fold"
        for holder in () if folded else (seat, DEALER, BOARD):
            if UNKNOWN in plan.hand(holder, deck):
                raise Refusal(
                    "cards_needed", f"{whose(holder)} must be known, since seat {seat} did not fold."
                )
        for name in stake.side_bets:
            offer = offers[name]
            is_lost = folded and not isinstance(offer.terms, Jackpot) and offer.terms.on_fold == "lost"
            if not is_lost and UNKNOWN in dealt.counted(offer.counts, seat):
                message = f"The cards that seat {seat}'s {name} bet is judged on must be known."
                raise Refusal("cards_needed", message)


def known_cards(hands: dict[int, Cards]) -> tuple[Dealt, ...]:
    """A misdeal's: the seats' in order, then the dealer's, then the board."""
    deal, position = [], 0
    for holder in sorted(hands, key=lambda holder: (holder <= 0, abs(holder))):
        if cards := tuple(card for card in hands[holder] if card != UNKNOWN):
            deal.append(Dealt(position, holder, cards))
            position += len(cards)
    return tuple(deal)


def misdeal(rules: Rules, play: RoundState, hands: dict[int, Cards], *, is_foul_deck: bool) -> Result:
    """Every hand is dead and every stake comes back. No side bet is judged, and no meter moves."""
    deal = known_cards(
        {holder: cards for holder, cards in hands.items() if BOARD <= holder <= len(play.stakes)}
    )
    known = {dealt.to: dealt.cards for dealt in deal}
    if not all(map(_NAMES.issuperset, known.values())):
        raise Refusal("bad_card", "The misdeal names something that is no card.")
    if not is_foul_deck:
        check_deck(rules.deck, known.values())
    main_only = replace(play, stakes=tuple(replace(stake, side_bets={}) for stake in play.stakes))
    returned = rounds.settle(rules, main_only, rules.deck.cards, void=True)
    seats = []
    for seat, (stake, settled) in enumerate(zip(play.stakes, returned.seats, strict=True), 1):
        sides = [
            paid(it, stake.side_bets[it], "push") for it in rounds.side_bets(rules) if it in stake.side_bets
        ]
        seats.append(
            seat_result(Hand(known.get(seat, ()), None, 0), "void", [*settled.wagers, *sides], False)
        )
    return Result(deal, tuple(seats), returned.dealer and Hand(known.get(DEALER, ()), None, 0))
