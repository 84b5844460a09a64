import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from pytest import approx
from scipy import stats

import logitkit as lk

pytestmark = pytest.mark.parametrize("family", [lk.ordinal, lk.nominal])


@pytest.mark.parametrize("options", [{}, {"freq": "f"}, {"weights": "w"}])
def test_its_own_rows_give_the_measures_of_the_fit(simulate, family, options):
    data = simulate()
    fit = family("y ~ x + g", data, **options)
    scored = fit.evaluate(data)
    assert_series_equal(scored.r2(), fit.r2().drop(["mcfadden_adj", "mckelvey_zavoina"]))
    assert_frame_equal(scored.confusion_matrix(), fit.confusion_matrix())
    assert hasattr(scored, "association") == (family is lk.ordinal)
    if family is lk.ordinal:
        assert_series_equal(scored.association(), fit.association())
    assert json.loads(json.dumps(scored.to_dict(), allow_nan=False))["n"] == fit.n
    assert all(name in str(scored) for name in ("McFadden", "OLS", "Tjur", "Calibration"))


def test_two_levels_give_the_binary_evaluation(simulate, family):
    data, new = simulate(levels=2), simulate(levels=2, seed=1)
    scored = family("y ~ x + g", data, freq="f").evaluate(new)
    binary = lk.logistic("y ~ x + g", data, freq="f").evaluate(new)
    assert_series_equal(scored.r2(), binary.r2())
    assert scored.calibration().loc[1, "brier":].tolist() == approx(binary.calibration().tolist())
    own, wanted = scored.hosmer_lemeshow(), binary.hosmer_lemeshow()
    assert (own.statistic, own.df) == approx((wanted.statistic, wanted.df))
    assert scored.against_rest(1).roc().se == approx(binary.roc().se)


def test_new_rows_by_formula_from_a_loaded_fit(simulate, family, tmp_path):
    fit = lk.load(family("y ~ x + g", simulate()).save(tmp_path / "a.json"))
    new = simulate(seed=1).query("y != 2")
    new = new.assign(x=new["x"].mask(new["z"] > 3), y=new["y"].mask(new["z"] < 0.05))
    scored, used = fit.evaluate(new), new.dropna()
    assert (scored.n, scored.n_dropped) == (len(used), len(new) - len(used))
    p, y = fit.predict(used).to_numpy(), np.eye(4)[used["y"].astype(int)]
    shares = y.mean(axis=0)
    assert scored.r2()[["mcfadden", "ols"]].tolist() == approx(
        [
            1 - np.log(p[y > 0]).sum() / np.log(y @ shares).sum(),
            1 - ((y - p) ** 2).sum() / ((y - shares) ** 2).sum(),
        ]
    )
    wanted = lk.evaluate(used["y"] > 0, p[:, 1:].sum(axis=1))
    assert_series_equal(scored.against_rest(1, 2, 3).r2(), wanted.r2())
    for kind in ("confusion", "r2"):
        assert scored.plot(kind).axes


def test_the_grouped_test_keeps_its_size_in_new_rows(simulate, family):
    fit, new, rng = family("y ~ x + g", simulate()), simulate(1000), np.random.default_rng(0)
    below = fit.predict(new).cumsum(axis=1).to_numpy()
    draws = ((rng.random((len(new), 1)) > below).sum(axis=1) for _ in range(60))
    p = [fit.evaluate(new.assign(y=y)).hosmer_lemeshow().p for y in draws]
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_an_outcome_that_was_given_no_chance(simulate, family):
    data = simulate()
    with pytest.warns(lk.SeparationWarning):
        fit = family("y ~ x + g", data.assign(y=data["y"].mask(data["g"] == "c", 0)))
    assert fit.evaluate(data).r2()["mcfadden"] == -np.inf
    assert "-inf" in str(fit.evaluate(data))


def test_refusals(simulate, family):
    data = simulate()
    fit = family("y ~ x", data, cluster="id")
    for call, words in [
        (lambda: fit.evaluate(data.assign(y=7)), "has not seen"),
        (lambda: fit.evaluate(data.assign(y=1)), "every row"),
        (lambda: fit.evaluate(pd.DataFrame({"x": [1.0]})), '"y"'),
        (lambda: fit.evaluate(data).hosmer_lemeshow(), "clusters"),
        (lambda: fit.evaluate(data).against_rest(), "some levels"),
        (lambda: fit.evaluate(data).against_rest(9), "9"),
    ]:
        with pytest.raises(lk.LogitkitError, match=words):
            call()
