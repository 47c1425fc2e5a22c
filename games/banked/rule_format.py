"""A banked game's keys in a rule file."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from housebook.engine.pays import ACE_KING, LeastHand, least_strengths
from housebook.engine.ranking import Ranking
from housebook.games.banked.faults import MAX_STREETS, MAX_WAGERS, WAGER_NAME
from housebook.games.banked.payouts import OTHERWISE
from housebook.games.banked.rules import PAY_KEYS, BankedRules, CardsDealt, WagerTerms
from housebook.games.banked.streets import Street
from housebook.games.banked.warnings import banked_warnings
from housebook.settings import dealing, side_bets, spellings
from housebook.settings.builder import RulesBuilder
from housebook.settings.pay_lines import LABEL_SCHEMA, PAY_SCHEMA, read_label, read_pay, written_pay
from housebook.settings.problems import Keys, misspelling_of, quoted
from housebook.settings.reader import Settings
from housebook.settings.rule_format import RuleFormat, RuleWarning
from housebook.settings.schema import Schema
from housebook.settings.values import OneLine, WrittenAmount

_RAISE_KEYS = ("wager", "raise", "otherwise")


def _schema() -> Schema:
    keys: Schema = json.loads(files(__package__).joinpath("keys.schema.json").read_bytes())
    wager = keys["wagers"]["additionalProperties"]["properties"]
    wager |= {key: PAY_SCHEMA | wager[key] for key in PAY_KEYS} | {"label": LABEL_SCHEMA}
    keys["wagers"]["propertyNames"]["pattern"] = f"^{WAGER_NAME}$"
    keys["wagers"]["description"] += f" There are {MAX_WAGERS} at most."
    keys["streets"]["description"] += f" There are {MAX_STREETS} at most."
    keys["dealer_qualifies"]["examples"] = [ACE_KING, *reversed(least_strengths("five_card"))]
    return keys | {"side_bets": side_bets.SCHEMA, "dealt": dealing.SCHEMA}


class BankedFormat(RuleFormat[BankedRules]):
    keys = _schema()
    causes = {
        "cards": (("ranking",),),
        "dealer_qualifies": (("cards",), ("ranking",)),
        "wagers": (("cards", "dealer"), ("ranking",)),
        "streets": (("cards", "board"),),
        "side_bets": (("cards",), ("ranking",)),
    }

    def build(self, builder: RulesBuilder) -> BankedRules:
        settings, ranking = builder.settings, builder.value("ranking")
        streets = tuple(_streets(settings))
        return BankedRules(
            **builder.shared_fields(),
            cards=CardsDealt(
                builder.value("cards", "seat", stand_in=2),
                builder.value("cards", "dealer"),
                builder.value("cards", "board"),
            ),
            ranking=ranking,
            dealer_qualifies=_qualifier(settings),
            wagers={name: _wager(builder, name, ranking) for name in _wager_names(builder)},
            streets=streets,
            max_payout=settings.read(("max_payout",), builder.currency.units),
            side_bets=side_bets.build(builder, ranking),
            dealt=dealing.build(builder),
        )

    def follows_from_doubt(self, settings: Settings, keys: Keys) -> bool:
        """A wager and the street that places it are each at fault if the other could not be read."""
        if keys[0] == "wagers" and keys[2:] == ("stake",):
            return any(
                other[:1] == ("streets",) and other[2:] not in (("board",), ("raise",))
                for other in settings.unknown
            )
        if keys[0] == "streets" and keys[2:] in (("wager",), ("withdraw",)):
            name = settings.get(keys)
            return any(
                other in (("wagers",), ("wagers", name), ("wagers", name, "stake"))
                for other in settings.unknown
            )
        return False

    def written(self, rules: BankedRules) -> dict[str, Any]:
        cards, cap = rules.cards, rules.max_payout
        return {
            "cards": OneLine(seat=cards.seat, dealer=cards.dealer, board=cards.board),
            "ranking": rules.ranking,
            "dealer_qualifies": rules.dealer_qualifies or "none",
            "wagers": {name: _written_wager(rules.wagers[name], rules.ranking) for name in rules.wager_order},
            "streets": [_written_street(street) for street in rules.streets],
            "max_payout": "none" if cap is None else WrittenAmount(rules.currency.text(cap)),
            "side_bets": side_bets.written(rules.side_bets, rules.currency),
            **dealing.written(rules.dealt),
        }

    def amounts(self, settings: Settings) -> list[Keys]:
        return [("max_payout",), *side_bets.amounts(settings)]

    def odds_tables(self, settings: Settings) -> list[Keys]:
        return [side_bets.FIVE_PLUS_ONE_KEYS]  # read, so that it can be refused by name

    def pay_keys(self, settings: Settings) -> dict[Keys, Ranking]:
        ranking: Ranking = settings.get(("ranking",)) or "five_card"
        wagers = settings.get(("wagers",)) or ()
        own: dict[Keys, Ranking] = {("wagers", name, key): ranking for name in wagers for key in PAY_KEYS}
        return own | side_bets.pay_keys(settings, ranking)

    def warnings(self, rules: BankedRules) -> Iterator[RuleWarning]:
        yield from banked_warnings(rules)
        yield from side_bets.warnings(rules.side_bets)


def _qualifier(settings: Settings) -> LeastHand | None:
    keys = ("dealer_qualifies",)
    if (text := settings.get(keys)) is None:
        return None
    # In a paytable Ace-King is any high card, but a dealer needs just that.
    least = (
        ACE_KING
        if spellings.bare(text).startswith("aceking") and spellings.category(text)
        else spellings.least_hand(text)
    )
    if least is None:
        close = misspelling_of(text, [ACE_KING, *least_strengths("five_card")])
        hint = (
            f"Did you mean {close}?" if close else "Write one such as pair_of_fours, queen_high or ace_king"
        )
        settings.refuse(keys, f"dealer_qualifies: {quoted(text)} is no least hand. {hint}")
    return least


def _wager_names(builder: RulesBuilder) -> Iterator[str]:
    """A slip in the name before `none` would leave in play the wager that was meant to go."""
    settings = builder.settings
    ever_given = {keys[1] for keys in settings.places if keys[:1] == ("wagers",) and keys[2:]}
    for name, terms in list(builder.value("wagers", stand_in={}).items()):
        if terms is not None:
            yield name
        elif name not in ever_given and not settings.in_doubt(("extends",)):
            settings.refuse(("wagers", name), f"there is no wager called {name} to remove")


def _wager(builder: RulesBuilder, name: str, ranking: Ranking) -> WagerTerms:
    keys = ("wagers", name)
    pays = {
        key: read_pay(builder, (*keys, key), ranking, None if key == "bonus" else OTHERWISE[key])
        for key in PAY_KEYS
    }
    stake = builder.settings.get((*keys, "stake"))
    return WagerTerms(stake, **pays, label=read_label(builder, (*keys, "label")))


def _streets(settings: Settings) -> Iterator[Street]:
    """A street that does not say how many board cards are face up has those of the one before."""
    board = 0
    for number, given in enumerate(settings.get(("streets",)) or (), 1):
        keys, board = ("streets", str(number)), given.get("board", board)
        if "withdraw" in given:
            for key in set(_RAISE_KEYS) & set(given):
                message = f"street {number} has `withdraw`, so it takes no `{key}`. Give each its own street"
                settings.refuse((*keys, key), message)
            yield Street(board, given["withdraw"], "withdraw")
            continue
        for key in _RAISE_KEYS:
            if key not in given and not any(settings.in_doubt((*keys, one)) for one in (key, "withdraw")):
                message = (
                    f"street {number} has no `{key}`. It needs wager, raise and otherwise, or else withdraw"
                )
                settings.refuse((*keys, key), message)
        multiples = tuple(sorted(given.get("raise", [1])))
        yield Street(board, given.get("wager", ""), given.get("otherwise", "check"), multiples)


def _written_wager(terms: WagerTerms, ranking: Ranking) -> dict[str, Any]:
    written: dict[str, Any] = {"label": OneLine(terms.label)} if terms.label else {}
    if terms.stake is not None:
        written["stake"] = terms.stake
    return written | {key: written_pay(lines, ranking, plain=True) for key, lines in terms.paytables.items()}


def _written_street(street: Street) -> OneLine:
    if street.otherwise == "withdraw":
        return OneLine(board=street.board, withdraw=street.wager)
    raises = {"wager": street.wager, "raise": list(street.multiples), "otherwise": street.otherwise}
    return OneLine(board=street.board, **raises)
