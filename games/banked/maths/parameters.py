"""What the mathematics of a banked game depends on, and the deals that it counts. No numpy is needed here."""

from collections.abc import Iterator
from itertools import pairwise
from math import comb, factorial, gcd, perm, prod
from typing import NamedTuple

from msgspec import Struct

from housebook.engine.pays import least_strength
from housebook.engine.ranking import Ranking
from housebook.games.banked.maths.prices import Prices
from housebook.games.banked.rules import BankedRules
from housebook.games.banked.streets import Choice, Position

FLUSH: dict[Ranking, int] = {"five_card": 5, "three_card": 3}  # how many cards make one
ALL_RANKS = tuple(range(13))


class Shape(NamedTuple):
    seat: int
    dealer: int
    board: int
    ranking: Ranking
    ranks: tuple[int, ...] = ALL_RANKS  # in the deck; with fewer, a game can be checked deal by deal

    @property
    def unseen(self) -> int:
        """How many cards the seat has not seen before any of the board is turned up."""
        return 4 * len(self.ranks) - self.seat

    @property
    def dealer_holdings(self) -> int:
        return comb(self.unseen - self.board, self.dealer)

    def deals_after(self, face_up: int) -> int:
        """The ways to deal the rest of the board, in order, and the dealer's cards."""
        return perm(self.unseen - face_up, self.board - face_up) * self.dealer_holdings


class Decision(NamedTuple):
    board: int  # how many of its cards are face up
    then: tuple[int, ...]  # the position after each choice, from the one with least at stake


class Fold(NamedTuple):
    net: int


class Showdown(NamedTuple):
    nets: tuple[tuple[int, ...], ...]  # by least hand and outcome


class Parameters(NamedTuple):
    """Two games with equal parameters are played alike, whatever their names, currencies and Antes."""

    shape: Shape
    qualifier: int  # the least strength with which the dealer plays
    positions: tuple[Decision | Fold | Showdown, ...]  # the opening is first
    ante: int  # in the unit of the nets, which is the largest that keeps them whole

    @property
    def orders(self) -> int:
        """How many orders of one board are the same deal, since no decision comes between their cards."""
        stops = sorted({0, self.shape.board, *(it.board for it in self.positions if type(it) is Decision)})
        return prod(factorial(after - before) for before, after in pairwise(stops))

    @property
    def limb_bits(self) -> int:
        """How many bits of a net can be added up over every deal of a holding, within 64."""
        # A step adds at most 52 values and takes off 3. Two bits are left for a difference and a carry.
        terms: int = 55**self.shape.board * self.shape.dealer_holdings
        return 61 - terms.bit_length()

    @property
    def limbs(self) -> int:
        """Into how many parts of that size the nets must be cut."""
        nets = [-it.net for it in self.positions if isinstance(it, Fold)]
        nets += [
            abs(net) for it in self.positions if isinstance(it, Showdown) for row in it.nets for net in row
        ]
        return -(-max(1, *nets).bit_length() // self.limb_bits)

    @property
    def deals(self) -> int:
        shape = self.shape
        return comb(4 * len(shape.ranks), shape.seat) * shape.deals_after(0) // self.orders


class Tally(Struct, frozen=True):
    """How many deals go each way. Positions are numbered as in `Parameters`."""

    showdowns: dict[int, list[list[int]]]  # by position, least hand and outcome
    folds: dict[int, int]
    decisions: dict[int, list[list[int]]]  # by position, the least hand that the seat has so far, and choice
    first_choices: list[int]  # for each holding, if the first decision comes before any board card
    possible: list[tuple[int, int]]  # each least hand and outcome that can be dealt, however the seat plays

    def endings(self, params: Parameters) -> Iterator[tuple[int, int | None, int, int, int]]:
        """Position, least hand (None for a fold), outcome, deals and net, wherever there are any deals."""
        for number, position in enumerate(params.positions):
            if isinstance(position, Fold) and (deals := self.folds.get(number)):
                yield number, None, 0, deals, position.net
            elif isinstance(position, Showdown):
                for line, row in enumerate(self.showdowns.get(number, ())):
                    for outcome, deals in enumerate(row):
                        if deals:
                            yield number, line, outcome, deals, position.nets[line][outcome]

    def net(self, params: Parameters) -> int:
        """Over all deals, in the unit of the parameters."""
        return sum(deals * net for *_, deals, net in self.endings(params))


def choices_of(position: Position, strategy: str) -> list[Choice]:
    """What a strategy chooses among. Of two equally good, it takes the earlier, with less at stake."""
    choices = list(position.choices)
    if strategy == "always-bet":
        return choices[:1]
    return sorted(choices, key=lambda choice: sum(position.choices[choice].stakes.values()))


def positions_of(rules: BankedRules, strategy: str) -> list[Position]:
    def walk(position: Position) -> Iterator[Position]:
        yield position
        for choice in choices_of(position, strategy):
            yield from walk(position.choices[choice])

    return list(walk(rules.opening))


def shape_of(rules: BankedRules, ranks: tuple[int, ...] = ALL_RANKS) -> Shape:
    return Shape(rules.cards.seat, rules.cards.dealer, rules.cards.board, rules.ranking, ranks)


def qualifier_of(rules: BankedRules) -> int:
    return least_strength(rules.dealer_qualifies, rules.ranking) if rules.dealer_qualifies else 0


def parameters_of(
    rules: BankedRules, ante: int, strategy: str, ranks: tuple[int, ...] = ALL_RANKS
) -> Parameters:
    positions = positions_of(rules, strategy)
    numbers = {position: number for number, position in enumerate(positions)}
    prices = Prices(rules, ante)
    nets = {
        position: [[price.net(rules.max_payout) for price in row] for row in prices.of(position.stakes)]
        for position in positions
        if not (position.street or position.folded)
    }
    unit = gcd(ante, *(net for table in nets.values() for row in table for net in row))

    def reduced(position: Position) -> Decision | Fold | Showdown:
        if position.folded:
            return Fold(-sum(position.stakes.values()) * ante // unit)
        if position.street:
            following = (position.choices[choice] for choice in choices_of(position, strategy))
            return Decision(position.street.board, tuple(numbers[after] for after in following))
        return Showdown(tuple(tuple(net // unit for net in row) for row in nets[position]))

    return Parameters(
        shape_of(rules, ranks), qualifier_of(rules), tuple(map(reduced, positions)), ante // unit
    )
