"""Warnings about the house edge, for a rule file that is valid. The loader itself runs no analysis."""

import dataclasses

from housebook.engine.hints import Hinted
from housebook.games.returns import edge_warnings
from housebook.games.table import rule_format_of
from housebook.rules.loader import Validation, load_text
from housebook.rules.schemas import games_by_key
from housebook.settings.problems import Problem


def with_edge_warnings(result: Validation) -> Validation:
    """Add a warning for each wager that favours the player."""
    messages: list[str] = []
    if result.rules:
        messages = edge_warnings(result.rules)
    elif result.paytable:
        for game in games_by_key()["paytable"]:
            plain = load_text(f"name: plain\ngame: {game}", "plain").rules
            if trial := rule_format_of(game).with_paytable(plain, result.paytable):
                messages += [
                    Hinted(f"with this paytable in {trial[0]}, ", said) for said in edge_warnings(trial[1])
                ]
    added = (Problem(result.file, result.paytable_line, message) for message in messages)
    return dataclasses.replace(result, warnings=(*result.warnings, *added))
