"""Fitting any family by maximum likelihood."""

from contextlib import nullcontext
from functools import singledispatch
from typing import TypeVar, cast

import numpy as np

from logitkit.base.arrays import Vector
from logitkit.base.errors import ConvergenceError, LogitkitError
from logitkit.base.options import Method, Options
from logitkit.base.words import join, quote
from logitkit.design.sample import Sample
from logitkit.design.spec import Spec
from logitkit.estimate.covariance import model_covariance, needs_sandwich, sandwich
from logitkit.estimate.dispersion import downweighted, scale_factor, williams
from logitkit.estimate.firth import firth
from logitkit.estimate.model import Counts, Model
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.protocol import Likelihood
from logitkit.rows.block import Block
from logitkit.rows.memory import FEWEST_ROWS
from logitkit.rows.protocol import Rows
from logitkit.rows.spread import spread
from logitkit.rows.threads import single_threaded_blas
from logitkit.solve.aliasing import Basis, find_basis
from logitkit.solve.maximum import Estimate, supremum
from logitkit.solve.newton import LogLikelihood
from logitkit.solve.warm import thin

Fitted = TypeVar("Fitted", bound=Model)

# A value so many typical deviations from its column's centre is the likely cause of a failure.
WILD = 300


def fit_model(
    kind: type[Fitted], likelihood: Likelihood, spec: Spec, sample: Sample, options: Options
) -> Fitted:
    width = len(spec.names)
    if not width:
        raise LogitkitError("The formula has no terms and no intercept. Add a term.")
    _check_options(options, spec)
    outcomes = sample.compact.sum(_count_outcomes, likelihood)
    if not outcomes.all():
        raise LogitkitError(
            f"{quote(spec.response.name)} counts {'no' if outcomes[0] else 'only'} events, so "
            "there is nothing to model. Include rows with the other outcome."
        )

    with single_threaded_blas() if sample.compact.n > FEWEST_ROWS else nullcontext():
        try:
            basis, working, estimate = fit_rows(likelihood, sample.compact, width, options.method)
        except ConvergenceError as error:
            raise _blamed(error, spec, sample.compact) from None
        dispersion = None
        if options.dispersion == "williams":
            estimate, dispersion = williams(cast(Binary, likelihood), working, estimate)
            working = working.map(downweighted, dispersion)
        compact = estimate.limiting(working, likelihood)
        covariance = model_covariance(likelihood, compact, estimate, options)
        if options.dispersion in ("pearson", "deviance"):
            dispersion = scale_factor(
                cast(Binary, likelihood), working, estimate, options.dispersion
            )
            covariance = covariance * dispersion
        if needs_sandwich(options, spec.roles):
            rows = compact
            if sample.rows is not sample.compact:
                rows = estimate.limiting(basis.rows(sample.rows), likelihood)
            covariance = sandwich(likelihood, rows, estimate.theta, covariance, options, spec.roles)
        n_certain = int(compact.sum(_count_certain, likelihood)) if estimate.limit else 0

    kept = sample.origin
    counts = Counts((*map(int, outcomes),), kept.n_dropped, kept.gaps, n_certain, sample.notes)
    return kind(
        spec,
        options,
        likelihood,
        basis,
        estimate,
        covariance,
        counts,
        sample.watched(),
        dispersion=dispersion,
    )


@singledispatch
def fit_like(model: Fitted, spec: Spec, sample: Sample) -> Fitted:
    """The model's family and options on another design. Conditional fits register their own."""
    return fit_model(type(model), model.likelihood_for(spec), spec, sample, model.options)


def fit_rows(
    likelihood: Likelihood, rows: Rows[Block], width: int, method: Method = "ml"
) -> tuple[Basis, Rows[Block], Estimate]:
    """The working basis of rows of any design, the rows in it, and the estimate."""
    pilot = thin(rows, width)
    basis = find_basis(rows, pilot and (thin(pilot, width) or pilot))
    working = basis.rows(rows)
    start_from = None if pilot is None else basis.rows(pilot)
    if method == "ml":
        return basis, working, supremum(LogLikelihood(likelihood, working), sample=start_from)
    estimate = firth(
        cast(Binary, likelihood), working, start_from, refit_intercept=method == "flic"
    )
    return basis, working, estimate


def _blamed(error: ConvergenceError, spec: Spec, rows: Rows[Block]) -> ConvergenceError:
    """The error, with the wild value that most likely caused it."""
    _, columns, centre, typical, extreme = spread(rows)
    distances = np.abs(extreme - centre) / typical
    if not (distances > WILD).any():
        return error
    j = np.argmax(distances > WILD)
    return ConvergenceError(
        f"The fit did not converge. {quote(spec.names[columns[j]])} is {quote(extreme[j])} in some "
        "row, far from its other values. If that is a code for a missing value, make it missing; "
        "if not, transform the column, as with log()."
    )


def _check_options(options: Options, spec: Spec) -> None:
    roles = spec.roles
    given = {
        f"method={quote(options.method)}": options.method != "ml",
        "dispersion": options.dispersion is not None,
        "cluster": roles.group is not None,
        f"cov={quote(options.cov)}": options.cov != "model",
        "weights": roles.weights is not None
        and (options.method, options.dispersion) != ("ml", None),
    }
    if len(chosen := [name for name, is_given in given.items() if is_given]) > 1:
        raise LogitkitError(
            f"{join(chosen)} cannot be combined: each has its own standard errors. Keep one."
        )
    if options.dispersion is not None and roles.trials is None:
        raise LogitkitError(
            "dispersion needs grouped rows: single outcomes cannot be overdispersed. Give "
            "trials=, or cluster= for dependent rows."
        )
    if options.method == "flic" and not spec.formula.intercept:
        raise LogitkitError('FLIC refits the intercept, and there is none. Use method="firth".')


def _count_outcomes(block: Block, likelihood: Likelihood) -> Vector:
    return likelihood.outcomes(block).sum(axis=0)


def _count_certain(block: Block, likelihood: Likelihood) -> float:
    return float(block.size() @ likelihood.certain(block))
