"""Exact money. An amount is an integer of the currency's smallest unit; no float ever touches one."""

import re
from math import gcd

from msgspec import Struct

from housebook.engine.errors import Refusal

Ratio = tuple[int, int]  # odds of (3, 2) win 3 for every 2 staked

# Sums of such amounts stay below 2**53, which is what every reader of JSON holds exactly.
MAX_UNITS = 10**14
POSSIBLE_DECIMALS = range(9)

_AMOUNT = re.compile(r"([+-]?)([0-9]{1,20})(?:\.([0-9]{1,20}))?")


class Currency(Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    decimals: int

    def text(self, units: int) -> str:
        """5000 cents is `50.00`."""
        if not (decimals := self.decimals):
            return str(units)
        if decimals not in POSSIBLE_DECIMALS:  # only in a forged entry. Written out, it could take gigabytes
            return f"{units}e{-decimals}"
        digits = str(units).zfill(decimals + 1 + (units < 0))
        return f"{digits[:-decimals]}.{digits[-decimals:]}"

    def labelled(self, units: int) -> str:
        return f"{self.text(units)} {self.code}"

    def units(self, text: str) -> int:
        """`19.99` is 1999 cents. Whatever could be read two ways, or would need rounding, is refused."""
        match = _AMOUNT.fullmatch(text.strip())
        if not match:
            raise Refusal(
                "bad_amount",
                f"{text[:40]!r} is not an amount. Write digits and a decimal point, such as 1250.50, "
                "with no currency sign or thousands separator.",
            )
        sign, whole, part = match.groups("")
        if part[self.decimals :].strip("0"):
            raise Refusal(
                "bad_amount", f"{text} has more decimals than {self.code}, which has {self.decimals}."
            )
        point_may_mark_thousands = len(part) == 3 and len(whole) <= 3 and int(whole) > 0
        if point_may_mark_thousands and self.decimals != 3:
            raise Refusal("bad_amount", f"{text} could mean {whole} or {whole}{part}. Write one of those.")
        units = int(whole + part[: self.decimals].ljust(self.decimals, "0"))
        if units > MAX_UNITS:
            raise Refusal("bad_amount", f"{text} is above the limit of {self.labelled(MAX_UNITS)}.")
        return -units if sign == "-" else units


def winnings(stake: int, odds: Ratio) -> tuple[int, Ratio | None]:
    """What a stake wins, rounded down, and the fraction of a unit that was dropped, if any."""
    won, rest = divmod(stake * odds[0], odds[1])
    if not rest:
        return won, None
    common = gcd(rest, odds[1])
    return won, (rest // common, odds[1] // common)


def split(pot: int, winners: int) -> list[int]:
    """Equal shares. Units that do not divide go one each to the first winners."""
    share, odd = divmod(pot, winners)
    return [share + 1] * odd + [share] * (winners - odd)


def percentage(share_millionths: int) -> str:
    """125000 is `12.5%`."""
    whole, part = divmod(share_millionths, 10_000)
    return f"{whole}.{part:04}".rstrip("0").rstrip(".") + "%"
