"""The sweep's fits. A peer's time includes reading the file and making its matrix."""

from functools import partial

import numpy as np
import pandas as pd
from simulated import NUMBERS

import logitkit as lk

# name: the response, the terms, the options
DESIGNS = {
    "plain": ("y", NUMBERS, {}),
    "rare events": ("rare", NUMBERS, {}),
    "strong effects": ("strong", NUMBERS, {}),
    "probit": ("y", NUMBERS, {"link": "probit"}),
    "weights": ("y", NUMBERS, {"weights": "w"}),
    "text": ("y", "x1 + x2 + arm + region", {}),
    "interactions": ("y", "x1 * arm + x2 * x3 + sex * arm", {}),
    "splines": ("y", "bs(x1, df=5) + cr(x2, df=4, constraints='center') + x3", {}),
    "separation": ("apart", "x1 + x2 + x3 + arm", {}),
}


def peers(formula, options, read):
    import statsmodels.api as sm
    from formulaic import model_matrix
    from glum import GeneralizedLinearRegressor
    from sklearn.linear_model import LogisticRegression

    def arrays():
        data = read()
        if isinstance(data, tuple):
            return data
        y, x = model_matrix(formula, data, output="numpy")
        return np.asarray(x)[:, 1:], np.ravel(y), data["w"] if "weights" in options else None

    def sklearn():
        LogisticRegression(C=np.inf, solver="newton-cholesky").fit(*arrays())

    def statsmodels():
        x, y, w = arrays()
        x = np.c_[np.ones(len(y)), x]
        if w is not None:
            return sm.GLM(y, x, sm.families.Binomial(), var_weights=w).fit(cov_type="HC1").bse
        return (sm.Probit if "link" in options else sm.Logit)(y, x).fit(disp=0).bse

    def glum():
        model = GeneralizedLinearRegressor(family="binomial", formula=formula, drop_first=True)
        data = read()
        model.fit(data, sample_weight=data["w"] if "weights" in options else None)

    found = {"statsmodels": statsmodels}
    if "link" not in options:
        found |= {"scikit-learn": sklearn} | ({} if isinstance(read(), tuple) else {"glum": glum})
    return found


def fits(data, folder):
    import polars as pl

    csv, parquet, frame = folder / "d.csv", folder / "d.parquet", pl.from_pandas(data)
    frame.write_csv(csv)
    frame.write_parquet(parquet)
    ways = {
        "pandas": (data, lambda: data),
        "polars": (frame, frame.to_pandas),
        "CSV": (csv, lambda: pd.read_csv(csv)),
        "Parquet": (parquet, lambda: pd.read_parquet(parquet)),
    }
    for name, (response, terms, options) in DESIGNS.items():
        formula = f"{response} ~ {terms}"
        for way, (table, read) in ways.items():
            if way == "pandas" or name in ("plain", "text"):
                ours = partial(_errors, lk.logistic, formula, table, **options)
                yield f"{name}, {way}", ours, peers(formula, options, read)
        if terms == NUMBERS:
            x, y = np.ascontiguousarray(data[NUMBERS.split(" + ")]), data[response].to_numpy()
            given = {k: data[v].to_numpy() if k == "weights" else v for k, v in options.items()}
            others = peers(formula, options, partial(tuple, (x, y, given.get("weights"))))
            yield f"{name}, arrays", partial(_errors, lk.logistic_arrays, x, y, **given), others


def _errors(fit, *args, **options):
    return fit(*args, **options).se
