"""Submodels that climb together must be those that the one solver finds alone."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.api.select import FAMILIES
from logitkit.estimate.submodels import Submodels


def awkward(rng):
    """Few rows, strong effects, long tails and a rare level: much of it separates."""
    n = int(rng.integers(25, 120))
    data = pd.DataFrame(rng.standard_t(rng.choice([1, 3, 30]), (n, 3)), columns=list("abc"))
    latent = data @ rng.normal(0, rng.choice([0.5, 4]), 3) + rng.logistic(size=n)
    data["c"] = data["c"] * 10.0 ** rng.integers(-6, 6) + 10.0 ** rng.integers(0, 4)
    data["g"] = rng.permutation(np.resize(list("pppppqqqqr"), n))
    levels = pd.qcut(latent, 3, labels=False)
    return data.assign(y=levels == 2, level=levels)


@pytest.mark.parametrize("seed", range(3, 7))
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("binary", {}),
        ("binary", {"link": "probit"}),
        ("binary", {"link": "cloglog"}),
        ("ordinal", {}),
        ("nominal", {}),
    ],
    ids=str,
)
def test_together_equals_alone(model, options, seed):
    formula = f"{'y' if model == 'binary' else 'level'} ~ a + b + c + g"
    prepared = FAMILIES[model][1](formula, awkward(np.random.default_rng(seed)), **options)
    submodels = Submodels(*prepared).centred()
    subsets = [subset for size in range(5) for subset in combinations(range(4), size)]
    alone = [submodels.alone(subset) for subset in subsets]
    for theta in (fit.theta for fit in (alone[0], alone[-1]) if fit.is_firm):
        together = submodels.together(subsets, submodels.expansion(theta), 1e-10)
        assert [fit.k for fit in together] == [fit.k for fit in alone]
        # At or near separation, a climb ends within about the square root of its tolerance.
        logliks = [fit.loglik for fit in alone]
        assert [fit.loglik for fit in together] == pytest.approx(logliks, abs=3e-5)


@pytest.mark.parametrize("outlier", [1e3, 1e6, 1e9, 1e12])
def test_one_far_value_does_not_hide_a_term(outlier):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc"))
    data["y"] = data["a"] + data["b"] + rng.logistic(size=300) > 0
    data.loc[0, ["a", "y"]] = outlier, True
    chosen = lk.select("y ~ a + b + c", data, criterion="bic")
    assert chosen.terms == ["a", "b"]
    assert chosen.path["loglik"].iloc[-1] == pytest.approx(chosen.fit.loglik, abs=1e-7)
    assert chosen.fit.validate(5)["used"].eq(5).all()


@pytest.mark.parametrize(
    ("model", "options"),
    [("binary", {"weights": "w", "offset": "o"}), ("binary", {"link": "cloglog"}), ("nominal", {})],
    ids=str,
)
def test_a_sample_that_misleads_changes_no_fit(model, options):
    """With this many rows a climb starts from every 17th, where b is reversed and r is absent."""
    rng, n = np.random.default_rng(0), 21_000
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("abo"))
    latent = data["a"] + data["b"] * np.where(data.index % 17, 1, -3) + rng.logistic(size=n)
    data["g"] = np.where(data.index % 1700 == 5, "r", rng.choice(list("pq"), n))
    data = data.assign(y=latent > 1, level=np.digitize(latent, [-1, 1]), w=rng.uniform(1, 3, n))
    formula = f"{'y' if model == 'binary' else 'level'} ~ a + b + g"
    submodels = Submodels(*FAMILIES[model][1](formula, data, **options)).centred()
    subsets = [subset for size in range(4) for subset in combinations(range(3), size)]
    together = submodels.together(subsets, submodels.null, 1e-10)
    logliks = [submodels.alone(subset).loglik for subset in subsets]
    assert [fit.loglik for fit in together] == pytest.approx(logliks, abs=1e-7)
    assert all(fit.model is None for fit in together)
