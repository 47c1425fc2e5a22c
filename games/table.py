"""The closed table of games. Adding a game means adding its folder, and one line here.

Only a game's play is imported with this table. Its other parts are named as `module:attribute` and
loaded on first use, so verifying a log never imports YAML, translations or numpy.
"""

from functools import cache, reduce
from operator import or_
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from housebook.engine.game import Game
from housebook.engine.round import Action, SideBet, WagerName
from housebook.engine.rules import Rules
from housebook.games.banked.play import Banked
from housebook.games.caribbean.play import Caribbean
from housebook.games.showdown.play import Showdown

if TYPE_CHECKING:
    from housebook.analysis.maths import Maths
    from housebook.analysis.strategies import Strategy
    from housebook.language.narrator import Narrator
    from housebook.settings.rule_format import RuleFormat


class GameParts(NamedTuple):
    play: Game[Any]
    rule_format: str  # a subclass of RuleFormat
    narrator: str  # a subclass of Narrator
    strategy: str  # a function of a strategy's name, the rules and the Ante
    maths: str | None = None  # a subclass of Maths; without one, the game's return is "not analysed"


GAMES = {
    "caribbean": GameParts(
        Caribbean(),
        rule_format="housebook.games.caribbean.rule_format:CaribbeanFormat",
        narrator="housebook.games.caribbean.narrator:CaribbeanNarrator",
        strategy="housebook.games.caribbean.strategies:caribbean_strategy",
        maths="housebook.games.caribbean.maths.edge:CaribbeanMaths",
    ),
    "showdown": GameParts(
        Showdown(),
        rule_format="housebook.games.showdown.rule_format:ShowdownFormat",
        narrator="housebook.games.showdown.narrator:ShowdownNarrator",
        strategy="housebook.games.showdown.strategies:showdown_strategy",
    ),
    "banked": GameParts(
        Banked(),
        rule_format="housebook.games.banked.rule_format:BankedFormat",
        narrator="housebook.games.banked.narrator:BankedNarrator",
        strategy="housebook.games.banked.strategies:banked_strategy",
        maths="housebook.games.banked.maths.edge:BankedMaths",
    ),
}


class _GamesByType(dict[type[Rules], Game[Any]]):
    """Every entry of a round looks its game up, and a rules class is quicker to find than its name."""

    def __missing__(self, rules_type: type[Rules]) -> Game[Any]:
        return self.setdefault(rules_type, GAMES[str(rules_type.__struct_config__.tag)].play)


GAME_BY_TYPE = _GamesByType()


def game_of(rules: Rules) -> Game[Any]:
    return GAME_BY_TYPE[type(rules)]


def any_rules_type() -> Any:
    """The union of every game's rules, by which a stored document is decoded."""
    return reduce(or_, [parts.play.rules_type for parts in GAMES.values()])


def all_actions() -> list[Action]:
    return list(dict.fromkeys(action for parts in GAMES.values() for action in parts.play.actions))


def is_action(action: str) -> bool:
    return any(action in parts.play.actions for parts in GAMES.values())


def all_wagers() -> list[WagerName]:
    """Those that games name themselves. Operators name more, as they do side bets."""
    return list(dict.fromkeys(name for parts in GAMES.values() for name in parts.play.wagers))


def all_side_bets() -> list[SideBet]:
    return list(dict.fromkeys(name for parts in GAMES.values() for name in parts.play.side_bet_names))


@cache
def _instance(name: str) -> Any:
    return resolve_name(name)()


def rule_format_of(game: str) -> "RuleFormat[Any]":
    rule_format: RuleFormat[Any] = _instance(GAMES[game].rule_format)
    return rule_format


def narrator_named(game: str) -> "Narrator[Any]":
    narrator: Narrator[Any] = _instance(GAMES[game].narrator)
    return narrator


def narrator_of(rules: Rules) -> "Narrator[Any]":
    return narrator_named(rules.game)


def maths_of(rules: Rules) -> "Maths[Any] | None":
    name = GAMES[rules.game].maths
    return _instance(name) if name else None


def strategy(name: str, rules: Rules, ante: int) -> "Strategy":
    """The automatic player called `name`."""
    from housebook.analysis.strategies import check_name

    check_name(name)
    player: Strategy = resolve_name(GAMES[rules.game].strategy)(name, rules, ante)
    return player
