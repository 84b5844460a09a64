"""Probabilities from anywhere, or a fit's for new rows, made ready to be judged."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from logitkit.base.arrays import Array, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import label, quote
from logitkit.data.checks import numbers, row_name
from logitkit.data.source import Data, Source, open_source
from logitkit.design.complete import Kept, with_weight
from logitkit.design.evaluate import Evaluator
from logitkit.design.expressions import column
from logitkit.design.formula import Formula
from logitkit.design.response import Response, ResponseCoder, Roles, code_like
from logitkit.design.sample import row_arrays
from logitkit.design.spec import Spec
from logitkit.estimate.model import BinaryModel
from logitkit.likelihoods.protocol import CERTAIN
from logitkit.metrics.predictions import Predictions
from logitkit.stats.discrimination import blur
from logitkit.stats.predict import predict
from logitkit.stats.r2 import ORDER, likelihood_r2, probability_r2, probability_sums

PREDICTION = "the prediction"
# A mean log-likelihood below this overflows the measures that exponentiate it.
HOPELESS = -300


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluated(Predictions):
    """Predictions, with what a summary says of their rows."""

    response: Response
    roles: Roles
    n: int
    """The number of trials, after expanding `freq`."""
    n_events: int
    n_dropped: int
    notes: tuple[str, ...] = ()


Kind = TypeVar("Kind", bound=Evaluated)


def of_probabilities(
    kind: type[Kind], columns: dict[str, Any], roles: Roles, coder: ResponseCoder, in_sample: bool
) -> Kind:
    """`columns` holds "y", "p", and each column that `roles` names."""
    source = open_source(columns)
    frame = source.frame(columns)
    p = numbers("p", frame["p"])
    if (outside := (p < 0) | (p > 1)).any():
        row = int(outside.argmax())
        raise LogitkitError(
            f'"p" is {label(p[row])} in {row_name(source.index, row)}, but a probability is from 0 '
            "to 1. Pass y first and p second; for log odds, use lk.inverse_logit."
        )
    formula = Formula("y ~ p", column("y"), False, ())
    kept = with_weight(Kept(frame, source.index), formula, roles, frame)
    response, y = coder("y", kept.frame["y"], kept.index)
    made = assemble(kind, kept, roles, response, y, numbers("p", kept.frame["p"]))
    return replace(made, in_sample=in_sample, labels=None if source.labels is None else kept.index)


class Outcomes(NamedTuple):
    """The new rows that have a response and a prediction."""

    kept: Kept
    roles: Roles
    y: Array
    notes: tuple[str, ...]


def new_outcomes(spec: Spec, source: Source, score: Vector) -> Outcomes:
    """`score` has a value for each row, nan where there is no prediction."""
    optional = {role: getattr(spec.roles, role) for role in ("freq", "weights", "group")}
    absent = {role: name for role, name in optional.items() if name and name not in source.names}
    roles = replace(spec.roles, offset=None, **dict.fromkeys(absent))
    frame = source.frame((*spec.formula.response.columns, *roles.columns))
    name = spec.formula.response.text
    frame = frame.assign({PREDICTION: score, name: Evaluator(frame).column(spec.formula.response)})
    kept = with_weight(Kept(frame, source.index), spec.formula, roles, frame)
    _, y = code_like(spec.response, name, kept.frame[name], kept.index)
    notes = [f"These rows have no {quote(name)}, so none is used." for name in absent.values()]
    return Outcomes(kept, roles, y, (*source.notes, *notes))


def of_new_rows(kind: type[Kind], fit: BinaryModel, new: Data) -> Kind:
    source = open_source(new)
    eta = np.clip(predict(fit, source)["xbeta"].to_numpy(), -CERTAIN, CERTAIN)
    kept, roles, y, notes = new_outcomes(fit.spec, source, eta)
    score = numbers(PREDICTION, kept.frame[PREDICTION])
    made = assemble(kind, kept, roles, fit.spec.response, y, score)
    return replace(
        made,
        link=fit.likelihood.link,
        blur=blur(fit),
        is_dispersed=fit.options.dispersion is not None,
        labels=kept.index,
        notes=notes,
    )


def assemble(
    kind: type[Kind], kept: Kept, roles: Roles, response: Response, y: Array, score: Vector
) -> Kind:
    arrays = row_arrays(kept.frame, roles)
    freq, weight, trials = (arrays.get(name) for name in ("freq", "weight", "trials"))
    copies = np.ones(len(y)) if freq is None else freq
    n, n_events = int(copies.sum() if trials is None else copies @ trials), int(copies @ y)
    if not 0 < n_events < n:
        raise LogitkitError(
            f"{quote(response.name)} has {'only' if n_events else 'no'} events in the rows used, "
            "so there is nothing to tell apart. Include rows with the other outcome."
        )
    return kind(
        score,
        y if weight is None else y * weight,
        trials if weight is None else weight if trials is None else weight * trials,
        freq=freq,
        group=arrays.get("group"),
        is_weighted=roles.weights is not None,
        response=response,
        roles=roles,
        n=n,
        n_events=n_events,
        n_dropped=kept.n_dropped,
    )


def r2(rows: Predictions) -> pd.Series:
    """The R² trio, and the other measures that need no count of parameters.

    The null model gives every row the base rate of these rows, so poor probabilities score
    below 0. If an outcome that was given probability 0 occurs, `mcfadden` is -inf.
    """
    tally = rows.tally
    n, rate = float(tally.mass.sum()), base_rate(rows)
    loglik = (special.xlogy(tally.events, tally.p) + special.xlogy(tally.others, tally.q)).sum()
    null = n * float(special.xlogy(rate, rate) + special.xlog1py(1 - rate, -rate))
    sums = probability_sums(tally.events, tally.mass, tally.p, rate)
    return held_out_r2(loglik, null, n, rate, sums)


def held_out_r2(
    loglik: float, null: float, n: float, rate: float | Vector, sums: Vector
) -> pd.Series:
    values = likelihood_r2(float(loglik) if loglik > HOPELESS * n else -np.inf, null, n, 0)
    del values["mcfadden_adj"]
    if loglik < null - 1e-12 * n:
        # G/(G + n) has a pole at G = -n, beyond which the worst predictions would score above 1.
        values |= {"aldrich_nelson": np.nan, "veall_zimmermann": np.nan}
    values |= probability_r2(n, rate, sums)
    return pd.Series({name: values[name] for name in ORDER if name in values}, name="r2")


def base_rate(rows: Predictions) -> float:
    return float(rows.tally.events.sum() / rows.tally.mass.sum())
