"""What every fitted model can do."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from logitkit.estimate.model import Model
from logitkit.results.printed import Printed
from logitkit.stats import coefficients as _coefficients
from logitkit.stats import collinearity as _collinearity
from logitkit.stats import contrasts, hypotheses, likelihood
from logitkit.stats import odds_ratios as _odds_ratios
from logitkit.stats import r2 as _r2
from logitkit.stats import separation as _separation

# What the record of a fit holds for users. The rest of it is for statistics.
FACTS = frozenset(
    {"n", "n_events", "n_dropped", "event", "k", "dispersion", "levels", "thresholds", "base"}
    | {"n_sets", "n_uninformative", "constant"}
)
# The names that statsmodels and scikit-learn use.
ELSEWHERE = {
    "params": "coef",
    "coef_": "coef",
    "bse": "se",
    "pvalues": 'coefficients()["p"]',
    "conf_int": 'coefficients()[["lower", "upper"]]',
    "cov_params": "cov",
    "llf": "loglik",
    "nobs": "n",
    "prsquared": "r2()",
    "predict_proba": "predict()",
}


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Model, Printed):
    """A fitted model of any family. Printing it shows its summary."""

    coef = property(_coefficients.coef)
    se = property(_coefficients.se)
    cov = property(_coefficients.cov)
    aliased = property(_coefficients.aliased)
    separation = property(_separation.separation)
    loglik = property(likelihood.loglik)
    loglik_null = property(likelihood.loglik_null)
    deviance = property(likelihood.deviance)
    null_deviance = property(likelihood.null_deviance)
    aic = property(likelihood.aic)
    bic = property(likelihood.bic)

    coefficients = _coefficients.coefficients
    odds_ratios = _odds_ratios.odds_ratios
    contrast = contrasts.contrast
    subgroups = contrasts.subgroups
    type3 = hypotheses.type3
    test = hypotheses.test
    estimate = hypotheses.estimate
    global_tests = hypotheses.global_tests
    collinearity = _collinearity.collinearity
    information_gain = _r2.information_gain

    def __dir__(self) -> list[str]:
        """The interface, so that completion does not bury it among the internals."""
        shown = FACTS.union(*(vars(kind) for kind in type(self).__mro__ if issubclass(kind, Fit)))
        return [name for name in super().__dir__() if name in shown or name[0] == "_"]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name in ELSEWHERE:
                raise AttributeError(f"A fit has no {name}. Use .{ELSEWHERE[name]}.")
            return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.spec.formula.text!r}, n = {self.n:,}>"
