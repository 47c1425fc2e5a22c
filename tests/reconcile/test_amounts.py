from decimal import Decimal

import pytest
from babel.numbers import format_currency

from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.reconcile.amounts import read_amount
from housebook.reconcile.cells import Number

USD, EUR, UAH = (Currency(code, 2) for code in ("USD", "EUR", "UAH"))


def refusal(cell, currency=USD, mark=None):
    with pytest.raises(Refusal) as raised:
        read_amount(cell, currency, mark)
    return raised.value.code


@pytest.mark.parametrize(
    ("units", "spellings"),
    [
        (
            123450,
            "1234.5|1234,50|1,234.50|1.234,50|1 234,50|1\u202f234,50|1’234.50|+1234.50|1234.500|1.2345E+03",
        ),
        (123450, "$1,234.50|1234.50 usd|USD1234.50|US$ 1,234.50|1234.50 dollars|1234.4999999999998"),
        (-1000, "-10|−10|–10|(10)|($10.00)|$(10.00)|-$10|$-10|10-|10,00-|- 10|-10,-|$ (10.00)"),
        (-1000, "10.00 DR|10dr|Dr. 10|$10.00 Dr"),
        (1000, "10 CR|CR10.00|10|10.|10,-|10.--|010|１０"),
        (50, ".5|0,5|0.500|$.50"),
        (0, "0|-|$ -|-0.00|–"),
        (100_000_000, "1,000,000|1.000.000|10,00,000|1 000 000"),
    ],
)
def test_an_amount_is_read_however_it_is_written(units, spellings):
    assert {text: read_amount(text, USD) for text in spellings.split("|")} == dict.fromkeys(
        spellings.split("|"), units
    )


@pytest.mark.parametrize("locale", ["en_US", "en_IN", "de_DE", "de_CH", "de_AT", "es_ES", "es_MX", "uk_UA"])
@pytest.mark.parametrize("style", ["standard", "accounting"])
@pytest.mark.parametrize("currency", [USD, EUR, UAH, Currency("GBP", 2), Currency("CHF", 2)], ids=str)
def test_each_locales_own_format_is_read(locale, style, currency):
    for units in 1, -99, 100000, -123456, 987654321:
        text = format_currency(Decimal(units) / 100, currency.code, locale=locale, format_type=style)
        assert read_amount(text, currency) == units, text


@pytest.mark.parametrize("text", ["1,250", "1.250", "$1,000", "-12.500", "(1,234)"])
def test_an_amount_that_reads_two_ways_is_refused(text):
    assert refusal(text) == "ambiguous_amount"


def test_a_stated_decimal_mark_settles_it_and_is_held_to():
    assert (read_amount("1,250", USD, "."), read_amount("1,250", USD, ",")) == (125000, 125)
    assert refusal("12,50", mark=".") == "bad_amount"


@pytest.mark.parametrize(
    "text",
    [
        "ten",
        "10k",
        "-10 CR",
        "CR 10 DR",
        "(10) DR",
        "5%",
        "1,23,4",
        "1.2.3",
        "10 20",
        "--5",
        "(-5)",
        "(5",
        "5-3",
        "7.5051",
        "NaN",
        "#REF!",
        "9" * 40,
        "1.0E+99",
        "١٠",
        "1,234 567.00",
    ],
)
def test_what_is_no_exact_amount_is_refused(text):
    assert refusal(text) == "bad_amount"


@pytest.mark.parametrize(
    ("cell", "currency"),
    [
        ("€10", USD),
        ("10 IDR", USD),
        ("CRC 10", USD),
        ("10 EUR", USD),
        ("CA$10", USD),
        ("$10", EUR),
        ("10 грн.", EUR),
        ("$10 CAD", USD),
        (Number(Decimal(10), "£"), USD),
    ],
)
def test_another_currency_is_never_ignored(cell, currency):
    assert refusal(cell, currency) == "wrong_currency"


def test_a_sign_is_right_for_the_currency_that_uses_it_at_home():
    assert read_amount("$10", Currency("CAD", 2)) == read_amount("10 грн.", UAH) == 1000
    assert read_amount("Fr. 10.50", Currency("CHF", 2)) == 1050
