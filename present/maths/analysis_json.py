"""A study of a game as JSON. Shares are numbers from 0 to 1, and amounts are decimal strings."""

from fractions import Fraction
from typing import Any

from housebook.analysis import side_bets
from housebook.analysis.study import Payout, Study
from housebook.engine.rules import CaribbeanRules, rules_hash
from housebook.present.maths.analysis import warnings


def study_json(study: Study) -> dict[str, Any]:
    rules, edge, text = study.rules, study.edge, study.rules.currency.text

    def payout(largest: Payout | None) -> dict[str, str] | None:
        if largest is None:
            return None
        return {"ante": text(largest.ante), "amount": text(largest.amount), "category": largest.category}

    how: dict[str, Any] = (
        {"interval": edge.interval, "seed": study.seed, "samples": study.tally.samples}
        if edge.fraction is None
        else {"house_edge_fraction": _fraction(edge.fraction), "deals": str(study.terms.deals)}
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
        "return_per_ante": float(study.return_per_ante),
        "return_per_unit_wagered": float(study.return_per_unit_wagered),
        "standard_deviation": study.standard_deviation,
        "hit_frequency": float(study.hit_frequency),
        "largest_payout": payout(study.largest_payout(study.ante)),
        "largest_payout_at_greatest_ante": payout(study.largest_payout(rules.ante.max)),
        "results": [
            {
                "outcome": line.outcome,
                "category": line.category,
                # As text, since the deals of several decks are more than a JSON number holds exactly.
                **({"deals": str(line.deals)} if edge.exact else {}),
                "probability": float(line.probability),
                "net_antes": float(line.net),
                "return_per_unit_wagered": float(line.returned),
            }
            for line in study.lines()
        ],
        "exchanges": [
            {"cards": fee.cards, "fee_antes": fee.antes, "probability": float(fee.probability)}
            for fee in study.fees()
        ],
        "cap": [
            {
                "ante": text(cost.ante),
                "house_edge": float(cost.house_edge),
                "cost": float(cost.cost),
                "lowest_capped": cost.lowest_capped,
            }
            for cost in study.cap_costs()
        ],
        "side_bets": _side_bets(rules),
        "warnings": warnings(study),
    }


def _fraction(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"


def _side_bets(rules: CaribbeanRules) -> dict[str, Any]:
    text, deck = rules.currency.text, rules.deck

    def figures(odds: side_bets.Odds) -> dict[str, Any]:
        return {
            "stake": text(odds.stake),
            "return": float(odds.returned),
            "return_fraction": _fraction(odds.returned),
            "standard_deviation": odds.standard_deviation,
        }

    found = {}
    if bet := rules.side_bets.five_plus_one:
        found["five_plus_one"] = figures(side_bets.five_plus_one(deck, bet, bet.stake.min))
    if jackpot := rules.side_bets.jackpot:
        even = side_bets.break_even_meter(deck, jackpot)
        found["jackpot"] = figures(side_bets.jackpot(deck, jackpot)) | {
            "meter": text(jackpot.reset),
            "least_long_run_return": float(side_bets.least_long_run_return(deck, jackpot)),
            "break_even_meter": None if even is None else text(even),
        }
    return found
