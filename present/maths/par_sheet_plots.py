"""The plots of a PAR sheet."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from housebook.analysis.study import Study
from housebook.engine.side_bets import JACKPOT
from housebook.present import charts
from housebook.present.charts import ACCENT, INK, TINT
from housebook.present.maths.analysis import ROUNDS, Z_95, line_name


class Plot(NamedTuple):
    svg: Markup
    caption: str


def plots(study: Study) -> dict[str, Plot]:
    """By the key of the section that each belongs to."""
    wanted: dict[str, tuple[Callable[[Study], Figure | None], str]] = {
        "results": (_returns, "Each result's part of the return per unit wagered."),
        "volatility": (_funnel, "The house edge, and the range of the house's win 19 times in 20."),
        "cap": (_cap, "The house edge at each Ante of the table above."),
        JACKPOT: (_meter, "The jackpot bet's return as the meter grows, and where it breaks even."),
    }
    return {
        key: Plot(charts.svg(figure, caption), caption)
        for key, (draw, caption) in wanted.items()
        if (figure := draw(study))
    }


def _returns(study: Study) -> Figure:
    returned: defaultdict[str, float] = defaultdict(float)
    for line in reversed(study.lines):
        if line.returned or line.outcome not in ("fold", "lose"):
            returned[line_name(line)] += float(line.returned)
    figure, plot = charts.axes(height=0.6 + 0.18 * len(returned))
    shares = list(returned.values())
    bars = plot.barh(list(returned), shares, color=ACCENT, height=0.65)
    plot.bar_label(bars, [f"{share:.3%}" for share in shares], padding=3, fontsize=8, color=INK)
    plot.margins(x=0.1, y=0.02)
    plot.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    plot.grid(axis="y", visible=False)
    return figure


def _funnel(study: Study) -> Figure:
    figure, plot = charts.axes(height=2.2)
    rounds = [round(ROUNDS[0] * (ROUNDS[-1] / ROUNDS[0]) ** (step / 40)) for step in range(41)]
    lows, highs = zip(*(study.hold_range(count, Z_95) for count in rounds), strict=True)
    plot.fill_between(rounds, lows, highs, color=TINT, linewidth=0)
    plot.axhline(study.edge.value, color=ACCENT)
    plot.axhline(0, color=INK, linewidth=0.8, linestyle="--")
    plot.set(xscale="log", xlim=(ROUNDS[0], ROUNDS[-1]), xlabel="Rounds", ylabel="House win per Ante")
    plot.set_xticks(ROUNDS, [f"{count:,}" for count in ROUNDS])
    plot.xaxis.set_minor_locator(NullLocator())
    plot.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _cap(study: Study) -> Figure | None:
    costs, currency = study.cap_costs, study.rules.currency
    if len(costs) < 2 or not any(cost.cost for cost in costs):
        return None
    figure, plot = charts.axes(height=2.0)
    antes = [cost.ante / 10**currency.decimals for cost in costs]
    plot.plot(antes, [float(cost.house_edge) for cost in costs], color=ACCENT, marker="o", markersize=4)
    plot.set(xlabel=f"Ante, {currency.code}", ylabel="House edge")
    plot.xaxis.set_major_formatter("{x:,.10g}")
    plot.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _meter(study: Study) -> Figure | None:
    meter, currency = next((bet.meter for bet in study.side_bets if bet.meter), None), study.rules.currency
    if meter is None or not (even := meter.break_even):
        return None
    figure, plot = charts.axes(height=2.0)
    unit, (amounts, returns) = 10**currency.decimals, zip(*meter.returns, strict=True)
    plot.plot([amount / unit for amount in amounts], returns, color=ACCENT)
    plot.axhline(1, color=INK, linewidth=0.8, linestyle="--")
    plot.plot(even / unit, 1, color=ACCENT, marker="o")
    plot.annotate(
        currency.labelled(even), (even / unit, 1), (4, -13), textcoords="offset points", fontsize=9, color=INK
    )
    plot.set(xlabel=f"Meter, {currency.code}", ylabel="Return per stake")
    plot.xaxis.set_major_formatter("{x:,.10g}")
    plot.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
