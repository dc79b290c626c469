"""Matplotlib charts as inline SVG, in the colours of the page around them."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from cycler import cycler
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Matplotlib knows no CSS variables, so it draws in these stand-ins, which are swapped afterwards.
INK, MUTED, RULE = "#010101", "#010102", "#010103"
SERIES = [f"#01020{index}" for index in range(6)]
_VARIABLES = {INK: "ink", MUTED: "muted", RULE: "rule"} | {
    colour: f"series-{index}" for index, colour in enumerate(SERIES)
}
_STAND_IN = re.compile("|".join(_VARIABLES))

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "axes.grid": True,
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "svg.fonttype": "none",  # Text stays text, in the browser's fonts.
    "text.color": INK,
    "text.parse_math": False,  # A label may be anyone's text, dollar signs and all.
    "text.usetex": False,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.color": RULE,
    "ytick.labelcolor": MUTED,
}


def chart(
    description: str, draw: Callable[[Axes], object], *, width: float = 4.8, height: float = 3.2
) -> Markup:
    """The SVG of what `draw` puts on some axes. Screen readers get the description.

    The size is in inches, and the default stays legible on a phone. Logarithmic axes need a plain
    formatter such as "{x:g}", because Matplotlib's own writes mathtext.
    """
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": description}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width, height), layout="constrained")
        draw(figure.subplots())
        drawing = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(drawing, format="svg", transparent=True, metadata=no_metadata)
    svg = drawing.getvalue().partition("<svg ")[2]
    # Matplotlib's style sheet would apply to the whole page, and its group names repeat.
    svg = re.sub(r"<style.*?</style>", "", svg, count=1)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(r"<[^>]+>", lambda tag: _STAND_IN.sub(_variable, tag[0]), svg)
    return Markup(f'<svg class="chart" role="img" aria-label="{escape(description)}" {svg}')


def _variable(stand_in: re.Match[str]) -> str:
    return f"var(--{_VARIABLES[stand_in[0]]})"
