import itertools
import json
from collections import Counter
from fractions import Fraction
from math import comb, log

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import logitkit as lk
from logitkit.permutation import budget

TABLE = pd.DataFrame({"x": [1, 1, 0, 0], "y": [1, 0, 1, 0], "count": [7, 5, 3, 14]})


def brute_force(data, tested, given):
    """Every response with the observed statistics, in whole numbers: gaps to probabilities."""
    responses = np.array(list(itertools.product([0, 1], repeat=len(data))))
    changes = responses - data["y"].to_numpy()
    fixed = np.column_stack([pd.get_dummies(data["set"]).to_numpy(int), data[given].to_numpy(int)])
    gaps = changes[~(changes @ fixed).any(axis=1)] @ data[tested].to_numpy(int)
    return {gap: count / len(gaps) for gap, count in Counter(map(tuple, gaps.tolist())).items()}


def enumerated(fit, term, unit=1):
    table = fit.distribution(term).to_numpy()
    return {tuple(np.round(row[:-1] / unit).astype(int).tolist()): row[-1] for row in table}


def random_rows(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(9, 14))
    columns = {
        "y": rng.permutation(np.arange(n) % 5 < rng.integers(2, 4)).astype(int),
        "a": rng.permutation(np.arange(n) % 2),
        "b": rng.integers(-3, 4, n),
        "f": rng.permutation(np.arange(n) % 3),
        "set": rng.integers(0, 1 + seed % 3, n),
    }
    data = pd.DataFrame(columns)
    return data.assign(f1=data["f"] == 1, f2=data["f"] == 2)


@pytest.mark.parametrize("seed", range(60))
def test_the_recursion_agrees_with_brute_force(seed):
    data = random_rows(seed)
    terms = {"a": ["a"], "b": ["b"], "C(f)": ["f1", "f2"]}
    if seed % 2:
        del terms[list(terms)[seed // 6 % 3]]
    fit = lk.exact("y ~ " + " + ".join(terms), data, strata="set" if seed % 3 else None)
    aliased = {{"C(f)[T.1]": "f1", "C(f)[T.2]": "f2"}.get(c, c) for c in fit.to_dict()["aliased"]}
    terms = {name: [c for c in columns if c not in aliased] for name, columns in terms.items()}
    for name, columns in terms.items():
        given = [c for other in terms if other != name for c in terms[other]]
        assert enumerated(fit, name) == pytest.approx(brute_force(data, columns, given), rel=1e-11)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("unit", [0.1, 1 / 3, np.pi * 1e-9, np.sqrt(2) * 1e9])
def test_ties_survive_any_units(seed, unit):
    data = random_rows(3 * seed)
    fit = lk.exact("y ~ a + b", data.assign(b=(data["b"] + 17) * unit))
    assert enumerated(fit, "a") == pytest.approx(brute_force(data, ["a"], ["b"]))
    assert enumerated(fit, "b", unit) == pytest.approx(brute_force(data, ["b"], ["a"]))


def test_sums_of_logarithms_tie_where_products_do():
    doses, y = [1, 2, 3, 6, 5, 10, 15, 30], [0, 1, 1, 0, 0, 1, 0, 1]
    products = Counter(np.prod(chosen) for chosen in itertools.combinations(doses, 4))
    found = lk.exact("y ~ log(dose)", {"y": y, "dose": doses}).distribution("log(dose)")
    assert found["probability"].tolist() == pytest.approx(
        [products[key] / 70 for key in sorted(products)]
    )


def test_single_precision_decimals_tie_as_typed():
    data = random_rows(0)
    typed = data.assign(b=1.1 + data["b"] / 10)
    single = lk.exact("y ~ a + b", typed.astype({"b": np.float32}))
    pd.testing.assert_frame_equal(single.tests(), lk.exact("y ~ a + b", data).tests())


@pytest.mark.parametrize("scale", [1, 20, 150])
def test_a_two_by_two_table_is_fishers_test(scale):
    data = TABLE.assign(count=TABLE["count"] * scale)
    counts = data["count"].to_numpy().reshape(2, 2)
    fit = lk.exact("y ~ x", data, freq="count")
    expected = stats.fisher_exact(counts).pvalue
    assert fit.tests().loc["x", "probability_p"] == pytest.approx(expected, rel=1e-8, abs=0)
    reference = stats.contingency.odds_ratio(counts)
    assert fit.odds_ratios(level=0.9).loc["x", ["odds_ratio", "lower", "upper"]].tolist() == (
        pytest.approx([reference.statistic, *reference.confidence_interval(0.9)], rel=1e-6)
    )


def test_score_and_mid_p_by_hand():
    # The first cell is hypergeometric: 10 events among 12 exposed and 17 others.
    p = [Fraction(comb(12, t) * comb(17, 10 - t), comb(29, 10)) for t in range(11)]
    mean = Fraction(120, 29)
    variance = sum(chance * (t - mean) ** 2 for t, chance in enumerate(p))
    tail = sum(chance for t, chance in enumerate(p) if abs(t - mean) >= 7 - mean)
    found = lk.exact("y ~ x", TABLE, freq="count").tests().loc["x"]
    expected = [(7 - mean) ** 2 / variance, tail, tail - p[7] / 2, p[7]]
    assert found.iloc[:4].tolist() == pytest.approx([float(value) for value in expected])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_median_unbiased_estimate_of_one_sided_pairs(sign):
    # With 6 discordant pairs all one way, P(T = t) = expit(b)^6.
    data = {"pair": np.repeat(range(6), 2), "y": [1, 0] * 6, "x": [sign, 0] * 6}
    row = lk.exact("y ~ x", data, strata="pair").coefficients().loc["x"]
    limits = sorted([sign * lk.logit(0.025 ** (1 / 6)), sign * np.inf])
    assert row["median_unbiased"]
    assert row.iloc[:4].tolist() == pytest.approx(
        [sign * lk.logit(0.5 ** (1 / 6)), *limits, 1 / 32]
    )


def test_trials_freq_and_single_rows_agree():
    grouped = pd.DataFrame(
        {"r": [1, 3, 2, 4], "m": [5, 4, 6, 4], "x": [0, 1, 0, 1], "s": [1, 1, 2, 2]}
    )
    cells = pd.concat(
        [grouped.assign(y=1, k=grouped.r), grouped.assign(y=0, k=grouped.m - grouped.r)]
    )
    rows = cells.iloc[np.repeat(range(8), cells["k"])]
    for terms, strata in (("x + s", None), ("x", "s")):
        fits = (
            lk.exact(f"y ~ {terms}", rows, "x", strata=strata),
            lk.exact(f"y ~ {terms}", cells, "x", freq="k", strata=strata),
            lk.exact(f"r ~ {terms}", grouped, "x", trials="m", strata=strata),
        )
        for fit in fits:
            # Conditioning on a two-level term and on the same as strata are one thing.
            pd.testing.assert_frame_equal(fit.tests(), lk.exact("y ~ x + s", rows, "x").tests())
            pd.testing.assert_series_equal(fit.r2(), fits[0].r2())
            assert fit.n == 19


def test_a_coefficient_alone_is_its_row_of_the_factor():
    data = pd.concat([random_rows(seed) for seed in range(3)])
    whole = lk.exact("y ~ C(f) + a", data, ["C(f)"]).coefficients()
    alone = lk.exact("y ~ C(f) + a", data, ["C(f)[T.2]"]).coefficients()
    pd.testing.assert_frame_equal(alone, whole.iloc[1:])


def test_a_degenerate_distribution_and_an_aliased_term_are_named():
    data = pd.DataFrame({"y": [1, 0, 1, 0, 0, 1], "x": [1, 0, 0, 1, 0, 1], "z": 2 ** np.arange(6)})
    fit = lk.exact("y ~ x + z + I(2 * z)", data)
    assert fit.coefficients().loc["x", ["lower", "upper", "p"]].tolist() == [-np.inf, np.inf, 1]
    assert fit.coef.isna().tolist() == [True, False, True]
    text = " ".join(str(fit).split())
    assert 'Nothing can be learnt of "x"' in text
    assert 'Not estimated: "I(2 * z)"' in text


def test_negative_units_swap_the_limits():
    fit = lk.exact("y ~ x", TABLE, freq="count")
    row = fit.odds_ratios(units={"x": -2}).loc["x"]
    assert log(row["lower"]) == pytest.approx(-2 * fit.coefficients().loc["x", "upper"])


@pytest.mark.parametrize("limit", ["MOST_WORK", "MOST_BYTES"])
def test_a_problem_past_the_budget_is_refused(limit, monkeypatch):
    monkeypatch.setattr(budget, limit, getattr(budget, limit) / 100)
    rng = np.random.default_rng(0)
    data = {"y": rng.integers(0, 2, 80), "a": rng.normal(size=80), "b": rng.normal(size=80)}
    with pytest.raises(lk.LogitkitError, match=r'"a" is too large.*method="firth"'):
        lk.exact("y ~ a + b", data)


@pytest.mark.parametrize(("formula", "n"), [("y ~ age + b", 1000), ("y ~ b + u", 2000)])
def test_a_hopeless_problem_is_refused_before_the_budget_is_spent(formula, n, monkeypatch):
    spent = budget.Budget()
    monkeypatch.setattr("logitkit.permutation.distribution.Budget", lambda: spent)
    rng = np.random.default_rng(0)
    y, b = rng.integers(0, 2, (2, n))
    with pytest.raises(lk.LogitkitError, match="too large"):
        lk.exact(formula, {"y": y, "b": b, "age": rng.integers(20, 80, n), "u": rng.random(n)})
    assert spent.work < budget.MOST_WORK / 4


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ x", {"terms": ["xx"]}, 'Did you mean "x"'),
        ("y ~ x", {"terms": 3}, "terms names 3"),
        ("y ~ 1", {}, "no term"),
        ("y ~ 0 + x", {}, "takes an intercept"),
        ("y ~ x", {"strata": ["x"]}, "strata cannot be a list"),
    ],
)
def test_refusals(formula, options, words):
    with pytest.raises(lk.LogitkitError, match=words):
        lk.exact(formula, TABLE, **options)


def test_output(tmp_path):
    fit = lk.exact("y ~ x", TABLE.assign(count=[7, 0, 3, 14]), freq="count")
    saved = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert saved["coefficients"]["x"]["upper"] == "inf"
    assert saved["coefficients"]["x"]["median_unbiased"] is True
    assert {"n", "n_dropped", "event", "loglik", "r2"} <= saved.keys()
    assert "Median unbiased" in str(fit)
    assert "Tjur" in fit._repr_html_()
    page = fit.report(tmp_path / "exact.html").read_text()
    assert "Mehta and Patel" in page
    assert "Left out" not in page
