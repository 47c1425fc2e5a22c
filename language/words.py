"""The words of poker in English, German, Spanish and Ukrainian.

A message is its English text, with `{names}` for values. To add one, call `words.gettext("...")`, or
`_("...")` where `_` is that method, and put its translations in any .po file under locales/LANGUAGE/.
A test names every message that a catalog lacks.
"""

from functools import cache
from importlib.resources import files

from housebook.engine.cards import RANKS, Cards
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency, Ratio, percentage
from housebook.engine.notation import LANGUAGES, Language, write_cards
from housebook.engine.pays import ACE_KING, HIGHS, PAIRS, LeastHand, Pay, category_of_least
from housebook.engine.ranking import Category, category_of, ranks_of, strength_of
from housebook.engine.round import Outcome
from housebook.engine.rules import Prize

Catalog = dict[tuple[str | None, str], str]  # by context and English text


def N_(message: str) -> str:
    """Mark a message in a table, to be translated when it is used."""
    return message


_CATEGORIES: dict[Category, tuple[str, str]] = {  # its name, and the description of one such hand
    "five_of_a_kind": (N_("Five of a kind"), N_("Five of a kind ({group})")),
    "royal_flush": (N_("Royal flush"), N_("Royal flush")),
    "straight_flush": (N_("Straight flush"), N_("Straight flush ({top} high)")),
    "four_of_a_kind": (N_("Four of a kind"), N_("Four of a kind ({group})")),
    "full_house": (N_("Full house"), N_("Full house ({group} over {second})")),
    "flush": (N_("Flush"), N_("Flush ({top} high)")),
    "straight": (N_("Straight"), N_("Straight ({top} high)")),
    "three_of_a_kind": (N_("Three of a kind"), N_("Three of a kind ({group})")),
    "two_pair": (N_("Two pair"), N_("Two pair ({group} and {second})")),
    "pair": (N_("Pair"), N_("Pair of {pair}")),
    "high_card": (N_("High card"), N_("High card ({top})")),
}
_ONE = N_("two, three, four, five, six, seven, eight, nine, ten, jack, queen, king, ace")
_SEVERAL = N_("twos, threes, fours, fives, sixes, sevens, eights, nines, tens, jacks, queens, kings, aces")
_OUTCOMES: dict[Outcome, str] = {
    "win": N_("Won"),
    "lose": N_("Lost"),
    "push": N_("Push"),
    "fold": N_("Folded"),
    "no_game": N_("No game"),
    "void": N_("Void"),
}


class Words:
    """One language's words. Making one is cheap, since each catalog is read once."""

    def __init__(self, language: str = "en") -> None:
        if language not in LANGUAGES:
            raise Refusal("bad_language", f"The languages are {', '.join(LANGUAGES)}, not {language[:40]!r}.")
        self.language: Language = language
        self._catalog = catalog(language)

    def gettext(self, message: str, /, **values: object) -> str:
        return self.inflected(message, None, **values)

    def inflected(self, message: str, context: str | None, /, **values: object) -> str:
        """A message in the form that `context` calls for, in a language that has one."""
        found = self._catalog.get((context, message)) or self._catalog.get((None, message), message)
        return found.format(**values)

    def category(self, hand: LeastHand | None) -> str:
        """A category, or another line of a paytable, such as `Pair of tens or better`."""
        if hand is None:
            return self.gettext("Not known")
        if hand in PAIRS or hand in HIGHS:
            return self.or_better(hand)
        return self.gettext(_CATEGORIES[category_of_least(hand)][0])

    def or_better(self, hand: LeastHand) -> str:
        is_category = hand in _CATEGORIES
        name = self.category(hand) if is_category else self._least(hand)
        return self.gettext("{hand} or better", hand=name)

    def _least(self, hand: LeastHand) -> str:
        if hand == ACE_KING:
            return self.gettext("High card (Ace-King)")
        return self.hand(strength_of(category_of_least(hand), [(PAIRS | HIGHS)[hand]]))

    def hand(self, strength: int) -> str:
        """Such as `Pair of jacks`, or `Full house (queens over fives)`."""
        if not strength:
            return self.category(None)
        category, ranks = category_of(strength), ranks_of(strength)
        if category == "high_card" and ranks.startswith("AK"):
            return self.gettext("High card (Ace-King)")
        return self.gettext(
            _CATEGORIES[category][1],
            top=self.rank(ranks[0]),
            group=self.ranks(ranks[0]),
            pair=self.ranks(ranks[0], "pair of"),
            second=self.ranks(ranks[:4][-1]),
        )

    def rank(self, rank: str) -> str:
        return self.gettext(_ONE).split(", ")[RANKS.index(rank)]

    def ranks(self, rank: str, context: str | None = None) -> str:
        return self.inflected(_SEVERAL, context).split(", ")[RANKS.index(rank)]

    def cards(self, cards: Cards) -> str:
        """In the language's own notation, since a Spanish reader would take `Ac` for a heart."""
        return write_cards(cards, self.language)

    def outcome(self, outcome: Outcome) -> str:
        return self.gettext(_OUTCOMES[outcome])

    def odds(self, odds: Ratio) -> str:
        return self.gettext("{won} to {staked}", won=odds[0], staked=odds[1])

    def pay(self, pay: Pay) -> str:
        if isinstance(pay, str):
            return self.gettext("push") if pay == "push" else self.gettext("lost")
        return self.odds(pay)

    def reward(self, currency: Currency, reward: Pay | Prize) -> str:
        """What one line of a paytable pays."""
        if not isinstance(reward, Prize):
            return self.pay(reward)
        if reward.amount:
            return self.money(currency, reward.amount)
        percent = self.number(percentage(reward.share_millionths).removesuffix("%"))
        return self.gettext("{percent}% of the meter", percent=percent)

    def number(self, decimal: str) -> str:
        """`19.99` with the language's decimal mark. Thousands are never grouped."""
        if self.language == "en":
            return decimal
        from babel.numbers import get_decimal_symbol

        return decimal.replace(".", get_decimal_symbol(self.language))

    def money(self, currency: Currency, units: int) -> str:
        return f"{self.number(currency.text(units))} {currency.code}"


@cache
def catalog(language: Language) -> Catalog:
    """Read from the .po files themselves, so that no compiled copy can go stale."""
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    messages: Catalog = {}
    for file in (files("housebook.language") / "locales" / language).iterdir():
        if file.name.endswith(".po"):
            with file.open("rb") as stream:
                for message in read_po(stream, abort_invalid=True):
                    if message.id and message.string and not message.fuzzy:
                        messages[message.context, str(message.id)] = str(message.string)
    return messages


ENGLISH = Words()
