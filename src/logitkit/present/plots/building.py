"""Plots of a validation, of the terms' contributions and of a selection's path."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.estimate.model import Model
from logitkit.present.inference import R2_NAMES
from logitkit.present.numbers import confidence, percent, share
from logitkit.present.plots import style
from logitkit.present.plots.trio import draw_trio
from logitkit.present.sections import TRIO_NAMES
from logitkit.stats.r2 import TRIO
from logitkit.stats.selection import Selected

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_BARS = 40
MOST_NAMED_STEPS = 60


def plot_validation(table: pd.DataFrame) -> "Figure":
    """The trio, corrected for optimism, with its limits. `table` is from `validate`."""
    _require_kind(table, "validation", "validate")
    if not set(TRIO) <= set(table.index):
        raise LogitkitError('This plot needs "mcfadden", "ols" and "tjur" among the measures.')
    return draw_trio(
        table["corrected"],
        lower=table["lower"],
        upper=table["upper"],
        apparent=table["apparent"],
        base_rate=table.attrs["base_rate"],
        note=f"Lines are {confidence(table.attrs['level'])} confidence intervals.",
    )


def plot_dominance(table: pd.DataFrame) -> "Figure":
    """Each term's contribution, the largest first. `table` is from `dominance`."""
    _require_kind(table, "dominance", "dominance")
    shown = table.sort_values("contribution", ascending=False, kind="stable")[:MOST_BARS]
    figure, axes = style.new_axes(6.0, 0.9 + 0.28 * len(shown))
    y, values, se = np.arange(len(shown)), shown["contribution"], shown["se"]
    axes.barh(y, values, height=0.65, color=style.PALETTE[0])
    notes = []
    if table.attrs["orders"]:
        axes.hlines(y, values - 2 * se, values + 2 * se, color="black", linewidth=1.2)
        notes.append("Lines span two standard errors of sampling the orders of entry.")
    if len(table) > len(shown):
        notes.append(f"The largest {len(shown)} of {len(table):,} terms.")
    edge = axes.get_yaxis_transform()
    for line, (value, part) in enumerate(zip(values, shown["share"], strict=True)):
        text = f"{share(value)} ({percent(part)})"
        axes.text(1.02, line, text, transform=edge, va="center", size=style.SMALL)
    axes.set_yticks(y, [style.short(name, 32) for name in shown.index])
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.set_xlabel(f"Contribution to the {R2_NAMES[table.attrs['measure']]} R²")
    style.footnote(figure, " ".join(notes))
    return figure


def plot_selection(selection: Selected[Model]) -> "Figure":
    """The trio after each step, beside the criterion where one decided the steps."""
    path, criterion = selection.path, selection.rule.criterion
    figure = style.new_figure(6.5, 1.3 + 0.28 * min(len(path), MOST_NAMED_STEPS))
    widths = [3] if criterion == "p" else [3, 2]
    grid = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, squeeze=False)
    trio, *others = map(style.styled, grid[0])
    lines = [
        trio.plot(path[name], path.index, marker=marker, linestyle=dashes, markersize=4)[0]
        for name, marker, dashes in zip(TRIO, style.MARKERS, style.DASHES, strict=False)
    ]
    names = list(TRIO_NAMES.values())
    style.legend(trio, lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    trio.set_xlabel("R²")
    trio.set_xlim(min(path[list(TRIO)].min().min(), 0) - 0.005, None)
    for axes in others:
        axes.plot(path[criterion], path.index, "o-", color="black", markersize=4)
        axes.set_xlabel(criterion.upper())
        axes.locator_params(axis="x", nbins=3)
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.tick_params(axis="y", length=0)
    if len(path) <= MOST_NAMED_STEPS:
        signs = path["action"].map({"start": "start", "enter": "+ ", "remove": "− "})
        trio.set_yticks(path.index, [style.short(text, 32) for text in signs + path["term"]])
        trio.tick_params(axis="y", length=0)
    else:
        trio.set_ylabel("Step")
    trio.set_ylim(len(path) - 0.5, -0.5)
    style.footnote(figure, "These are apparent values: selection makes them optimistic.")
    return figure


def _require_kind(table: object, kind: str, method: str) -> None:
    if not isinstance(table, pd.DataFrame) or table.attrs.get("kind") != kind:
        raise LogitkitError(f"This needs the table that {method}() returns.")
