"""The plots of an ordinal or a nominal fit."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_level
from logitkit.base.words import label, quote, suggestion
from logitkit.estimate.multilevel import MultilevelModel, OrdinalModel
from logitkit.present.numbers import confidence
from logitkit.present.plots import estimates, style
from logitkit.present.plots.curves import MOST_SERIES, draw_effect
from logitkit.present.plots.effect import averaging_note, effect_grid, with_few_rows
from logitkit.present.plots.kinds import Kinds, draw_kind
from logitkit.present.plots.trio import draw_trio
from logitkit.stats.effects import margins
from logitkit.stats.level_fit import Scored, confusion_matrix
from logitkit.stats.proportional_odds import testable_terms, threshold_slopes
from logitkit.stats.r2 import r2

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Kind: TypeAlias = Literal["forest", "effect", "confusion", "profile", "r2", "proportional_odds"]

MOST_PANELS = 24
PANELS_ACROSS = 3


def plot(fit: MultilevelModel, kind: Kind = "forest", *args: Any, **options: Any) -> "Figure":
    """A matplotlib figure. Save it with `.savefig("name.pdf")`; a notebook shows it.

    - `"forest"`: odds ratios with their limits. Takes `terms`, `units`, `ci` and `level`.
    - `"effect", "age"`: each level's mean probability along a variable. Takes `at` and `level`.
    - `"proportional_odds"`: an ordinal fit's slopes beside those of a binary fit at each
      threshold. Takes `terms` and `level`.
    - `"confusion"`: the most probable level against the observed one.
    - `"profile", "age"`: the profile likelihood of the coefficients named. Takes `level`.
    - `"r2"`: the R² trio.
    """
    kinds = {**KINDS, "proportional_odds": _slopes} if isinstance(fit, OrdinalModel) else KINDS
    return draw_kind(kinds, fit, kind, args, options)


def require_few_levels(fit: Scored) -> None:
    response = fit.spec.response if isinstance(fit, MultilevelModel) else fit.response
    if len(response.levels) > MOST_SERIES:
        raise LogitkitError(
            f"{quote(response.name)} has {len(response.levels):,} levels, and a picture or a "
            f"page can tell {MOST_SERIES} apart. Merge levels, or use the fit's tables."
        )


def _effect(
    fit: MultilevelModel,
    variable: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
) -> "Figure":
    check_level(level)
    require_few_levels(fit)
    grid = effect_grid(fit, variable, None, at)
    table, across = margins(with_few_rows(fit, grid), at=grid.at, level=level), grid.at[grid.name]
    if table["estimate"].isna().all():
        raise LogitkitError(
            f"The data do not determine the mean probabilities at any value of {quote(grid.name)}, "
            "since some columns depend on others. Simplify the model."
        )
    size = len(across)
    series = {
        outcome: table.iloc[j * size : (j + 1) * size].set_axis(across)
        for j, outcome in enumerate(fit.levels)
    }
    return draw_effect(
        series,
        variable=grid.name,
        outcome="Probability",
        by=fit.spec.response.name,
        points=grid.points,
        note=f"{averaging_note(fit, grid)}Limits are {confidence(level)}.",
    )


def confusion(fit: Scored) -> "Figure":
    require_few_levels(fit)
    table = confusion_matrix(fit)
    counts, names = table.to_numpy(dtype=float), [style.short(v, 24) for v in table.index]
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts / np.where(totals > 0, totals, 1)
    figure, axes = style.new_axes(3.2 + 0.45 * len(names), 2.4 + 0.36 * len(names))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{count:,.0f}", ha="center", va="center", size=8, color=colour)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Most probable level", ylabel="Observed level")
    style.footnote(figure, "Shading is the share of the observed level's rows.")
    return figure


def _slopes(
    fit: OrdinalModel, *, terms: Sequence[str] | str | None = None, level: float = 0.95
) -> "Figure":
    """A panel for each proportional slope, with a line for each threshold."""
    require_few_levels(fit)
    known = {term.name: term for term in testable_terms(fit)}
    wanted = list(known if terms is None else [terms] if isinstance(terms, str) else terms)
    for name in wanted:
        if name not in known:
            hint = suggestion(str(name), known, "proportional terms")
            raise LogitkitError(f"The model has no proportional term {quote(name)}. {hint}")
    rows = np.sort(fit.slopes(*(known[name] for name in dict.fromkeys(wanted))))
    if not 0 < len(rows) <= MOST_PANELS:
        raise LogitkitError(
            f"A plot holds 1 to {MOST_PANELS} slopes, not {len(rows):,}. Choose some with terms=."
        )
    separate, across = threshold_slopes(fit, level=level), min(len(rows), PANELS_ACROSS)
    down, lines = ceil(len(rows) / across), range(len(fit.thresholds))
    figure = style.new_figure(2.0 + 1.9 * across, 0.3 + down * (0.75 + 0.2 * len(lines)))
    for j, row in enumerate(rows):
        axes = style.styled(figure.add_subplot(down, across, j + 1))
        _panel(axes, separate.loc[fit.names[row]], float(fit.estimates.values[row]))
        axes.set_title(style.short(fit.names[row], 30), size=style.SMALL)
        names = [style.short(f"above {label(low)}", 30) for low in fit.levels[:-1]]
        axes.set_yticks(lines, names if j % across == 0 else [""] * len(lines))
        axes.set_ylim(len(lines) - 0.5, -0.5)
    note = (
        f"Points: the slope in a separate binary fit at each threshold, with {confidence(level)} "
        "limits. Line: the one slope of this model. Dashes: 0."
    )
    is_gap = not np.isfinite(separate.loc[fit.names[rows], "estimate"]).all()
    style.footnote(figure, note + " A gap is a separated fit." * is_gap)
    return figure


def _panel(axes: "Axes", separate: pd.DataFrame, common: float) -> None:
    lines, colour = np.arange(len(separate)), style.PALETTE[0]
    axes.hlines(lines, separate["lower"], separate["upper"], color=colour, linewidth=1.5)
    axes.plot(separate["estimate"], lines, "o", color=colour, markersize=4)
    axes.axvline(0, color=style.GUIDE, linewidth=0.8, linestyle="--", zorder=1)
    if np.isfinite(common):
        axes.axvline(common, color=style.PALETTE[1], linewidth=1.2, zorder=1)
    axes.locator_params(axis="x", nbins=3)


def _trio(fit: MultilevelModel) -> "Figure":
    return draw_trio(r2(fit), note=f"For the {len(fit.levels):,} levels together.")


KINDS: Kinds = {
    "forest": estimates.forest,
    "effect": _effect,
    "confusion": confusion,
    "profile": estimates.profile,
    "r2": _trio,
}
