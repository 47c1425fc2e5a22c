"""A study of a game as facts and tables. The terminal, the PAR sheet's page and its CSV show the same."""

from fractions import Fraction
from statistics import NormalDist

from housebook.analysis import side_bets
from housebook.analysis.edge import exchanges
from housebook.analysis.quick import side_bet_warnings
from housebook.analysis.study import CapCost, Line, Study
from housebook.engine import caribbean, playable
from housebook.engine.ranking import Category
from housebook.engine.rules import SideBets, rules_hash
from housebook.present.maths.analysis_side_bets import side_bet_sections
from housebook.present.maths.analysis_tables import (
    WORDS,
    Cell,
    Fact,
    Section,
    amount,
    chance,
    decimal,
    hand_name,
    percent,
    whole,
)
from housebook.present.plurals import counted

Z_95 = NormalDist().inv_cdf(0.975)
ROUNDS = tuple(10**power for power in range(3, 8))
_OUTCOMES = {"no_game": "Dealer does not qualify", "push": "Push", "fold": "Fold", "lose": "Dealer is higher"}


def line_name(line: Line) -> str:
    return f"Win: {hand_name(line.category).lower()}" if line.category else _OUTCOMES[line.outcome]


def _estimated(study: Study) -> str:
    return "" if study.edge.exact else ", estimated"


def game(study: Study) -> Section:
    rules, money = study.rules, study.rules.currency.labelled
    deck, terms = rules.deck, study.terms
    wild = [counted(deck.jokers, "joker")] if deck.jokers else []
    wild += [f"{WORDS.ranks(rank)} wild" for rank in deck.wild_ranks]
    offers = [
        f"{counted(size, 'card')} for {counted(fee, 'Ante')}"
        + (", which forces the Bet" if size in terms.forces_bet else "")
        for size, fee in terms.fees
    ]
    qualifier = "Ace-King" if rules.dealer_qualifies == "ace_king" else "a pair"
    facts = [
        Fact("Rules", rules.name),
        Fact("Rules hash", rules_hash(rules)),
        Fact("Ante analysed", amount(rules.currency, study.ante), rules.currency.code),
        Fact("Ante limits", f"{rules.currency.text(rules.ante.min)} to {money(rules.ante.max)}"),
        Fact("Bet", whole(rules.bet_multiple), "times the Ante"),
        Fact("Deck", ", ".join([f"{len(deck.cards)} cards", *wild])),
        Fact("Dealer qualifies", f"with {qualifier} or better"),
        Fact("Exchange", "; ".join(offers) or "none"),
        Fact(
            "Cap", "none" if rules.max_payout is None else f"{money(rules.max_payout)} on what one Bet wins"
        ),
        Fact("Strategy", study.strategy),
    ]
    return Section("game", "The game", facts)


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
        lost = edge.fraction * study.terms.deals
        facts.append(Fact("As a fraction", f"{edge.fraction.numerator:,} / {edge.fraction.denominator:,}"))
        if lost.denominator == 1:
            verb = "loses" if lost >= 0 else "wins"
            facts.append(
                Fact(
                    f"The seat {verb}", whole(abs(lost.numerator)), f"Antes over {study.terms.deals:,} deals"
                )
            )
    else:
        low, high = edge.bounds
        facts.append(Fact("99% interval, from", percent(low, places), "of the Ante"))
        facts.append(Fact("99% interval, to", percent(high, places), "of the Ante"))
    facts += [
        Fact("Return per Ante", percent(study.return_per_ante, places), f"of the Ante{about}"),
        Fact(
            "Return per unit wagered",
            percent(study.return_per_unit_wagered, places),
            f"of Antes, Bets and any fees{about}",
        ),
        Fact("Average wagered", decimal(study.wagered, f".{places}f"), f"Antes a round{about}"),
        Fact("Standard deviation", decimal(study.standard_deviation, f".{places}f"), f"Antes a round{about}"),
        Fact("Hit frequency", percent(study.hit_frequency, 2), f"of rounds leave the seat ahead{about}"),
    ]
    for name, ante in (("Largest payout", study.ante), ("At the greatest Ante", study.rules.ante.max)):
        if payout := study.largest_payout(ante):
            basis = f"{currency.code} won by the Bet and an Ante of {currency.text(ante)}"
            facts.append(
                Fact(name, amount(currency, payout.amount), f"{basis} ({hand_name(payout.category).lower()})")
            )
        if ante == study.rules.ante.max:
            break
    note = "" if study.rules.side_bets == SideBets() else "Side bets are not part of these figures."
    return Section("summary", "Edge and return", facts, note=note)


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
    return found + [f"{warning[0].upper()}{warning[1:]}." for warning in side_bet_warnings(study.rules)]


def paytable(study: Study) -> Section:
    rules = study.rules
    counts, winners = side_bets.hand_counts(rules.deck), playable.winning_categories(rules)
    hands, bet = sum(counts.values()), study.ante * rules.bet_multiple

    def pays(category: Category) -> tuple[Cell, Cell]:
        if category not in winners:
            return "cannot win", ""
        won = caribbean.winning_bet(rules, bet, category).net
        return WORDS.odds(rules.paytable.pays[category]), amount(rules.currency, won)

    return Section(
        "paytable",
        "Paytable and hands dealt",
        [Fact("Paytable", rules.paytable.name)],
        ("Hand", "Bet pays", f"Bet wins, {rules.currency.code}", "Combinations", "Probability", "One in"),
        tuple(
            (hand_name(category), *pays(category), whole(count), *chance(Fraction(count, hands)))
            for category, count in counts.items()
        ),
        ("All hands", "", "", whole(hands), decimal(1, ".9f"), ""),
        "Combinations are of the first five cards. What the Bet wins is at the Ante analysed, after any "
        "rounding and cap."
        + (" The only high card that can win is Ace-King." if "high_card" in winners else ""),
    )


def results(study: Study) -> Section:
    exact, lines = study.edge.exact, study.lines()
    deals_heading = ["Deals"] if exact else []

    def deals(count: int | float) -> list[Cell]:
        return [whole(int(count))] if exact else []

    rows: list[tuple[Cell, ...]] = [
        (
            line_name(line),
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
        for fee in study.fees()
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
    return Section(
        "results",
        f"How often each result comes{_estimated(study)}",
        [],
        ("Result", "Net, Antes", *deals_heading, "Probability", "One in", "Net per round", "Return"),
        tuple(rows),
        (
            "All results",
            "",
            *deals(sum(line.deals for line in lines)),
            decimal(sum(line.probability for line in lines), ".9f"),
            "",
            decimal(-study.edge.value, "+.6f"),
            percent(study.return_per_unit_wagered),
        ),
        note,
    )


def volatility(study: Study) -> Section:
    facts = [
        Fact(
            "Volatility index",
            decimal(Z_95 * study.standard_deviation, ".3f"),
            "at 95%: 1.96 standard deviations",
        )
    ]
    return Section(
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
    return Section(
        "cap",
        f"What the cap costs the player{_estimated(study)}",
        [],
        (f"Ante, {currency.code}", "House edge", "Cost of the cap", "Lowest hand capped"),
        tuple(
            (
                amount(currency, cost.ante),
                percent(cost.house_edge, places),
                percent(cost.cost, places),
                hand_name(cost.lowest_capped) if cost.lowest_capped else "none",
            )
            for cost in costs
        ),
        note=note,
    )


_STRATEGIES = {
    "best": "The seat bets wherever that loses less than folding, given its own cards and the upcard.",
    "basic": "The seat bets with A-K-J-8-3 or better, and otherwise folds.",
    "always-bet": "The seat bets with every hand, and never exchanges.",
}
_EXCHANGES = {
    "best": " It exchanges the cards that promise most after the fee, and then allows for its discards.",
    "basic": " Against an upcard of 2 to 5 it first exchanges a weaker hand whole, and makes any forced Bet.",
}


def method(study: Study) -> Section:
    strategy = _STRATEGIES[study.strategy]
    if exchanges(study.terms, study.strategy):
        strategy += _EXCHANGES[study.strategy]
    how = (
        f"Exact. All {study.terms.deals:,} deals of a hand, an upcard and the dealer's four hidden cards "
        "are counted, in whole numbers."
    )
    if not study.edge.exact:
        how = (
            "An estimate. Every first decision and every draw is counted. What the discards change in the "
            f"dealer's hand is sampled, {study.tally.samples:,} times."
        )
    facts = [Fact("Play", f"{strategy} It never sees another seat's cards."), Fact("Method", how)]
    if not study.edge.exact:
        facts.append(Fact("Seed", study.seed))
    return Section("method", "Strategy and method", facts)


def sections(study: Study) -> list[Section]:
    costs = study.cap_costs()
    return [
        game(study),
        summary(study),
        method(study),
        paytable(study),
        results(study),
        volatility(study),
        *([cap(study, costs)] if costs else []),
        *side_bet_sections(study),
    ]
