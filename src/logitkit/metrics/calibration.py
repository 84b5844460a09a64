"""Whether probabilities can be taken at their word."""

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.distributions import critical_z
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.links import LINKS
from logitkit.metrics.groups import risk_groups
from logitkit.metrics.predictions import Predictions
from logitkit.metrics.tally import Tally
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.memory import MemoryRows, block_slices
from logitkit.solve.maximum import supremum
from logitkit.solve.newton import LogLikelihood


def brier_score(tally: Tally) -> float:
    return float((tally.events @ tally.q**2 + tally.others @ tally.p**2) / tally.mass.sum())


def calibration_measures(tally: Tally) -> pd.Series:
    values = {"brier": brier_score(tally), "intercept": np.nan, "slope": np.nan}
    # A probability of 0 or 1 adds nothing if it is right, and no line can mend it if it is wrong.
    is_hopeless = tally.events[tally.p == 0].any() or tally.others[tally.q == 0].any()
    rest = tally.take((tally.p > 0) & (tally.q > 0))
    if len(rest.score) and not is_hopeless:
        logit = np.log(rest.p) - np.log(rest.q)
        values["intercept"] = _last_coefficient(rest, np.empty((len(logit), 0)), logit)
        if logit[-1] > logit[0]:
            centred = logit - np.average(logit, weights=rest.mass)
            values["slope"] = _last_coefficient(rest, centred[:, None], None)
    return pd.Series(values, name="calibration")


def grouped_curve(rows: Predictions, groups: int, level: float) -> pd.DataFrame:
    z, table = critical_z(level), risk_groups(rows.tally, groups, "sas")
    n = table["n"]
    rate = table["observed"] / n
    middle = (rate + z * z / (2 * n)) / (1 + z * z / n)
    margin = z * np.sqrt((rate * (1 - rate)).clip(0) / n + (z / (2 * n)) ** 2) / (1 + z * z / n)
    if rows.dependence:
        margin *= np.nan
    sizes = n if rows.is_weighted else n.astype(np.int64)
    columns = {"n": sizes, "predicted": table["expected"] / n, "observed": rate}
    limits = {"lower": (middle - margin).clip(0, rate), "upper": (middle + margin).clip(rate, 1)}
    return pd.DataFrame(columns | limits)


def logit_likelihood(whole: Block) -> LogLikelihood:
    """Of rows with one predictor at most."""
    blocks = [whole.take(rows) for rows in block_slices(len(whole), 1)]
    return LogLikelihood(Binary(LINKS["logit"]), MemoryRows[Block](blocks, len(whole)))


def _last_coefficient(tally: Tally, x: Matrix, offset: Vector | None) -> float:
    """Of a logistic fit to the tally, with an intercept."""
    design = DesignMatrix.of(x, intercept=True)
    whole = Block(design, tally.events, trials=tally.mass, offset=offset)
    estimate = supremum(logit_likelihood(whole))
    return float(estimate.values(np.eye(design.width)[-1:])[0])
