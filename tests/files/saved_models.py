"""The models whose version 1 files are kept as tests. Run this file to write them afresh.

Do that only before a release changes the format: their point is to outlive the code that
wrote them.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import logitkit as lk

FOLDER = Path(__file__).with_name("version_1")


def rows(n, step):
    """The same rows under any version of NumPy: multiples of irrationals, modulo 1."""
    u = (np.arange(1, n + 1)[:, None] * np.sqrt([2, 3, 5, 7, 11]) * step) % 1
    age, dose = (20 + 60 * u[:, 0]).round(), (0.5 + 9 * u[:, 1]).round(1)
    site = np.array(["Bern", "Lyon", "Malmö"])[(3 * u[:, 2]).astype(int)]
    latent = (age - 50) / 25 - dose / 6 + (site == "Lyon") + np.log(u[:, 3] / (1 - u[:, 3]))
    return pd.DataFrame(
        {
            "died": (latent > 0).astype(int),
            "rare": ((latent > 0) & (site != "Malmö")).astype(int),
            "pain": np.digitize(latent, [-1.5, 0.5]) + 1,
            "age": age,
            "dose (mg)": dose,
            "site": site,
            "sex": np.where(u[:, 4] < 0.5, "F", "M"),
            "year": 2020 + u[:, 4],
            "months": 12 * age,
        }
    )


DATA = rows(150, 1)
NEW = DATA.iloc[:12].assign(
    site=DATA.site[12:24].to_numpy(), age=DATA.age[:12].mask(DATA.index[:12] == 3)
)
MODELS = {
    "curves": lambda: lk.logistic(
        "died ~ rcs(age, 4) + poly(`dose (mg)`, 2) + site * sex"
        " + cr(year, df=3, constraints='center')",
        DATA,
    ),
    "aliased": lambda: lk.logistic("died ~ age + months + year", DATA, link="probit", cov="HC1"),
    "separated": lambda: lk.logistic("rare ~ site * scale(age)", DATA),
    "firth": lambda: lk.logistic("rare ~ site + age", DATA, method="firth"),
    "ordinal": lambda: lk.ordinal("pain ~ age + site + sex", DATA, nonproportional=["sex"]),
    "nominal": lambda: lk.nominal("pain ~ age + site", DATA, base=2),
}


MATCHED = {
    "conditional": lambda: lk.conditional(
        "died ~ age + site * sex + block", DATA.assign(block=DATA.index // 4), strata="block"
    ),
}


def fitted(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lk.SeparationWarning)
        return (MODELS | MATCHED)[name]()


if __name__ == "__main__":
    for name in MODELS:
        fit = fitted(name)
        fit.save(FOLDER / f"{name}.json")
        fit.predict(NEW).to_csv(FOLDER / f"{name}.csv", index=False)
    for name in MATCHED:
        fit = fitted(name)
        fit.save(FOLDER / f"{name}.json")
        fit.odds_ratios().to_csv(FOLDER / f"{name}.csv")
