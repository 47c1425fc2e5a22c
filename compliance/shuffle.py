"""The cards that a log's rounds dealt, put to the tests of the shuffle."""

from collections.abc import Callable

from housebook import games
from housebook.analysis.rng.battery import Battery
from housebook.audit.chain.reader import Chain
from housebook.audit.log.entries import RoundEnded, RoundStarted, table_of
from housebook.audit.log.times import Period, now
from housebook.engine.cards import Cards
from housebook.engine.rules import Rules
from housebook.reports.period import DamageReport
from housebook.reports.scan import PeriodScan, parts_of

# Compliance is checked again and again, so a fair shuffle must almost never fail it.
ALARM = 1e-6


def add_round(battery: Battery, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
    """For each round as it ends. Voids count too, or a choice of what to void would bias the sample."""
    if started.by_hand:  # no seed dealt these cards
        return
    cards: Cards = ()
    for dealt in ended.result.deal:
        cards += dealt.cards
    battery.add(rules.deck, cards, table_of(ended.round), games.opening_plan(rules, len(started.seats)).size)


def sample_chain(chain: Chain, period: Period, progress: Callable[[int, int], None] | None = None) -> Battery:
    """Read without a gap, as a report is: whoever could hide rounds could choose the sample."""
    battery, damage = Battery(), DamageReport()
    for finding in chain.damaged:
        damage.add(finding.code, finding.message)
    scan = PeriodScan(parts_of(chain, period), chain.calendar, period, None, now(), damage)
    for done, (rules, started, ended) in enumerate(scan.rounds(), 1):
        add_round(battery, rules, started, ended)
        if progress and done % 1000 == 0:
            progress(ended.seq, scan.log.head.size)
    damage.require_none("its cards are not judged")
    return battery
