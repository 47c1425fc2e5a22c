"""Every way that the Ante and Bet of settled seats could have ended, for the return monitor."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from housebook.analysis import batch
from housebook.analysis.groups import Floats, Ints
from housebook.analysis.wagers import SettledRound, Wagers
from housebook.engine.cards import UNKNOWN, Card
from housebook.engine.ranking import CATEGORIES
from housebook.engine.round import DEALER, Result
from housebook.games.caribbean.maths import dealer
from housebook.games.caribbean.payouts import LOWEST_QUALIFYING, winning_bet
from housebook.games.caribbean.rules import CaribbeanRules

_NO_CARD = bytes([batch.NO_CARD])


def main_wagers(rules: CaribbeanRules, rounds: Sequence[SettledRound]) -> Wagers:
    """Given every card that any seat saw, so it holds even if the seats showed each other their hands."""
    code = (batch.card_codes(rules.deck.wild_ranks) | {UNKNOWN: batch.NO_CARD}).__getitem__
    rows, seen = [], []
    for index, (stakes, result) in enumerate(rounds):
        seats, cards = result.seats, b""
        for place, (stake, seat) in enumerate(zip(stakes, seats, strict=True)):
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
                cards = cards or bytes(map(code, _cards_seen(result)))
                seen.append(cards[5 * place : 5 * place + 5] + cards[: 5 * place] + cards[5 * place + 5 :])
    numbers, antes, bets, fees, nets_paid = np.array(rows, np.int64).T
    nets, chances = np.repeat(-1.0 * antes[:, None], 4, 1), np.zeros((len(rows), 4))
    chances[:, 0] = 1  # a fold is certain
    if seen:
        nets[bets > 0], chances[bets > 0] = _against_the_dealer(rules, antes[bets > 0], seen)
    return Wagers(numbers, antes, antes + bets + fees, nets_paid, nets - fees[:, None], chances, True)


def _cards_seen(result: Result) -> list[Card]:
    """Each seat's final hand, then the discards, then the upcard."""
    cards = [card for seat in result.seats for card in seat.hand.cards]
    if len(result.deal) > len(result.seats) + 1:
        dealt = Counter(card for some in result.deal if some.to != DEALER for card in some.cards)
        cards += (dealt - Counter(cards)).elements()
    cards.append(result.deal[len(result.seats)].cards[-1])
    return cards


def _against_the_dealer(rules: CaribbeanRules, antes: Ints, seen: list[bytes]) -> tuple[Floats, Floats]:
    """Columns for no game, win, push and lose. In `seen`, the seat's hand is first and the upcard last."""
    width = max(map(len, seen)) - 1
    cards = np.frombuffer(b"".join([row[:-1].ljust(width, _NO_CARD) + row[-1:] for row in seen]), np.uint8)
    cards = cards.reshape(len(seen), -1)
    hands, qualifier = cards[:, :5], LOWEST_QUALIFYING[rules.dealer_qualifies]
    counts = dealer.face(rules.deck, qualifier, hands, cards[:, -1], cards[:, 5:-1])
    kinds = batch.categories(batch.strengths(hands))
    pairs, pair_of = np.unique(antes * len(CATEGORIES) + kinds, return_inverse=True)
    won = np.array([_bet_wins(rules, *divmod(pair, len(CATEGORIES))) for pair in pairs.tolist()], float)
    nets = np.column_stack([antes, antes + won[pair_of], 0 * antes, -antes * (1.0 + rules.bet_multiple)])
    return nets, (counts / counts.sum(0)).T


def _bet_wins(rules: CaribbeanRules, ante: int, kind: int) -> int:
    if CATEGORIES[kind] not in rules.paytable.pays:
        return 0  # a hand that cannot beat a dealer who qualifies
    return winning_bet(rules, ante * rules.bet_multiple, CATEGORIES[kind]).net
