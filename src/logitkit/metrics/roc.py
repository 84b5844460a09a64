"""The ROC curve, the area under it, and DeLong's variance of that area."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.distributions import critical_z, normal_p
from logitkit.metrics.predictions import Predictions
from logitkit.metrics.tally import Tally


@dataclass(frozen=True, eq=False, repr=False)
class Roc:
    auc: float
    se: float
    lower: float
    upper: float
    level: float
    best_cutoff: float
    """The cutoff with the largest sensitivity + specificity; the highest, if several tie."""
    table: pd.DataFrame
    """`cutoff`, `sensitivity` and `specificity`, from inf down through every distinct p."""

    def __repr__(self) -> str:
        shown = ("auc", "se", "lower", "upper", "level", "best_cutoff")
        return f"Roc({', '.join(f'{name}={getattr(self, name):.4g}' for name in shown)})"


def roc_curve(rows: Predictions, level: float) -> Roc:
    z, tally = critical_z(level), rows.tally
    table = _curve(tally)
    cutoff, sensitivity, specificity = table
    cutoff[1:] = tally.p[::-1]
    total = sensitivity[1:] + specificity[1:]
    best = float(cutoff[1 + np.argmax(total >= total.max() - 1e-14)])
    auc, as_event, as_other = _placements(tally, table)
    if rows.dependence:
        at = tally.locate(rows.score)
        se = _clustered_se(rows, as_event[at], as_other[at])
    else:
        se = _delong_se(tally.events, tally.others, as_event, as_other)
    lower, upper = np.clip([auc - z * se, auc + z * se], 0, 1).tolist()
    frame = pd.DataFrame(table.T, columns=["cutoff", "sensitivity", "specificity"], copy=False)
    return Roc(auc, se, lower, upper, level, best, frame)


def auc_difference(first: Predictions, second: Predictions) -> pd.Series:
    """The paired test, for two sets of scores of the same rows."""
    difference, gaps = 0.0, np.zeros((2, len(first.score)))
    for sign, rows in ((1, first), (-1, second)):
        auc, *placements = _placements(rows.tally, _curve(rows.tally))
        difference += sign * auc
        gaps += sign * np.take(placements, rows.tally.locate(rows.score), axis=1)
    if dependent := [rows for rows in (first, second) if rows.dependence]:
        se = _clustered_se(dependent[0], *gaps)
    else:
        se = _delong_se(first.events, first.others, *gaps)
    z = difference / se if se > 0 else np.nan
    return pd.Series({"difference": difference, "se": se, "z": z, "p": normal_p(z)}, name="auc")


def _curve(tally: Tally) -> Matrix:
    """Room for the cutoffs, then the sensitivities and specificities, from the top score down."""
    table = np.empty((3, len(tally.score) + 1))
    table[:, 0] = np.inf, 0, 0
    for share, counts in ((table[1], tally.events), (table[2], tally.others)):
        np.cumsum(counts[::-1], out=share[1:])
        share /= share[-1]
    np.subtract(1, table[2], out=table[2])
    return table


def _placements(tally: Tally, curve: Matrix) -> tuple[float, Vector, Vector]:
    """The area; and at each score, the share of its pairs that a trial wins, less the area.

    That share is the curve's specificity for an event, and its sensitivity for a non-event,
    halfway through the score's ties.
    """
    middles = curve[1:, :0:-1] + curve[1:, -2::-1]
    middles /= 2
    auc = min(float(tally.events @ middles[1] / tally.events.sum()), 1.0)
    middles -= auc
    return auc, middles[1], middles[0]


def _delong_se(events: Vector, others: Vector, as_event: Vector, as_other: Vector) -> float:
    m, n = events.sum(), others.sum()
    if min(m, n) < 2:
        return np.nan
    sides = ((events, as_event, m), (others, as_other, n))
    variance = sum(np.einsum("i,i,i", w, v, v) / (k * (k - 1)) for w, v, k in sides)
    return float(np.sqrt(variance))


def _clustered_se(rows: Predictions, as_event: Vector, as_other: Vector) -> float:
    """The sandwich of the same placements. Its unit is the cluster, or else the row."""
    others = rows.others
    pulls = rows.events * as_event / rows.events.sum() + others * as_other / others.sum()
    if rows.group is not None:
        pulls = np.bincount(rows.group, pulls)
    freq = np.ones(len(pulls)) if rows.freq is None or rows.group is not None else rows.freq
    units = freq.sum()
    return float(np.sqrt(pulls @ (pulls / freq) * units / (units - 1))) if units > 1 else np.nan
