"""The description of a banked game as a log stores it. Stakes count in Antes."""

from functools import cached_property
from typing import Literal

from housebook.engine.pays import ANY_HAND, LeastHand, PayLines, least_strength
from housebook.engine.ranking import Ranking
from housebook.engine.rules import Dealing, Record, Rules, SideBets
from housebook.games.banked.streets import Position, Street, first_position

PayKey = Literal["win", "tie", "lose", "no_game", "pays", "bonus"]
AGAINST_DEALER: tuple[PayKey, ...] = ("win", "tie", "lose", "no_game")
PAY_KEYS: tuple[PayKey, ...] = (*AGAINST_DEALER, "pays", "bonus")


class CardsDealt(Record, frozen=True):
    seat: int
    dealer: int
    board: int


class WagerTerms(Record, frozen=True):
    """Each pay is a paytable, and None where the key is absent. Plain odds are one line, for any hand."""

    stake: int | None = None  # placed before the deal; without one, the wager is placed on a street
    win: PayLines | None = None
    tie: PayLines | None = None
    lose: PayLines | None = None
    no_game: PayLines | None = None
    pays: PayLines | None = None
    bonus: PayLines | None = None
    label: dict[str, str] = {}  # by language

    @property
    def paytables(self) -> dict[PayKey, PayLines]:
        return {key: lines for key in PAY_KEYS if (lines := getattr(self, key)) is not None}


class BankedRules(Rules, frozen=True, tag="banked"):
    cards: CardsDealt
    ranking: Ranking
    dealer_qualifies: LeastHand | None
    wagers: dict[str, WagerTerms]
    streets: tuple[Street, ...]
    max_payout: int | None
    side_bets: SideBets
    dealt: Dealing = None

    @cached_property
    def wager_order(self) -> tuple[str, ...]:
        """Those with a stake by name, then the others as the streets place them. YAML keys have no order."""
        staked = sorted(name for name, terms in self.wagers.items() if terms.stake is not None)
        placed = [street.wager for street in self.streets if street.wager in self.wagers]
        return tuple(dict.fromkeys([*staked, *placed, *sorted(self.wagers)]))

    @cached_property
    def qualifying_strength(self) -> int:
        """The least with which the dealer qualifies."""
        return least_strength(self.dealer_qualifies or ANY_HAND, self.ranking)

    @cached_property
    def opening(self) -> Position:
        """Where each seat stands once the cards are dealt. Every decision leads on from here."""
        stakes = {name: stake for name in self.wager_order if (stake := self.wagers[name].stake)}
        return first_position(self.streets, stakes)
