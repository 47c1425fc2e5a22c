"""The signs, codes and names under which a currency appears beside an amount."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol

from housebook.engine.notation import LANGUAGES

# What people type, whichever sign the locale data prefers.
_TYPED = {
    "euro": "EUR",
    "euros": "EUR",
    "грн": "UAH",
    "fr": "CHF",
    "kr": "DKK ISK NOK SEK",
    "zł": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "MDL RON",
}


def _plain(mark: str) -> str:
    return "".join(unicodedata.normalize("NFKC", mark).casefold().replace(".", "").split())


@lru_cache(maxsize=256)
def means(mark: str, code: str) -> bool:
    """`$` is right for any dollar or peso that is written so at home, and wrong for the euro."""
    plain = _plain(mark)
    return plain == code.lower() or code in _TYPED.get(plain, "") or plain in _marks(code)


@lru_cache(maxsize=256)
def is_currency(mark: str) -> bool:
    return (
        any(unicodedata.category(char) == "Sc" for char in mark)
        or mark.upper() in get_global("all_currencies")
        or _plain(mark) in _TYPED
    )


@cache
def _marks(code: str) -> frozenset[str]:
    locales = [Locale(language) for language in LANGUAGES]
    for territory in get_global("all_currencies").get(code, ()):
        with suppress(UnknownLocaleError, ValueError):
            locales.append(Locale.parse(f"und_{territory}"))
    marks = {get_currency_symbol(code, locale) for locale in locales}
    for locale in locales[: len(LANGUAGES)]:
        names = [get_currency_name(code, count, locale) for count in (1, 2)]
        marks.update(names, [name.split()[-1] for name in names if locale.language == "en"])
    return frozenset(map(_plain, marks))
