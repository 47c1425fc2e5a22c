"""The cards that a log's rounds dealt, put to the tests of the shuffle."""

from collections.abc import Callable

from housebook.analysis.rng.battery import Battery
from housebook.audit.entries import RoundEnded, table_of
from housebook.audit.log import Log
from housebook.audit.records import rounds_ended
from housebook.audit.times import Period
from housebook.engine.cards import Cards
from housebook.engine.rules import Rules

# Compliance is checked again and again, so a fair shuffle must almost never fail it.
ALARM = 1e-6


def add_round(battery: Battery, rules: Rules, ended: RoundEnded) -> None:
    """For each round as it ends. Voids count too, or a choice of what to void would bias the sample."""
    cards: Cards = ()
    for dealt in ended.result.deal:
        cards += dealt.cards
    battery.add(rules.deck, cards, table_of(ended.round))


def sample_log(log: Log, period: Period, progress: Callable[[int, int], None] | None = None) -> Battery:
    battery = Battery()
    for done, (rules, _, ended) in enumerate(rounds_ended(log, period), 1):
        add_round(battery, rules, ended)
        if progress and done % 1000 == 0:
            progress(ended.seq, log.head.size)
    return battery
