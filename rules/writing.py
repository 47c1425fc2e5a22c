"""Rules as YAML again."""

import textwrap
from collections.abc import Mapping
from typing import Any

import yaml

from housebook.engine.rules import Paytable, Rules
from housebook.games.table import rule_format_of
from housebook.rules.schemas import schema
from housebook.settings.pay_lines import Lines, WrittenPay, written_pay
from housebook.settings.values import OneLine, WrittenAmount, written_limits, written_pays


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')

    def amount(self, text: WrittenAmount) -> yaml.Node:
        return self.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", str(text))

    def one_line(self, mapping: OneLine) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", mapping, flow_style=True)

    def items(self, items: list[Any]) -> yaml.Node:
        one_each = any(isinstance(item, dict) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=not one_each)

    def pay(self, pay: WrittenPay) -> yaml.Node:
        return self.text(pay.plain) if pay.plain else self.represent_dict(pay)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(WrittenAmount, _Dumper.amount)
_Dumper.add_representer(OneLine, _Dumper.one_line)
_Dumper.add_representer(WrittenPay, _Dumper.pay)
_Dumper.add_representer(list, _Dumper.items)


def _dump(values: Mapping[str, Any]) -> str:
    return yaml.dump(dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)


def as_yaml(rules: Rules) -> str:
    """A file that names no other, and that loads to the same hash."""
    return _dump(as_settings(rules))


def as_commented_yaml(rules: Rules) -> str:
    """`as_yaml`, with a comment on each key, for someone who is about to edit it."""
    keys = schema("variant", rules.game)["properties"]
    return "\n".join(
        textwrap.fill(keys[key]["description"], 100, initial_indent="# ", subsequent_indent="# ")
        + f"\n{_dump({key: value})}"
        for key, value in as_settings(rules).items()
    )


def paytable_as_yaml(paytable: Paytable) -> str:
    return _dump({"format": 1, "name": paytable.name, "pays": written_pays(paytable.pays)})


def lines_as_yaml(name: str, lines: Lines) -> str:
    ranking = lines.ranking or "five_card"
    return _dump({"format": 1, "name": name, "ranking": ranking, "pays": written_pay(lines, ranking)})


def as_settings(rules: Rules) -> dict[str, Any]:
    """Every value of the rules, under the keys and in the spelling of a rule file."""
    deck, timeout = rules.deck, rules.timeout
    wild_ranks = [int(rank) if rank.isdigit() else rank for rank in deck.wild_ranks]
    values = {
        "format": 1,
        "name": rules.name,
        "description": rules.description,
        "game": rules.game,
        "currency": rules.currency.code,
        "seats": rules.seats,
        "ante": written_limits(rules.ante, rules.currency),
        "deck": OneLine(decks=deck.decks, jokers=deck.jokers, wild_ranks=wild_ranks),
        "timeout": OneLine(seconds=timeout.seconds, action=timeout.action) if timeout else "none",
    }
    return values | rule_format_of(rules.game).written(rules)
