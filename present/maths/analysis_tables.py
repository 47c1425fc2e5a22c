"""Facts and tables whose numbers have two forms: rounded for a person, and in full for a spreadsheet."""

from fractions import Fraction
from typing import NamedTuple

from housebook.engine.money import Currency
from housebook.engine.ranking import Category
from housebook.present.games.words import Words

WORDS = Words()


class Figure(NamedTuple):
    text: str
    value: int | float | str

    def __str__(self) -> str:
        return self.text


Cell = str | Figure


class Fact(NamedTuple):
    name: str
    value: Cell
    basis: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.basis}".strip()


class Section(NamedTuple):
    """The first column of a table names its rows, and the others are figures."""

    key: str
    title: str
    facts: list[Fact]
    headings: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    total: tuple[Cell, ...] = ()
    note: str = ""


def percent(share: Fraction | float, places: int = 4) -> Figure:
    return Figure(f"{float(share):.{places}%}", float(share))


def decimal(number: Fraction | float, form: str) -> Figure:
    return Figure(format(float(number), form) if number else "0", float(number))


def whole(number: int) -> Figure:
    return Figure(f"{number:,}", number)


def amount(currency: Currency, units: int) -> Figure:
    return Figure(currency.text(units), currency.text(units))


def chance(probability: Fraction) -> tuple[Cell, Cell]:
    """The probability, and the same as one in so many."""
    if probability <= 0:
        return decimal(probability, ".9f"), ""
    return decimal(probability, ".9f"), decimal(1 / probability, ",.1f")


def hand_name(category: Category) -> str:
    return WORDS.category(category)
