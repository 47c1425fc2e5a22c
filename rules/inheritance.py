"""How a variant's settings lie over those of the one that it extends."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from housebook.rules.problems import Keys
from housebook.rules.settings import FIVE_PLUS_ONE, JACKPOT, Settings

_NOT_INHERITED = ("name", "description")
_REPLACED_WHOLE = (("paytable",), ("exchange", "fees"))
_LIMITS = (("ante",), (*FIVE_PLUS_ONE, "stake"))


def inherit(parent: Settings, child: Settings) -> Settings:
    values = {key: deepcopy(value) for key, value in parent.values.items() if key not in _NOT_INHERITED}
    merged = Settings(
        child.file,
        _merge(values, child.values, ()),
        parent.places | child.places,
        child.problems + parent.problems,
        child.unknown | parent.unknown,
    )
    was, now = parent.values.get("game"), child.values.get("game")
    if was and now and was != now:
        merged.refuse(("game",), f"game is {now}, but this file extends a {was} game. Remove one of the two")
        merged.unknown.add(())
    _check_currency(parent, child, merged)
    return merged


def _merge(below: dict[str, Any], above: dict[str, Any], keys: Keys) -> dict[str, Any]:
    for key, value in above.items():
        here = (*keys, key)
        by_key = isinstance(value, dict) and isinstance(below.get(key), dict) and here not in _REPLACED_WHOLE
        below[key] = _merge(below[key], value, here) if by_key else deepcopy(value)
    return below


def _check_currency(parent: Settings, child: Settings, merged: Settings) -> None:
    """500 dollars must not become 500 yen unseen."""
    was, now = parent.values.get("currency"), child.values.get("currency")
    if not was or not now or was == now or parent.in_doubt(("currency",)):
        return
    inherited = [keys for keys in _amounts(merged) if child.get(keys) is None and not child.in_doubt(keys)]
    merged.unknown.update(inherited)
    if inherited:
        merged.problems.append(
            child.place(("currency",)).problem(
                f"the currency changes from {was.code} to {now.code}, so restate every amount "
                f"that would be inherited: {', '.join(map('.'.join, inherited))}"
            )
        )


def _amounts(settings: Settings) -> Iterator[Keys]:
    candidates = [
        *((*limits, end) for limits in _LIMITS for end in ("min", "max")),
        ("max_payout",),
        (*JACKPOT, "stake"),
        (*JACKPOT, "reset"),
        *((*JACKPOT, "prizes", hand) for hand in settings.get((*JACKPOT, "prizes")) or ()),
    ]
    return (keys for keys in candidates if (text := settings.get(keys)) and not text.endswith("%"))
