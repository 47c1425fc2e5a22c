"""A showdown's keys in a rule file."""

import json
from importlib.resources import files
from typing import Any

from housebook.games.showdown.play import ShowdownRules
from housebook.settings.builder import RulesBuilder
from housebook.settings.rule_format import RuleFormat


class ShowdownFormat(RuleFormat[ShowdownRules]):
    keys = json.loads(files(__package__).joinpath("keys.schema.json").read_bytes())
    causes = {"seats": (("cards",),)}

    def build(self, builder: RulesBuilder) -> ShowdownRules:
        return ShowdownRules(
            **builder.shared_fields(),
            cards=builder.value("cards"),
            call_multiple=builder.value("call_multiple"),
        )

    def written(self, rules: ShowdownRules) -> dict[str, Any]:
        return {"cards": rules.cards, "call_multiple": rules.call_multiple}
