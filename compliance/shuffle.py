"""The cards that a log's rounds dealt, put to the tests of the shuffle."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from housebook import games
from housebook.analysis.rng.battery import Battery
from housebook.analysis.rng.recorded import RecordedBattery, RecordedDeal
from housebook.audit.chain.reader import Chain
from housebook.audit.log.entries import RoundEnded, RoundSettled, RoundStarted, table_of
from housebook.audit.log.times import Period, now
from housebook.engine.cards import UNKNOWN, Cards
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted
from housebook.engine.round import BOARD, DEALER
from housebook.engine.rules import Rules
from housebook.games.by_hand import deck_of
from housebook.reports.period import DamageReport
from housebook.reports.scan import PeriodScan, parts_of


def add_round(battery: Battery, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
    """For each round as it ends. Voids count too, or a choice of what to void would bias the sample."""
    if started.by_hand:  # no seed dealt these cards
        return
    cards: Cards = ()
    for dealt in ended.result.deal:
        cards += dealt.cards
    battery.add(rules.deck, cards, table_of(ended.round), games.opening_plan(rules, len(started.seats)).size)


def recorded_deal(rules: Rules, ended: RoundSettled, day: date) -> RecordedDeal:
    result, deck = ended.result, deck_of(ended.result)
    plan, known = games.opening_plan(rules, len(result.seats)), [card for card in deck if card != UNKNOWN]
    if not result.seats or len(deck) < plan.size or Counter(known) - Counter(rules.deck.cards):
        message = f"The deck cannot have dealt the cards of {ended.round[:60]}. "
        raise Damage("card_mismatch", Hinted(message, Hint.VERIFY))
    shown = plan.shown(DEALER, plan.face_up(deck))
    face_down = tuple([card for card, up in zip(plan.hand(DEALER, deck), shown, strict=True) if up is None])
    held = tuple([card for dealt in result.deal if dealt.to == 1 for card in dealt.cards])
    return RecordedDeal(
        rules.deck,
        day,
        [plan.hand(seat, deck) for seat in range(1, len(result.seats) + 1)],
        face_down,
        tuple(filter(None, shown)),
        plan.hand(BOARD, deck),
        None if result.seats[0].outcome == "fold" else held,
    )


class Sample(NamedTuple):
    seeded: Battery
    recorded: RecordedBattery  # only where one table was asked for
    tables_by_hand: Counter[str]  # their rounds, misdeals among them


def sample_chain(
    chain: Chain, period: Period, progress: Callable[[int, int], None] | None = None, table: str | None = None
) -> Sample:
    """Read without a gap, as a report is: whoever could hide rounds could choose the sample."""
    sample, damage = Sample(Battery(), RecordedBattery(), Counter()), DamageReport()
    for finding in chain.damaged:
        damage.add(finding.code, finding.message)
    scan = PeriodScan(parts_of(chain, period), chain.calendar, period, table, now(), damage)
    for done, (rules, started, ended) in enumerate(scan.rounds(), 1):
        if table in (None, table_of(ended.round)):
            add_round(sample.seeded, rules, started, ended)
            if started.by_hand:
                sample.tables_by_hand[table_of(ended.round)] += 1
            # Which cards of a misdeal are known depends on how far it got.
            if table and started.by_hand and isinstance(ended, RoundSettled):
                sample.recorded.add(recorded_deal(rules, ended, chain.calendar.gaming_day(started.dealt_at)))
        if progress and done % 1000 == 0:
            progress(ended.seq, scan.log.head.size)
    damage.require_none("its cards are not judged")
    if table is not None and table not in scan.state.tables:
        chain.newest.history.require_table(table)
    return sample
