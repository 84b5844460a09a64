"""Drawing how badly each row is fitted, and how much it moves the fit."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers, Vector
from logitkit.present.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# A cell of this grid is narrower than a dot, so one dot can stand for all the rows in it.
CELLS = 160
MOST_VECTOR_POINTS = 200
PANELS = (
    ("p", "Predicted probability", "std_deviance", "Standardised deviance residual"),
    ("p", "Predicted probability", "leverage", "Leverage"),
    ("leverage", "Leverage", "difchisq", "Fall in χ² without the row"),
    ("row", "Position in the data", "c", "Shift of the estimates, C"),
)


def draw_influence(
    table: pd.DataFrame, *, names: tuple[str, str], labels: int = 3, note: str = ""
) -> "Figure":
    """Four panels from columns of `influence()`, with the `labels` rows of largest `c` named.

    `names` are for rows whose residual is negative, and positive.
    """
    figure = style.new_figure(7.2, 5.6)
    columns = {name: table[name].to_numpy() for name in {*(panel[2] for panel in PANELS), "p"}}
    columns["row"] = np.arange(len(table), dtype=float)
    is_above = (table["pearson"].to_numpy() > 0) | (
        (columns["p"] == 1) & (columns["difchisq"] == 0)
    )
    c = np.nan_to_num(columns["c"], nan=0.0)
    worst = np.argpartition(-c, min(labels, len(c) - 1))[:labels]
    worst = worst[np.argsort(-c[worst])][: np.count_nonzero(c)]
    panels = figure.subplots(2, 2).ravel()
    for axes, (across, xlabel, up, ylabel) in zip(panels, PANELS, strict=True):
        x, y = columns[across], columns[up]
        shown = distinct_dots(x, y, is_above)
        for side in (0, 1):
            rows = shown[is_above[shown] == side]
            style.styled(axes).plot(
                *(x[rows], y[rows], "o^"[side]),
                color=style.PALETTE[side],
                markersize=3.2,
                markeredgewidth=0,
                alpha=0.7,
                rasterized=len(shown) > MOST_VECTOR_POINTS,
            )
        _name(axes, x[worst], y[worst], table.index[worst])
        axes.locator_params(nbins=4)
        axes.set_xlabel(xlabel, size=style.SMALL)
        axes.set_ylabel(ylabel, size=style.SMALL)
    panels[-1].xaxis.set_major_formatter("{x:,.0f}")
    panels[-1].locator_params(axis="x", nbins=3, integer=True)
    place = {"loc": "outside upper left", "ncols": 2, "markerscale": 1.8}
    style.legend(figure, panels[0].lines[:2], names, **place)
    named = "The rows with the largest C carry their index labels. " * bool(len(worst))
    style.footnote(figure, named + note)
    return figure


def distinct_dots(x: Vector, y: Vector, side: Vector) -> Integers:
    """One row of each side from each cell that has any, so that no outlier is lost."""
    rows = np.flatnonzero(np.isfinite(x + y))
    if len(rows) <= MOST_VECTOR_POINTS:
        return rows
    if len(rows) < len(x):
        x, y, side = x[rows], y[rows], side[rows]
    cell = side.astype(np.int32)
    for values in (x, y):
        scale = (CELLS - 1) / (np.ptp(values) or 1.0)
        cell = cell * CELLS + ((values - values.min()) * scale).astype(np.int32)
    occupant = np.full(2 * CELLS**2, -1)
    occupant[cell] = rows
    return occupant[occupant >= 0]


def _name(axes: "Axes", x: Vector, y: Vector, names: pd.Index) -> None:
    """A name that would fall on an earlier one is left out."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    taken: list[tuple[float, float]] = []
    for name, *point in zip(names, x, y, strict=True):
        u, v = (point[0] - left) / (right - left), (point[1] - bottom) / (top - bottom)
        if np.isfinite(u + v) and all(abs(u - a) > 0.15 or abs(v - b) > 0.06 for a, b in taken):
            taken.append((u, v))
            axes.annotate(
                style.short(name, 16),
                (point[0], point[1]),
                (-4 if u > 0.7 else 4, 0),
                textcoords="offset points",
                ha="right" if u > 0.7 else "left",
                va="center",
                size=style.SMALL - 1,
                in_layout=False,
                bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
            )
