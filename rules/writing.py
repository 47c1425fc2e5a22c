"""Rules as YAML again."""

import textwrap
from collections.abc import Mapping
from typing import Any, TypeVar

import yaml

from housebook.engine.money import Currency, Ratio
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import CaribbeanRules, Limits, Paytable, Rules, SideBets
from housebook.rules.schemas import schema
from housebook.rules.spellings import percentage

T = TypeVar("T")


class Amount(str):
    """Money, which is written without quotes, digit for digit."""


class _OneLine(dict[Any, Any]):
    """Written in { }."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')

    def amount(self, text: Amount) -> yaml.Node:
        return self.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", str(text))

    def one_line(self, mapping: _OneLine) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", mapping, flow_style=True)

    def items(self, items: list[Any]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(Amount, _Dumper.amount)
_Dumper.add_representer(_OneLine, _Dumper.one_line)
_Dumper.add_representer(list, _Dumper.items)


def _dump(values: Mapping[str, Any]) -> str:
    return yaml.dump(dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)


def as_yaml(rules: Rules) -> str:
    """A file that names no other, and that loads to the same hash."""
    return _dump(as_settings(rules))


def as_commented_yaml(rules: Rules) -> str:
    """`as_yaml`, with a comment on each key, for someone who is about to edit it."""
    keys = schema("variant")["properties"]
    return "\n".join(
        textwrap.fill(keys[key]["description"], 100, initial_indent="# ", subsequent_indent="# ")
        + f"\n{_dump({key: value})}"
        for key, value in as_settings(rules).items()
    )


def paytable_as_yaml(paytable: Paytable) -> str:
    return _dump({"format": 1, "name": paytable.name, "pays": _pays(paytable.pays)})


def as_settings(rules: Rules) -> dict[str, Any]:
    """Every value of the rules, under the keys and in the spelling of a rule file."""
    deck, timeout = rules.deck, rules.timeout
    wild_ranks = [int(rank) if rank.isdigit() else rank for rank in deck.wild_ranks]
    values = {
        "format": 1,
        "name": rules.name,
        "description": rules.description,
        "game": "caribbean" if isinstance(rules, CaribbeanRules) else "showdown",
        "currency": rules.currency.code,
        "seats": rules.seats,
        "ante": _limits(rules.ante, rules.currency),
        "deck": _OneLine(decks=deck.decks, jokers=deck.jokers, wild_ranks=wild_ranks),
        "timeout": _OneLine(seconds=timeout.seconds, action=timeout.action) if timeout else "none",
    }
    if isinstance(rules, CaribbeanRules):
        return values | _caribbean(rules)
    return values | {"cards": rules.cards, "call_multiple": rules.call_multiple}


def _caribbean(rules: CaribbeanRules) -> dict[str, Any]:
    exchange: Any = "none"
    if rules.exchange:
        fees = _OneLine({size: rules.exchange.fees[str(size)] for size in rules.exchange.sizes})
        exchange = {"fees": fees, "forces_bet": list(rules.exchange.forces_bet)}
    return {
        "bet_multiple": rules.bet_multiple,
        "dealer_qualifies": rules.dealer_qualifies,
        "exchange": exchange,
        "max_payout": "none" if rules.max_payout is None else Amount(rules.currency.text(rules.max_payout)),
        "paytable": {"name": rules.paytable.name, "pays": _pays(rules.paytable.pays)},
        "side_bets": _side_bets(rules.side_bets, rules.currency) or "none",
    }


def _side_bets(bets: SideBets, currency: Currency) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if bet := bets.five_plus_one:
        values["five_plus_one"] = {"stake": _limits(bet.stake, currency), "pays": _pays(bet.pays)}
    if jackpot := bets.jackpot:
        values["jackpot"] = {
            "meter": jackpot.meter,
            "stake": Amount(currency.text(jackpot.stake)),
            "contribution": percentage(jackpot.contribution_millionths),
            "reset": Amount(currency.text(jackpot.reset)),
            "prizes": {
                hand: Amount(currency.text(prize.amount))
                if prize.amount
                else percentage(prize.share_millionths)
                for hand, prize in _from_the_top(jackpot.prizes)
            },
        }
    return values


def _limits(limits: Limits, currency: Currency) -> _OneLine:
    return _OneLine(min=Amount(currency.text(limits.min)), max=Amount(currency.text(limits.max)))


def _pays(pays: Mapping[Category, Ratio]) -> dict[Category, str]:
    return {hand: f"{won} to {staked}" for hand, (won, staked) in _from_the_top(pays)}


def _from_the_top(by_hand: Mapping[Category, T]) -> list[tuple[Category, T]]:
    return [(hand, by_hand[hand]) for hand in reversed(CATEGORIES) if hand in by_hand]
