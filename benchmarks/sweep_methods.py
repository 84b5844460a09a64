"""The sweep's other functions and commands. A method's peer gets its fit ready made."""

import subprocess
import sys
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from simulated import NUMBERS

import logitkit as lk

TERMS = f"{NUMBERS} + sex + arm"
FORMULA = f"y ~ {TERMS}"
WITHOUT_PEERS = """to_dict r2 global_tests goodness_of_fit linearity association calibration
hosmer_lemeshow standardized table interpret dominance information_gain"""


def methods(data, folder):
    yield from _of_a_fit(data, folder)
    yield from _other_models(data)
    yield from _tables(data, folder)
    yield from _commands(data, folder)


def _of_a_fit(data, folder):
    import statsmodels.formula.api as smf
    from sklearn import metrics
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    fit, theirs = lk.logistic(FORMULA, data), smf.logit(FORMULA, data).fit(disp=0)
    y, x = theirs.model.endog, theirs.model.exog

    # Both sides remember results, so each call gets a copy that has none.
    def ours(method, *args, **options):
        return lambda: getattr(replace(fit), method)(*args, **options)

    def statsmodels(call):
        def fresh():
            results = copy(theirs)
            results._results = copy(theirs._results)
            results._results._cache = {}
            return call(results)

        return {"statsmodels": fresh}

    def sklearn(*calls):
        return {"scikit-learn": lambda: [call(y, theirs.predict()) for call in calls]}

    def confusion(y, p):
        return metrics.confusion_matrix(y, p >= 0.5)

    def inflation(_):
        return [variance_inflation_factor(x, j) for j in range(1, x.shape[1])]

    def odds_ratios(f):
        return np.exp(f.conf_int().assign(odds_ratio=f.params)).assign(p=f.pvalues)

    yield "summary", lambda: str(replace(fit)), statsmodels(lambda f: str(f.summary()))
    yield "odds_ratios", ours("odds_ratios"), statsmodels(odds_ratios)
    yield "type3", ours("type3"), statsmodels(lambda f: f.wald_test_terms(scalar=True))
    yield "test", ours("test", "x1 = x2"), statsmodels(lambda f: f.wald_test("x1 = x2"))
    yield "estimate", ours("estimate", "x1 + x2"), statsmodels(lambda f: f.t_test("x1 + x2"))
    for name, new in {"predict": (), "predict, new rows": (data,)}.items():
        peer = statsmodels(lambda f, new=new: f.get_prediction(*new).summary_frame())
        yield name, ours("predict", *new), peer
    yield "influence", ours("influence"), statsmodels(lambda f: f.get_influence().summary_frame())
    yield "marginal_effects", ours("marginal_effects"), statsmodels(lambda f: f.get_margeff())
    yield "collinearity", ours("collinearity"), statsmodels(inflation)
    yield "roc", ours("roc"), sklearn(metrics.roc_curve, metrics.roc_auc_score)
    yield "classification", ours("classification"), sklearn(confusion)
    alone = {name: ours(name) for name in WITHOUT_PEERS.split()} | {
        "profile limits": ours("coefficients", "profile"),
        "type3 by likelihood": ours("type3", "lr"),
        "interactions": ours("interactions", ["sex"]),
        "contrast": ours("contrast", "x1", compare=(2, 1)),
        "subgroups": ours("subgroups", "x1", "sex"),
        "margins": ours("margins", "arm"),
        "risk_ratio": ours("risk_ratio", "sex"),
        "evaluate": lambda: fit.evaluate(data).summary(),
        "validate, 20 resamples": ours("validate", 20),
        "plot": ours("plot", "effect", "x1", by="sex"),
        "report": ours("report", folder / "r.html"),
        "save": ours("save", folder / "m.json"),
    }
    yield from ((name, call, {}) for name, call in alone.items())


def _other_models(data):
    import statsmodels.api as sm
    from firthmodels import FirthLogisticRegression
    from formulaic import model_matrix
    from sklearn.linear_model import LogisticRegression
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    y, grade, pair = (data[name].to_numpy() for name in ("y", "grade", "pair"))
    newton = LogisticRegression(C=np.inf, solver="newton-cholesky")

    def x(first=0):
        return np.asarray(model_matrix(TERMS, data, output="numpy"))[:, first:]

    def ours(model, formula=FORMULA, **options):
        return lambda: model(formula, data, **options).se

    def clustered():
        return sm.Logit(y, x()).fit(disp=0, cov_type="cluster", cov_kwds={"groups": pair}).bse

    def cumulative():
        return OrderedModel(grade, x(1), distr="logit").fit(method="bfgs", disp=0).bse

    def conditional():
        return sm.ConditionalLogit(y, x(1), groups=pair).fit(disp=0).bse

    firth = {"firthmodels": lambda: FirthLogisticRegression(backend="numba").fit(x(1), y)}
    nominal = {"scikit-learn": lambda: newton.fit(x(1), grade)}
    nominal["statsmodels"] = lambda: sm.MNLogit(grade, x()).fit(disp=0).bse
    yield "firth", ours(lk.logistic, method="firth"), firth
    yield "cluster", ours(lk.logistic, cluster="pair"), {"statsmodels": clustered}
    yield "ordinal", ours(lk.ordinal, f"grade ~ {TERMS}"), {"statsmodels": cumulative}
    yield "nominal", ours(lk.nominal, f"grade ~ {TERMS}"), nominal
    yield "conditional", ours(lk.conditional, strata="pair"), {"statsmodels": conditional}
    yield "least_squares", ours(lk.least_squares), {"statsmodels": lambda: sm.OLS(y, x()).fit().bse}
    yield "select", partial(lk.select, FORMULA, data, criterion="aic"), {}
    numbers = x(1)
    classifier = partial(lk.sklearn.LogisticClassifier().fit, numbers, y)
    yield "classifier", classifier, {"scikit-learn": partial(newton.fit, numbers, y)}
    own = partial(lk.logistic_arrays, numbers, y, method="firth")
    peer = partial(FirthLogisticRegression(backend="numba").fit, numbers, y)
    yield "firth, arrays", lambda: own().se, {"firthmodels": peer}
    limits = {"firthmodels": lambda: peer().lrt().conf_int(method="pl")}
    yield "firth, arrays, limits", lambda: own().coefficients(), limits


def _tables(data, folder):
    from scipy.stats import chi2_contingency

    def scipy():
        return chi2_contingency(pd.crosstab(data["arm"], data["grade"]))

    yield "crosstab", lambda: lk.crosstab(data, "arm", "grade").tests(), {"pandas, SciPy": scipy}
    yield "describe", partial(lk.describe, data[["x1", "x2", "arm", "y"]], by="y"), {}
    for kind in ("csv", "parquet"):
        getattr(data, f"to_{kind}")(path := folder / f"d.{kind}", index=False)
        peer = partial(getattr(pd, f"read_{kind}"), path)
        yield f"read {kind}", partial(lk.read, path), {"pandas": peer}


def _commands(data, folder):
    def python(*arguments):
        return partial(
            subprocess.run, [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL
        )

    def script(imports, code):
        return {"a script": python("-c", f"import pandas as pd; {imports}; d = {read}; {code}")}

    command = partial(python, "-m", "logitkit")
    path, model, out = folder / "d.csv", folder / "m.json", folder / "out.csv"
    lk.logistic(FORMULA, data).save(model)
    read, statsmodels = f"pd.read_csv({str(path)!r})", "import statsmodels.formula.api as smf"
    fit = f"smf.logit({FORMULA!r}, d).fit()"
    table = "print(chi2_contingency(pd.crosstab(d.arm, d.y)))"
    predict = f"d.join({fit}.get_prediction().summary_frame()).to_csv({str(out)!r})"
    scipy = "from scipy.stats import chi2_contingency"
    yield "command fit", command("fit", path, FORMULA), script(statsmodels, f"{fit}.summary()")
    yield "command table", command("table", path, "arm", "y"), script(scipy, table)
    yield "command predict", command("predict", model, path), script(statsmodels, predict)
    yield "command compare", command("compare", path, "y ~ x1", FORMULA), {}
    yield "command select", command("select", path, FORMULA), {}
