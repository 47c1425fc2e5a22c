"""Plots as SVG that goes straight into a page."""

import io
import re
import threading

import matplotlib
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, MUTED, RULE, ACCENT, TINT = "#1b1f23", "#57606a", "#d0d7de", "#14532d", "#cfe5d6"

_SAVING = threading.Lock()  # matplotlib's settings are global
_GROUP_ID = re.compile(r'<g id="[^"]*"')


def axes(width: float = 7.5, height: float = 2.6) -> tuple[Figure, Axes]:
    """An empty plot in the pages' colours. The size is in inches. It needs no display and no closing."""
    figure = Figure(figsize=(width, height), layout="constrained")
    plot = figure.add_subplot()
    plot.spines[["top", "right"]].set_visible(False)
    plot.spines[["left", "bottom"]].set_color(MUTED)
    plot.tick_params(colors=MUTED, labelcolor=INK, labelsize=9)
    for axis in (plot.xaxis, plot.yaxis):
        axis.label.set(fontsize=9, color=MUTED)
    plot.grid(color=RULE, linewidth=0.5)
    plot.set_axisbelow(True)
    return figure, plot


def svg(figure: Figure, label: str = "") -> Markup:
    """The same plot gives the same text. `label` is what a screen reader says for it."""
    file = io.StringIO()
    with _SAVING, matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": f"housebook {label}"}):
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # Every plot numbers its groups from 1, and a page may use an id only once.
    body = _GROUP_ID.sub("<g", file.getvalue().partition("<svg")[2])
    return Markup(f'<svg role="img" aria-label="{escape(label)}"{body}')
