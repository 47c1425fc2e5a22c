"""What any game returns in theory. One that has no mathematics is "not analysed", and never 100%."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from housebook import games
from housebook.analysis.announcing import announcer
from housebook.analysis.background import NotYetKnown, attempt
from housebook.analysis.edge import DEFAULT_SEED, NEAR_BEST_ALLOWANCE, Edge, Progress
from housebook.analysis.maths import Maths
from housebook.analysis.side_bets import (
    break_even_meter,
    jackpot_odds,
    least_long_run_return,
    long_run_returns,
    shared_jackpot_cards,
    side_bet_odds,
)
from housebook.analysis.study import MeterStudy, SideBetStudy, Study
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Jackpot, Rules, rules_hash
from housebook.engine.side_bets import JACKPOT, SideBetOffer
from housebook.games.description import MAIN, describe, wager_label
from housebook.games.table import game_of, maths_of
from housebook.language.plurals import counted
from housebook.language.words import ENGLISH

PATIENCE_SECONDS = 4  # for a slow analysis, where somebody has asked for a quick answer that needs it
_PAGE_SECONDS = 1  # before a page shows the progress instead


def require_maths(rules: Rules, ante: int) -> Maths[Any]:
    game, maths = game_of(rules), maths_of(rules)
    if game.pays_whole_pot:
        raise Refusal(
            "no_house_edge",
            f"{rules.name} is {game.noun}: the seats play each other and the whole pot is paid out, "
            "so it has no house edge to analyse.",
        )
    if maths is None:
        raise Refusal("not_analysed", f"{rules.name} is {game.noun}, whose return is not analysed.")
    if faults := games.faults(rules):
        raise Refusal("unplayable_rules", f"{rules.name} cannot be analysed: {faults[0].message}.")
    if not rules.ante.min <= ante <= rules.ante.max:
        text = rules.currency.text
        raise Refusal(
            "ante_outside_limits",
            f"An Ante of {text(ante)} is outside the limits of {rules.name}: "
            f"{text(rules.ante.min)} to {rules.currency.labelled(rules.ante.max)}.",
        )
    return maths


def house_edge(
    rules: Rules,
    ante: int,
    strategy: str = "best",
    *,
    seed: str = DEFAULT_SEED,
    quick: bool = False,
    progress: Progress | None = None,
) -> Edge:
    """`ante` is in the currency's smallest unit. `seed` and `quick` matter only to an estimate."""
    return require_maths(rules, ante).edge(rules, ante, strategy, seed, quick, progress or _announcer(rules))


def known_edges(rules: Rules, antes: Iterable[int], seconds: float = 0) -> dict[int, Edge]:
    """Quick edges against best play. A slow analysis has so many seconds, and then it is `NotYetKnown`."""
    until, edges, pending = time.monotonic() + seconds, {}, []
    for ante in antes:
        work = partial(require_maths(rules, ante).edge, rules, ante, "best", DEFAULT_SEED, True)
        try:
            edges[ante] = attempt((rules_hash(rules), ante), work, until) if _is_slow(rules) else work(None)
        except NotYetKnown as unknown:  # the other Antes are still asked for, so that they are worked out too
            pending.append(unknown)
    if pending:
        raise max(pending, key=lambda unknown: unknown.done or 0)
    return edges


def _is_slow(rules: Rules) -> bool:
    maths = maths_of(rules)
    return maths is not None and maths.is_slow(rules)


def _announcer(rules: Rules) -> Progress | None:
    return announcer(rules.name) if _is_slow(rules) else None


def known_study(rules: Rules, ante: int | None, strategy: str) -> Study:
    """For a page. While a slow analysis goes on in the background, it is refused, with its progress."""
    if not _is_slow(rules):
        return study(rules, ante, strategy)
    try:
        key, until = ("study", rules_hash(rules), ante, strategy), time.monotonic() + _PAGE_SECONDS
        return attempt(key, lambda progress: study(rules, ante, strategy, progress=progress), until)
    except NotYetKnown as unknown:
        raise _still_running(rules, unknown) from None


def require_known_returns(rules: Rules) -> None:
    """For a page, before a report or a compliance check. It refuses as `known_study` does."""
    if (maths := maths_of(rules)) and maths.is_slow(rules):
        try:
            known_edges(
                rules, sorted({rules.ante.min, rules.ante.max, *maths.worst_antes(rules)}), _PAGE_SECONDS
            )
        except NotYetKnown as unknown:
            raise _still_running(rules, unknown) from None


def _still_running(rules: Rules, unknown: NotYetKnown) -> Refusal:
    said = f"The figures of {rules.name} are {unknown}. Tables play on meanwhile. "
    return Refusal("analysis_running", Hinted(said, Hint.AWAIT_ANALYSIS))


def study(
    rules: Rules,
    ante: int | None = None,
    strategy: str = "best",
    *,
    seed: str = DEFAULT_SEED,
    seats: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """`ante` is in the currency's smallest unit, and by default the least.

    `seats` is how many make the jackpot bet, for its envy or a shared hand. By default the table is full.
    """
    ante, seats = rules.ante.min if ante is None else ante, rules.seats if seats is None else seats
    maths = require_maths(rules, ante)
    if not 1 <= seats <= rules.seats:
        raise Refusal("bad_seats", f"{rules.name} has from 1 to {rules.seats} seats in play, not {seats}.")
    main = maths.study(rules, ante, strategy, seed, progress or _announcer(rules))
    side_bets = [_side_bet_study(rules, name, offer, seats) for name, offer in games.side_bets(rules).items()]
    return replace(main, side_bets=side_bets, side_bet_warnings=list(_side_bet_warnings(rules)))


def _side_bet_study(rules: Rules, name: str, offer: SideBetOffer, seats: int) -> SideBetStudy:
    deck, terms, meter = rules.deck, offer.terms, None
    if isinstance(terms, Jackpot):
        even = break_even_meter(deck, terms, seats)
        meters = [min(terms.reset, even), max(terms.reset, even) * 5 // 4] if even else []
        returns = [(amount, float(jackpot_odds(deck, terms, amount, seats).returned)) for amount in meters]
        shared = shared_jackpot_cards(terms) > 0
        meter = MeterStudy(seats, least_long_run_return(deck, terms, seats), even, returns, shared)
    least, greatest = (
        side_bet_odds(deck, offer, stake, seats) for stake in (offer.limits.min, offer.limits.max)
    )
    note = describe(ENGLISH, rules).paytables[name].note
    return SideBetStudy(name, wager_label(rules, name), note, terms, least, greatest, meter)


class TheoreticalReturn(Struct, frozen=True):
    wager: str  # MAIN, or a side bet's name
    stake: int  # the Ante or side bet at which it holds
    basis: str  # how it was worked out
    per_wagered: float | None = None  # None if it is not analysed
    per_ante: float | None = None
    estimated: bool = False


def theoretical_returns(rules: Rules) -> Iterator[TheoreticalReturn]:
    """Against best play at the least Ante, and at the greatest too if a cap or rounding makes it differ."""
    if game_of(rules).pays_whole_pot:
        yield TheoreticalReturn(MAIN, rules.ante.min, "the whole pot is paid out", 1.0)
    elif maths_of(rules) is None:
        yield TheoreticalReturn(MAIN, rules.ante.min, "not analysed")
    else:
        antes: dict[Edge, int] = {}
        for ante in (rules.ante.min, rules.ante.max):
            antes.setdefault(house_edge(rules, ante, quick=True), ante)
        for edge, ante in antes.items():
            basis = (
                "best play, exact"
                if edge.exact
                else f"near-best play, estimated: ±{edge.margin:.2%} per Ante at 99%"
            )
            returned = float(edge.return_per_unit_wagered)
            yield TheoreticalReturn(MAIN, ante, basis, returned, 1 - edge.value, not edge.exact)
    for name, offer in games.side_bets(rules).items():
        odds = side_bet_odds(rules.deck, offer, seats=rules.seats)
        basis = f"exact, with the meter at its reset{envy_basis(rules)}" if name == JACKPOT else "exact"
        yield TheoreticalReturn(name, odds.stake, basis, float(odds.returned))


def envy_basis(rules: Rules) -> str:
    """To follow a jackpot's return, which is given for a full table where it has envy."""
    jackpot = games.jackpot(rules)
    return f" and envy among {counted(rules.seats, 'seat')}" if jackpot and jackpot.envy else ""


def edge_warnings(rules: Rules, seconds: float = PATIENCE_SECONDS) -> list[str]:
    """Each wager that favours the player, or may do. It is quick enough for `rules validate`."""
    return [*_main_warnings(rules, seconds), *_side_bet_warnings(rules)]


def _main_warnings(rules: Rules, seconds: float) -> Iterator[str]:
    if (maths := maths_of(rules)) is None:
        if not game_of(rules).pays_whole_pot:
            yield "the house edge of this game is not analysed, so it may favour the player"
        return
    try:
        edges = known_edges(rules, maths.best_antes(rules), seconds)
    except NotYetKnown as unknown:
        doubt = f"cannot tell whether the game favours the player: the house edge is {unknown}. "
        yield Hinted(doubt, Hint.AWAIT_ANALYSIS)
        return
    alike = len(set(edges.values())) == 1
    for ante, edge in list(edges.items())[: 1 if alike else None]:
        where = "" if alike else f" at an Ante of {rules.currency.labelled(ante)}"
        low, high = edge.bounds
        if high < 0:
            yield f"the game favours the player{where}: with best play the house edge is {edge}"
        elif edge.fraction == 0:
            yield f"the house has no edge{where}: with best play it is {edge}"
        elif low <= NEAR_BEST_ALLOWANCE * edge.near_best:
            doubt = f"cannot tell whether the game favours the player{where}: the house edge is {edge}. "
            yield Hinted(doubt, Hint.ANALYZE_ANTE, ante=rules.currency.text(ante))


def _side_bet_warnings(rules: Rules) -> Iterator[str]:
    for name, offer in games.side_bets(rules).items():
        stakes, envy = (offer.limits.min, offer.limits.max), envy_basis(rules)
        odds = [side_bet_odds(rules.deck, offer, stake, rules.seats) for stake in stakes]
        best, favours = max(odds, key=lambda one: one.returned), f"the {name} bet favours the player"
        if best.returned > 1:
            where = f"a stake of {rules.currency.labelled(best.stake)}"
            if name == JACKPOT:
                where = f"with the meter at its reset{envy} it" if envy else "at its reset it"
            yield f"{favours}: {where} returns {float(best.returned):.2%} per unit staked"
        elif (
            isinstance(offer.terms, Jackpot)
            and (paid := max(long_run_returns(rules.deck, offer.terms, rules.seats))) > 1
        ):
            yield (
                f"{favours}: contributions and reseeding{envy} "
                f"pay out at least {float(paid):.2%} per unit staked in the long run"
            )
