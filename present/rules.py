"""House rules in the operator's words: what changed between two, and what it does to the house edge."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from housebook.analysis import side_bets
from housebook.analysis.edge import Edge, house_edge
from housebook.analysis.quick import edge_warnings, quick_edge
from housebook.analysis.terms import Progress
from housebook.engine.rules import CaribbeanRules, Rules, rules_hash
from housebook.rules.loader import Validation, load, load_text, shipped_variants
from housebook.rules.problems import Keys, Problem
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
_SIDE_BETS = {
    "five_plus_one": "Return of the 5+1 bet, per unit staked",
    "jackpot": "Return of the jackpot bet, per unit staked, with the meter at its reset",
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
        return _counted(int(key), "card")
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
        return _counted(value, _UNITS[topic]) if topic in _UNITS else str(value)
    if topic == "side_bets.jackpot.prizes":
        return f"{value} of the meter"
    if topic.endswith("pays"):
        return value.replace(" to ", "-to-")  # "from 5 to 1 to 6 to 1" is hard to read
    return _line_name(value) if topic == "dealer_qualifies" else value


def _counted(count: int, unit: str) -> str:
    return f"{count} {unit}{'' if count == 1 else 's'}"


def _plain(value: Value) -> Value:
    return "".join(value) if isinstance(value, Amount) else value


class EdgeAt(Struct, frozen=True):
    ante: str
    currency: str
    edge: Edge | None  # None for a showdown, which the house does not bank

    def __str__(self) -> str:
        return f"{self.edge} at {self.ante} {self.currency}" if self.edge else "none, in a showdown"

    def as_json(self) -> dict[str, Any] | None:
        if self.edge is None:
            return None
        fraction = self.edge.fraction
        return {
            "ante": self.ante,
            "currency": self.currency,
            "house_edge": self.edge.value,
            "exact": self.edge.exact,
            "house_edge_fraction": None if fraction is None else "{}/{}".format(*fraction.as_integer_ratio()),
            "interval": self.edge.interval,
            "near_best": self.edge.near_best,
        }


class Cost(Struct, frozen=True):
    """What one side of a comparison earns the house."""

    hash: str
    least: EdgeAt
    greatest: EdgeAt
    side_bets: dict[str, float]  # the return per unit: of the least stake, and with a jackpot at its reset


class Comparison(Struct, frozen=True):
    changes: list[Difference]
    before: Cost
    after: Cost
    warnings: list[str]  # about the rules after the change

    def as_json(self) -> dict[str, Any]:
        sides = {"before": self.before, "after": self.after}
        return {
            "hash": {side: cost.hash for side, cost in sides.items()},
            "changes": to_builtins(self.changes),
            "house_edge": {
                **{side: cost.least.edge and cost.least.edge.value for side, cost in sides.items()},
                "least_ante": {side: cost.least.as_json() for side, cost in sides.items()},
                "greatest_ante": {side: cost.greatest.as_json() for side, cost in sides.items()},
            },
            "side_bet_return": {side: cost.side_bets for side, cost in sides.items()},
            "warnings": self.warnings,
        }

    def lines(self) -> list[str]:
        changes = [change.sentence for change in self.changes] or ["Nothing changes: the hash is the same."]
        return [*changes, "", *self.edge_lines(), *(f"Warning: {warning}" for warning in self.warnings)]

    def edge_lines(self) -> Iterator[str]:
        before, after = self.before, self.after
        if not (before.least.edge or after.least.edge):
            yield "A showdown has no house edge: the players take the whole pot."
            return
        for end, was, now in (
            ("least", before.least, after.least),
            ("greatest", before.greatest, after.greatest),
        ):
            yield from (
                f"House edge at the {end} Ante, against best play",
                f"  before  {was}",
                f"  after   {now}",
            )
        if any(cost.least.edge and cost.least.edge.near_best for cost in (before, after)):
            yield "With an exchange the play is near the best, so the true edge may be a little lower."
        for name in before.side_bets | after.side_bets:
            yield _SIDE_BETS[name]
            for side, cost in (("before", before), ("after", after)):
                yield f"  {side:8}" + (
                    f"{cost.side_bets[name]:.2%}" if name in cost.side_bets else "not offered"
                )


def compare(before: Rules, after: Rules, *, quick: bool, progress: Progress | None = None) -> Comparison:
    """What changes, and what it costs. With `quick`, a game with an exchange may get a rough estimate."""
    costs = _cost(before, quick, progress), _cost(after, quick, progress)
    return Comparison(differences(before, after), *costs, edge_warnings(after))


def _cost(rules: Rules, quick: bool, progress: Progress | None) -> Cost:
    def at(ante: int) -> EdgeAt:
        full = not quick and isinstance(rules, CaribbeanRules)
        edge = house_edge(rules, ante, progress=progress) if full else quick_edge(rules, ante)
        return EdgeAt(rules.currency.text(ante), rules.currency.code, edge)

    returns = {}
    if isinstance(rules, CaribbeanRules):
        if bet := rules.side_bets.five_plus_one:
            returns["five_plus_one"] = float(side_bets.five_plus_one(rules.deck, bet, bet.stake.min).returned)
        if jackpot := rules.side_bets.jackpot:
            returns["jackpot"] = float(side_bets.jackpot(rules.deck, jackpot).returned)
    return Cost(rules_hash(rules), at(rules.ante.min), at(rules.ante.max), returns)


def with_edge_warnings(result: Validation) -> Validation:
    """Add a warning for each wager that favours the player. A paytable is judged in the plain game."""
    if result.rules:
        messages = edge_warnings(result.rules)
    elif result.paytable:
        plain = load_text("name: plain\ngame: caribbean", "plain").rules
        qualifier = "ace_king" if "high_card" in result.paytable.pays else "pair"
        game = replace(plain, paytable=result.paytable, dealer_qualifies=qualifier)
        messages = [f"with this paytable in Caribbean stud, {message}" for message in edge_warnings(game)]
    else:
        return result
    added = (Problem(result.file, result.paytable_line, message) for message in messages)
    return dataclasses.replace(result, warnings=(*result.warnings, *added))


def validation_json(result: Validation) -> dict[str, Any]:
    return {
        "file": result.file,
        "kind": result.kind,
        "ok": result.ok,
        "hash": rules_hash(result.rules) if result.rules else None,
        "problems": to_builtins(list(result.problems)),
        "warnings": to_builtins(list(result.warnings)),
    }


def shipped_json() -> list[dict[str, Any]]:
    return [
        {
            "name": rules.name,
            "game": as_settings(rules)["game"],
            "seats": rules.seats,
            "paytable": rules.paytable.name if isinstance(rules, CaribbeanRules) else None,
            "description": rules.description,
            "hash": rules_hash(rules),
        }
        for rules in (load(name).rules for name in shipped_variants())
    ]
