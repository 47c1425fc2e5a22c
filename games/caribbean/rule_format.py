"""Caribbean poker's keys in a rule file."""

import json
from collections.abc import Iterator
from fractions import Fraction
from importlib.resources import files
from typing import Any

from msgspec.structs import replace

from housebook.engine.ranking import Ranking
from housebook.engine.rules import Paytable
from housebook.games.caribbean.payouts import last_ante_paid_in_full
from housebook.games.caribbean.rules import CaribbeanRules, Exchange, winning_categories
from housebook.settings import dealing, side_bets
from housebook.settings.builder import RulesBuilder
from housebook.settings.problems import Keys
from housebook.settings.reader import Settings
from housebook.settings.rule_format import RuleFormat, RuleWarning
from housebook.settings.values import OneLine, WrittenAmount, written_pays


class CaribbeanFormat(RuleFormat[CaribbeanRules]):
    keys = json.loads(files(__package__).joinpath("keys.schema.json").read_bytes())
    keys |= {"side_bets": side_bets.SCHEMA, "dealt": dealing.SCHEMA}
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
            side_bets=side_bets.build(builder),
            dealt=dealing.build(builder),
        )

    def written(self, rules: CaribbeanRules) -> dict[str, Any]:
        currency, exchange = rules.currency, None
        if rules.exchange:
            fees = OneLine({size: rules.exchange.fees[str(size)] for size in rules.exchange.sizes})
            exchange = {"fees": fees, "forces_bet": list(rules.exchange.forces_bet)}
        return {
            "bet_multiple": rules.bet_multiple,
            "dealer_qualifies": rules.dealer_qualifies,
            "exchange": exchange or "none",
            "max_payout": "none"
            if rules.max_payout is None
            else WrittenAmount(currency.text(rules.max_payout)),
            "paytable": {"name": rules.paytable.name, "pays": written_pays(rules.paytable.pays)},
            "side_bets": side_bets.written(rules.side_bets, currency, rules.deck),
            **dealing.written(rules.dealt),
        }

    def amounts(self, settings: Settings) -> list[Keys]:
        return [("max_payout",), *side_bets.amounts(settings)]

    def odds_tables(self, settings: Settings) -> list[Keys]:
        return [side_bets.FIVE_PLUS_ONE_KEYS]

    def pay_keys(self, settings: Settings) -> dict[Keys, Ranking]:
        return side_bets.pay_keys(settings, "five_card")

    def warnings(self, rules: CaribbeanRules) -> Iterator[RuleWarning]:
        yield from side_bets.warnings(rules.side_bets)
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
    first = last_ante_paid_in_full(rules, cap, hand) + 1
    if first > rules.ante.max:
        return None
    text = rules.currency.text
    when = f"from an Ante of {text(first)}: above {text(first - 1)},"
    when = when if first > rules.ante.min else "at every Ante:"
    return f"the cap (max_payout) of {rules.currency.labelled(cap)} bites {when} {hand} is not paid in full"
