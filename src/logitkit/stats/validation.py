"""How well a model will predict new rows: Harrell's bootstrap, or cross-validation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_level
from logitkit.base.progress import tracked
from logitkit.base.words import quote, suggestion
from logitkit.design.sample import Sample
from logitkit.estimate.blocks import without_predictors
from logitkit.estimate.conditional import retrain_sets
from logitkit.estimate.model import BinaryModel, Model
from logitkit.estimate.resampling import Units, check_count, gather, generator, scaled
from logitkit.estimate.retrain import Procedure, Trained, is_plain, retrain
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.rows.block import Block
from logitkit.rows.threads import in_threads, n_threads, single_threaded_blas
from logitkit.stats.r2 import base_rate
from logitkit.stats.scoring import BINARY_MEASURES, BinaryScorer
from logitkit.stats.scoring_levels import LevelScorer, level_measures
from logitkit.stats.scoring_sets import SET_MEASURES, SetScorer

Scorer: TypeAlias = BinaryScorer | LevelScorer | SetScorer
Result = TypeVar("Result")

MOST_RESAMPLES = 1_000_000
# With fewer cells in the design, threads only queue for the GIL.
FEWEST_THREADED_CELLS = 100_000
# A resample copies the rows and makes about so many vectors besides. Where those of all threads
# would pass a gigabyte, threads share the blocks of one resample instead.
VECTORS_A_RESAMPLE, MOST_THREADED_CELLS = 20, 125_000_000
# The least and the most that a measure can be. An R² of new rows has no least.
BOUNDS = {"c": (0, 1), "brier": (0, 1), "count": (0, 1), "tjur": (-1, 1)}
BOUNDS |= {"correlation": (0, 1), "mckelvey_zavoina": (0, 1)}
UNBOUNDED = ("calibration_slope", "model")


def validate(
    fit: Model,
    resamples: int = 200,
    seed: int | None = 0,
    *,
    folds: int | None = None,
    measures: Sequence[str] | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Each measure of predictive power, corrected for overfitting, with its limits.

    The model is fitted again to each bootstrap resample. `optimism` is the mean of a refit's
    score on its resample less its score on the data, and `corrected` = `apparent` - `optimism`
    (Harrell, Lee and Mark 1996). The limits are `corrected` ± t times the standard deviation of
    those differences; they are for this fitted model's score in the population. `used` counts
    the resamples in which the measure is defined. R's rms drops a resample that is singular or
    does not converge, and recalibrates a refit before it takes its R²; this does neither.

    Args:
        resamples: The number of bootstrap resamples.
        seed: The same seed gives the same result. With None, each call differs.
        folds: Cross-validate instead: `corrected` then scores the pooled predictions of the
            held-out folds, and the limits come from resampling those.
        measures: Only these, such as ["mcfadden", "c"], which can be quicker.
    """
    return validate_procedure(
        fit,
        fit.sample,
        Trained.of(fit),
        retrain_sets if fit.strata else partial(retrain, fit),
        resamples=resamples,
        seed=seed,
        folds=folds,
        measures=measures,
        level=level,
    )


class _Refit(NamedTuple):
    predictions: Array
    k: int
    is_separated: bool
    has_unknown: bool


class _Trial(NamedTuple):
    units: Units
    scorer: Scorer
    procedure: Procedure

    def refit(self, shares: Vector) -> _Refit | None:
        """None where no model can be fitted, as when only one outcome was drawn."""
        try:
            return self.predict(self.procedure(self.units.rows(shares)), shares)
        except LogitkitError:
            return None

    def predict(self, trained: Trained, shares: Vector) -> _Refit:
        predictions, unknown = self.scorer.predict(trained, self.units.block, shares)
        estimate, has_unknown = trained.estimate, bool(unknown.any())
        return _Refit(predictions, len(estimate.theta), estimate.limit is not None, has_unknown)

    def row(self, values: dict[str, float]) -> Vector:
        row = np.array([values.get(name, np.nan) for name in self.scorer.names])
        return np.where(np.isfinite(row), row, np.nan)

    def optimism(self, shares: Vector) -> tuple[Vector, tuple[bool, bool, bool]]:
        if (refit := self.refit(shares)) is None:
            return self.row({}), _troubles(refit)
        scores = self.scorer.scores(self.units.block, refit.predictions, refit.k)
        own, others = scores.measures(shares, own=True), scores.measures()
        return self.row(own) - self.row(others), _troubles(refit)

    def each(
        self, work: Callable[[Vector], Result], draws: Iterable[Vector], count: int
    ) -> Iterator[Result]:
        n, x = len(self.units.block), self.units.block.x
        held = n_threads() * n * (len(x.columns) + VECTORS_A_RESAMPLE)
        is_threaded = n * x.width >= FEWEST_THREADED_CELLS and held <= MOST_THREADED_CELLS
        run = in_threads if is_threaded else map
        return tracked(run(work, draws), "Validating", count)


def validate_procedure(
    fit: Model,
    sample: Sample,
    trained: Trained,
    procedure: Procedure,
    *,
    resamples: int,
    seed: int | None,
    folds: int | None,
    measures: Sequence[str] | None,
    level: float,
) -> pd.DataFrame:
    """`validate` for a `fit` that `procedure` made from `sample`, whose design may be wider."""
    check_level(level)
    check_count("resamples", resamples, 2, MOST_RESAMPLES)
    rng, scorer = generator(seed), _scorer(fit, measures)
    unit = _unit(fit)
    # Merged patterns no longer tell one row's sampling weight from another's.
    rows = sample.rows if fit.is_weighted or fit.strata else sample.compact
    units = Units.of(gather(rows, len(fit.spec.names), split_trials=unit == "trial"))
    if folds is not None:
        check_count("folds", folds, 2, units.n)
    trial = _Trial(units, scorer, procedure)
    with single_threaded_blas():
        own = trial.predict(trained, np.ones(len(units.block)))
        apparent = trial.row(scorer.scores(units.block, own.predictions, own.k).measures(own=True))
        if folds is None:
            results = list(trial.each(trial.optimism, units.resamples(resamples, rng), resamples))
            draws, troubles = np.array([row for row, _ in results]), [t for _, t in results]
            optimism = _mean(draws)
        else:
            pooled, draws, troubles = _cross_validate(trial, folds, resamples, rng)
            optimism = apparent - pooled

    table = _table(list(scorer.names), apparent, optimism, draws, level)
    failed, separated, undetermined = np.sum(troubles, axis=0).tolist()
    table.attrs = {"kind": "validation", "resamples": int(resamples), "folds": folds, "unit": unit}
    table.attrs |= {"seed": seed, "level": level, "selection": trained.picking is not None}
    table.attrs |= {"base_rate": base_rate(fit) if isinstance(fit, BinaryModel) else None}
    table.attrs |= {"failed": failed, "separated": separated, "undetermined": undetermined}
    return table


def _cross_validate(
    trial: _Trial, folds: int, resamples: int, rng: np.random.Generator
) -> tuple[Vector, Matrix, list[tuple[bool, bool, bool]]]:
    """The scores of the pooled held-out predictions, and those of resamples of them."""
    bare = without_predictors(trial.units.block)

    def held_out(held: Vector) -> tuple[Block, _Refit]:
        if (refit := trial.refit(1 - held)) is None:
            raise LogitkitError(
                "Without one of the folds, no model can be fitted: an outcome is too rare. Leave "
                "folds out, to use the bootstrap."
            )
        rows = np.flatnonzero(held)
        return scaled(bare, rows, held), refit._replace(predictions=refit.predictions[rows])

    blocks, refits = zip(*trial.each(held_out, trial.units.folds(folds, rng), folds), strict=True)
    pooled, predictions = Block.stack(blocks), np.concatenate([r.predictions for r in refits])
    scores = trial.scorer.scores(pooled, predictions, float(np.mean([r.k for r in refits])))
    draws = trial.each(scores.measures, Units.of(pooled).resamples(resamples, rng), resamples)
    matrix = np.array([trial.row(values) for values in draws])
    return trial.row(scores.measures()), matrix, [_troubles(refit) for refit in refits]


def _table(
    names: list[str], apparent: Vector, optimism: Vector, draws: Matrix, level: float
) -> pd.DataFrame:
    corrected = apparent - optimism
    used = np.isfinite(draws).sum(axis=0) * np.isfinite(corrected)
    df = np.where(used > 1, used - 1, np.nan)
    # The second term is the error of a mean of so many resamples.
    variance = _mean((draws - _mean(draws)) ** 2) * used / df * (1 + 1 / (df + 1))
    margin = special.stdtrit(df, (1 + level) / 2) * np.sqrt(variance)
    least, most = np.transpose(
        [BOUNDS.get(name, (-np.inf, np.inf if name in UNBOUNDED else 1)) for name in names]
    )
    columns = {"apparent": apparent, "optimism": optimism, "corrected": corrected}
    columns["lower"] = np.minimum(np.maximum(corrected - margin, least), corrected)
    columns["upper"] = np.maximum(np.minimum(corrected + margin, most), corrected)
    return pd.DataFrame(columns | {"used": used}, pd.Index(names, name="measure"))


def _mean(draws: Matrix) -> Vector:
    used = np.isfinite(draws).sum(axis=0)
    return np.nansum(draws, axis=0) / np.where(used > 0, used, np.nan)


def _troubles(refit: _Refit | None) -> tuple[bool, bool, bool]:
    return (True, False, False) if refit is None else (False, *refit[2:])


def _unit(fit: Model) -> str:
    """What is independent. Overdispersion means that the trials of a row are not."""
    if fit.spec.roles.group is not None:
        return "set" if fit.strata else "cluster"
    return "row" if fit.spec.roles.trials is None or fit.options.dispersion else "trial"


def _scorer(fit: Model, measures: Sequence[str] | None) -> Scorer:
    if fit.strata:
        return SetScorer(_chosen(measures, SET_MEASURES))
    options, spec, family = fit.options, fit.spec, fit.likelihood
    if isinstance(family, Ordinal | Nominal):
        return LevelScorer(family, _chosen(measures, level_measures(family)))
    assert isinstance(family, Binary)
    is_free = spec.formula.intercept and spec.roles.offset is None
    is_calibrated = is_plain(options) and is_free and options.link == "logit"
    return BinaryScorer(family, _chosen(measures, BINARY_MEASURES), is_calibrated)


def _chosen(measures: Sequence[str] | None, known: tuple[str, ...]) -> tuple[str, ...]:
    if measures is None:
        return known
    names = tuple(measures) if isinstance(measures, list | tuple | pd.Index) else (measures,)
    for name in names or ("",):
        if name not in known:
            hint = suggestion(str(name), known, "measures")
            raise LogitkitError(f"measures cannot hold {quote(name)}. {hint}")
    return tuple(dict.fromkeys(map(str, names)))
