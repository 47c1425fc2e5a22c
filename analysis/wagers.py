"""Each wager of some settled rounds, with every way that it could have ended and the exact chance of each.

What a wager could have paid comes from the rules alone. Only what it did pay comes from the log.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from housebook.analysis.groups import Flags, Floats, Ints
from housebook.analysis.side_bets import jackpot_counts, side_bet_odds
from housebook.engine.cards import UNKNOWN
from housebook.engine.round import Result, Stake
from housebook.engine.rules import MILLION, Deck, Jackpot, OddsBet
from housebook.engine.side_bets import DealtCards, SideBetOffer, settle_odds_bet, strength_for

SettledRound = tuple[tuple[Stake, ...], Result]


class Wagers(NamedTuple):
    """A row for each seat, in the order of the rounds. Amounts are in the currency's smallest unit."""

    rounds: Ints  # counted within the batch
    stakes: Ints  # the Ante, or the side bet's stake
    wagered: Ints
    paid: Ints  # the player's net
    nets: Floats  # a column for each way to end
    chances: Floats
    together: bool  # whether one draw decides every seat of a round, moving them all along their columns

    def only(self, rows: Flags) -> "Wagers":
        counted = self.rounds[rows], self.stakes[rows], self.wagered[rows], self.paid[rows]
        return Wagers(*counted, self.nets[rows], self.chances[rows], self.together)

    def by_round(self) -> tuple[Ints, Floats, Floats, Floats]:
        """The first row of each round, its expected net, and its jumps from that with their chances."""
        firsts = np.flatnonzero(np.diff(self.rounds, prepend=-1))
        means = (self.nets * self.chances).sum(1)
        seats = np.diff(firsts, append=len(means))
        jumps, chances = np.zeros((2, len(firsts), seats.max(), self.nets.shape[1]))
        places = np.repeat(np.arange(len(firsts)), seats), np.arange(len(means)) - np.repeat(firsts, seats)
        jumps[places], chances[places] = self.nets - means[:, None], self.chances
        if self.together and seats.max() > 1:
            jumps, chances = _added_along_one_draw(jumps, chances)
        shape = len(firsts), -1
        return firsts, np.add.reduceat(means, firsts), jumps.reshape(shape), chances.reshape(shape)


def _added_along_one_draw(jumps: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """As the dealer's hand grows from the weakest to the strongest, the table's total moves in steps."""
    rounds = len(jumps)
    edges, steps = chances.cumsum(2)[:, :, :-1].reshape(rounds, -1), np.diff(jumps).reshape(rounds, -1)
    order = edges.argsort(1)
    totals = np.column_stack([jumps[:, :, 0].sum(1), np.take_along_axis(steps, order, 1)]).cumsum(1)
    return totals, np.diff(np.take_along_axis(edges, order, 1), prepend=0, append=1).clip(0)


def side_bet_wagers(
    deck: Deck, name: str, offer: SideBetOffer, rounds: Sequence[SettledRound]
) -> Wagers | None:
    """None if no seat made that bet, or if it cannot be judged."""
    if not len(rows := _side_bet_rows(name, rounds)):
        return None
    # Shared cards, or a shared wild one, lift every seat at once. Taking them as one hand widens the band.
    wild = bool(deck.jokers or deck.wild_ranks)
    together = bool(offer.counts.board or offer.counts.dealer or (offer.counts.upcard and wild))
    if isinstance(offer.terms, Jackpot):
        return _jackpot(deck, offer.terms, rows, rounds, together)
    wagers = _odds_bet(deck, offer, rows, together)
    if offer.terms.on_fold == "lost":
        forfeits = _forfeits(deck, offer, offer.terms, rows, rounds)
        if np.isnan(forfeits).any():
            # Nobody saw a folded hand. The other bets were picked by their cards, so none is judged.
            return None
        wagers.nets[:] -= forfeits[:, None]
    return wagers


def _side_bet_rows(name: str, rounds: Sequence[SettledRound]) -> Ints:
    return np.array(
        [
            (index, wager.stake, wager.net, number)
            for index, (_, result) in enumerate(rounds)
            for number, seat in enumerate(result.seats, 1)
            for wager in seat.wagers
            if wager.name == name
        ],
        np.int64,
    )


def _odds_bet(deck: Deck, offer: SideBetOffer, rows: Ints, together: bool) -> Wagers:
    numbers, stakes, paid, _ = rows.T
    distinct, stake_of = np.unique(stakes, return_inverse=True)
    odds = [side_bet_odds(deck, offer, stake) for stake in distinct.tolist()]
    nets = np.array([[line.net for line in one.lines] for one in odds], float)[stake_of]
    chances = np.tile([line.hands / odds[0].hands for line in odds[0].lines], (len(rows), 1))
    return Wagers(numbers, stakes, stakes, paid, nets, chances, together)


def _forfeits(
    deck: Deck, offer: SideBetOffer, bet: OddsBet, rows: Ints, rounds: Sequence[SettledRound]
) -> Floats:
    """What each seat gave up by folding a winner. That is its own choice, and not the luck of the deal."""
    forfeits = np.zeros(len(rows))
    for row, (index, stake, _, seat) in enumerate(rows.tolist()):
        if (result := rounds[index][1]).seats[seat - 1].outcome == "fold":
            cards = DealtCards.of(result.deal)
            if UNKNOWN in cards.counted(offer.counts, seat):
                forfeits[row] = np.nan
                continue
            strength = strength_for(offer, deck, cards, seat)
            forfeits[row] = stake + settle_odds_bet("", bet, stake, strength, void=False).net
    return forfeits


def _jackpot(deck: Deck, bet: Jackpot, rows: Ints, rounds: Sequence[SettledRound], together: bool) -> Wagers:
    """Envy is counted with the hand that causes it, which leaves each round's total as it is."""
    numbers, stakes, paid, _ = rows.T
    moves = [result.meter for _, result in rounds]
    meters = [move.before.amount + move.new * bet.reset + move.contributions if move else 0 for move in moves]
    counts = jackpot_counts(deck, bet)
    prizes = [bet.prizes.get(category) for category in counts]
    shares = np.array([prize.share_millionths / MILLION if prize else 0 for prize in prizes], float)
    fixed = np.array([prize.amount if prize else 0 for prize in prizes], float)
    seats = np.bincount(numbers)[numbers, None]
    envy = (seats - 1.0) * [bet.envy.get(category, 0) for category in counts]
    # With no card of its own, every seat has the one hand, and each takes its share of what is left.
    winners = seats if bet.cards and not bet.cards.seat else 1
    taken = (1 - (1 - shares) ** winners) / winners
    nets = np.array(meters, float)[numbers, None] * taken + fixed + envy - bet.stake
    chances = np.tile([hands / sum(counts.values()) for hands in counts.values()], (len(rows), 1))
    return Wagers(numbers, stakes, stakes, paid, nets, chances, together)
