"""Time zones, from the `tzdata` package alone. The machine's own zone files differ from one to the next."""

from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

import tzdata

from housebook.engine.errors import Refusal

ZONES_VERSION: str = tzdata.IANA_VERSION

# Names that only a machine's zone files have. `localtime` meant that machine's zone, which no log records.
_MACHINE_NAMES = {"localtime": "UTC", "posixrules": "America/New_York"}


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text("utf-8").split()}


def require_zone_name(name: str) -> str:
    """For a new log: only a name that the package has, spelt as it spells it."""
    if _names().get(name.lower()) != name:
        raise _unknown(name)
    return name


def package_name(stored: str) -> str | None:
    """The package's name for a log's zone. Release 1.0 took whatever the machine could open."""
    name = stored.lower().removeprefix("posix/").removeprefix("right/")
    return _MACHINE_NAMES.get(name) or _names().get(name)


@cache
def load_zone(stored: str) -> ZoneInfo:
    """Its `key` is the name as it was stored, which a log's successor must repeat."""
    if (name := package_name(stored)) is None:
        raise _unknown(stored)
    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, key=stored)


def zone_label(stored: str) -> str:
    """Which rules a report's times were worked out by, such as `Europe/Malta (IANA 2026b)`."""
    name = package_name(stored)
    return f"{name} (IANA {ZONES_VERSION})" + (f", in place of the log's {stored}" if name != stored else "")


def _unknown(name: str) -> Refusal:
    from difflib import get_close_matches

    zones = {key: zone for low, zone in sorted(_names().items()) for key in (low, low.rpartition("/")[2])}
    nearest = get_close_matches(name[:60].lower(), zones, n=1)
    hint = f"Did you mean {zones[nearest[0]]}?" if nearest else "Use a name like Europe/Malta."
    return Refusal("bad_timezone", f"{name[:60]!r} is not a time zone of tzdata {ZONES_VERSION}. {hint}")
