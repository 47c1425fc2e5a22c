"""The cards that a log's rounds dealt, put to the tests of the shuffle."""

from collections.abc import Callable

from housebook.analysis.rng.battery import Battery
from housebook.audit.entries import RoundEnded, RoundStarted, table_of
from housebook.audit.log import Log
from housebook.audit.times import Period, now
from housebook.compliance.reports.reading import Follower, Reading
from housebook.compliance.reports.stretch import Flaws
from housebook.engine.cards import Cards
from housebook.engine.errors import Damage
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
    """Read without a gap, as a report is: whoever could hide rounds could choose the sample."""
    battery, flaws = Battery(), Flaws()

    class Sampler(Follower):
        rounds = 0

        def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
            if period.holds(ended.time):
                add_round(battery, rules, ended)
            self.rounds += 1
            if progress and self.rounds % 1000 == 0:
                progress(ended.seq, log.head.size)

    reading = Reading(log, log.calendar, period, None, now(), flaws)
    reading.run([Sampler(reading)])
    if found := flaws.found():
        code, place = found[0].code, "" if found[0].seq is None else f" at entry {found[0].seq}"
        message = f"The log is damaged ({code}{place}), so its cards are not judged. Run `housebook verify`."
        raise Damage(code, message)
    return battery
