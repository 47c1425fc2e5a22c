"""Housebook for a game server to embed. These names are its whole public Python surface.

Everything in the subpackages is private, and may change in any release.
"""

TYPE_CHECKING = False  # importing `typing` for this would slow the start of every command
if TYPE_CHECKING:
    from housebook._checking import replay, verify
    from housebook._dealer import Dealer
    from housebook._held_log import open_log
    from housebook._service_connection import connect
    from housebook.engine.errors import Refusal

__all__ = ["Dealer", "Refusal", "connect", "open_log", "replay", "verify"]

_MODULES = {
    "Dealer": "_dealer",
    "Refusal": "engine.errors",
    "connect": "_service_connection",
    "open_log": "_held_log",
    "replay": "_checking",
    "verify": "_checking",
}


def __getattr__(name: str) -> object:
    # Every import of a subpackage runs this file, so nothing is loaded until it is asked for.
    if name not in __all__:
        raise AttributeError(f"module 'housebook' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"housebook.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
