"""A meter counts in its currency's smallest unit, so all the rules that feed it need the same decimals.

Release 1.0 took decimals from a library, whose versions differ. A log may therefore hold a meter in
other decimals than a rule file gives today. This binds the writer alone, so that such a log still verifies.
"""

from housebook.audit.controls.state import meter_key
from housebook.audit.log.entries import RoundStarted
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules
from housebook.engine.side_bets import JACKPOT
from housebook.floor.journal import Journal


class MeterDecimals:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._agreed: set[tuple[str, int]] = set()

    def require(self, rules: Rules) -> None:
        key, currency = meter_key(rules), rules.currency
        if key is None or (key, currency.decimals) in self._agreed:
            return
        if (held := self._other_decimals(key, currency.decimals)) is not None:
            raise Refusal(
                "meter_decimals",
                f"The meter {key.partition('/')[0]} counts {currency.code} with {held} decimals, and these "
                f"rules with {currency.decimals}, which would change what it holds. Name another meter.",
            )
        if key in self._journal.state.meters:
            self._agreed.add((key, currency.decimals))

    def _other_decimals(self, key: str, decimals: int) -> int | None:
        """Those of the last jackpot bet on the meter, or else those that it was carried over with."""
        stored = self._journal.state.rules
        feeding = {digest: it.currency.decimals for digest, it in stored.items() if meter_key(it) == key}
        if set(feeding.values()) <= {decimals}:
            return None
        log = self._journal.store.log()
        query = (
            f"kind = 'round.started' AND json_extract(entry, '$.rules') IN ({', '.join('?' * len(feeding))})"
        )
        for entry in log.select(query, list(feeding), "seq DESC"):
            if isinstance(entry, RoundStarted) and any(JACKPOT in seat.side_bets for seat in entry.seats):
                return None if feeding[entry.rules] == decimals else feeding[entry.rules]
        if log.carried and key in (carried := log.carried.carried).meters:
            tenures = [table.tenure for table in carried.tables.values()]
            played = {feeding[it] for one in tenures for it in (one.rules, one.replaced) if it in feeding}
            return min(played - {decimals}, default=None)
        return None
