"""The values of rules as a rule file spells them, ready to be written as YAML."""

from collections.abc import Mapping
from typing import Any

from housebook.engine.money import Currency, Ratio
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import Limits


class WrittenAmount(str):
    """Money, which is written without quotes, digit for digit."""


class OneLine(dict[Any, Any]):
    """Written in { }."""


def written_limits(limits: Limits, currency: Currency) -> OneLine:
    return OneLine(min=WrittenAmount(currency.text(limits.min)), max=WrittenAmount(currency.text(limits.max)))


def written_pays(pays: Mapping[Category, Ratio]) -> dict[Category, str]:
    return {hand: "{} to {}".format(*pays[hand]) for hand in reversed(CATEGORIES) if hand in pays}
