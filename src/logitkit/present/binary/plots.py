"""The plots of a binary fit."""

from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.words import quote
from logitkit.estimate.model import BinaryModel
from logitkit.present.plots import estimates, evaluation
from logitkit.present.plots.building import plot_dominance, plot_validation
from logitkit.present.plots.effect import effect
from logitkit.present.plots.influence import draw_influence
from logitkit.present.plots.kinds import Kinds, draw_kind
from logitkit.present.plots.trio import draw_trio
from logitkit.stats.dominance import dominance
from logitkit.stats.influence import brief_influence
from logitkit.stats.r2 import base_rate, r2
from logitkit.stats.validation import validate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Kind: TypeAlias = Literal[
    "forest",
    "effect",
    "roc",
    "calibration",
    "discrimination",
    "cutoff",
    "influence",
    "profile",
    "r2",
    "validation",
    "dominance",
]


def plot(fit: BinaryModel, kind: Kind = "forest", *args: Any, **options: Any) -> "Figure":
    """A matplotlib figure. Save it with `.savefig("name.pdf")`; a notebook shows it.

    - `"forest"`: odds ratios with their limits. Takes `terms`, `units`, `ci` and `level`.
    - `"effect", "age"`: the mean probability along a variable. Takes `by`, `at` and `level`.
    - `"roc"`: the ROC curve and its area. Takes `level`.
    - `"calibration"`: observed against predicted rates. Takes `groups` and `level`.
    - `"discrimination"`: Tjur's two histograms of fitted probabilities.
    - `"cutoff"`: sensitivity and specificity at every cutoff.
    - `"influence"`: residuals, leverage and influence. Takes `labels`, how many rows to name.
    - `"profile", "age"`: the profile likelihood of the coefficients named. Takes `level`.
    - `"r2"`: the R² trio.
    - `"validation"`, `"dominance"`: the result of `validate()` or `dominance()`. For other than
      their default options, pass that result: `plot("validation", fit.validate(500))`.

    >>> import logitkit as lk
    >>> fit = lk.logistic("vote ~ age + ideology", lk.example(), event="Dole")
    >>> fit.plot("effect", "age", by="ideology").axes[0].get_xlabel()
    'age'
    """
    return draw_kind(KINDS, fit, kind, args, options)


def _influence(fit: BinaryModel, *, labels: int = 3) -> "Figure":
    return influence_plot(fit, brief_influence(fit)[0], labels=labels)


def influence_plot(fit: BinaryModel, table: pd.DataFrame, *, labels: int = 3) -> "Figure":
    """From the fit's `influence` table, for a caller that has it already."""
    if fit.solution.limit is not None and fit.solution.limit.is_complete:
        raise LogitkitError(
            "Under complete separation every row is fitted exactly, so none has a residual or "
            'influence. Fit with method="firth".'
        )
    if not isinstance(labels, Integral) or not 0 <= labels <= 100:
        raise LogitkitError(f"labels cannot be {quote(labels)}. Give a count from 0 to 100.")
    names = evaluation.outcome_names(fit, ("Fewer events than fitted", "More events than fitted"))
    note = "Perfectly predicted rows have no residual." * (fit.solution.limit is not None)
    return draw_influence(table, names=names, labels=labels, note=note)


def _trio(fit: BinaryModel) -> "Figure":
    return draw_trio(r2(fit), base_rate=base_rate(fit))


def _validation(fit: BinaryModel, table: pd.DataFrame | None = None) -> "Figure":
    return plot_validation(validate(fit) if table is None else table)


def _dominance(fit: BinaryModel, table: pd.DataFrame | None = None) -> "Figure":
    return plot_dominance(dominance(fit) if table is None else table)


KINDS: Kinds = {
    "forest": estimates.forest,
    "effect": effect,
    **evaluation.KINDS,
    "influence": _influence,
    "profile": estimates.profile,
    "r2": _trio,
    "validation": _validation,
    "dominance": _dominance,
}
