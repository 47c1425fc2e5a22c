"""Each wager of some settled rounds, with every way that it could have ended and the exact chance of each.

What a wager could have paid comes from the rules alone. Only what it did pay comes from the log.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from housebook.analysis import batch, betting, dealer, side_bets
from housebook.analysis.groups import Flags, Floats, Ints
from housebook.audit.entries import RoundEnded, RoundStarted
from housebook.engine import caribbean
from housebook.engine.cards import Card
from housebook.engine.ranking import CATEGORIES
from housebook.engine.round import DEALER, Result
from housebook.engine.rules import MILLION, CaribbeanRules, Deck, FivePlusOne, Jackpot

Round = tuple[RoundStarted, RoundEnded]
Game = Literal["main", "five_plus_one", "jackpot"]  # `main` is the Ante, the Bet and any fee

_NO_CARD = bytes([batch.NO_CARD])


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


def wagers_of(rules: CaribbeanRules, rounds: Sequence[Round]) -> Iterator[tuple[Game, Wagers]]:
    yield "main", _main_game(rules, rounds)
    offered = rules.side_bets
    if offered.five_plus_one and len(rows := _side_bet_rows("five_plus_one", rounds)):
        yield "five_plus_one", _five_plus_one(rules.deck, offered.five_plus_one, rows)
    if offered.jackpot and len(rows := _side_bet_rows("jackpot", rounds)):
        yield "jackpot", _jackpot(rules.deck, offered.jackpot, rows, rounds)


def _main_game(rules: CaribbeanRules, rounds: Sequence[Round]) -> Wagers:
    """Given every card that any seat saw, so it holds even if the seats showed each other their hands."""
    code = batch.card_codes(rules.deck.wild_ranks).__getitem__
    rows, seen = [], []
    for index, (started, ended) in enumerate(rounds):
        seats, cards = ended.result.seats, b""
        for place, (stake, seat) in enumerate(zip(started.seats, seats, strict=True)):
            bet = fee = paid = 0
            for wager in seat.wagers:
                if wager.name == "bet":
                    bet = wager.stake
                elif wager.name == "exchange":
                    fee = wager.stake
                elif wager.name != "ante":
                    continue
                paid += wager.net
            rows.append((index, stake.ante, bet, fee, paid))
            if bet:
                cards = cards or bytes(map(code, _cards_seen(ended.result, started.upcard or "")))
                seen.append(cards[5 * place : 5 * place + 5] + cards[: 5 * place] + cards[5 * place + 5 :])
    numbers, antes, bets, fees, nets_paid = np.array(rows, np.int64).T
    nets, chances = np.repeat(-1.0 * antes[:, None], 4, 1), np.zeros((len(rows), 4))
    chances[:, 0] = 1  # a fold is certain
    if seen:
        nets[bets > 0], chances[bets > 0] = _against_the_dealer(rules, antes[bets > 0], seen)
    return Wagers(numbers, antes, antes + bets + fees, nets_paid, nets - fees[:, None], chances, True)


def _cards_seen(result: Result, upcard: Card) -> list[Card]:
    """Each seat's final hand, then the discards, then the upcard."""
    cards = [card for seat in result.seats for card in seat.hand.cards]
    if len(result.deal) > len(result.seats) + 1:
        dealt = Counter(card for some in result.deal if some.to != DEALER for card in some.cards)
        cards += (dealt - Counter(cards)).elements()
    cards.append(upcard)
    return cards


def _against_the_dealer(rules: CaribbeanRules, antes: Ints, seen: list[bytes]) -> tuple[Floats, Floats]:
    """Columns for no game, win, push and lose. In `seen`, the seat's hand is first and the upcard last."""
    width = max(map(len, seen)) - 1
    cards = np.frombuffer(b"".join([row[:-1].ljust(width, _NO_CARD) + row[-1:] for row in seen]), np.uint8)
    cards = cards.reshape(len(seen), -1)
    hands, qualifier = cards[:, :5], caribbean.LOWEST_QUALIFYING[rules.dealer_qualifies]
    counts = dealer.face(rules.deck, qualifier, hands, cards[:, -1], cards[:, 5:-1])
    kinds = betting.categories(batch.strengths(hands))
    pairs, pair_of = np.unique(antes * len(CATEGORIES) + kinds, return_inverse=True)
    won = np.array([_bet_wins(rules, *divmod(pair, len(CATEGORIES))) for pair in pairs.tolist()], float)
    nets = np.column_stack([antes, antes + won[pair_of], 0 * antes, -antes * (1.0 + rules.bet_multiple)])
    return nets, (counts / counts.sum(0)).T


def _bet_wins(rules: CaribbeanRules, ante: int, kind: int) -> int:
    if CATEGORIES[kind] not in rules.paytable.pays:
        return 0  # a hand that cannot beat a dealer who qualifies
    return caribbean.winning_bet(rules, ante * rules.bet_multiple, CATEGORIES[kind]).net


def _side_bet_rows(name: Game, rounds: Sequence[Round]) -> Ints:
    return np.array(
        [
            (index, wager.stake, wager.net)
            for index, (_, ended) in enumerate(rounds)
            for seat in ended.result.seats
            for wager in seat.wagers
            if wager.name == name
        ],
        np.int64,
    )


def _five_plus_one(deck: Deck, bet: FivePlusOne, rows: Ints) -> Wagers:
    numbers, stakes, paid = rows.T
    distinct, stake_of = np.unique(stakes, return_inverse=True)
    odds = [side_bets.five_plus_one(deck, bet, stake) for stake in distinct.tolist()]
    nets = np.array([[line.net for line in one.lines] for one in odds], float)[stake_of]
    chances = np.tile([line.hands / odds[0].hands for line in odds[0].lines], (len(rows), 1))
    # A wild upcard lifts every seat at once. Taking them as one hand errs towards a wider band.
    return Wagers(numbers, stakes, stakes, paid, nets, chances, bool(deck.jokers or deck.wild_ranks))


def _jackpot(deck: Deck, bet: Jackpot, rows: Ints, rounds: Sequence[Round]) -> Wagers:
    numbers, stakes, paid = rows.T
    moves = [ended.result.meter for _, ended in rounds]
    meters = [move.before.amount + move.new * bet.reset + move.contributions if move else 0 for move in moves]
    counts = side_bets.hand_counts(deck)
    prizes = [bet.prizes.get(category) for category in counts]
    shares = [prize.share_millionths / MILLION if prize else 0 for prize in prizes]
    fixed = np.array([prize.amount if prize else 0 for prize in prizes], float)
    nets = np.outer(np.array(meters, float)[numbers], shares) + fixed - bet.stake
    chances = np.tile([hands / sum(counts.values()) for hands in counts.values()], (len(rows), 1))
    return Wagers(numbers, stakes, stakes, paid, nets, chances, False)
