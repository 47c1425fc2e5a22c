"""A caller's arguments, held to their types. Python does not do that, and a float is never money."""

from collections.abc import Mapping
from decimal import Decimal
from os import PathLike
from typing import TypeVar

from housebook.engine.errors import Refusal
from housebook.floor.inputs import TYPE_FAULTS, as_type

T = TypeVar("T")
FilePath = str | PathLike[str]

_MAX_EXPONENT = 40  # beyond any amount. Written out, 1E+999999999 would take a gigabyte


def argument(name: str, value: object, kind: type[T]) -> T:
    """`name` is empty if `value` holds several arguments under their own names."""
    try:
        return as_type(_with_plain_decimals(value), kind)
    except TYPE_FAULTS as error:
        fault, _, path = str(error).partition(" - at `$")
        place = (name + path.removesuffix("`")).removeprefix(".")
        raise Refusal("bad_value", f"{place}: {fault}." if place else f"{fault}.") from None


def optional_text(name: str, value: object) -> str | None:
    return None if value is None else argument(name, value, str)


def _with_plain_decimals(value: object) -> object:
    """Decimal writes a normalised 20 as 2E+1, and 50 satoshis as 5.0E-7."""
    if isinstance(value, (str, int)):  # most are, and the test for a Mapping is slow
        return value
    if isinstance(value, Decimal) and abs(value.adjusted()) < _MAX_EXPONENT:
        return f"{value:f}"
    if isinstance(value, Mapping):
        return {key: _with_plain_decimals(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_with_plain_decimals(item) for item in value]
    return value
