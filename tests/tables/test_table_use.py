"""What a newcomer is shown, and stopped from doing."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logitkit as lk

ROWS = pd.DataFrame(
    {
        "first": ["low", "mid", "high", "low", "mid", "mid"] * 5,
        "second": ["low", "high", "high", "mid", "mid", "low"] * 5,
        "ill": [0, 1, 1, 0, 0, 1] * 5,
        "site": [1, 1, 2, 2, 2] * 6,
        "n": [1, 2, 3] * 10,
    }
)


def lines(result):
    return [line.split() for line in repr(result).splitlines()]


def test_counts_print_whole_and_stay_floats():
    pairs = lk.crosstab([[[9, 2], [5, 7]], [[4, 3], [1, 8]]])
    assert ["df", "1"] in lines(pairs.symmetry())
    assert ["breslow_day_df", "1"] in lines(pairs.common_odds_ratio())
    assert "odds of column = 1" in repr(pairs.common_odds_ratio())
    first = lk.describe(ROWS, by="ill", columns=["first"])
    assert ["n", "n", "30", "15", "15"] in lines(first)
    assert "<td>30</td>" in first._repr_html_()
    assert (first.dtypes == "float64").all() and pairs.symmetry().dtype == float


def test_an_order_that_is_only_the_alphabets_is_spelled_out():
    order = 'in the order "high", "low" and "mid"'
    assert order in lk.crosstab(ROWS, "first", "second").kappa("linear").name
    assert order in lk.crosstab(ROWS, "first", "ill").trend().name
    assert "order" not in lk.crosstab(ROWS, "n", "ill").trend().name


def test_the_summary_gives_cramers_v_no_limits_that_exclude_0_by_chance():
    table = lk.crosstab([[9, 18, 17], [13, 12, 13], [13, 8, 17]])
    assert table.tests().loc["pearson", "p"] > 0.25
    shown = next(line for line in str(table).splitlines() if "Cramér" in line)
    assert shown.replace(" .", "").split()[2:] == ["0.143"]


def test_rows_of_data_are_not_taken_for_counts():
    with pytest.raises(lk.LogitkitError, match="looks like data"):
        lk.crosstab(ROWS[["ill", "site"]])
    assert lk.crosstab(ROWS[["ill", "site"]].to_numpy()).n == 63
    assert lk.crosstab(pd.DataFrame({"case": [11, 2], "control": [4, 6]})).n == 23


def test_columns_of_values_serve_for_strata_and_freq_too():
    given = lk.crosstab(ROWS["first"], ROWS["ill"], freq=ROWS["n"], strata=ROWS["site"])
    assert given.to_dict() == lk.crosstab(ROWS, "first", "ill", "n", "site").to_dict()
    with pytest.raises(lk.LogitkitError, match="strata must be one too"):
        lk.crosstab(ROWS["first"], ROWS["ill"], strata="site")


def test_welchs_test_takes_one_constant_group():
    def p(x, g):
        return lk.describe({"x": x, "g": g}, by="g").loc[("x", "", "mean"), "p"]

    x, g = np.array([0.1, 0.1, 0.1, 2, 4, 9, 3, 5, 6]), np.repeat([1, 2, 3], 3)
    assert p(x[:6], g[:6]) == approx(0.1428097826)  # t.test(c(.1, .1, .1), c(2, 4, 9))
    assert p(x, g) == approx(p(x + 1e-7 * np.eye(9)[0], g), rel=1e-5)
    assert np.isnan(p([2, 2, 3, 3], [1, 1, 2, 2]))
