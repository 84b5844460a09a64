"""Simulated data. Numeric predictors are correlated, and neither centred nor scaled."""

import numpy as np
import pandas as pd

NUMBERS = "x1 + x2 + x3 + x4 + x5 + x6"


def predictors(rng: np.random.Generator, n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """X, and a linear predictor of it whose standard deviation is about 1."""
    z = 0.8 * rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(n, 1))
    eta = z @ rng.normal(size=p) / max(p, 1) ** 0.5
    scales = 10 ** rng.uniform(-1, 2, p)
    return (z + rng.uniform(-2, 8, p)) * scales, eta


def outcomes(rng: np.random.Generator, eta: np.ndarray) -> np.ndarray:
    return (eta - 0.7 + rng.logistic(size=len(eta)) > 0).astype(int)


def table(
    rng: np.random.Generator, n: int, p: int, levels: tuple[int, ...] = ()
) -> tuple[pd.DataFrame, str]:
    """A binary y, numbers x1, x2, ... and factors f1, f2, ...; and the formula of them all."""
    x, eta = predictors(rng, n, p)
    data = pd.DataFrame({f"x{j + 1}": x[:, j] for j in range(p)}, pd.RangeIndex(n))
    for j, count in enumerate(levels):
        shares = rng.uniform(0.3, 1, count)
        codes = rng.choice(count, n, p=shares / shares.sum())
        data[f"f{j + 1}"] = pd.Categorical.from_codes(codes, [f"L{k:03}" for k in range(count)])
        eta = eta + rng.normal(0, 0.4, count)[codes]
    return data.assign(y=outcomes(rng, eta)), "y ~ " + " + ".join(data.columns)


def survey(n):
    """Numbers, text columns, weights, matched sets, and responses of several kinds."""
    rng = np.random.default_rng(1)
    x, eta = predictors(rng, n, 6)
    data = pd.DataFrame(x, columns=NUMBERS.split(" + "))
    for name, count in {"sex": 2, "arm": 4, "region": 8 if n < 1000 else 40}.items():
        data[name] = np.array([f"{name} {k}" for k in range(count)])[rng.integers(0, count, n)]
    noise = rng.logistic(size=n)
    return data.assign(
        y=(eta + noise > 0.5) * 1,
        rare=(eta + noise > np.quantile(eta + noise, 1 - max(0.002, 15 / n))) * 1,
        strong=(6 * eta + noise > 0) * 1,
        apart=(eta + noise > 0.5) * (data["arm"] != "arm 3") * 1,
        grade=np.digitize(eta + noise, [-1, 0, 1.5]),
        w=rng.uniform(0.5, 4, n),
        pair=np.arange(n) // 4,
    )
