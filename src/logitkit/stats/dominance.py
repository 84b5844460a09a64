"""Each term's share of an R²: general dominance, which is the Shapley value."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.base.progress import progress, tracked
from logitkit.estimate.conditional import ConditionalModel
from logitkit.estimate.model import Model
from logitkit.estimate.resampling import check_count, generator
from logitkit.estimate.retrain import estimate_only, is_plain
from logitkit.estimate.submodels import Submodels, Subset
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.rows.threads import in_threads
from logitkit.stats.subsets import FROM_LIKELIHOOD, subset_r2
from logitkit.stats.within_sets import submodel_r2

Measure: TypeAlias = Literal[
    "mcfadden",
    "ols",
    "tjur",
    "cox_snell",
    "nagelkerke",
    "model",
    "aldrich_nelson",
    "veall_zimmermann",
    "estrella",
]

MOST_EXACT_TERMS = 15
ORDERS = 400
# Orders times terms: the number of submodels that sampling may have to fit.
MOST_SAMPLED_FITS = 2_000_000
# As shares of the null log-likelihood. An R² from the likelihood errs by at most such a share, and
# one from probabilities by its square root.
LIKELIHOOD_TOLERANCE, PROBABILITY_TOLERANCE = 1e-9, 1e-15


def dominance(
    fit: Model, measure: Measure = "mcfadden", *, orders: int | None = None, seed: int | None = 0
) -> pd.DataFrame:
    """Each term's `contribution` to an R², and its `share` of them all.

    A contribution is the gain in the R² when the term enters, averaged over the orders in which
    the terms can enter (Budescu 1993). Contributions add up to the model's R² less the null
    model's. An interaction enters only after its parts, so that no result depends on a reference
    level or an origin.

    Up to 15 terms, every submodel is fitted and `se` is 0. With more, or if `orders` is given,
    that many orders are drawn (400 by default), and `se` is the standard error that this adds.
    """
    check_choice("measure", measure, Measure)
    count, rng = len(fit.spec.terms), generator(seed)
    if not count:
        raise LogitkitError("The model has no terms to share an R² among. Add some.")
    submodels = _submodels(fit)
    if orders is None and count <= MOST_EXACT_TERMS:
        chances = _chances(submodels)
        values = _values(fit, submodels, list(chances), measure)
        contributions, se = _exact(submodels, chances, values), np.zeros(count)
    else:
        orders = ORDERS if orders is None else orders
        check_count("orders", orders, 4, MOST_SAMPLED_FITS // count)
        drawn = _draw_orders(submodels.parts, (orders + 1) // 2, rng)
        paths = [[tuple(sorted(order[:i])) for i in range(count + 1)] for order in drawn]
        subsets = sorted({subset for path in paths for subset in path}, key=lambda s: (len(s), s))
        values = _values(fit, submodels, subsets, measure)
        gains = np.zeros((len(drawn), count))
        for row, order, path in zip(gains, drawn, paths, strict=True):
            row[order] = [values[after] - values[before] for before, after in pairwise(path)]
        pairs: Matrix = gains.reshape(2, -1, count).mean(axis=0)
        contributions, se = pairs.mean(axis=0), pairs.std(axis=0, ddof=1) / np.sqrt(len(pairs))
        orders = len(drawn)

    total = float(contributions.sum())
    shares = contributions / (total if abs(total) > 1e-12 else np.nan)
    names = pd.Index([term.name for term in fit.spec.terms], name="term")
    table = pd.DataFrame({"contribution": contributions, "share": shares, "se": se}, names)
    table.attrs = {"kind": "dominance", "measure": measure, "orders": orders, "null": values[()]}
    return table


def _submodels(fit: Model) -> Submodels:
    if isinstance(fit.likelihood, Ordinal) and fit.likelihood.varying:
        raise LogitkitError(
            "With a slope for each threshold, a submodel can give a level a negative probability "
            "and so have no R². Use the fit without nonproportional, or a nominal one."
        )
    spec, options = estimate_only(fit)
    submodels = Submodels(type(fit), fit.likelihood, spec, fit.sample, options)
    submodels.check_coding()
    return submodels.centred()


def _chances(submodels: Submodels) -> dict[Subset, float]:
    """The chance of passing through each submodel, if every open term is as likely to be next."""
    chances: dict[Subset, float] = {}
    layer: dict[Subset, float] = {(): 1.0}
    while layer:
        chances |= layer
        following: dict[Subset, float] = defaultdict(float)
        for subset, chance in layer.items():
            for j in (choices := submodels.open_terms(subset)):
                following[tuple(sorted((*subset, j)))] += chance / len(choices)
        layer = following
    return chances


def _exact(
    submodels: Submodels, chances: dict[Subset, float], values: dict[Subset, float]
) -> Vector:
    totals = [0.0] * len(submodels.parts)
    for subset, chance in chances.items():
        for j in (choices := submodels.open_terms(subset)):
            gain = values[tuple(sorted((*subset, j)))] - values[subset]
            totals[j] += gain * chance / len(choices)
    return np.array(totals)


def _draw_orders(
    parts: Sequence[frozenset[int]], pairs: int, rng: np.random.Generator
) -> list[list[int]]:
    """Orders, then their opposites, whose errors largely cancel theirs.

    Each term waits an exponential time once its parts are in. Such waits have no memory, so
    every open term is as likely to be next.
    """
    uniform = rng.uniform(1e-12, 1 - 1e-12, (pairs, len(parts)))
    times = -np.log(np.vstack([uniform, 1 - uniform]))
    for j, needs in enumerate(parts):
        times[:, j] += times[:, list(needs)].max(axis=1, initial=0)
    return np.argsort(times, axis=1, kind="stable").tolist()


def _values(
    fit: Model, submodels: Submodels, subsets: Sequence[Subset], measure: str
) -> dict[Subset, float]:
    """The R² of each submodel. The first is the null model, which no method penalises."""
    if isinstance(fit, ConditionalModel):
        each = tracked(subsets, "Fitting submodels", len(subsets))
        return {subset: submodel_r2(fit, submodels.subspec(subset), measure) for subset in each}
    tolerance = LIKELIHOOD_TOLERANCE if measure in FROM_LIKELIHOOD else PROBABILITY_TOLERANCE
    null, size = submodels.null, -fit.null.loglik
    near, whole = null, submodels.alone(tuple(range(len(fit.spec.terms)))).theta
    if whole is not None:
        # The curvature halfway there suits small and large submodels alike.
        near = submodels.expansion((null.theta + whole) / 2)

    def measured(batch: Sequence[Subset]) -> Vector:
        if batch[0] == ():
            fits = submodels.together(batch, null, PROBABILITY_TOLERANCE * size)
        elif is_plain(fit.options):
            fits = submodels.together(batch, near, tolerance * size)
        else:
            fits = [submodels.alone(subset) for subset in batch]
        return subset_r2(submodels, fits, [measure], fit)[:, 0]

    values: list[float] = []
    with progress("Fitting submodels", len(subsets)) as advance:
        for found in in_threads(measured, [subsets[:1], *submodels.batches(subsets[1:])]):
            values += found.tolist()
            advance(len(found))
    return dict(zip(subsets, values, strict=True))
