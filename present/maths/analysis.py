"""A study of a game as facts and tables. The terminal, the PAR sheet's page and its CSV show the same."""

from statistics import NormalDist

from housebook.analysis.study import CapCost, ResultLine, Study, one_more
from housebook.engine.rules import rules_hash
from housebook.language.figures import Cell, amount, chance, decimal, percent, whole
from housebook.language.plurals import counted
from housebook.language.sections import Fact, Section, figure_section
from housebook.language.words import ENGLISH
from housebook.present.maths.analysis_side_bets import side_bet_section

Z_95 = NormalDist().inv_cdf(0.975)
ROUNDS = tuple(10**power for power in range(3, 8))
_OUTCOMES = {"no_game": "Dealer does not qualify", "push": "Push", "fold": "Fold", "lose": "Dealer is higher"}


def line_name(line: ResultLine) -> str:
    if line.name:
        return line.name
    return f"Win: {ENGLISH.category(line.category).lower()}" if line.category else _OUTCOMES[line.outcome]


def _estimated(study: Study) -> str:
    return "" if study.edge.exact else ", estimated"


def game(study: Study) -> Section:
    rules = study.rules
    facts = [
        Fact("Rules", rules.name),
        Fact("Rules hash", rules_hash(rules)),
        Fact("Ante analysed", amount(rules.currency, study.ante), rules.currency.code),
        Fact(
            "Ante limits",
            f"{rules.currency.text(rules.ante.min)} to {rules.currency.labelled(rules.ante.max)}",
        ),
        *study.facts,
        Fact("Strategy", study.strategy),
    ]
    return figure_section("game", "The game", facts)


def summary(study: Study) -> Section:
    edge, currency = study.edge, study.rules.currency
    places, about = 4 if edge.exact else 3, _estimated(study)
    facts = [
        Fact(
            "House edge",
            percent(edge.value, places),
            f"of the Ante, {'exact' if edge.exact else 'an estimate'}",
        )
    ]
    if edge.fraction is not None:
        lost = edge.fraction * study.deals
        facts.append(Fact("As a fraction", f"{edge.fraction.numerator:,} / {edge.fraction.denominator:,}"))
        if lost.denominator == 1:
            verb = "loses" if lost >= 0 else "wins"
            facts.append(
                Fact(f"The seat {verb}", whole(abs(lost.numerator)), f"Antes over {study.deals:,} deals")
            )
    else:
        low, high = edge.bounds
        facts.append(Fact("99% interval, from", percent(low, places), "of the Ante"))
        facts.append(Fact("99% interval, to", percent(high, places), "of the Ante"))
    facts += [
        Fact("Return per Ante", percent(study.edge.return_per_ante, places), f"of the Ante{about}"),
        Fact(
            "Return per unit wagered",
            percent(study.edge.return_per_unit_wagered, places),
            f"of {study.wagered_basis}{about}",
        ),
        Fact("Average wagered", decimal(study.edge.wagered, f".{places}f"), f"Antes a round{about}"),
        Fact("Standard deviation", decimal(study.standard_deviation, f".{places}f"), f"Antes a round{about}"),
        Fact("Hit frequency", percent(study.hit_frequency, 2), f"of rounds leave the seat ahead{about}"),
    ]
    payouts = {"Largest payout": study.largest_payout}
    if study.ante != study.rules.ante.max:
        payouts["At the greatest Ante"] = study.largest_payout_at_greatest_ante
    for name, payout in payouts.items():
        if payout:
            basis = f"{currency.code} won by {study.payout_basis} {currency.text(payout.ante)}"
            facts.append(
                Fact(
                    name,
                    amount(currency, payout.amount),
                    f"{basis} ({ENGLISH.category(payout.category).lower()})",
                )
            )
    note = "Side bets are not part of these figures." if study.side_bets else ""
    return figure_section("summary", "Edge and return", facts, note=note)


def warnings(study: Study) -> list[str]:
    edge, found = study.edge, []
    low, high = edge.bounds
    if high < 0:
        found.append("This game favours the player.")
    elif low <= 0:
        found.append(
            "The house has no edge."
            if edge.exact
            else "The interval includes zero: this game may favour the player."
        )
    if edge.near_best:
        found.append(
            "With an exchange, the strategy is only near the best play, so the true edge may be lower."
        )
    return found + [f"{warning[0].upper()}{warning[1:]}." for warning in study.side_bet_warnings]


def results(study: Study) -> Section:
    exact, lines = study.edge.exact, study.lines
    deals_heading = ["Deals"] if exact else []

    staked_heading = ["Staked"] if any(line.staked is not None for line in lines) else []

    def deals(count: int | float) -> list[Cell]:
        return [whole(int(count))] if exact else []

    rows: list[tuple[Cell, ...]] = [
        (
            line_name(line),
            *(whole(line.staked or 0) for _ in staked_heading),
            decimal(line.net, "+,.10g"),
            *deals(line.deals),
            *chance(line.probability),
            decimal(line.probability * line.net, "+.6f"),
            percent(line.returned),
        )
        for line in lines
    ]
    rows += [
        (
            f"Fee: exchange {counted(fee.cards, 'card')}",
            decimal(-fee.antes, "+.0f"),
            *deals(0),
            *chance(fee.probability),
            decimal(-fee.antes * fee.probability, "+.6f"),
            "",
        )
        for fee in study.fees
        if fee.probability
    ]
    note = (
        "Net per round adds up to minus the house edge. "
        "The last column is what each result pays back, stakes included, per unit wagered."
    )
    if not exact:
        note += (
            " The last digits are uncertain. A win is named by the final hand. "
            "A fee comes on top of a result, so its probability is not in the total."
        )
    return figure_section(
        "results",
        f"How often each result comes{_estimated(study)}",
        [],
        (
            "Result",
            *staked_heading,
            "Net, Antes",
            *deals_heading,
            "Probability",
            "One in",
            "Net per round",
            "Return",
        ),
        tuple(rows),
        (
            "All results",
            *("" for _ in staked_heading),
            "",
            *deals(sum(line.deals for line in lines)),
            decimal(sum(line.probability for line in lines), ".9f"),
            "",
            decimal(-study.edge.value, "+.6f"),
            percent(study.edge.return_per_unit_wagered),
        ),
        note,
    )


def line_worths(study: Study) -> Section:
    return figure_section(
        "pay_lines",
        f"What each pay line is worth{_estimated(study)}",
        [],
        ("Line", "Pays", "If it paid", "Change in edge"),
        tuple(
            (line.name, ENGLISH.pay(line.pays), ENGLISH.pay(one_more(line.pays)), percent(line.change, 6))
            for line in study.line_worths
        ),
        note="The change in the house edge, as a share of the Ante, if that line alone paid one more for "
        "each unit staked. A line holds the hands up to the one above it. The change is after rounding and "
        "the cap, and with play unchanged. A seat that adapts can only gain, so analyse the new paytable "
        "for its own figure.",
    )


def volatility(study: Study) -> Section:
    facts = [
        Fact(
            "Volatility index",
            decimal(Z_95 * study.standard_deviation, ".3f"),
            "at 95%: 1.96 standard deviations",
        )
    ]
    return figure_section(
        "volatility",
        "Volatility",
        facts,
        ("Rounds", "Low house win, per Ante", "High house win, per Ante"),
        tuple(
            (whole(rounds), *(percent(end, 2) for end in study.hold_range(rounds, Z_95))) for rounds in ROUNDS
        ),
        note="The range that holds 19 times in 20, for one seat at a level Ante, by the normal curve. "
        "Rare large wins skew a short run, and seats that share a dealer widen the range.",
    )


def cap(study: Study, costs: list[CapCost]) -> Section:
    currency, places = study.rules.currency, 4 if study.edge.exact else 3
    note = "The cost is the house edge with the cap less the edge without it, as a share of the Ante."
    if study.edge.near_best:
        note += (
            " The seat is taken to play as it does at the Ante analysed. One who adapts to the cap loses "
            "less: analyse that Ante for its own figure."
        )
    return figure_section(
        "cap",
        f"What the cap costs the player{_estimated(study)}",
        [],
        (f"Ante, {currency.code}", "House edge", "Cost of the cap", "Lowest hand capped"),
        tuple(
            (
                amount(currency, cost.ante),
                percent(cost.house_edge, places),
                percent(cost.cost, places),
                ENGLISH.category(cost.lowest_capped) if cost.lowest_capped else "none",
            )
            for cost in costs
        ),
        note=note,
    )


def method(study: Study) -> Section:
    facts = [Fact("Play", f"{study.play} It never sees another seat's cards."), Fact("Method", study.method)]
    if not study.edge.exact:
        facts.append(Fact("Seed", study.seed))
    return figure_section("method", "Strategy and method", facts)


def sections(study: Study) -> list[Section]:
    costs = study.cap_costs
    return [
        game(study),
        summary(study),
        method(study),
        *study.play_charts,
        study.paytable,
        results(study),
        line_worths(study),
        volatility(study),
        *([cap(study, costs)] if costs else []),
        *(side_bet_section(study.rules.currency, bet) for bet in study.side_bets),
    ]
