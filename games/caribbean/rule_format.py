"""Caribbean poker's keys in a rule file."""

import json
from collections.abc import Iterator
from fractions import Fraction
from importlib.resources import files
from typing import Any

from msgspec.structs import replace

from housebook.engine.rules import Paytable, SideBets
from housebook.games.caribbean.rules import CaribbeanRules, Exchange, winning_categories
from housebook.settings.builder import JACKPOT_KEYS, RulesBuilder
from housebook.settings.problems import Keys
from housebook.settings.reader import Settings
from housebook.settings.rule_format import RuleFormat, RuleWarning
from housebook.settings.values import OneLine, WrittenAmount, written_jackpot, written_limits, written_pays

_FIVE_PLUS_ONE = ("side_bets", "five_plus_one")


class CaribbeanFormat(RuleFormat[CaribbeanRules]):
    keys = json.loads(files(__package__).joinpath("keys.schema.json").read_bytes())
    replaced_whole = (("exchange", "fees"),)
    causes = {"seats": (("exchange", "fees"),), "paytable": (("dealer_qualifies",),)}

    def build(self, builder: RulesBuilder) -> CaribbeanRules:
        get = builder.settings.get
        return CaribbeanRules(
            **builder.shared_fields(),
            paytable=builder.paytable(),
            bet_multiple=builder.value("bet_multiple"),
            dealer_qualifies=builder.value("dealer_qualifies"),
            exchange=None if get(("exchange",)) is None else _exchange(builder),
            max_payout=builder.settings.read(("max_payout",), builder.currency.units),
            side_bets=SideBets(
                None if get(_FIVE_PLUS_ONE) is None else builder.odds_bet(*_FIVE_PLUS_ONE),
                None if get(JACKPOT_KEYS) is None else builder.jackpot(),
            ),
        )

    def written(self, rules: CaribbeanRules) -> dict[str, Any]:
        currency, exchange = rules.currency, None
        if rules.exchange:
            fees = OneLine({size: rules.exchange.fees[str(size)] for size in rules.exchange.sizes})
            exchange = {"fees": fees, "forces_bet": list(rules.exchange.forces_bet)}
        side_bets: dict[str, Any] = {}
        if bet := rules.side_bets.five_plus_one:
            side_bets["five_plus_one"] = {
                "stake": written_limits(bet.stake, currency),
                "pays": written_pays(bet.pays),
            }
        if jackpot := rules.side_bets.jackpot:
            side_bets["jackpot"] = written_jackpot(jackpot, currency)
        return {
            "bet_multiple": rules.bet_multiple,
            "dealer_qualifies": rules.dealer_qualifies,
            "exchange": exchange or "none",
            "max_payout": "none"
            if rules.max_payout is None
            else WrittenAmount(currency.text(rules.max_payout)),
            "paytable": {"name": rules.paytable.name, "pays": written_pays(rules.paytable.pays)},
            "side_bets": side_bets or "none",
        }

    def amounts(self, settings: Settings) -> list[Keys]:
        return [(*_FIVE_PLUS_ONE, "stake", "min"), (*_FIVE_PLUS_ONE, "stake", "max"), ("max_payout",)]

    def odds_tables(self, settings: Settings) -> list[Keys]:
        return [_FIVE_PLUS_ONE]

    def warnings(self, rules: CaribbeanRules) -> Iterator[RuleWarning]:
        if rules.max_payout is not None and (message := _cap_bites(rules, rules.max_payout)):
            yield RuleWarning(("max_payout",), (("ante", "max"), ("paytable",), ("bet_multiple",)), message)

    def with_paytable(self, plain: CaribbeanRules, paytable: Paytable) -> tuple[str, CaribbeanRules]:
        qualifier = "ace_king" if "high_card" in paytable.pays else "pair"
        return "Caribbean stud", replace(plain, paytable=paytable, dealer_qualifies=qualifier)


def _exchange(builder: RulesBuilder) -> Exchange:
    fees = builder.value("exchange", "fees", stand_in={})
    if builder.settings.in_doubt(("exchange", "fees")):
        builder.settings.unknown.add(("exchange", "forces_bet"))
    return Exchange(dict(sorted(fees.items())), tuple(sorted(set(builder.value("exchange", "forces_bet")))))


def _cap_bites(rules: CaribbeanRules, cap: int) -> str | None:
    hand = max(reversed(winning_categories(rules)), key=lambda hand: Fraction(*rules.paytable.pays[hand]))
    won, staked = rules.paytable.pays[hand]
    first = -(-(cap + 1) * staked // (won * rules.bet_multiple))  # winnings are rounded down
    if first > rules.ante.max:
        return None
    text = rules.currency.text
    when = f"from an Ante of {text(first)}: above {text(first - 1)},"
    when = when if first > rules.ante.min else "at every Ante:"
    return f"the cap (max_payout) of {rules.currency.labelled(cap)} bites {when} {hand} is not paid in full"
