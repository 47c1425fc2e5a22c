"""A study of a game as JSON. Shares are numbers from 0 to 1, and amounts are decimal strings."""

from fractions import Fraction
from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta

from housebook.analysis.study import LineWorth, Payout, ResultLine, SideBetStudy, Study
from housebook.engine.money import Currency
from housebook.engine.ranking import Category
from housebook.engine.round import Outcome
from housebook.engine.rules import Jackpot, rules_hash
from housebook.language.words import ENGLISH
from housebook.present.maths.analysis import line_name, warnings
from housebook.present.replies import AmountText


class PayoutReply(TypedDict):
    ante: AmountText
    amount: AmountText
    category: Category


class ResultLineReply(TypedDict):
    outcome: Outcome
    category: Category | None
    deals: NotRequired[
        Annotated[str, Meta(description="If exact. As text, since it can be more than a JSON number holds.")]
    ]
    name: str
    staked_antes: NotRequired[int]
    probability: float
    net_antes: float
    return_per_unit_wagered: float


class PayLineReply(TypedDict):
    wager: str
    key: str
    hand: str
    pays: str
    edge_change: Annotated[float, Meta(description="If the line paid one more to 1, with play unchanged.")]
    edge_change_fraction: NotRequired[str]


class FeeReply(TypedDict):
    cards: int
    fee_antes: int
    probability: float


class CapCostReply(TypedDict):
    ante: AmountText
    house_edge: float
    cost: float
    lowest_capped: Category | None


SideBetReply = TypedDict(
    "SideBetReply",
    {
        "stake": AmountText,
        "return": float,
        "return_fraction": str,
        "standard_deviation": float,
        "meter": NotRequired[AmountText],
        "seats": NotRequired[Annotated[int, Meta(description="That make the bet, where that matters.")]],
        "envy_return": NotRequired[
            Annotated[float, Meta(description="The part of the return that is envy.")]
        ],
        "least_long_run_return": NotRequired[float],
        "break_even_meter": NotRequired[AmountText | None],
    },
)


class MethodReply(TypedDict, total=False):
    """The first two of an exact figure, and the others of an estimate."""

    house_edge_fraction: str
    deals: str
    interval: tuple[float, float]
    seed: str
    samples: int


class StudyReply(MethodReply):
    rules: str
    rules_hash: str
    currency: str
    ante: AmountText
    strategy: str
    near_best: bool
    exact: bool
    house_edge: float
    return_per_ante: float
    return_per_unit_wagered: float
    standard_deviation: float
    hit_frequency: float
    largest_payout: PayoutReply | None
    largest_payout_at_greatest_ante: PayoutReply | None
    results: list[ResultLineReply]
    pay_lines: list[PayLineReply]
    exchanges: list[FeeReply]
    cap: list[CapCostReply]
    side_bets: dict[str, SideBetReply]
    warnings: list[str]


def study_json(study: Study) -> StudyReply:
    rules, edge, text = study.rules, study.edge, study.rules.currency.text

    def payout(largest: Payout | None) -> PayoutReply | None:
        if largest is None:
            return None
        return {"ante": text(largest.ante), "amount": text(largest.amount), "category": largest.category}

    how: MethodReply = (
        {"interval": edge.interval, "seed": study.seed, "samples": study.samples}
        if edge.interval
        else {"house_edge_fraction": _fraction(edge.lost), "deals": str(study.deals)}
    )
    return {
        "rules": rules.name,
        "rules_hash": rules_hash(rules),
        "currency": rules.currency.code,
        "ante": text(study.ante),
        "strategy": study.strategy,
        "near_best": edge.near_best,
        "exact": edge.exact,
        "house_edge": edge.value,
        **how,
        "return_per_ante": float(study.edge.return_per_ante),
        "return_per_unit_wagered": float(study.edge.return_per_unit_wagered),
        "standard_deviation": study.standard_deviation,
        "hit_frequency": float(study.hit_frequency),
        "largest_payout": payout(study.largest_payout),
        "largest_payout_at_greatest_ante": payout(study.largest_payout_at_greatest_ante),
        "results": [_result(line, edge.exact) for line in study.lines],
        "pay_lines": [_pay_line(line, edge.exact) for line in study.line_worths],
        "exchanges": [
            {"cards": fee.cards, "fee_antes": fee.antes, "probability": float(fee.probability)}
            for fee in study.fees
        ],
        "cap": [
            {
                "ante": text(cost.ante),
                "house_edge": float(cost.house_edge),
                "cost": float(cost.cost),
                "lowest_capped": cost.lowest_capped,
            }
            for cost in study.cap_costs
        ],
        "side_bets": {bet.name: _side_bet(rules.currency, bet) for bet in study.side_bets},
        "warnings": warnings(study),
    }


def _fraction(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"


def _result(line: ResultLine, exact: bool) -> ResultLineReply:
    reply: ResultLineReply = {
        "outcome": line.outcome,
        "category": line.category,
        "name": line_name(line),
        "probability": float(line.probability),
        "net_antes": float(line.net),
        "return_per_unit_wagered": float(line.returned),
    }
    if line.staked is not None:
        reply["staked_antes"] = line.staked
    return reply | {"deals": str(line.deals)} if exact else reply


def _pay_line(line: LineWorth, exact: bool) -> PayLineReply:
    reply: PayLineReply = {
        "wager": line.wager,
        "key": line.key,
        "hand": line.hand,
        "pays": ENGLISH.pay(line.pays),
        "edge_change": float(line.change),
    }
    return reply | {"edge_change_fraction": _fraction(line.change)} if exact else reply


def _side_bet(currency: Currency, bet: SideBetStudy) -> SideBetReply:
    odds = bet.least
    reply: SideBetReply = {
        "stake": currency.text(odds.stake),
        "return": float(odds.returned),
        "return_fraction": _fraction(odds.returned),
        "standard_deviation": odds.standard_deviation,
    }
    if (meter := bet.meter) and isinstance(bet.terms, Jackpot):
        reply["meter"] = currency.text(bet.terms.reset)
        if bet.terms.envy or meter.shared:
            reply["seats"] = meter.seats
        if bet.terms.envy:
            reply["envy_return"] = float(odds.envy / odds.stake)
        reply["least_long_run_return"] = float(meter.long_run_return)
        reply["break_even_meter"] = None if meter.break_even is None else currency.text(meter.break_even)
    return reply
