"""Drawing estimates with their limits, one a line."""

from math import ceil, floor, log, log10
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.present.numbers import confidence
from logitkit.present.plots import style
from logitkit.present.wording import rounded_alike, rounded_ratios

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS = 300
MOST_UNSTRIPED = 10
ROW_INCHES = 0.22
# What sets a name in under its heading, and the width of that.
NESTED, NESTED_POINTS = "   ", 8.5
# A ratio beyond this is off the axis, so that one wild estimate does not flatten the others.
LARGEST_LOG = log(1e6)


def draw_forest(
    table: pd.DataFrame,
    *,
    measure: str = "Odds ratio",
    ratios: bool = True,
    level: float = 0.95,
    note: str = "",
) -> "Figure":
    """A line for each row of `table`, which has `odds_ratio` or `estimate`, `lower` and `upper`.

    With a two-level index, the first level is a heading over its rows ("" for none). `ratios`
    go on a log axis about 1, other estimates on a plain one about 0. An arrow stands for a limit
    that is infinite or off the axis.
    """
    require_rows(len(table))
    columns = ["odds_ratio" if "odds_ratio" in table else "estimate", "lower", "upper"]
    values = table[columns].to_numpy(dtype=float)
    names, y = _lines(table.index)
    texts = [_numbers(row, ratios) for row in values]
    header = f"{measure} ({confidence(level)} CI)"
    characters = max(len(name) for name, _ in names) + max(map(len, [*texts, header]))
    figure, axes = style.new_axes(
        max(6.0, 3.4 + style.INCHES_A_CHARACTER * characters), 0.9 + ROW_INCHES * (len(names) + 1)
    )
    _intervals(axes, values, y, ratios)
    axes.set(ylim=(len(names) - 0.3, -0.7), yticks=[])
    axes.set_xlabel(style.literal(measure) + " (log scale)" * ratios)
    axes.spines["left"].set_visible(False)

    if len(names) > MOST_UNSTRIPED:
        _stripes(figure, axes, len(names))
    indent = -6 - _widest(names)
    for line, (name, is_heading) in enumerate(names):
        # Set in by position, since a browser drops the spaces that text in an SVG starts with.
        left = indent + NESTED_POINTS * name.startswith(NESTED)
        weight = "bold" if is_heading else "normal"
        _beside(axes, name.removeprefix(NESTED), 0, line, left, weight=weight)
    for line, text in zip(y, texts, strict=True):
        _beside(axes, text, 1, line, 8)
    _beside(axes, style.literal(header), 1, -1.1, 8, weight="bold")
    style.footnote(figure, note)
    return figure


def require_rows(count: int) -> None:
    if not count:
        raise LogitkitError("There is no estimate to draw. Add a term to the model.")
    if count > MOST_ROWS:
        raise LogitkitError(
            f"A forest plot holds {MOST_ROWS} estimates, not {count:,}. Choose some with terms=."
        )


def _lines(index: pd.Index) -> tuple[list[tuple[str, bool]], Vector]:
    """Each line's name and whether it is a heading, and the line of each row."""
    lines: list[tuple[str, bool]] = []
    positions, last = [], ""
    for key in index:
        heading, name = key if isinstance(key, tuple) else ("", key)
        if heading not in ("", last):
            lines.append((style.short(heading), True))
        last = heading
        positions.append(len(lines))
        lines.append((NESTED * (heading != "") + style.short(name), False))
    return lines, np.array(positions, dtype=float)


def _numbers(row: Vector, ratios: bool) -> str:
    estimate, lower, upper = rounded_ratios(*row) if ratios else rounded_alike(*row)
    if np.isnan(row[1:]).all():
        return "not estimable" if np.isnan(row[0]) else f"{estimate} (no limits)"
    return f"{'undetermined' if np.isnan(row[0]) else estimate} ({lower} to {upper})"


def _widest(names: list[tuple[str, bool]]) -> float:
    """In points. Latin letters stand in for those that the font may lack."""
    from unicodedata import east_asian_width

    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    def width(name: str, is_heading: bool) -> float:
        font = FontProperties(size=style.SMALL, weight="bold" if is_heading else "normal")
        plain = "".join(c if c < "\u0500" else "nM"[east_asian_width(c) in "WF"] for c in name)
        return text_to_path.get_text_width_height_descent(plain.replace(r"\$", "$"), font, False)[0]

    return 1.06 * max(width(*name) for name in sorted(names, key=lambda n: -len(n[0]))[:6])


def _stripes(figure: "Figure", axes: "Axes", count: int) -> None:
    """Across the whole figure, to lead the eye from a name to its numbers."""
    from matplotlib.collections import PolyCollection
    from matplotlib.transforms import blended_transform_factory

    bands = [[(0, y - 0.5), (1, y - 0.5), (1, y + 0.5), (0, y + 0.5)] for y in range(0, count, 2)]
    across = blended_transform_factory(figure.transFigure, axes.transData)
    look: Any = {"color": "#f3f3f3", "linewidth": 0, "clip_on": False, "in_layout": False}
    axes.add_collection(PolyCollection(bands, transform=across, zorder=0, **look), autolim=False)


def _beside(axes: "Axes", text: str, side: int, y: float, points: float, **font: Any) -> None:
    from matplotlib.transforms import offset_copy

    where = offset_copy(axes.get_yaxis_transform(), axes.get_figure(), x=points, units="points")  # type: ignore[arg-type]
    axes.text(side, y, text, transform=where, va="center", fontsize=style.SMALL, **font)


def _intervals(axes: "Axes", values: Matrix, y: Vector, ratios: bool) -> None:
    with np.errstate(divide="ignore"):
        scaled = np.log(values) if ratios else values
    left, right = _reach(scaled, ratios)
    back = np.exp if ratios else np.asarray
    if ratios:
        axes.set_xscale("log")
        axes.minorticks_off()
        ticks = _ratio_ticks(left, right)
        axes.set_xticks(ticks, [f"{tick:,.8g}" for tick in ticks])
    axes.set_xlim(*back([left, right]))
    axes.axvline(float(ratios), color=style.GUIDE, linewidth=0.8, zorder=1)

    colour = style.PALETTE[0]
    estimate, lower, upper = back(np.clip(scaled, left, right)).T
    known = ~np.isnan(lower + upper)
    axes.hlines(y[known], lower[known], upper[known], color=colour, linewidth=1.5)
    marks = (
        ("o", estimate, (left <= scaled[:, 0]) & (scaled[:, 0] <= right)),
        ("<", np.full(len(y), back(left)), (scaled < left).any(axis=1)),
        (">", np.full(len(y), back(right)), (scaled > right).any(axis=1)),
    )
    for marker, x, shown in marks:
        if shown.any():
            axes.plot(x[shown], y[shown], marker, color=colour, markersize=5, clip_on=False)


def _reach(scaled: Matrix, ratios: bool) -> tuple[float, float]:
    """The axis holds no effect, the estimates, and the limits that are not far beyond them."""
    tame = np.abs(scaled) < (LARGEST_LOG if ratios else np.inf)
    estimates = np.append(scaled[tame[:, 0], 0], 0.0)
    widths = np.diff(scaled[tame[:, 1:].all(axis=1), 1:])
    slack = max(
        np.ptp(estimates), 2 * np.median(widths) if widths.size else np.inf, log(100) * ratios
    )
    shown = np.clip(np.append(scaled[tame], 0.0), estimates.min() - slack, estimates.max() + slack)
    span = np.ptp(shown) or 2.0
    ends = -np.inf, np.inf
    # An endless interval gets room to be seen as one.
    room = [0.25 if (scaled == end).any() or not np.ptp(shown) else 0.05 for end in ends]
    inset = 1e-9 * span
    is_cut = (scaled[tame] < shown.min()).any(), (scaled[tame] > shown.max()).any()
    left, right = (inset if cut else share * span for cut, share in zip(is_cut, room, strict=True))
    return shown.min() - left, shown.max() + right


def _ratio_ticks(left: float, right: float) -> list[float]:
    """Round ratios, 1 among them, and few enough not to collide."""
    from matplotlib.ticker import MaxNLocator

    low, high = np.exp([left, right])
    if high / low < 5:
        ticks = list(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
        return sorted({1.0, *(round(tick, 12) for tick in ticks if low <= tick <= high)})
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    for steps in ((1, 2, 5), (1, 3), (1,)):
        ticks = [s * 10.0**p for p in powers for s in steps if low <= s * 10.0**p <= high]
        if len(ticks) <= 6:
            return ticks
    stride = ceil(len(ticks) / 5)
    return [tick for tick in ticks if round(log10(tick)) % stride == 0]
