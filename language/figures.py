"""Numbers in two forms: rounded for a person, and in full for a spreadsheet."""

from fractions import Fraction
from typing import NamedTuple

from housebook.engine.money import Currency


class Quantity(NamedTuple):
    text: str
    value: int | float | str

    def __str__(self) -> str:
        return self.text


Cell = str | Quantity


def percent(share: Fraction | float, places: int = 4) -> Quantity:
    return Quantity(f"{float(share):.{places}%}", float(share))


def decimal(number: Fraction | float, form: str) -> Quantity:
    return Quantity(format(float(number), form) if number else "0", float(number))


def whole(number: int) -> Quantity:
    return Quantity(f"{number:,}", number)


def amount(currency: Currency, units: int) -> Quantity:
    return Quantity(currency.text(units), currency.text(units))


def chance(probability: Fraction) -> tuple[Cell, Cell]:
    """The probability, and the same as one in so many."""
    if probability <= 0:
        return decimal(probability, ".9f"), ""
    return decimal(probability, ".9f"), decimal(1 / probability, ",.1f")
