"""Nothing outside games/ asks which game it has. import-linter holds the imports, and this the names."""

import ast

from housebook.games.table import GAMES
from support import source


def asks(tree):
    """Each game, action or wager of one game that is compared with something."""
    own = {word for name, parts in GAMES.items() for word in (name, *parts.play.actions, *parts.play.wagers)}
    own -= {"ante", "jackpot", "fold"}  # every game may have these
    tests = [node for node in ast.walk(tree) if isinstance(node, ast.Compare | ast.MatchValue)]
    return sorted({text for node in tests for text in source.strings_in(node)} & own)


def test_no_module_outside_games_compares_with_a_games_words():
    exempt = ("housebook.games.", "housebook.audit.disputes.standalone.")
    found = {name: asks(tree) for name, tree in source.modules().items() if not name.startswith(exempt)}
    buttons = {"housebook.server.console.editor": ["check"]}  # "Check the rules" is no move in a game
    assert {name: words for name, words in found.items() if words} == buttons


def test_such_a_comparison_would_be_found():
    assert asks(ast.parse('if rules.game == "showdown" or move.action in ("exchange", "x"): pass')) == [
        "exchange",
        "showdown",
    ]
