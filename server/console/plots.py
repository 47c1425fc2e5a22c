"""Where things go in the console's small plots, which `earnings.html` draws."""

from itertools import accumulate
from typing import Any, NamedTuple

from housebook.compliance.monitor.earnings import Account
from housebook.compliance.result import Return
from housebook.server.console.wording import amount
from housebook.server.service import Service

_EDGE = 6  # of a plot that is 100 wide and 100 high, so that no line is cut off


class WinPlot(NamedTuple):
    """Sums from the first day, as the points of lines."""

    win: str
    should_earn: list[str]  # two if it is a range, and none if it is not known
    zero: float


class Gauge(NamedTuple):
    """Places along a line that is 100 long."""

    low: float
    high: float
    expected: float
    actual: float


def win_plot(account: Account) -> WinPlot:
    fields = ("win",) if account.whole.unknown else ("win", "least", "most")
    lines = [list(accumulate((getattr(day, it) for day in account.days), initial=0)) for it in fields]
    low, high = min(map(min, lines)), max(map(max, lines))

    def height(amount: float) -> float:
        return round(100 - _EDGE - (100 - 2 * _EDGE) * (amount - low) / (high - low), 1) if high > low else 50

    win, *should = (
        " ".join(f"{100 * at / len(account.days):.1f},{height(it)}" for at, it in enumerate(line))
        for line in lines
    )
    return WinPlot(win, sorted(set(should)), height(0))


def gauge(row: Return) -> Gauge:
    amounts = (*row.band, row.expected, row.returned)
    low, width = min(amounts), (max(amounts) - min(amounts)) or 1
    return Gauge(*(round(_EDGE + (100 - 2 * _EDGE) * (it - low) / width, 1) for it in amounts))


def earnings_values(service: Service) -> dict[str, Any]:
    """What `earnings.html` needs."""
    drawing = {"amount": amount, "win_plot": win_plot, "gauge": gauge}
    return {"overview": service.totals.overview, "catching_up": service.totals.catching_up, **drawing}
