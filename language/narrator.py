"""What a game says in words: its rules as labelled terms, its decisions, and why a seat was paid."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, Literal, NamedTuple

from housebook.engine.game import R
from housebook.engine.money import Ratio
from housebook.engine.pays import LeastHand, Pay, least_strengths
from housebook.engine.ranking import Category, Ranking
from housebook.engine.round import Move, Result, Wager
from housebook.engine.rules import Deck, Prize
from housebook.engine.side_bets import offers, side_bets_of
from housebook.language import side_bets
from housebook.language.plurals import counted
from housebook.language.sections import Fact
from housebook.language.wagers import won_at_odds
from housebook.language.words import ENGLISH, N_, Words


class Term(NamedTuple):
    """One rule, in each form that a reader meets it."""

    label: str  # with `values`, for a list on a page
    values: list[str]
    sentences: Sequence[str] = ()  # for a player's statement, translated
    fact: Fact | None = None  # for the PAR sheet
    short: str = ""  # for a report, after the pays of its wager
    side_bet: str | None = None  # that it belongs to


class Pays(NamedTuple):
    """A paytable, with its labels."""

    wager: str
    title: str
    heading: str
    rewards: Mapping[LeastHand, Pay] | Mapping[Category, Ratio] | Mapping[Category, Prize]
    name: str = ""
    note: str = ""  # which cards it is judged on
    ranking: Ranking = "five_card"
    case: str = ""  # where a wager has several paytables: the key of this one, such as `win`
    caption: str = ""  # and then its title for a player, translated

    @property
    def lines(self) -> list[tuple[LeastHand, Pay | Prize]]:
        """Highest first. `Words.category` and `Words.reward` put them in words."""
        order = list(least_strengths(self.ranking))
        return sorted(self.rewards.items(), key=lambda line: order.index(line[0]))


class Setting(NamedTuple):
    """How a change to one key of a rule file is worded. `{}` stands for the line of a table."""

    subject: str
    form: Literal["plain", "text", "hand", "odds", "prize"] = "plain"
    unit: str = ""  # of a number, or of a list of numbers
    added: str = "{subject} is now {value}; there was none."
    removed: str = "{subject} is removed; it was {value}."


class Narrator(ABC, Generic[R]):
    """Nothing that a player may read names another player's cards, or the dealer's in a void round."""

    wagers: Mapping[str, str] = {}  # the label of each wager but the Ante and the side bets
    settings: Mapping[str, Setting] = {}  # by key, in the order in which changes are listed
    aliases: Mapping[str, str] = {}  # other words that a player at the terminal may type for an action

    @abstractmethod
    def title(self, rules: R) -> str:
        """The game's name, for people."""

    @abstractmethod
    def terms(self, words: Words, rules: R) -> list[Term]:
        """The game's own rules. Seats, limits, the deck, timeouts and side bets are described for it."""

    def paytable(self, rules: R) -> Pays | None:
        """Of a game that has just one."""
        return None

    def wager_paytables(self, words: Words, rules: R) -> list[Pays]:
        """Of a game whose wagers each have their own."""
        return []

    def line_applied(self, rules: R, result: Result, seat: int, pays: Pays) -> LeastHand | None:
        """The line of one of `wager_paytables` by which the seat was settled, if any."""
        return None

    def on_timeout(self, rules: R) -> str:
        """What is done for a seat that runs out of time."""
        return rules.timeout.action if rules.timeout else ""

    @abstractmethod
    def reasons(self, words: Words, rules: R, result: Result, seat: int) -> list[str]:
        """Why a seat had its outcome, in a round that was not voided."""

    def comparison(self, result: Result, seat: int) -> str | None:
        """A further reason for an auditor, who may be told of other seats' hands."""
        return None

    @abstractmethod
    def told_to_player(self, words: Words, move: Move) -> str:
        """Such as `The player folded.`"""

    @abstractmethod
    def told_to_auditor(self, move: Move) -> str:
        """What follows `Seat 1`, such as `folds`."""

    def dealer_call(self, words: Words, move: Move) -> str | None:
        """What the dealer announces after a move."""
        return None

    def label(self, words: Words, rules: R, name: str) -> str:
        """What a wager or a side bet is called under these rules."""
        offer = offers(side_bets_of(rules)).get(name)
        return side_bets.labelled(words, offer.terms.label, name) if offer else self.wager(words, name)

    def wager(self, words: Words, name: str) -> str:
        """A forged record may name a wager that the game lacks, and that name is shown as it is."""
        label = {"ante": N_("Ante"), **side_bets.NAMES, **self.wagers}.get(name)
        return words.gettext(label) if label else name[:40]

    def arithmetic(self, words: Words, rules: R, result: Result, seat: int, wager: Wager) -> str:
        """How one of the seat's wagers came to its net."""
        label = f"{self.label(words, rules, wager.name)} {words.money(rules.currency, wager.stake)}"
        if wager.category:
            label += f" ({words.category(wager.category)})"
        if offer := offers(side_bets_of(rules)).get(wager.name):
            return f"{label}: {side_bets.fate(words, rules, offer, result, seat, wager)}"
        return f"{label}: {self.fate(words, rules, result, seat, wager)}"

    def fate(self, words: Words, rules: R, result: Result, seat: int, wager: Wager) -> str:
        """Of a wager that is no side bet."""
        if wager.odds:
            return won_at_odds(words, rules.currency, wager, words.odds(wager.odds))
        return words.gettext("stake returned.") if wager.net == 0 else words.gettext("stake lost.")


def deck_fact(deck: Deck) -> Fact:
    wild = [counted(deck.jokers, "joker")] if deck.jokers else []
    wild += [f"{ENGLISH.ranks(rank)} wild" for rank in deck.wild_ranks]
    return Fact("Deck", ", ".join([f"{len(deck.cards)} cards", *wild]))
