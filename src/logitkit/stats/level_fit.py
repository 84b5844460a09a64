"""How the fitted probabilities of several levels compare with the outcomes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers, Matrix, Vector
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.design.response import Response
from logitkit.estimate.multilevel import MultilevelModel, OrdinalModel
from logitkit.estimate.partial import count_crossed
from logitkit.likelihoods.levels import level_codes, pieces
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.metrics.association import ordered_pairs
from logitkit.metrics.groups import HosmerLemeshow, Rule, risk_groups
from logitkit.metrics.tally import count_outcomes
from logitkit.rows.block import Block, glimpse
from logitkit.rows.matrix import Indicators
from logitkit.rows.protocol import Rows, collect
from logitkit.stats.discrimination import ROUNDING
from logitkit.stats.goodness import fitted_rank, pattern_keys
from logitkit.stats.hypotheses import test_table
from logitkit.stats.r2 import likeliest

Probabilities: TypeAlias = Callable[[Block], Matrix]

# Equal rows can get probabilities that differ by this much.
SAME_PROBABILITY = 1e-13


@dataclass(frozen=True, eq=False, repr=False)
class LevelPredictions:
    """Rows with their outcomes, and the way to each level's probability in them."""

    response: Response
    family: Ordinal | Nominal
    rows: Rows[Block]
    probabilities: Probabilities
    is_weighted: bool
    is_clustered: bool

    @property
    def dependence(self) -> str:
        """Why the rows are not a simple random sample; empty if they are."""
        return "sampling weights" if self.is_weighted else "clusters" * self.is_clustered


Scored: TypeAlias = MultilevelModel | LevelPredictions
"""A fit, which is scored on its own rows, or what its `evaluate` returns."""


def predictions(fit: Scored) -> LevelPredictions:
    if isinstance(fit, LevelPredictions):
        return fit
    family, sampling = fit.likelihood, (fit.is_weighted, fit.cluster is not None)
    fitted = partial(family.probabilities, theta=fit.solution.theta)
    return LevelPredictions(fit.spec.response, family, fit.compact, fitted, *sampling)


def confusion_matrix(fit: Scored) -> pd.DataFrame:
    """The number of rows at each observed level whose most probable level is each column's.

    A tie goes to the later level. Under sampling weights the entries are sums of weights, scaled
    to a mean of 1. The share on the diagonal is `r2()["count"]`.
    """
    scored = predictions(fit)
    levels = scored.response.levels
    counts = scored.rows.sum(_confusion, scored.probabilities, len(levels))
    observed, predicted = (pd.Index(levels, name=name) for name in ("observed", "predicted"))
    return pd.DataFrame(counts if fit.is_weighted else counts.astype(np.int64), observed, predicted)


def association(fit: OrdinalModel | LevelPredictions) -> pd.Series:
    """How often, of two rows at different levels, the higher is predicted to be higher.

    The measures are those of a binary fit, with exact counts. Rows are ranked by x'b, or, with
    nonproportional slopes, under separation or in new rows, by their predicted mean level, as in
    SAS.
    """
    scored = predictions(fit)
    if isinstance(fit, LevelPredictions) or fit.likelihood.varying or fit.solution.limit:
        score = collect(scored.rows, _risks, scored.family, scored.probabilities)
        blur = SAME_PROBABILITY * scored.family.n_levels
    else:
        family, theta = fit.likelihood, fit.solution.theta
        score = collect(fit.compact, family.eta, theta)
        sizes = np.abs(glimpse(fit.compact, 64).dense()).mean(axis=0)[1:]
        slopes = (np.abs(theta) + np.sqrt(fit.solution.inverse.diagonal()))[family.n_levels - 1 :]
        blur = ROUNDING * float(1 + sizes @ slopes)
    levels, masses = collect(scored.rows, level_codes), collect(scored.rows, Block.mass)
    return ordered_pairs(score, levels, masses, blur=blur).measures()


def goodness_of_fit(fit: MultilevelModel) -> pd.DataFrame:
    """Three tests of the model against the data. A small p is evidence of a poor fit.

    `deviance` and `pearson` are summed over the levels and the J covariate patterns, on
    J (levels - 1) - k df, as with SAS's AGGREGATE. Their p means nothing unless most patterns
    hold many rows. `hosmer_lemeshow` uses 10 groups. Under separation, an outcome that has
    probability 0 counts for no df.
    """
    grouped = hosmer_lemeshow(fit)
    observed, expected, possible = _pattern_cells(fit)
    df = possible - fitted_rank(fit)
    with np.errstate(divide="ignore", over="ignore"):
        ratios = observed / expected
    return test_table(
        {
            "deviance": (max(float(2 * observed @ np.log(ratios)), 0.0), df),
            "pearson": (max(float(observed @ (ratios - 1)), 0.0), df),
            "hosmer_lemeshow": (grouped.statistic, grouped.df),
        }
    )


def hosmer_lemeshow(fit: Scored, groups: int = 10, rule: Rule = "sas") -> HosmerLemeshow:
    """Σ (O - E)² / E over the c levels and g groups of rows.

    A nominal fit groups rows by 1 - P(base) and has (g - 2)(c - 1) df (Fagerland, Hosmer and
    Bofin 2008). An ordinal fit groups them by their predicted mean level and has c - 2 df more
    (Fagerland and Hosmer 2013). New rows have g (c - 1) df, since nothing was fitted to them.
    `table` holds `observed` and `expected` counts by group and level.
    """
    _check_testable(fit)
    scored = predictions(fit)
    family, rows, c = scored.family, scored.rows, scored.family.n_levels
    if isinstance(fit, MultilevelModel) and fit.solution.limit:
        rows = rows.map(_uncertain, family)
    risks, sizes = collect(rows, _risks, family, scored.probabilities), collect(rows, Block.size)
    tally = count_outcomes(risks, sizes, sizes, blur=SAME_PROBABILITY * c)
    cuts = risk_groups(tally, groups, rule)["lowest"].to_numpy()[1:] - SAME_PROBABILITY / 2
    observed, expected = rows.sum(_by_group, family, scored.probabilities, cuts)
    with np.errstate(divide="ignore", over="ignore"):
        is_tested = (expected > 0) | (observed > 0)
        statistic = float(((observed - expected)[is_tested] ** 2 / expected[is_tested]).sum())
    df = len(observed) * (c - 1)
    if isinstance(fit, MultilevelModel):
        df = max(df - (c if isinstance(family, Ordinal) else 2 * (c - 1)), 0)
    index = pd.RangeIndex(1, len(observed) + 1, name="group")
    levels = list(scored.response.levels)
    parts = {"observed": observed.astype(np.int64), "expected": expected}
    table = pd.concat({k: pd.DataFrame(v, index, levels) for k, v in parts.items()}, axis=1)
    return HosmerLemeshow(statistic, df, float(chi_square_p(statistic, df)), table)


def is_sparse(fit: MultilevelModel) -> bool:
    """Whether over a fifth of the patterns' cells are empty or expect under 5 (Cochran 1954)."""
    _, expected, possible = _pattern_cells(fit)
    cells = possible * len(fit.levels) / (len(fit.levels) - 1)
    return bool(np.count_nonzero(expected >= 5) < 0.8 * cells)


def _pattern_cells(fit: MultilevelModel) -> tuple[Vector, Vector, int]:
    """The observed and expected count of each occupied cell, and the df of all cells."""
    keys = collect(fit.sample.compact, pattern_keys)
    is_limit = fit.solution.limit is not None
    p, rivals = collect(fit.compact, _own, fit.likelihood, fit.solution.theta, is_limit)
    sizes, levels = collect(fit.compact, Block.size), collect(fit.compact, level_codes)
    _, one_a_pattern, pattern = np.unique(keys, return_index=True, return_inverse=True)
    cells = pattern * len(fit.levels) + levels
    _, one_a_cell, cell = np.unique(cells, return_index=True, return_inverse=True)
    expected = (np.bincount(pattern, sizes)[pattern] * p)[one_a_cell]
    return np.bincount(cell, sizes).astype(float), expected, int(rivals[one_a_pattern].sum())


def _check_testable(fit: Scored) -> None:
    if cause := predictions(fit).dependence:
        remedy = "Add curves or interactions, and test those by type3()."
        remedy = remedy if isinstance(fit, MultilevelModel) else "Use calibration()."
        reason = f"not valid with {cause}: rows must be independent and count equally. {remedy}"
    elif isinstance(fit, LevelPredictions):
        return
    elif fit.counts.n_certain == fit.n:
        reason = "undefined when every outcome is predicted perfectly. Use fewer terms."
    elif isinstance(fit, OrdinalModel) and count_crossed(fit):
        reason = "undefined: nonproportional slopes give some rows a negative probability. Free"
        reason += " fewer terms, or use lk.nominal."
    else:
        return
    raise LogitkitError(f"Goodness-of-fit tests are {reason}")


def _uncertain(block: Block, family: Ordinal | Nominal) -> Block:
    return block.take(~family.certain(block))


def _risk(family: Ordinal | Nominal, p: Matrix) -> Vector:
    """The mean level of an ordinal response, or a nominal one's chance of not being the base."""
    levels = np.arange(family.n_levels)
    return p @ (levels if isinstance(family, Ordinal) else levels != family.base).astype(float)


def _risks(block: Block, family: Ordinal | Nominal, probabilities: Probabilities) -> Vector:
    parts = pieces(block, family.n_levels)
    return np.concatenate([_risk(family, probabilities(b)) for b in parts])


def _by_group(
    block: Block, family: Ordinal | Nominal, probabilities: Probabilities, cuts: Vector
) -> tuple[Matrix, Matrix]:
    observed, expected = np.zeros((2, len(cuts) + 1, family.n_levels))
    for piece in pieces(block, family.n_levels):
        p = probabilities(piece)
        group = np.searchsorted(cuts, _risk(family, p), side="right")
        np.add.at(observed, (group, level_codes(piece)), piece.size())
        expected += Indicators(group, np.arange(len(expected)), piece.size()).rmatvec(p)
    return observed, expected


def _own(
    block: Block, family: Ordinal | Nominal, theta: Vector, is_limit: bool
) -> tuple[Vector, Integers]:
    """The probability of each row's own level, and how many others it could have taken."""
    own, rivals = [], []
    for piece in pieces(block, family.n_levels):
        p = family.probabilities(piece, theta)
        own.append(p[np.arange(len(p)), level_codes(piece)])
        rivals.append(((p > 0) | (not is_limit)).sum(axis=1) - 1)
    return np.concatenate(own), np.concatenate(rivals)


def _confusion(block: Block, probabilities: Probabilities, n_levels: int) -> Matrix:
    counts = np.zeros((n_levels, n_levels))
    for piece in pieces(block, n_levels):
        np.add.at(counts, (level_codes(piece), likeliest(probabilities(piece))), piece.mass())
    return counts
