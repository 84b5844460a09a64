"""Between probabilities, odds and log odds. Each takes a number, an array or a pandas object."""

from typing import Any

import numpy as np
from scipy import special

from logitkit.base.errors import LogitkitError
from logitkit.base.words import quote


def logit(p: Any, *others: Any, **options: Any) -> Any:
    """The log odds of a probability: ln(p / (1 - p)).

    >>> logit(0.5)
    0.0
    """
    if isinstance(p, str) or others or options:
        raise LogitkitError(
            "lk.logit turns a probability into log odds. To fit a model, call "
            "lk.logistic(formula, data)."
        )
    return _plain(special.logit(_checked(p, "A probability", 0, 1)))


def inverse_logit(log_odds: Any) -> Any:
    """The probability with these log odds: 1 / (1 + exp(-x)).

    >>> inverse_logit(0)
    0.5
    """
    return _plain(special.expit(_checked(log_odds, "Log odds", -np.inf, np.inf)))


def odds(p: Any) -> Any:
    """The odds of a probability: p / (1 - p).

    >>> odds(0.75)
    3.0
    """
    p = _checked(p, "A probability", 0, 1)
    with np.errstate(divide="ignore"):
        return _plain(np.divide(p, 1 - p))


def probability(odds: Any) -> Any:
    """The probability with these odds: odds / (1 + odds).

    >>> probability(3)
    0.75
    """
    odds = np.minimum(_checked(odds, "Odds", 0, np.inf), np.finfo(float).max)
    return _plain(odds / (1 + odds))


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else float(values)


def _checked(values: Any, kind: str, low: float, high: float) -> Any:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise LogitkitError(f"{kind} must be numeric, not {quote(values)}.") from None
    if (outside := (array < low) | (array > high)).any():
        advice = " Divide a percentage by 100." * (high == 1)
        raise LogitkitError(
            f"{kind} must lie between {low:g} and {high:g}, not {array[outside][0]:g}.{advice}"
        )
    return values.astype(float) if hasattr(values, "iloc") else array
