"""How a variant's settings lie over those of the one that it extends."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from housebook.settings.pay_lines import Lines
from housebook.settings.problems import Keys
from housebook.settings.reader import Settings
from housebook.settings.rule_format import RuleFormat

_NOT_INHERITED = ("name", "description")


def inherit(parent: Settings, child: Settings, rule_format: RuleFormat[Any]) -> Settings:
    values = {key: deepcopy(value) for key, value in parent.values.items() if key not in _NOT_INHERITED}
    merged = Settings(
        child.file,
        _merge(values, child.values, (), (("paytable",), *rule_format.replaced_whole)),
        parent.places | child.places,
        child.problems + parent.problems,
        child.unknown | parent.unknown,
    )
    was, now = parent.values.get("game"), child.values.get("game")
    if was and now and was != now:
        merged.refuse(("game",), f"game is {now}, but this file extends a {was} game. Remove one of the two")
        merged.unknown.add(())
    _check_currency(parent, child, merged, rule_format)
    return merged


def _merge(
    below: dict[str, Any], above: dict[str, Any], keys: Keys, whole: tuple[Keys, ...]
) -> dict[str, Any]:
    for key, value in above.items():
        here = (*keys, key)
        by_key = isinstance(value, dict) and isinstance(below.get(key), dict) and here not in whole
        by_key = by_key and not isinstance(value, Lines)
        below[key] = _merge(below[key], value, here, whole) if by_key else deepcopy(value)
    return below


def _check_currency(
    parent: Settings, child: Settings, merged: Settings, rule_format: RuleFormat[Any]
) -> None:
    """500 dollars must not become 500 yen unseen."""
    was, now = parent.values.get("currency"), child.values.get("currency")
    if not was or not now or was == now or parent.in_doubt(("currency",)):
        return
    inherited = [
        keys for keys in _amounts(merged, rule_format) if child.get(keys) is None and not child.in_doubt(keys)
    ]
    merged.unknown.update(inherited)
    if inherited:
        merged.problems.append(
            child.place(("currency",)).problem(
                f"the currency changes from {was.code} to {now.code}, so restate every amount "
                f"that would be inherited: {', '.join(map('.'.join, inherited))}"
            )
        )


def _amounts(settings: Settings, rule_format: RuleFormat[Any]) -> Iterator[Keys]:
    candidates = [("ante", "min"), ("ante", "max"), *rule_format.amounts(settings)]
    return filter(settings.get, candidates)
