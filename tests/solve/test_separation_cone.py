"""A level without events is found where many rows depend on each other."""

import numpy as np
import pytest

import logitkit as lk


@pytest.mark.parametrize("seed", [96, 131])
def test_huge_shares_do_not_pass_for_overlap(seed):
    rng = np.random.default_rng(seed)
    data = {"z": rng.lognormal(0, 0.4, 450), "g": np.resize(list("abc"), 450)}
    data["y"] = (rng.random(450) < 0.5) & (data["g"] != "b")
    with pytest.warns(lk.SeparationWarning):
        fit = lk.logistic("y ~ g + poly(z, 4, raw=True)", data)
    assert fit.separation.coefficients == ["g[T.b]"]


def coded_missing(seed, code):
    """A number in an interaction, with a code left in it, and a level that has no events."""
    rng = np.random.default_rng(seed)
    n = rng.integers(20, 60)
    z, g = rng.integers(-20, 20, n) / 8, rng.choice(list("abc"), n)
    y = (z + rng.logistic(size=n) > 0) & (g != "a")
    return {"y": y, "g": g, "z": np.where(rng.random(n) < 0.06, code, z)}


@pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")
@pytest.mark.parametrize("code", [99_999, 999_999_999])
def test_a_wild_value_hides_no_row_or_is_named(code):
    for seed in range(150):
        data = coded_missing(seed, code)
        try:
            fit = lk.logistic("y ~ z * g", data)
        except lk.ConvergenceError as error:
            assert code > 1e6
            assert '"z" is 999999999 in some row' in str(error)
        else:
            assert (fit.predict().p[data["g"] == "a"] == 0).all()
