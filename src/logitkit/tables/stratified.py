"""Association within strata. A table without strata is one stratum."""

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.base.distributions import chi_square_p, critical_z
from logitkit.base.errors import LogitkitError
from logitkit.base.mixed import MixedSeries
from logitkit.base.progress import tracked
from logitkit.base.words import quote
from logitkit.tables.cells import quotient, under_independence
from logitkit.tables.independence import chi_square_table, pearson_chisq
from logitkit.tables.risks import comparison, oriented, ratio_limits
from logitkit.tables.table import Contingency

# With several strata, the general test decomposes a matrix with this many rows.
MOST_DF = 2_500
# An eigenvalue of a correlation matrix below this is a contrast that no stratum informs.
SINGULAR = 1e-11
# How many covariances, over all its strata, one step of a sum holds.
BLOCK = 2**20


def cmh(table: Contingency) -> pd.DataFrame:
    """The Cochran-Mantel-Haenszel tests of no association in any stratum.

    `correlation` looks for a linear trend in both sets of scores, `row_means` for rows that differ
    in their mean column score, and `general` for any pattern. Each is G'V⁻G, where G sums
    contrasts of observed less expected counts over the strata and V is its hypergeometric
    covariance (Landis, Heyman and Koch 1978). The df are the rank of V; SAS and R give no result
    where V is singular. There is no continuity correction: R's `mantelhaen.test` has one for 2x2.
    """
    layers, u, v = table.filled("The Cochran-Mantel-Haenszel test")
    layers = _informative(table, layers)
    rows, columns = layers.any(axis=(0, 2)), layers.any(axis=(0, 1))
    layers, u, v = layers[:, rows][:, :, columns], u[rows], v[columns]
    df = (len(u) - 1) * (len(v) - 1)
    if len(layers) == 1:
        # One stratum has closed forms, which serve a table of any size.
        n, means = layers.sum(), layers[0] @ (v - v[0]) / layers[0].sum(axis=1)
        explained = _variance(means, layers[0].sum(axis=1)) / _variance(v, layers[0].sum(axis=0))
        row_means = (n - 1) * explained, len(u) - 1
        general = (n - 1) / n * pearson_chisq(layers[0]), df
    elif df > MOST_DF:
        raise LogitkitError(
            f"The Cochran-Mantel-Haenszel test takes up to {MOST_DF:,} df, and a {len(u):,}x"
            f"{len(v):,} table has {df:,}. Merge levels of {quote(table.row.name)} or "
            f"{quote(table.col.name)}."
        )
    else:
        row_means, general = _quadratic_form(layers, None, v), _quadratic_form(layers, None, None)
    found = {"correlation": _quadratic_form(layers, u, v), "row_means": row_means}
    return chi_square_table(found | {"general": general})


def common_odds_ratio(
    table: Contingency, event: object = None, exposed: object = None, *, level: float = 0.95
) -> pd.Series:
    """The Mantel-Haenszel odds ratio of 2x2 strata, and the test that they share one.

    It is Σ(ad/n)/Σ(bc/n) of the tables as shown; given `event` or `exposed`, they are turned as in
    `risks`. The limits use the variance of Robins, Breslow and Greenland (1986). `breslow_day` has
    no Tarone correction, and one df fewer than the strata with no empty row or column.
    """
    z, purpose = critical_z(level), "The common odds ratio"
    as_shown = event is None and exposed is None
    table = table.two_by_two(purpose) if as_shown else oriented(table, event, exposed, purpose)
    layers = _informative(table, table.layers)
    a, b, c, d = layers.reshape(-1, 4).T
    n = a + b + c + d
    R, S, P, Q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    weight = quotient(P, R.sum()) + quotient(Q, S.sum())
    variance = np.nan if not (R.any() and S.any()) else weight @ (R / R.sum() + S / S.sum()) / 2
    estimate, lower, upper = ratio_limits(quotient(R.sum(), S.sum()), variance, z)
    df = len(layers) - 1
    statistic = _breslow_day(a, b, c, d, estimate) if df and 0 < estimate < np.inf else np.nan
    result = {"estimate": estimate, "lower": lower, "upper": upper, "breslow_day": statistic}
    result |= {"breslow_day_df": df, "breslow_day_p": chi_square_p(statistic, df)}
    return MixedSeries(result, name=f"odds of {comparison(table)}")


def _breslow_day(a: Vector, b: Vector, c: Vector, d: Vector, ratio: float) -> float:
    if ratio > 1:
        a, b, c, d, ratio = b, a, d, c, 1 / ratio
    # The shift t that gives each stratum the common ratio: (a - t)(d - t) = ratio (b + t)(c + t).
    slope, excess = a + d + ratio * (b + c), a * d - ratio * b * c
    square = (a - d) ** 2 + ratio * (2 * (a + d) * (b + c) + 4 * (a * d + b * c))
    t = 2 * excess / (slope + np.sqrt(square + (ratio * (b - c)) ** 2))
    return float(t**2 @ (1 / (a - t) + 1 / (b + t) + 1 / (c + t) + 1 / (d - t)))


def _informative(table: Contingency, layers: Array) -> Array:
    """The strata in which both variables vary: the others' counts are fixed by their margins."""
    varies = (layers.any(axis=2).sum(axis=1) > 1) & (layers.any(axis=1).sum(axis=1) > 1)
    if not varies.any():
        raise LogitkitError(
            f"In no stratum do both {quote(table.row.name)} and {quote(table.col.name)} vary, so "
            "there is nothing to compare within strata. Merge strata, or leave them out."
        )
    return layers[varies]


def _variance(values: Vector, weights: Vector) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def _quadratic_form(layers: Array, u: Vector | None, v: Vector | None) -> tuple[float, int]:
    """G'V⁻G and the rank of V. A side without scores has an indicator for each level but one."""
    rows, columns = layers.sum(axis=2), layers.sum(axis=1)
    excess = (layers - under_independence(layers)).sum(axis=0)
    A, B, n = _contrasts(rows, u), _contrasts(columns, v), rows.sum(axis=1)
    G = (A @ excess @ B.T).ravel()
    V, step = np.zeros((len(A) ** 2, len(B) ** 2)), 1 + BLOCK // max(len(A), len(B)) ** 2
    starts = range(0, len(layers), step)
    for start in tracked(starts, "Summing over the strata", len(starts)):
        h = slice(start, start + step)
        V += _scatter(rows[h], u, A).T @ (_scatter(columns[h], v, B) / (n[h, None] - 1))
    V = V.reshape(len(A), len(A), len(B), len(B)).swapaxes(1, 2).reshape(len(G), len(G))
    varies = V.diagonal() > 0
    sd = np.sqrt(V.diagonal()[varies])
    values, vectors = np.linalg.eigh(V[np.ix_(varies, varies)] / np.outer(sd, sd))
    kept = values > SINGULAR
    return float((((G[varies] / sd) @ vectors[:, kept]) ** 2 / values[kept]).sum()), int(kept.sum())


def _contrasts(margins: Matrix, scores: Vector | None) -> Matrix:
    # Taking the commonest level as the base keeps V far from singular when others are rare.
    base = margins.sum(axis=0).argmax()
    if scores is None:
        return np.delete(np.eye(margins.shape[1]), base, axis=0)
    return (scores - scores[base])[None, :]


def _scatter(margins: Matrix, scores: Vector | None, contrasts: Matrix) -> Matrix:
    """For each stratum, the contrasts' sums of squares and products about their means, flat."""
    n, totals = margins.sum(axis=1, keepdims=True), margins @ contrasts.T
    if scores is not None:
        return (margins * (contrasts - totals / n) ** 2).sum(axis=1, keepdims=True)
    others = n[:, :, None] * np.eye(len(contrasts)) - totals[:, None, :]
    return (totals[:, :, None] * others).reshape(len(margins), -1) / n
