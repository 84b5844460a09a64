"""Several models side by side."""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from logitkit.api.least_squares import least_squares
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.base.mixed import MixedFrame
from logitkit.base.words import kind_of, quote
from logitkit.data.source import Source
from logitkit.design.formula import right_side, spelling
from logitkit.estimate.least_squares import LinearModel
from logitkit.estimate.model import Model
from logitkit.estimate.refit import refit_formula
from logitkit.stats.nesting import differing_column, is_nested, nested_statistic
from logitkit.stats.r2 import TRIO


def compare(*fits: Any, same_rows: bool = False, **named: Any) -> pd.DataFrame:
    """A row a model: its size `k`, `loglik`, `aic`, `bic`, the R² trio and `mcfadden_adj`.

    Where a model and the one above it are nested, `lr`, `df` and `p` give the likelihood-ratio
    test between them, under the larger one's dispersion. With clusters that test is not valid,
    and is nan: use `type3` or `test` on the larger model. Fits to different rows are refused,
    unless `same_rows` refits them on the rows that all of them use. A model without a keyword is
    named by its formula. A least-squares fit has only `k` and the trio.

    >>> import logitkit as lk
    >>> small = lk.logistic("vote ~ age", lk.example(), event="Dole")
    >>> big = lk.logistic("vote ~ age + education", lk.example(), event="Dole")
    >>> float(lk.compare(small=small, big=big).loc["big", "df"])
    6.0
    """
    if len(fits) == 1 and isinstance(fits[0], list | tuple):
        fits = tuple(fits[0])
    models = [*fits, *named.values()]
    for model in models:
        if not isinstance(model, Model | LinearModel):
            raise LogitkitError(
                f"compare cannot use {kind_of(model)}. Give fits that have a likelihood or an R², "
                "as compare(a=fit1, b=fit2)."
            )
    if len(models) < 2:
        raise LogitkitError("compare needs two or more fitted models, as compare(a=fit1, b=fit2).")
    names = [fit.spec.formula.text for fit in fits] + list(named)
    for name, model in zip(names, models, strict=True):
        _check_comparable(name, model, names[0], models[0])
    if same_rows:
        models = on_common_rows(models)
    for name, model in zip(names[1:], models[1:], strict=True):
        _check_same_rows(name, model, names[0], models[0])
    tests = [(np.nan,) * 3, *(_test(a, b) for a, b in pairwise(models))]
    rows = [
        _criteria(model)
        | model.r2().reindex([*TRIO, "mcfadden_adj"]).to_dict()
        | dict(zip(("lr", "df", "p"), test, strict=True))
        for model, test in zip(models, tests, strict=True)
    ]
    return MixedFrame(rows, pd.Index(names, name="model"))


def _criteria(model: Any) -> dict[str, float]:
    if isinstance(model, LinearModel):
        return {"k": len(model.theta), "loglik": np.nan, "aic": np.nan, "bic": np.nan}
    return {"k": model.k, "loglik": model.loglik, "aic": model.aic, "bic": model.bic}


def _check_comparable(name: str, model: Any, first_name: str, first: Any) -> None:
    if model.spec.roles.weights is not None:
        raise LogitkitError(
            f"{quote(name)} has sampling weights, under which likelihoods cannot be compared. "
            "Use type3() or test() on the larger model."
        )
    if isinstance(model, Model) and model.options.method != "ml":
        raise LogitkitError(
            f"{quote(name)} is penalised, and each model has its own penalty. Use "
            'type3(test="lr") or test(..., test="lr") on the larger model.'
        )
    a, b = model.spec, first.spec
    same = a.response.name == b.response.name and set(a.response.levels) == set(b.response.levels)
    if not same or (a.roles.trials, a.roles.freq) != (b.roles.trials, b.roles.freq):
        raise LogitkitError(
            f"{quote(name)} and {quote(first_name)} differ in their response, trials or freq. "
            "Compare models of the same outcome."
        )
    if getattr(model, "strata", None) != getattr(first, "strata", None):
        raise LogitkitError(
            f"{quote(name)} and {quote(first_name)} are not conditional on the same strata, so "
            "their likelihoods are not of the same data. Compare like with like."
        )


def _check_same_rows(name: str, model: Any, first_name: str, first: Any) -> None:
    if model.n != first.n or not model.sample.kept.index.equals(first.sample.kept.index):
        raise LogitkitError(
            f"{quote(name)} and {quote(first_name)} were fitted to different rows ({model.n:,} "
            f"and {first.n:,}). Pass same_rows=True to refit them on the rows in common."
        )
    if column := differing_column(model, first):
        raise LogitkitError(
            f"{quote(column)} has other values in {quote(name)} than in {quote(first_name)}. "
            "Fit both to the same data."
        )


def on_common_rows(models: list[Any]) -> list[Any]:
    kept = [model.sample.kept for model in models]
    if all(one.labels.equals(kept[0].labels) for one in kept):
        keys = [pd.RangeIndex(len(one.labels))[_rows(one.positions)] for one in kept]
    elif all(one.index.is_unique for one in kept):
        keys = [one.index for one in kept]
    else:
        raise LogitkitError("The fits' rows cannot be matched. Fit all models to the same table.")
    common = reduce(lambda a, b: a.intersection(b, sort=False), keys)
    if not len(common):
        raise LogitkitError("The fits have no row in common. Fit them to the same table.")
    refitted = []
    for model, one, key in zip(models, kept, keys, strict=True):
        rows = key.get_indexer(common)
        source = Source.of(one.frame.take(rows), one.index[rows])
        refitted.append(model if key.equals(common) else _refit(model, source))
    return refitted


def _refit(model: Any, source: Source) -> Any:
    formula, roles = model.spec.formula, model.spec.roles
    right = right_side(formula.terms, formula.intercept)
    if isinstance(model, Model):
        return refit_formula(model, right, source)
    event = model.event if model.spec.response.levels else None
    options = model.scale, model.weighted, roles.trials
    text = f"{spelling(formula.response)} ~ {right}"
    return least_squares(text, source, *options, event=event, freq=roles.freq)


def _rows(positions: Any) -> Any:
    return slice(None) if positions is None else positions


def _test(a: Model | LinearModel, b: Model | LinearModel) -> tuple[float, float, float]:
    if isinstance(a, LinearModel) or isinstance(b, LinearModel):
        return np.nan, np.nan, np.nan
    small, big = sorted((a, b), key=lambda model: model.k)
    if a.why_no_likelihood_tests or b.why_no_likelihood_tests or not is_nested(small, big):
        return np.nan, np.nan, np.nan
    lr, df = nested_statistic(small, big), big.k - small.k
    return lr, df, float(chi_square_p(lr, df))
