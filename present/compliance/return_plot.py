"""The return monitor's plot: one game's running return, and each of its tables and stakes."""

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from housebook.compliance.result import Return
from housebook.present import charts
from housebook.present.charts import ACCENT, INK, TINT

MAX_GROUPS_DRAWN = 14  # alerts first, then the busiest; the table beside the plot has them all

_ALERT = "#b91c1c"
_SKIPPED = 0.05  # of the rounds: the first few swing so far that they would flatten the rest


def plot(rows: list[Return]) -> Markup:
    """`rows` are those of one game under one rules version, all of its play being the first."""
    groups = _groups([row for row in rows if row.status != "too_few"])
    label = f"{rows[0].title}: actual minus expected return, by table and stake"
    return running_plot(rows[0], narrow=False) + charts.svg(groups, label)


def running_plot(whole: Return, narrow: bool) -> Markup:
    """The first of those alone. A `narrow` one is drawn for a phone, so that its words need not shrink."""
    return charts.svg(_running(whole, narrow), f"{whole.title}: actual and expected return, round by round")


def _running(whole: Return, narrow: bool) -> Figure:
    figure, axes = charts.axes(3.3, 2.6) if narrow else charts.axes(height=2.3)
    trail = np.array(
        [point for point in whole.trail if point.wagered and point.rounds >= _SKIPPED * whole.rounds]
    )
    rounds, wagered, paid, expected, variance = trail.T
    # The band is worked out for the whole period, and drawn back in proportion to the volatility so far.
    scale = np.sqrt(variance / variance[-1]) if variance[-1] else 1
    low, high = (1 + (expected + (limit - whole.expected) * scale) / wagered for limit in whole.band)
    colour = _colour(whole)
    axes.fill_between(rounds, low.clip(0), high, color=TINT, linewidth=0, label="Band")
    axes.plot(rounds, 1 + expected / wagered, color=ACCENT, linewidth=1, linestyle="--", label="Expected")
    axes.plot(rounds, 1 + paid / wagered, color=colour, linewidth=1.3, label="Actual")
    axes.plot(rounds[-1], whole.returned / whole.wagered, "o", color=colour, markersize=4, clip_on=False)
    axes.set(xlabel="Rounds", ylabel="Return per unit wagered", xlim=(0, rounds[-1]))
    axes.xaxis.set(major_locator=MaxNLocator(3 if narrow else 10, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper right", ncols=3, frameon=False, fontsize=9, columnspacing=1)
    return figure


def _groups(rows: list[Return]) -> Figure:
    first = sorted(rows, key=lambda row: (not row.whole, row.status == "within", -row.rounds))
    drawn = [row for row in rows if row in first[:MAX_GROUPS_DRAWN]]
    figure, axes = charts.axes(height=0.6 + 0.2 * len(drawn))
    axes.use_sticky_edges = False
    for place, row in enumerate(drawn):
        _bar(axes, place, row)
    axes.axvline(0, color=ACCENT, linewidth=1, linestyle="--")
    axes.set_yticks(range(len(drawn)), [row.part for row in drawn])
    axes.set(xlabel="Actual minus expected, in percentage points", ylim=(len(drawn) - 0.5, -0.5))
    axes.grid(False, axis="y")
    return figure


def _bar(axes: Axes, place: int, row: Return) -> None:
    actual, low, high = (100 * (amount - row.expected) / row.wagered for amount in (row.returned, *row.band))
    axes.barh(place, high - low, left=low, height=0.6, color=TINT)
    axes.plot(actual, place, "o" if row.status == "within" else "D", color=_colour(row), markersize=4)


def _colour(row: Return) -> str:
    return _ALERT if row.status in ("high", "low") else INK
