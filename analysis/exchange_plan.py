"""Which cards a strategy exchanges in each position.

`best` compares standing with every exchange on offer. It counts every draw exactly, but takes what the
discards tell about the dealer's hand one card at a time. That is why it is only near the best.
"""

from math import comb

import numpy as np

from housebook.analysis import batch, betting, dealer, draws
from housebook.analysis.batch import CODES, FLUSH, RANK_OF, SHAPES
from housebook.analysis.draws import PARTS, WHOLE
from housebook.analysis.groups import FIVES, HELD, KINDS, Flags, Floats, Ints, pool, ways
from housebook.analysis.positions import positions
from housebook.analysis.strategies import BASIC_BETS_FROM, BASIC_EXCHANGES_AGAINST
from housebook.analysis.terms import OUTCOMES, Terms
from housebook.engine.cards import RANKS

_HANDS_AT_ONCE = 128


class Planner:
    def __init__(self, terms: Terms, strategy: str) -> None:
        self.terms, self.strategy = terms, strategy
        self.table = positions(terms.deck, terms.qualifier)
        self.bets = betting.first_bets(terms, strategy, self.table)
        self.sizes = [size for size, _ in terms.fees if strategy == "best" or size == 5]
        # By whether the Bet is forced: the chance of each outcome, by shape and upcard rank, discards unseen.
        self.chances = {
            forced: self._chances(self.bets | forced) for forced in set(map(self.forced, self.sizes))
        }
        self.nets = betting.nets(terms)[:, betting.categories(batch.shape_strengths())]

    def forced(self, size: int) -> bool:
        return size in self.terms.forces_bet

    def _chances(self, bets: Flags) -> Floats:
        table = self.table
        cells = table.shapes.astype(np.intp) * KINDS + table.upcard_ranks
        betting_weights = table.weights * bets / comb(len(self.terms.deck.cards) - 6, 4)
        rows = [*(betting_weights * counts for counts in table.outcomes), table.weights * ~bets]
        sums = np.stack([np.bincount(cells, row, SHAPES * KINDS) for row in rows])
        chances: Floats = (sums / np.maximum(sums.sum(0), 0.5)).reshape(len(OUTCOMES), SHAPES, KINDS)
        # Where one suit changes nothing, the flush has no cases of its own.
        same = np.flatnonzero(batch.shape_strengths()[FLUSH:] == batch.shape_strengths()[:FLUSH])
        chances[:, FLUSH + same] = chances[:, same]
        return chances

    def plan(self, hands: Ints) -> tuple[Ints, Floats]:
        """For these rows of `table.hands` and every upcard: the part kept, and about what that gains."""
        table, terms = self.table, self.terms
        strengths = batch.shape_strengths()[table.shapes]
        totals = betting.bet_totals(terms, strengths, table.outcomes) / comb(len(terms.deck.cards) - 6, 4)
        standing = np.where(self.bets, totals, -1).astype(np.float32)
        offered = [part for part in range(PARTS) if draws.exchanged(part) in self.sizes]
        per_draw = np.array([1 / draws.draws(terms.deck, part) for part in offered], np.float32)
        forced = [self.forced(draws.exchanged(part)) for part in offered]
        sums = {
            key: draws.sums_by_part(terms.deck, np.einsum("osu,os->su", chances, self.nets))
            for key, chances in self.chances.items()
        }
        extras = self._discards_less_fees(offered)
        kept, gains = np.empty((len(hands), CODES), np.uint8), np.empty((len(hands), CODES), np.float32)
        parts, shapes = draws.part_kinds(table.hands[hands]), batch.shapes(table.hands[hands])
        for start in range(0, len(hands), _HANDS_AT_ONCE):
            some = slice(start, start + _HANDS_AT_ONCE)
            drawn = {key: by_part.take(parts[:, some], 0) for key, by_part in sums.items()}
            for by_part in drawn.values():
                draws.without_discards(by_part)
            values = extras[:, shapes[some] % FLUSH].take(RANK_OF, 2)
            for row, part in enumerate(offered):
                values[row] += drawn[forced[row]][part] * per_draw[row]
            gains[some] = values.max(0) - standing[table.cases(hands[some])]
            kept[some] = WHOLE
            worth = gains[some] > 0 if self.strategy == "best" else self._basic_exchanges(shapes[some])
            kept[some][worth] = np.array(offered)[values[:, worth].argmax(0)]
        return kept, gains * (kept != WHOLE)

    def _basic_exchanges(self, shapes: Ints) -> Flags:
        low = np.isin(RANK_OF, [RANKS.index(rank) for rank in BASIC_EXCHANGES_AGAINST])
        return (batch.shape_strengths()[shapes, None] < BASIC_BETS_FROM) & low

    def _discards_less_fees(self, offered: list[int]) -> Floats:
        """By part kept, group of five and upcard rank: the worth of knowing the discards, less the fee."""
        deck = self.terms.deck
        groups = draws.part_groups(FIVES)
        effects = {key: draws.sums_by_group(pool(deck), self._in_the_hole(key)) for key in self.chances}
        extras = np.empty((len(offered), FLUSH, KINDS), np.float32)
        for row, part in enumerate(offered):
            size = draws.exchanged(part)
            unseen = len(deck.cards) - 6 + size
            effect = effects[self.forced(size)]
            discards = sum(
                effect[groups[part], :, FIVES[:, place]] for place in range(5) if not part >> place & 1
            )
            # The best linear fit to taking `size` cards out of those from which the dealer has four
            scale = -4 / (unseen - 4) * (unseen - 1) / (unseen - size) / comb(unseen, size)
            extras[row] = scale * discards - self.terms.fee(size)
        return extras

    def _in_the_hole(self, forced: bool) -> Floats:
        """By group of five, upcard rank and rank: how the hand's value moves if the dealer hides that rank."""
        deck, moves = self.terms.deck, np.zeros((FLUSH, KINDS, KINDS))
        limits = dealer.limits_of(batch.shape_strengths()[:FLUSH], self.terms.qualifier)
        no_game, win, push, lose, _ = self.nets[:, :FLUSH, None]
        for rank in np.flatnonzero(pool(deck)).tolist():
            holes = dealer.holes(deck, rank)
            fours = ways(pool(deck) - (np.arange(KINDS) == rank), holes.groups)
            holding = np.column_stack([HELD[holes.groups], np.ones(len(fours))]) * fours[:, None]
            running = np.concatenate([np.zeros((1, KINDS + 1)), holding.cumsum(0)])
            below = (running / np.maximum(running[-1], 1))[np.searchsorted(holes.strengths, limits)]
            value = below[0] * (no_game - win) + below[1] * (win - push) + below[2] * (push - lose)
            moves[:, rank] = (value[:, :KINDS] - value[:, KINDS:]) * (
                1 - self.chances[forced][-1, :FLUSH, rank, None]
            )
        return moves
