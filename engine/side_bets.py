"""Side bets, for any game: which cards each is judged on, and what it is then paid."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from housebook.engine.cards import Cards
from housebook.engine.jackpot import JACKPOT as JACKPOT
from housebook.engine.jackpot import settle_jackpot
from housebook.engine.pays import pay_for
from housebook.engine.ranking import Category, Ranking, category_of, strength_in
from housebook.engine.round import BOARD, DEALER, Dealt, Meter, MeterMove, Stake, Wager, paid
from housebook.engine.rules import CardCounts, Deck, Jackpot, Limits, OddsBet, Rules, SideBets

FIVE_PLUS_ONE = "five_plus_one"

# What the two bets of Caribbean poker count when their terms name no cards.
USUAL_CARDS = {FIVE_PLUS_ONE: CardCounts(seat=5, upcard=1), JACKPOT: CardCounts(seat=5)}

_NONE = SideBets()


class SideBetOffer(NamedTuple):
    terms: OddsBet | Jackpot
    counts: CardCounts  # the cards that it is judged on; no decision changes them

    @property
    def cards(self) -> int:
        counts = self.counts
        return counts.seat + counts.dealer + counts.board + counts.upcard

    @property
    def ranking(self) -> Ranking:
        return self.terms.ranking

    @property
    def limits(self) -> Limits:
        stake = self.terms.stake
        return stake if isinstance(stake, Limits) else Limits(stake, stake)


class DealtCards(NamedTuple):
    """A round's cards as first dealt, before any exchange."""

    seats: Sequence[Cards]
    dealer: Cards = ()  # an upcard is the last of them
    board: Cards = ()
    board_up: int = 0  # how many of the board's cards were face up when the round ended

    @classmethod
    def of(cls, deal: Sequence[Dealt], board_up: int = 0) -> "DealtCards":
        first = {dealt.to: dealt.cards for dealt in reversed(deal)}
        dealer, board = first.pop(DEALER, ()), first.pop(BOARD, ())
        return cls([first[seat] for seat in sorted(first)], dealer, board, board_up)

    def counted(self, counts: CardCounts, seat: int) -> Cards:
        cards = self.seats[seat - 1][: counts.seat]
        if counts.dealer or counts.board:
            cards += self.dealer[: counts.dealer] + self.board[: counts.board]
        return cards + self.dealer[-1:] if counts.upcard else cards

    def seen(self, counts: CardCounts) -> bool:
        """Whether a seat could see all of these cards while the round was open."""
        return not counts.dealer and counts.board <= self.board_up


def side_bets_of(rules: Rules) -> SideBets:
    """A game offers side bets by having a field of this name in its rules."""
    return getattr(rules, "side_bets", _NONE)


def offers(side_bets: SideBets) -> dict[str, SideBetOffer]:
    """In the order in which a seat's wagers are recorded. Every stake asks, so the answer is kept."""
    kept: dict[str, dict[str, SideBetOffer]] = side_bets.__dict__
    if "offers" not in kept:
        kept["offers"] = _offers(side_bets)
    return kept["offers"]


def _offers(side_bets: SideBets) -> dict[str, SideBetOffer]:
    found: list[tuple[str, OddsBet | Jackpot | None]] = [
        (FIVE_PLUS_ONE, side_bets.five_plus_one),
        *sorted(side_bets.others.items()),
        (JACKPOT, side_bets.jackpot),
    ]
    return {
        name: SideBetOffer(terms, terms.cards or USUAL_CARDS.get(name) or CardCounts())
        for name, terms in found
        if terms
    }


def strength_for(offer: SideBetOffer, deck: Deck, cards: DealtCards, seat: int) -> int:
    return strength_in(offer.terms.ranking, cards.counted(offer.counts, seat), deck.wild_ranks)


def settle_side_bets(
    side_bets: SideBets,
    deck: Deck,
    stakes: Sequence[Stake],
    cards: DealtCards,
    folded: Container[int],
    meter: Meter | None,
    void: bool,
) -> tuple[dict[int, list[Wager]], MeterMove | None]:
    """The side wagers by seat, and what they did to the jackpot's meter."""
    wagers: dict[int, list[Wager]] = {seat: [] for seat, stake in enumerate(stakes, 1) if stake.side_bets}
    if not wagers:
        return wagers, None
    jackpot_hands: dict[int, Category | None] = {}
    for name, offer in offers(side_bets).items():
        # A void judges no bet on cards that were still face down.
        terms, judged = offer.terms, not void or cards.seen(offer.counts)
        for seat, made in wagers.items():
            if (stake := stakes[seat - 1].side_bets.get(name)) is None:
                continue
            if isinstance(terms, Jackpot):
                jackpot_hands[seat] = category_of(strength_for(offer, deck, cards, seat)) if judged else None
            elif not judged or (terms.on_fold == "lost" and seat in folded):
                made.append(paid(name, stake, "push" if void else "lost"))
            else:
                made.append(settle_odds_bet(name, terms, stake, strength_for(offer, deck, cards, seat), void))
    if not (side_bets.jackpot and jackpot_hands):
        return wagers, None
    jackpots, meter_move = settle_jackpot(side_bets.jackpot, meter, jackpot_hands, void)
    for seat, wager in jackpots.items():
        wagers[seat].append(wager)
    return wagers, meter_move


def settle_odds_bet(name: str, bet: OddsBet, stake: int, strength: int, void: bool) -> Wager:
    pay = pay_for(bet.pays, bet.ranking, strength, "lost")
    return paid(name, stake, "push" if void and pay == "lost" else pay, category_of(strength))
