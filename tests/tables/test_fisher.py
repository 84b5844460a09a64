"""Fisher's test against enumeration in exact fractions, R and SciPy."""

import tracemalloc
from fractions import Fraction
from itertools import product
from math import factorial, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from scipy import stats

import logitkit as lk
from logitkit.tables import fisher, hypergeometric, paths, simulation

COUNTS = [[12, 5, 3, 9], [4, 8, 11, 2], [6, 6, 1, 14]]
MODERATE = [[5, 2, 3, 1], [2, 4, 1, 4], [3, 3, 6, 2]]


def weights(rows, columns):
    """1/Πx! for every table with these margins."""
    if not columns:
        yield Fraction(1)
        return
    for column in product(*(range(min(r, columns[0]) + 1) for r in rows)):
        if sum(column) == columns[0]:
            own = prod(map(factorial, column))
            rest = [r - x for r, x in zip(rows, column, strict=True)]
            yield from (weight / own for weight in weights(rest, columns[1:]))


def enumerated(counts):
    counts = np.array(counts)
    own = Fraction(1, prod(map(factorial, counts.ravel().tolist())))
    every = list(weights(counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist()))
    return float(sum(w for w in every if w <= own) / sum(every)), float(own / sum(every))


def is_small(counts):
    return counts.sum() <= 16 and min(counts.any(axis=0).sum(), counts.any(axis=1).sum()) > 1


shapes = st.tuples(st.integers(2, 4), st.integers(2, 4))
cells = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 5])


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(arrays(int, shapes, elements=cells, fill=st.nothing()).filter(is_small))
def test_any_small_table_agrees_with_full_enumeration(counts):
    result = lk.crosstab(counts).fisher()
    assert [result["p"], result["table_probability"]] == approx(enumerated(counts), rel=1e-9)


@pytest.mark.parametrize(
    "counts",
    [
        [[40, 0, 1], [0, 35, 2]],
        [[9, 0, 0], [0, 9, 0], [0, 0, 9]],
        [[3, 3, 3], [3, 3, 3], [3, 3, 3]],
        [[1, 0, 2, 0, 1, 3, 0], [0, 2, 1, 1, 1, 0, 2]],
        np.eye(5, dtype=int),
    ],
)
def test_tiny_p_values_and_ties_agree_with_full_enumeration(counts):
    assert lk.crosstab(counts).fisher()["p"] == approx(enumerated(counts)[0], rel=1e-9, abs=0)


def test_a_larger_table_agrees_with_r_whichever_way_it_lies():
    for counts in (np.array(COUNTS), np.array(COUNTS).T[::-1]):
        result = lk.crosstab(counts).fisher()
        assert result["p"] == approx(0.000312114030416, rel=1e-9)  # fisher.test(x)
        assert result.name == "exact"


def test_rare_events_in_groups_of_billions_are_multinomial():
    sizes, events = np.array([3e9, 2e9, 1e9 + 7]), np.array([3, 9, 0])
    law = stats.multinomial(12, sizes / sizes.sum())
    every = law.pmf([(i, j, 12 - i - j) for i in range(13) for j in range(13 - i)])
    expected = every[every <= law.pmf(events) * (1 + 1e-7)].sum()
    assert lk.crosstab([sizes - events, events]).fisher()["p"] == approx(expected, rel=1e-6)


@pytest.mark.parametrize("scale", [2, 15, 400])
def test_two_by_two_tables_agree_with_scipy(scale):
    rng = np.random.default_rng(scale)
    for counts in rng.poisson(scale * rng.gamma(2, 0.5, (12, 2, 2))) + np.eye(2, dtype=int):
        counts = counts[:: rng.choice([1, -1])]
        result = lk.crosstab(counts).fisher(level=0.9)
        for key, side in {"p": "two-sided", "p_left": "less", "p_right": "greater"}.items():
            assert result[key] == approx(stats.fisher_exact(counts, side).pvalue, rel=1e-8, abs=0)
        ratio = stats.contingency.odds_ratio(counts)
        expected = [ratio.statistic, *ratio.confidence_interval(0.9)]
        assert result[["odds_ratio", "lower", "upper"]].tolist() == approx(expected, rel=1e-6)


def test_a_two_by_two_table_of_billions_meets_the_normal_limit():
    table = lk.crosstab([[2_000_090_000, 2_000_000_000], [3_000_000_000, 3_000_000_000]])
    result, wald = table.fisher(), table.risks().loc["odds_ratio"]
    assert result["p"] == approx(table.tests().loc["pearson", "p"], rel=1e-3)
    assert result["p_left"] + result["p_right"] == approx(1 + result["table_probability"])
    exact = np.log(result[["odds_ratio", "lower", "upper"]].to_numpy())
    assert exact == approx(np.log(wald.to_numpy()), abs=1e-8)


def test_past_the_budget_it_is_a_labelled_repeatable_monte_carlo(monkeypatch):
    exact = lk.crosstab(MODERATE).fisher()["p"]
    monkeypatch.setattr(fisher, "MOST_WORK", 1_000)
    result = lk.crosstab(MODERATE).fisher(level=0.999)
    assert result.name == "Monte Carlo estimate" and result["draws"] == 100_000
    assert result["p_lower"] < exact < result["p_upper"] < result["p_lower"] + 0.011
    assert lk.crosstab(MODERATE).fisher()["p"] == result["p"]
    assert lk.crosstab(MODERATE).fisher(seed=1)["p"] != result["p"]
    assert "Monte Carlo" in lk.crosstab(MODERATE).summary()
    assert lk.crosstab(MODERATE).to_dict()["fisher"]["method"] == "Monte Carlo"


def test_monte_carlo_on_billions_meets_the_chi_square_limit(monkeypatch):
    monkeypatch.setattr(simulation, "MOST_DRAWS", 20_000)
    table = lk.crosstab(np.random.default_rng(3).poisson(4e9, (3, 4)))
    result = table.fisher(level=0.999)
    assert result["p_lower"] < table.tests().loc["pearson", "p"] < result["p_upper"]


@pytest.mark.parametrize(("good", "bad", "taken"), [(6, 9, 7), (30, 4, 3), (1, 1, 1), (5, 8, 12)])
def test_the_sampler_for_large_counts_is_hypergeometric(monkeypatch, good, bad, taken):
    monkeypatch.setattr(hypergeometric, "NUMPY_MOST", 1)
    sizes = (np.full(40_000, size) for size in (good, bad, taken))
    drawn = hypergeometric.draw(np.random.default_rng(0), *sizes)
    law = stats.hypergeom.pmf(np.arange(taken + 1), good + bad, good, taken)
    assert np.bincount(drawn, minlength=taken + 1) / len(drawn) == approx(law, abs=0.008)


def test_what_is_too_large_for_any_method_is_refused():
    with pytest.raises(lk.LogitkitError, match="even by Monte Carlo"):
        lk.crosstab(np.ones((1_100, 1_000))).fisher()
    with pytest.raises(lk.LogitkitError, match="Use tests"):
        lk.crosstab(np.full((2, 2), 1e13)).fisher()


@pytest.mark.parametrize("block", [1, 7, 300])
def test_the_sum_does_not_depend_on_how_paths_are_cut_into_blocks(monkeypatch, block):
    monkeypatch.setattr(paths, "BLOCK", block)
    assert lk.crosstab(MODERATE).fisher()["p"] == approx(enumerated(MODERATE)[0], rel=1e-9)


def test_a_table_past_the_budget_is_given_up_in_bounded_memory():
    counts = np.random.default_rng(5).poisson(7, (5, 5)) + 6 * np.eye(5)
    tracemalloc.start()
    try:
        p, peak = fisher.exact_p(counts), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert p is None and peak < 500e6
