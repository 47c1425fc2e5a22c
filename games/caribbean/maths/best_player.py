"""The `best` strategy at a Caribbean table. It makes the very decisions that the analysis adds up."""

from functools import lru_cache

import numpy as np

from housebook import games
from housebook.analysis import batch, cache
from housebook.analysis.batch import CODES, WILD
from housebook.engine.cards import Card, Cards
from housebook.engine.round import Move, RoundState
from housebook.games.caribbean.maths import betting, dealer
from housebook.games.caribbean.maths.draws import WHOLE
from housebook.games.caribbean.maths.exchange_plan import Planner
from housebook.games.caribbean.maths.parameters import Parameters, parameters_of
from housebook.games.caribbean.maths.positions import positions
from housebook.games.caribbean.rules import CaribbeanRules

_BET, _FOLD = 32, 33  # a lower number is the part of the hand to keep


def _first_moves(params: Parameters) -> bytes:
    table = positions(params.deck, params.qualifier)
    every = np.arange(len(table.hands))
    moves = np.where(betting.first_bets(params, "best", table), _BET, _FOLD).astype(np.uint8)[
        table.cases(every)
    ]
    if params.fees:
        kept, _ = Planner(params, "best").plan(every)
        moves = np.where(kept == WHOLE, moves, kept)
    return moves.tobytes()


@lru_cache(maxsize=4)
def _book(params: Parameters) -> tuple[dict[bytes, int], bytes]:
    """The first move for each distinct hand and upcard, and where each hand's moves begin."""
    hands = positions(params.deck, params.qualifier).hands.tobytes()
    starts = {hands[5 * row : 5 * row + 5]: CODES * row for row in range(len(hands) // 5)}
    return starts, cache.kept(f"first moves {params!r}", lambda: _first_moves(params))


class BestPlayer:
    """It remembers the discards of the seat that it last exchanged for, so give each table its own."""

    def __init__(self, rules: CaribbeanRules, ante: int) -> None:
        self._rules, self._params = rules, parameters_of(rules, ante)
        self._codes = batch.card_codes(rules.deck.wild_ranks)
        self._starts, self._moves = _book(self._params)
        self._exchange: tuple[Move, Card, Cards, Cards] | None = None

    def __call__(self, play: RoundState, cards: Cards, face_up: Cards) -> Move:
        if play.turn is None:
            raise ValueError("a decision needs a seat whose turn it is")
        (upcard,) = face_up
        if not play.moves or play.moves[-1].action != "exchange":
            return self._first(play.turn, cards, upcard)
        free = "fold" in games.options(self._rules, play)
        return Move(
            play.turn, "fold" if free and not self._bets_after(play.moves[-1], cards, upcard) else "bet"
        )

    def _first(self, seat: int, cards: Cards, upcard: Card) -> Move:
        codes = [self._codes[card] for card in cards]
        suits: list[list[int]] = [[], [], [], []]
        for code in sorted(codes):
            if code != WILD:
                suits[code & 3].append(code >> 2)
        # The book names the suits from the longest down, as `positions` does.
        order = sorted(range(4), key=lambda suit: (len(suits[suit]), suits[suit]), reverse=True)
        *renamed, up = [
            code if code == WILD else code & ~3 | order.index(code & 3)
            for code in (*codes, self._codes[upcard])
        ]
        move = self._moves[self._starts[bytes(sorted(renamed))] + up]
        if move >= _BET:
            return Move(seat, "bet" if move == _BET else "fold")
        by_code = sorted(range(5), key=renamed.__getitem__)
        places = sorted(place for bit, place in enumerate(by_code) if not move >> bit & 1)
        exchange = Move(seat, "exchange", tuple(place + 1 for place in places))
        kept = tuple(card for place, card in enumerate(cards) if place not in places)
        self._exchange = (exchange, upcard, kept, tuple(cards[place] for place in places))
        return exchange

    def _bets_after(self, exchange: Move, cards: Cards, upcard: Card) -> bool:
        params, discards = self._params, tuple[Card, ...]()
        if self._exchange and self._exchange[:3] == (exchange, upcard, cards[: 5 - len(exchange.places)]):
            discards = self._exchange[3]
        self._exchange = None
        hand, gone = batch.encode([cards, discards], params.deck.wild_ranks)[:, None]
        outcomes = dealer.face(params.deck, params.qualifier, hand, np.array([self._codes[upcard]]), gone)
        return bool(betting.bets(params, "best", batch.strengths(hand), outcomes)[0])
