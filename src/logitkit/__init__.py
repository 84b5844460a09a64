"""Logistic regression with complete inference.

>>> import logitkit as lk
>>> fit = lk.logistic("vote ~ ideology + age", lk.example("election"), event="Dole")
>>> list(fit.r2().index[:3])
['mcfadden', 'ols', 'tjur']
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each name is imported on first use, so that `logitkit --help` loads no pandas.
_HOMES = {
    "api.compare": ("compare",),
    "api.conditional": ("conditional",),
    "api.crosstab": ("crosstab",),
    "api.describe": ("describe",),
    "api.evaluate": ("compare_auc", "evaluate"),
    "api.exact": ("exact",),
    "api.examples": ("example",),
    "api.least_squares": ("least_squares",),
    "api.load": ("load",),
    "api.logistic": ("logistic", "logistic_arrays"),
    "api.multilevel": ("nominal", "ordinal"),
    "api.read": ("read",),
    "api.scoring": ("Scored", "predict_file"),
    "api.select": ("select",),
    "base.errors": ("ConvergenceError", "LogitkitError", "SeparationWarning"),
    "present.document": ("Document",),
    "present.paper": ("paper",),
    "results.binary": ("BinaryFit",),
    "results.conditional": ("ConditionalFit",),
    "results.crosstab": ("Crosstab",),
    "results.evaluation": ("Evaluation",),
    "results.exact": ("ExactFit",),
    "results.fit": ("Fit",),
    "results.least_squares": ("LeastSquaresFit",),
    "results.level_evaluation": ("LevelEvaluation", "OrdinalEvaluation"),
    "results.nominal": ("NominalFit",),
    "results.ordinal": ("OrdinalFit",),
    "results.selection": ("Selection",),
    "stats.conversions": ("inverse_logit", "logit", "odds", "probability"),
}

if TYPE_CHECKING:
    from logitkit import sklearn as sklearn
    from logitkit.api.compare import compare as compare
    from logitkit.api.conditional import conditional as conditional
    from logitkit.api.crosstab import crosstab as crosstab
    from logitkit.api.describe import describe as describe
    from logitkit.api.evaluate import compare_auc as compare_auc
    from logitkit.api.evaluate import evaluate as evaluate
    from logitkit.api.exact import exact as exact
    from logitkit.api.examples import example as example
    from logitkit.api.least_squares import least_squares as least_squares
    from logitkit.api.load import load as load
    from logitkit.api.logistic import logistic as logistic
    from logitkit.api.logistic import logistic_arrays as logistic_arrays
    from logitkit.api.multilevel import nominal as nominal
    from logitkit.api.multilevel import ordinal as ordinal
    from logitkit.api.read import read as read
    from logitkit.api.scoring import Scored as Scored
    from logitkit.api.scoring import predict_file as predict_file
    from logitkit.api.select import select as select
    from logitkit.base.errors import ConvergenceError as ConvergenceError
    from logitkit.base.errors import LogitkitError as LogitkitError
    from logitkit.base.errors import SeparationWarning as SeparationWarning
    from logitkit.present.document import Document as Document
    from logitkit.present.paper import paper as paper
    from logitkit.results.binary import BinaryFit as BinaryFit
    from logitkit.results.conditional import ConditionalFit as ConditionalFit
    from logitkit.results.crosstab import Crosstab as Crosstab
    from logitkit.results.evaluation import Evaluation as Evaluation
    from logitkit.results.exact import ExactFit as ExactFit
    from logitkit.results.fit import Fit as Fit
    from logitkit.results.least_squares import LeastSquaresFit as LeastSquaresFit
    from logitkit.results.level_evaluation import LevelEvaluation as LevelEvaluation
    from logitkit.results.level_evaluation import OrdinalEvaluation as OrdinalEvaluation
    from logitkit.results.nominal import NominalFit as NominalFit
    from logitkit.results.ordinal import OrdinalFit as OrdinalFit
    from logitkit.results.selection import Selection as Selection
    from logitkit.stats.conversions import inverse_logit as inverse_logit
    from logitkit.stats.conversions import logit as logit
    from logitkit.stats.conversions import odds as odds
    from logitkit.stats.conversions import probability as probability
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        if name == "sklearn":
            return import_module(f"{__name__}.sklearn")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
