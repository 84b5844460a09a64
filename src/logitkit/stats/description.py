"""What a paper's Table 1 says of one variable in groups of rows."""

from typing import NamedTuple

import numpy as np
from scipy import special

from logitkit.base.arrays import Matrix, Vector


class Measures(NamedTuple):
    n: float
    mean: float
    sd: float
    median: float
    q1: float
    q3: float


def measures(x: Vector, freq: Vector | None) -> Measures:
    """Of the known values. Quartiles are R's default, type 7, of the repeated rows."""
    if not (known := ~np.isnan(x)).all():
        x, freq = x[known], None if freq is None else freq[known]
    n = float(len(x) if freq is None else freq.sum())
    if not n:
        return Measures(0, *[np.nan] * 5)
    at = np.array([0.5, 0.25, 0.75]) * (n - 1)
    ranks = np.array([np.floor(at), np.ceil(at)])
    if freq is None:
        low, high = np.sort(x)[ranks.astype(np.intp)]
    else:
        order = np.argsort(x)
        low, high = x[order[np.searchsorted(freq[order].cumsum(), ranks, "right")]]
    # Measured from one of them, equal values have a variance of exactly 0.
    gaps = x - low[0]
    shift = float(np.average(gaps, weights=freq))
    gaps -= shift
    variance = gaps @ (gaps if freq is None else gaps * freq) / (n - 1) if n > 1 else np.nan
    return Measures(n, low[0] + shift, np.sqrt(variance), *(low + at % 1 * (high - low)))


def welch_p(groups: list[Measures]) -> float:
    """The test of equal means with unequal variances (Welch 1951); of two, Welch's t test.

    One group may be constant. Its mean is then known exactly, and takes all the weight.
    """
    n, mean, sd = np.array([group[:3] for group in groups if group.n]).reshape(-1, 3).T
    k = len(n)
    varies = sd > 0
    if k < 2 or n.min() < 2 or varies.sum() < k - 1:
        return np.nan
    w = n[varies] / sd[varies] ** 2
    share = w / w.sum() if varies.all() else 1.0 - varies
    between = w @ (mean[varies] - share @ mean) ** 2 / (k - 1)
    spread = ((1 - share) ** 2 / (n - 1)).sum() / (k * k - 1)
    return float(special.fdtrc(k - 1, 1 / (3 * spread), between / (1 + 2 * (k - 2) * spread)))


def mean_difference(a: Measures, b: Measures) -> float:
    """The standardised difference |mean a - mean b| / √((sd a² + sd b²) / 2)."""
    with np.errstate(all="ignore"):
        return float(abs(a.mean - b.mean) / np.sqrt((a.sd**2 + b.sd**2) / 2))


def share_difference(counts: Matrix) -> float:
    """The same for levels by two groups: the Mahalanobis distance of their shares."""
    if not counts.sum(axis=0).all():
        return np.nan
    if not counts.all(axis=1).any():
        return np.inf
    a, b = (counts / counts.sum(axis=0)).T
    covariance = (np.diag(a + b) - np.outer(a, a) - np.outer(b, b)) / 2
    return float(np.sqrt(max((a - b) @ np.linalg.pinv(covariance, 1e-12) @ (a - b), 0)))
