"""What differs between two sets of house rules, a sentence for each value."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from housebook.engine.rules import Rules
from housebook.present.plurals import counted
from housebook.rules.problems import Keys
from housebook.rules.writing import Amount, as_settings

_SUBJECTS = {
    "semantics": "The version of the engine's rules of play",
    "name": "The name",
    "description": "The description",
    "game": "The game",
    "currency": "The currency",
    "currency.decimals": "The number of decimals in the currency",
    "seats": "The number of seats",
    "ante.min": "The least Ante",
    "ante.max": "The greatest Ante",
    "deck.decks": "The number of decks",
    "deck.jokers": "The number of jokers",
    "deck.wild_ranks": "The list of wild ranks",
    "timeout.seconds": "The time to decide",
    "timeout.action": "The action on a timeout",
    "bet_multiple": "The Bet",
    "dealer_qualifies": "The dealer's lowest qualifying hand",
    "exchange.fees": "The fee to exchange {}",
    "exchange.forces_bet": "The list of exchanges that force the Bet",
    "max_payout": "The cap on what a Bet wins",
    "paytable.name": "The paytable's name",
    "paytable.pays": "The pay for {}",
    "side_bets.five_plus_one.stake.min": "The least 5+1 stake",
    "side_bets.five_plus_one.stake.max": "The greatest 5+1 stake",
    "side_bets.five_plus_one.pays": "The 5+1 pay for {}",
    "side_bets.jackpot.meter": "The jackpot's meter",
    "side_bets.jackpot.stake": "The jackpot stake",
    "side_bets.jackpot.contribution": "The share of a jackpot stake that goes to the meter",
    "side_bets.jackpot.reset": "The jackpot's reset amount",
    "side_bets.jackpot.prizes": "The jackpot prize for {}",
    "cards": "The number of cards to each seat",
    "call_multiple": "The call",
}
_UNITS = {
    "bet_multiple": "Ante",
    "call_multiple": "Ante",
    "exchange.fees": "Ante",
    "timeout.seconds": "second",
}
_FREE_TEXT = ("name", "description", "paytable.name", "side_bets.jackpot.meter")

Value = str | int | list[str | int] | None


class Difference(Struct, frozen=True):
    """`key` and the values are spelled as in a rule file. None is a value that one side does not have."""

    key: str
    before: Value
    after: Value
    sentence: str


def differences(before: Rules, after: Rules) -> list[Difference]:
    """Every value that differs. There is none exactly when the two hashes are equal."""
    old, new = _values(before), _values(after)
    if before.currency.code == after.currency.code:
        old["currency", "decimals"], new["currency", "decimals"] = (
            before.currency.decimals,
            after.currency.decimals,
        )
    order = list(_SUBJECTS)
    found = []
    for keys in sorted(new | old, key=lambda keys: order.index(_topic(keys))):
        was, now = _worded(keys, old.get(keys), before), _worded(keys, new.get(keys), after)
        if was != now:
            sentence = _sentence(keys, was, now)
            found.append(Difference(".".join(keys), _plain(old.get(keys)), _plain(new.get(keys)), sentence))
    return found


def _sentence(keys: Keys, was: str | None, now: str | None) -> str:
    topic, line = _topic(keys), _line_name(keys[-1])
    subject = _SUBJECTS[topic].format(line)
    if was and now:
        return f"{subject} changes from {was} to {now}."
    if topic == "exchange.fees":  # "no fee" would read as a free exchange
        change = f"now offered, for {now}" if now else f"removed; its fee was {was}"
        return f"The exchange of {line} is {change}."
    return f"{subject} is now {now}; there was none." if now else f"{subject} is removed; it was {was}."


def _values(rules: Rules) -> dict[Keys, Value]:
    settings = as_settings(rules) | {"semantics": rules.semantics}
    del settings["format"]
    return dict(_leaves(settings, ()))


def _leaves(values: Mapping[Any, Any], keys: Keys) -> Iterator[tuple[Keys, Value]]:
    for key, value in values.items():
        here = (*keys, str(key))
        if isinstance(value, dict):
            yield from _leaves(value, here)
        elif value not in ("", []) and (value != "none" or ".".join(here) in _FREE_TEXT):
            yield here, value


def _topic(keys: Keys) -> str:
    """The lines of a table, such as a paytable's, share one subject."""
    return ".".join(keys if ".".join(keys) in _SUBJECTS else keys[:-1])


def _line_name(key: str) -> str:
    if key.isdigit():
        return counted(int(key), "card")
    name = "Ace-King" if key in ("high_card", "ace_king") else key.replace("_", " ")
    return f"a {name}" if name.endswith(("flush", "straight", "house")) or name == "pair" else name


def _worded(keys: Keys, value: Value, rules: Rules) -> str | None:
    topic = _topic(keys)
    if value is None:
        return None
    if topic in _FREE_TEXT:
        return f'"{value}"'
    if isinstance(value, Amount):
        return f"{value} {rules.currency.code}"
    if isinstance(value, list):
        return ", ".join(map(str, value)) + (" cards" if topic == "exchange.forces_bet" else "")
    if isinstance(value, int):
        return counted(value, _UNITS[topic]) if topic in _UNITS else str(value)
    if topic == "side_bets.jackpot.prizes":
        return f"{value} of the meter"
    if topic.endswith("pays"):
        return value.replace(" to ", "-to-")  # "from 5 to 1 to 6 to 1" is hard to read
    return _line_name(value) if topic == "dealer_qualifies" else value


def _plain(value: Value) -> Value:
    return "".join(value) if isinstance(value, Amount) else value
