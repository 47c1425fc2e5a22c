"""Amounts as spreadsheets write them. Whatever could be read two ways is refused."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from housebook.engine.errors import Refusal
from housebook.engine.money import MAX_UNITS, Currency
from housebook.reconcile.cells import Cell, Number
from housebook.reconcile.currencies import is_currency, means

_SAME = str.maketrans("−–—‐‑‒’`", "------''")
_PARTS = re.compile(
    r"(\D*?)((?:(?<![^\W\d])[.,])?\d(?:[\d.,' ]*\d)?)(?:[.,]--?|[.,](?=[ )]|$))?(\D*)", re.ASCII
)
_FIGURES = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{2,3}}\2)*\d{{3}})(?:[{mark}](\d+))?")
    for mark, group in (".,", ",.")
}
_CREDIT_OR_DEBIT = re.compile(r"^[CD]R(?![A-Z])\.?|(?<![A-Z])[CD]R\.?$", re.IGNORECASE)
_NOISE = Decimal("1e-6")  # of a unit: what sums of binary fractions leave behind


@lru_cache(maxsize=4096)
def read_amount(cell: Cell, currency: Currency, decimal_mark: str | None = None) -> int:
    if isinstance(cell, Number):
        if cell.currency and is_currency(cell.currency):
            check_currency(cell.currency, currency)
        return _units(cell.value, str(cell.value), currency)
    if len(cell) > 200:  # normalising takes the square of the length, at worst
        raise _not_an_amount(cell)
    text = unicodedata.normalize("NFKC", cell).translate(_SAME)
    if booked := _CREDIT_OR_DEBIT.search(text):
        text = ("-" if booked[0][0] in "Dd" else "+") + text[: booked.start()] + text[booked.end() :]
    if re.fullmatch(r"[-+]?\d[.,]\d{1,20}[eE][-+]?\d\d?", text):
        return _units(Decimal(text.replace(",", ".")), cell, currency)
    parts = _PARTS.fullmatch(text) if len(text) <= 60 else None
    if not parts:
        # The accounting format shows zero as a dash.
        parts = (
            _PARTS.fullmatch(text.replace("-", "0"))
            if re.fullmatch(r"[^\d-]{0,9}-[^\d-]{0,9}", text)
            else None
        )
    if not parts:
        raise _not_an_amount(cell)
    before, figures, after = parts.groups()
    signs = re.sub(r"[^-+()]", "", before) + "0" + re.sub(r"[^-+()]", "", after)
    if signs not in ("0", "+0", "0+", "-0", "0-", "(0)"):
        raise _not_an_amount(cell)
    for side in before, after:
        if mark := re.sub(r"[-+()]", "", side).strip():
            if not (means(mark, currency.code) or is_currency(mark)):
                raise _not_an_amount(cell)
            check_currency(mark, currency)
    units = _units(_value(figures, cell, decimal_mark), cell, currency)
    return -units if signs in ("-0", "0-", "(0)") else units


def check_currency(mark: str, currency: Currency) -> None:
    if not means(mark, currency.code):
        raise Refusal(
            "wrong_currency", f"The amount is in {mark[:40]}, and the rules are in {currency.code}."
        )


def _value(figures: str, cell: str, decimal_mark: str | None) -> Decimal:
    readings = set()
    for mark in decimal_mark or _FIGURES:
        if match := _FIGURES[mark].fullmatch(figures):
            readings.add(Decimal(f"0{re.sub('[^0-9]', '', match[1])}.{match[3] or 0}"))
    if len(readings) > 1:
        low, high = (f"{reading.normalize():f}" for reading in sorted(readings))
        raise Refusal("ambiguous_amount", f"{cell!r} could mean {low} or {high}.")
    if not readings:
        raise _not_an_amount(cell, f" with {decimal_mark!r} as its decimal mark" if decimal_mark else "")
    return readings.pop()


def _units(value: Decimal, written: str, currency: Currency) -> int:
    units = value.scaleb(currency.decimals)
    if not units.is_finite() or abs(units) > MAX_UNITS:
        raise Refusal("bad_amount", f"{written[:60]} is above the limit of {currency.labelled(MAX_UNITS)}.")
    if abs(units - round(units)) > _NOISE:
        raise Refusal(
            "bad_amount", f"{written} has more decimals than {currency.code}, which has {currency.decimals}."
        )
    return round(units)


def _not_an_amount(cell: str, how: str = "") -> Refusal:
    return Refusal("bad_amount", f"{cell[:40]!r} is not an amount{how}. Write it like 1250.50 or -10.")
