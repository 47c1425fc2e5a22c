"""The values of rules as a rule file spells them, ready to be written as YAML."""

from collections.abc import Mapping
from typing import Any, TypeVar

from housebook.engine.money import Currency, Ratio
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import Limits

T = TypeVar("T")


class WrittenAmount(str):
    """Money, which is written without quotes, digit for digit."""


class OneLine(dict[Any, Any]):
    """Written in { }."""


def written_limits(limits: Limits, currency: Currency) -> OneLine:
    return OneLine(min=WrittenAmount(currency.text(limits.min)), max=WrittenAmount(currency.text(limits.max)))


def written_pays(pays: Mapping[Category, Ratio]) -> dict[Category, str]:
    return {hand: f"{won} to {staked}" for hand, (won, staked) in _from_the_top(pays)}


def _from_the_top(by_hand: Mapping[Category, T]) -> list[tuple[Category, T]]:
    return [(hand, by_hand[hand]) for hand in reversed(CATEGORIES) if hand in by_hand]
