"""Which cards a strategy exchanges in each position.

`best` compares standing with every exchange on offer. It counts every draw exactly, but takes what the
discards tell about the dealer's hand one card at a time. That is why it is only near the best.
"""

from math import comb

import numpy as np

from housebook.analysis import batch
from housebook.analysis.batch import CODES, FLUSH, RANK_OF, SHAPES
from housebook.analysis.groups import FIVES, HELD, KINDS, Flags, Floats, Ints, pool, ways
from housebook.engine.cards import RANKS
from housebook.games.caribbean.basic_strategy import BASIC_BETS_FROM, BASIC_EXCHANGES_AGAINST
from housebook.games.caribbean.maths import betting, dealer, draws
from housebook.games.caribbean.maths.draws import PARTS, WHOLE
from housebook.games.caribbean.maths.parameters import OUTCOMES, Parameters, hidden_fours
from housebook.games.caribbean.maths.positions import positions

_HANDS_AT_ONCE = 128


class Planner:
    def __init__(self, params: Parameters, strategy: str) -> None:
        self.params, self.strategy = params, strategy
        self.table = positions(params.deck, params.qualifier)
        self.bets = betting.first_bets(params, strategy, self.table)
        self.sizes = [size for size, _ in params.fees if strategy == "best" or size == 5]
        # By whether the Bet is forced: each outcome's chance by shape and upcard rank, discards unseen.
        self.chances = {forced: self._chances(self.bets | forced) for forced in (False, True)}
        self.nets = betting.nets(params)[:, batch.categories(batch.shape_strengths())]

    def forced(self, size: int) -> bool:
        return size in self.params.forces_bet

    def _chances(self, bets: Flags) -> Floats:
        table = self.table
        cells = table.shapes.astype(np.intp) * KINDS + table.upcard_ranks
        betting_weights = table.weights * bets / hidden_fours(self.params.deck)
        rows = [*(betting_weights * counts for counts in table.outcomes), table.weights * ~bets]
        sums = np.stack([np.bincount(cells, row, SHAPES * KINDS) for row in rows])
        chances: Floats = (sums / np.maximum(sums.sum(0), 0.5)).reshape(len(OUTCOMES), SHAPES, KINDS)
        # Where one suit changes nothing, the flush has no cases of its own.
        same = np.flatnonzero(batch.shape_strengths()[FLUSH:] == batch.shape_strengths()[:FLUSH])
        chances[:, FLUSH + same] = chances[:, same]
        return chances

    def plan(self, hands: Ints) -> tuple[Ints, Floats]:
        """For these rows of `table.hands` and every upcard: the part kept, and about what that gains."""
        table, params = self.table, self.params
        strengths = batch.shape_strengths()[table.shapes]
        totals = betting.bet_totals(params, strengths, table.outcomes) / hidden_fours(params.deck)
        standing = np.where(self.bets, totals, -1).astype(np.float32)
        offered = [part for part in range(PARTS) if draws.exchanged(part) in self.sizes]
        per_draw = np.array([1 / draws.draws(params.deck, part) for part in offered], np.float32)
        forced = [self.forced(draws.exchanged(part)) for part in offered]
        sums = {
            key: draws.sums_by_part(params.deck, np.einsum("osu,os->su", self.chances[key], self.nets))
            for key in set(forced)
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
        deck = self.params.deck
        unseen, groups = len(deck.cards) - 6, draws.part_groups(FIVES)
        bet = np.einsum("osu,os->su", self.chances[True], self.nets)[:FLUSH, :, None]
        moved = self._one_card_gone()
        # A discard can also turn a fold into a bet, or the reverse.
        changes = {True: moved, False: np.maximum(bet + moved, -1) - np.maximum(bet, -1)}
        effects = {
            key: draws.sums_by_group(pool(deck), changes[key]) for key in set(map(self.forced, self.sizes))
        }
        extras = np.empty((len(offered), FLUSH, KINDS), np.float32)
        for row, part in enumerate(offered):
            size = draws.exchanged(part)
            effect = effects[self.forced(size)]
            places = [place for place in range(5) if not part >> place & 1]
            discards = sum(effect[groups[part], :, FIVES[:, place]] for place in places)
            # Cards taken out together count for a little more than the sum of each alone.
            together = (unseen - 1) / (unseen - size)
            extras[row] = together * discards / comb(unseen + size, size) - self.params.fee(size)
        return extras

    def _one_card_gone(self) -> Floats:
        """By group of five, upcard rank and rank: about how a bet's value moves if one such card is out."""
        deck, hidden = self.params.deck, np.zeros((FLUSH, KINDS, KINDS))
        limits = dealer.limits_of(batch.shape_strengths()[:FLUSH], self.params.qualifier)
        no_game, win, push, lose, _ = self.nets[:, :FLUSH, None]
        for rank in np.flatnonzero(pool(deck)).tolist():
            holes = dealer.holes(deck, rank)
            fours = ways(pool(deck) - (np.arange(KINDS) == rank), holes.groups)
            holding = np.column_stack([HELD[holes.groups], np.ones(len(fours))]) * fours[:, None]
            running = np.concatenate([np.zeros((1, KINDS + 1)), holding.cumsum(0)])
            below = (running / np.maximum(running[-1], 1))[np.searchsorted(holes.strengths, limits)]
            value = below[0] * (no_game - win) + below[1] * (win - push) + below[2] * (push - lose)
            hidden[:, rank] = value[:, :KINDS] - value[:, KINDS:]  # if the dealer hid such a card
        return hidden * -4 / (len(deck.cards) - 10)
