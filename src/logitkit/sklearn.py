"""logitkit inside scikit-learn: a classifier, and the R² trio as scorers."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from logitkit.api.evaluate import evaluate
from logitkit.api.logistic import logistic_arrays
from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.base.errors import LogitkitError, SeparationWarning
from logitkit.base.options import Covariance, LinkName, Method, check_choice
from logitkit.base.words import quotes
from logitkit.estimate.firth import firth
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.links import LINKS
from logitkit.results.binary import BinaryFit
from logitkit.rows.block import Block

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.metrics import make_scorer
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise LogitkitError(
        'lk.sklearn needs scikit-learn 1.6 or later: pip install "logitkit[sklearn]"'
    ) from error

Weighting: TypeAlias = Literal["sampling", "freq"]


class LogisticClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Unpenalised logistic regression for two classes, of which the second is the event.

    `result_` is the fit, with all its inference; its coefficients are named x1, x2, ... A
    classifier must answer for every row, so an aliased column has 0 in `coef_`, and where the
    classes are separated, `coef_` and the predictions are Firth's, with a warning.

    Args:
        fit_intercept: Whether the model has an intercept.
        link: "logit", "probit" or "cloglog".
        method: "ml", "firth" or "flic".
        cov: "model", or a sandwich: "HC0", "HC1" or "HC3".
        weighting: What `sample_weight` holds: "sampling" weights, or repeat counts, "freq". The
            estimates are the same, and the standard errors are not.

    >>> model = LogisticClassifier().fit([[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1])
    >>> model.predict_proba([[1]]).round(3).tolist()
    [[0.333, 0.667]]
    """

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        link: LinkName = "logit",
        method: Method = "ml",
        cov: Covariance = "model",
        weighting: Weighting = "sampling",
    ) -> None:
        self.fit_intercept = fit_intercept
        self.link = link
        self.method = method
        self.cov = cov
        self.weighting = weighting

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        check_choice("weighting", self.weighting, Weighting)
        x, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype.kind not in "biu":  # these always pass, and the check is slow
            check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        weights = _checked_weights(sample_weight, len(codes))
        present = np.count_nonzero(np.bincount(codes, weights))
        if len(classes) > 2:
            raise LogitkitError(
                f"Only binary classification is supported. y has {len(classes):,} classes: use "
                "lk.nominal, or wrap this in OneVsRestClassifier."
            )
        if present < 2:
            raise LogitkitError("y has one class in the rows that count. Include the other.")
        is_freq, names = self.weighting == "freq", getattr(self, "feature_names_in_", None)
        self.result_ = logistic_arrays(
            x if names is None else pd.DataFrame(x, columns=names, copy=False),
            codes,
            self.fit_intercept,
            link=self.link,
            method=self.method,
            cov=self.cov,
            freq=weights if is_freq else None,
            weights=None if is_freq else weights,
        )
        unit = 1.0 if weights is None or is_freq else float(weights[weights > 0].mean())
        coefficients = _finite_coefficients(self.result_, unit)
        self.classes_ = classes
        self.intercept_ = coefficients[:1] if self.fit_intercept else np.zeros(1)
        self.coef_ = coefficients[None, bool(self.fit_intercept) :]
        return self

    def decision_function(self, X: ArrayLike) -> Vector:
        """The linear predictor, less its value at a probability of one half."""
        return self._eta(X) - LINKS[self.link].quantile(np.asarray(0.5))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        eta, link = self._eta(X), LINKS[self.link]
        return np.column_stack([link.survival(eta), link.cdf(eta)])

    def predict_log_proba(self, X: ArrayLike) -> Matrix:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: ArrayLike) -> Array:
        is_event = self.decision_function(X) > 0
        return self.classes_[is_event.astype(int)]

    def _eta(self, X: ArrayLike) -> Vector:
        check_is_fitted(self, "coef_")
        x = validate_data(self, X, dtype=np.float64, reset=False)
        return x @ self.coef_[0] + self.intercept_[0]


def _checked_weights(sample_weight: ArrayLike | None, n: int) -> Vector | None:
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n,) or (weights < 0).any() or not weights.any():
        raise LogitkitError(
            f"sample_weight must be {n:,} numbers, one a row, none negative and not all zero."
        )
    return weights


def _finite_coefficients(fit: BinaryFit, unit: float) -> Vector:
    """`unit` undoes the rescaling of sampling weights, since Firth's penalty depends on it."""
    if fit.solution.limit is None:
        return fit.to_user @ fit.solution.theta
    warnings.warn(
        "The classes are separated, so coef_ and the predictions are those of Firth's method. "
        "result_ is still the maximum-likelihood fit.",
        SeparationWarning,
        stacklevel=3,
    )
    rows, family = fit.working.map(_reweighted, unit), Binary(LINKS[fit.options.link])
    return np.dot(fit.to_user, firth(family, rows, None, refit_intercept=False).theta)


def _reweighted(block: Block, unit: float) -> Block:
    return block if block.weight is None else replace(block, weight=block.weight * unit)


def _r2(
    name: str, y_true: ArrayLike, y_proba: ArrayLike, sample_weight: ArrayLike | None, event: Any
) -> float:
    y = np.asarray(y_true)
    if len(classes := np.unique(y)) != 2:
        raise LogitkitError(f"An R² needs two classes, and y_true has {quotes(classes.tolist())}.")
    event = classes[-1] if event is None else event
    return float(evaluate(y == event, y_proba, weights=sample_weight).r2()[name])


def mcfadden_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """1 - L/L0, with L0 from the base rate of these rows. `y_proba` is that of the last class."""
    return _r2("mcfadden", y_true, y_proba, sample_weight, pos_label)


def ols_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """1 - Σ(y - p)² / Σ(y - ȳ)²."""
    return _r2("ols", y_true, y_proba, sample_weight, pos_label)


def tjur_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """The mean p of events minus that of non-events. It rewards overconfidence: tune on another."""
    return _r2("tjur", y_true, y_proba, sample_weight, pos_label)


mcfadden_scorer = make_scorer(mcfadden_score, response_method="predict_proba")
ols_scorer = make_scorer(ols_score, response_method="predict_proba")
tjur_scorer = make_scorer(tjur_score, response_method="predict_proba")
TRIO = {"mcfadden": mcfadden_scorer, "ols": ols_scorer, "tjur": tjur_scorer}
"""For `scoring=` in `cross_validate` and `GridSearchCV`."""
