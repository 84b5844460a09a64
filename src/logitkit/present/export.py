"""Results as plain data that strict JSON can hold."""

from collections.abc import Mapping
from math import isinf, isnan
from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.options import Interval
from logitkit.base.words import label
from logitkit.estimate.model import Model
from logitkit.stats import likelihood
from logitkit.stats.coefficients import aliased, coefficients
from logitkit.stats.hypotheses import global_tests
from logitkit.stats.odds_ratios import odds_ratios
from logitkit.stats.separation import separation


def shared_fields(
    fit: Model, level: float, ci: Interval | None = None, units: Mapping[str, float] | None = None
) -> dict[str, Any]:
    """What `to_dict` holds for every family."""
    measures = (likelihood.loglik, likelihood.loglik_null, likelihood.aic, likelihood.bic)
    return {
        "formula": fit.spec.formula.text,
        "options": vars(fit.options),
        "n": fit.n,
        "n_dropped": fit.n_dropped,
        "missing": fit.counts.gaps,
        **{measure.__name__: measure(fit) for measure in measures},
        "dispersion": fit.dispersion,
        "units": {} if units is None else units,
        "level": level,
        "ci": ci or fit.default_interval,
        "coefficients": coefficients(fit, ci, level=level),
        "odds_ratios": odds_ratios(fit, ci, units=units, level=level)
        if fit.options.link == "logit"
        else None,
        "global_tests": global_tests(fit),
        "aliased": aliased(fit),
        "separation": vars(separation(fit)),
        "notes": fit.counts.notes,
    }


def plain(value: Any) -> Any:
    """Tables become dicts by row. Infinities become "inf" and "-inf", and nan becomes None."""
    if isinstance(value, pd.DataFrame):
        return plain(dict(zip(value.index, value.to_dict("records"), strict=True)))
    if isinstance(value, pd.Series | Mapping):
        return {_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return None if isnan(value) else str(value) if isinf(value) else value
    return value


def _key(key: Any) -> str:
    return ": ".join(map(label, key)) if isinstance(key, tuple) else label(key)
