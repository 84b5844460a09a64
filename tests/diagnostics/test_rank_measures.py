"""Pairs, areas and groups, against counting by brute force."""

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.metrics.association import binary_pairs, ordered_pairs
from logitkit.metrics.tally import count_outcomes


def brute_pairs(score, level, weight):
    pairs = np.outer(weight, weight) * (level[:, None] > level)
    return [pairs[np.sign(score[:, None] - score) == sign].sum() for sign in (1, -1, 0)]


@pytest.mark.parametrize("levels", [2, 3, 5, 40, 300])
def test_ordered_pairs(levels):
    rng = np.random.default_rng(levels)
    score, level, weight = (
        rng.integers(0, 25, 400) / 7,
        rng.integers(0, levels, 400),
        rng.random(400),
    )
    counted = ordered_pairs(score, level, weight)
    np.testing.assert_allclose(counted[:3], brute_pairs(score, level, weight))


@pytest.mark.parametrize("seed", range(5))
def test_binary_pairs_and_the_curve(seed):
    rng = np.random.default_rng(seed)
    p, y, w = rng.integers(0, 11, 80) / 10, rng.integers(0, 2, 80), rng.random(80)
    for weights, mass in ((None, np.ones(80)), (w, w / w.mean())):
        scored = lk.evaluate(y, p, weights=weights)
        pairs, curve = scored.association(), scored.roc()
        np.testing.assert_allclose(pairs.iloc[:3], brute_pairs(p, y, mass))
        area = np.trapezoid(curve.table["sensitivity"], 1 - curve.table["specificity"])
        assert [area, curve.auc] == pytest.approx([pairs["c"]] * 2)
        rates = scored.classification(curve.table["cutoff"][1:])[["sensitivity", "specificity"]]
        np.testing.assert_allclose(rates, curve.table.iloc[1:, 1:], atol=1e-12)


def test_equal_rows_tie_wherever_they_stand():
    rng = np.random.default_rng(0)
    x, which = rng.normal(50, 3, (40, 13)), rng.integers(0, 40, 70_003)
    y = rng.integers(0, 2, len(which))
    fit = lk.logistic_arrays(x[which], y)
    assert fit.association()["tied"] == np.bincount(which, y) @ np.bincount(which, 1 - y)
    assert fit.goodness_of_fit().loc["deviance", "df"] == 40 - 14


def test_levels_with_equal_rates_tie():
    data = {"g": list("abc"), "r": [1, 7, 5], "m": [3, 21, 10]}
    fit = lk.logistic("r ~ g", data, trials="m")
    assert fit.association()["tied"] == 8 * 16 + 5 * 5
    assert fit.classification(0.5).loc[0.5, "tp"] == 5


def test_probabilities_that_round_to_one_keep_their_order():
    data = pd.DataFrame({"y": [0, 1, 0, 1, 0, 1], "o": [0, 0, 1, 1, 50, 60]})
    assert lk.logistic("y ~ 1", data, offset="o").association()["tied"] == 2


def test_copies_within_a_cluster_add_no_precision():
    rng = np.random.default_rng(1)
    p = rng.random(300)
    y, ids = rng.random(300) < p, np.arange(300)
    copied = lk.evaluate(np.tile(y, 4), np.tile(p, 4), cluster=np.tile(ids, 4))
    assert copied.roc().se == pytest.approx(lk.evaluate(y, p, cluster=ids).roc().se)
    assert copied.roc().se == pytest.approx(lk.evaluate(y, p).roc().se, rel=0.005)


def test_the_weighted_standard_error_is_the_jackknifes():
    rng = np.random.default_rng(2)
    p, w = rng.random(400), rng.uniform(0.2, 4, 400)
    y = 1.0 * (rng.random(400) < p)
    tallies = (count_outcomes(*(np.delete(a, i) for a in (p, y * w, w))) for i in range(400))
    areas = [binary_pairs(tally).c for tally in tallies]
    assert lk.evaluate(y, p, weights=w).roc().se == pytest.approx(
        np.std(areas) * 399**0.5, rel=0.01
    )


def sas_sizes(blocks, groups):
    """The rule as the SAS/STAT manual words it, one block at a time."""
    total, sizes = sum(blocks), [blocks[0]]
    target = int(total / groups + 0.5)
    for f in blocks[1:]:
        if len(sizes) == groups or (sizes[-1] < target and sizes[-1] + f // 2 <= target):
            sizes[-1] += f
        else:
            sizes.append(f)
    if len(sizes) > 1 and sizes[-1] < total / (2 * groups):
        sizes[-2:] = [sum(sizes[-2:])]
    return sizes


def test_risk_groups_follow_both_rules():
    rng = np.random.default_rng(4)
    for _ in range(150):
        blocks, groups = (
            rng.geometric(rng.uniform(0.1, 1), rng.integers(2, 30)),
            rng.integers(2, 12),
        )
        p = np.repeat(np.sort(rng.random(len(blocks))), blocks)
        scored = lk.evaluate(np.arange(len(p)) % 2, p)
        assert scored.hosmer_lemeshow(groups).table["n"].tolist() == sas_sizes([*blocks], groups)
        cuts = np.unique(np.quantile(p, np.arange(groups + 1) / groups).round(12))
        sizes = np.unique(np.searchsorted(cuts[1:], p - 1e-11), return_counts=True)[1]
        assert scored.hosmer_lemeshow(groups, "quantile").table["n"].tolist() == [*sizes]
