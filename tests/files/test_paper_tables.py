"""Reference values are from R 4.5, on the bundled election study:

d$y <- d$vote == "Dole"; d$tv <- cut(d$tv_news, c(-1, 0, 6, 7))
m <- glm(y ~ tv + age, binomial, d); exp(cbind(coef(m), confint.default(m)))  # and each alone
t.test(age ~ y, d); oneway.test(age ~ tv, d); chisq.test(d$tv, d$y); quantile(d$age[d$y])
"""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logitkit as lk

DATA = lk.example("election")
DATA = DATA.assign(
    y=(DATA.vote == "Dole").astype(int),
    tv=pd.cut(DATA.tv_news, [-1, 0, 6, 7], labels=["never", "some", "daily"]),
    old=DATA.age > 60,
)
RATIO = ["odds_ratio", "lower", "upper", "p"]
CRUDE = [f"crude_{name}" for name in RATIO]


@pytest.mark.parametrize("coding", ["reference", "effect"])
def test_odds_ratios_against_r(coding):
    table = lk.logistic("y ~ tv + age", DATA, coding=coding, reference={"tv": "never"}).table()
    assert table.index.tolist() == [
        ("tv", "never"),
        ("tv", "some"),
        ("tv", "daily"),
        ("age", "per 1"),
    ]
    assert table.events.tolist() == [67, 210, 116, 393]
    assert table.n.tolist() == [161, 495, 288, 944]
    daily, age = table.iloc[2], table.iloc[3]
    assert daily[CRUDE].tolist() == approx([0.946199236, 0.639360604, 1.400294277, 0.782151433])
    assert daily[RATIO].tolist() == approx([0.828282658, 0.547069526, 1.254049312, 0.373328849])
    assert age[CRUDE].tolist() == approx([1.006638877, 0.998743160, 1.014597016, 0.099569905])
    np.testing.assert_equal(table.iloc[0][RATIO].to_numpy(), [1, np.nan, np.nan, np.nan])


def test_crude_ratios_use_the_rows_of_the_model():
    data = DATA.assign(age=DATA.age.where(DATA.income > 20))
    table = lk.logistic("y ~ old + age", data).table()
    (a, b), (c, d) = pd.crosstab(*(data.dropna()[name] for name in ("old", "y"))).to_numpy()
    assert table.crude_odds_ratio["old", "True"] == approx(a * d / (b * c))
    assert table.n["old"].tolist() == [a + b, c + d]


@pytest.mark.parametrize(
    "options",
    [{"method": "firth"}, {"weights": "ideology"}, {"cluster": "income"}, {"offset": "old"}],
)
def test_crude_ratios_keep_the_options(options):
    options |= {"reference": {"tv": "some"}}
    table = lk.logistic("y ~ tv + age", DATA, **options).table(level=0.9)
    alone = lk.logistic("y ~ tv", DATA, **options).odds_ratios(level=0.9)
    np.testing.assert_allclose(table[CRUDE].iloc[[0, 2]], alone[RATIO])
    assert table.odds_ratio["tv", "some"] == 1


def test_grouping_the_rows_changes_nothing():
    expected = lk.logistic("y ~ tv + old", DATA).table()
    counted = DATA.value_counts(["y", "tv", "old"]).reset_index()
    grouped = DATA.groupby(["tv", "old"], observed=True).y.agg(["sum", "size"]).reset_index()
    for fit in (
        lk.logistic("y ~ tv + old", counted, freq="count"),
        lk.logistic("sum ~ tv + old", grouped, trials="size"),
    ):
        pd.testing.assert_frame_equal(fit.table(), expected)


def test_curves_and_products_are_not_shown_as_plain_ratios():
    fit = lk.logistic("y ~ rcs(age, 4) + tv * ideology", DATA)
    table = fit.table(crude=False, units={"ideology": 2})
    assert "crude_p" not in table
    curve = table.loc["rcs(age, 4)"].iloc[0]
    assert np.isnan(curve.odds_ratio) and curve.p == approx(fit.type3().p["rcs(age, 4)"])
    assert "only where ideology" in table.note["tv", "some"]
    slope = fit.contrast("ideology", at={"tv": "never"}, units=2).odds_ratio
    assert table.odds_ratio["ideology", "per 2"] == approx(slope)
    assert table.loc["tv:ideology"].n.isna().all()


def test_refusals():
    for fit, words in (
        (lk.logistic("y ~ age", DATA, link="probit"), "no odds ratios"),
        (lk.logistic("y ~ 0 + tv", DATA), "intercept"),
    ):
        with pytest.raises(lk.LogitkitError, match=words):
            fit.table()
    for options, words in (
        ({"by": "vot"}, '"vote"'),
        ({"by": "age"}, "groups or fewer"),
        ({"columns": ["agee"]}, '"age"'),
    ):
        with pytest.raises(lk.LogitkitError, match=words):
            lk.describe(DATA, **options)
    with pytest.raises(lk.LogitkitError, match="describe"):
        lk.paper(DATA)


def test_table_1_against_r():
    table = lk.describe(DATA, by="vote", columns=["age", "tv"])
    assert list(table) == ["overall", "Clinton", "Dole", "smd", "p"]
    assert table.loc["age", "Dole"].tolist() == approx([48.086513995, 16.425081813, 45, 35, 60, 0])
    assert table.p.dropna().tolist() == approx([0.0995077895, 0.841460878])
    pooled = np.sqrt((16.3960965331**2 + 16.4250818129**2) / 2)
    assert table.smd["age", "", "mean"] == approx((48.0865139949 - 46.2994555354) / pooled)
    assert table.Dole["tv", "never", "percent"] == approx(100 * 67 / 393)
    assert lk.describe(DATA, "tv", columns="age").p.iloc[1] == approx(
        3.0917097e-27, rel=1e-6, abs=0
    )


def test_small_counts_get_fishers_test():
    # The lady tasting tea: 34 of the 70 tables are no more probable.
    table = lk.describe({"said": [1, 1, 1, 0, 1, 0, 0, 0], "was": [1] * 4 + [0] * 4}, by="was")
    assert table.p.dropna().tolist() == approx([34 / 70])
    assert table.smd.dropna().tolist() == approx([0.5 / np.sqrt(0.75 * 0.25)])


def test_table_1_of_counted_rows_is_that_of_the_rows():
    rows = DATA[["vote", "age", "tv"]].iloc[:102]
    counted = rows.value_counts().reset_index()
    pd.testing.assert_frame_equal(
        lk.describe(counted, "vote", freq="count"), lk.describe(rows, "vote")
    )


def test_table_1_with_gaps_identifiers_and_mistakes():
    data = {
        "id": [f"P{j}" for j in range(10)],
        "arm": [*"aaaabbbbb", None],
        "x": [1, 2, 3, None, 5, 6, 7, 8, 9, 100],
        "day": pd.date_range("2020-01-01", periods=10),
    }
    table = lk.describe(data, by="arm")
    assert table.loc[("x", "", "mean")].tolist()[:3] == [41 / 8, 2, 7]
    assert table.loc[("x", "", "missing")].tolist()[:3] == [1, 1, 0]
    shown = " ".join(str(lk.paper(table)).split())
    assert 'Left out 1 row without "arm"' in shown and '"id" and "day"' in shown
    with pytest.raises(lk.LogitkitError, match="<5"):
        lk.describe(data | {"x": [*"123456789", "<5"]})


def test_the_layout(tmp_path):
    data = DATA.rename(columns={"tv": "<script>"})
    fit = lk.logistic("y ~ `<script>` + age", data)
    document = lk.paper(lk.describe(data, "vote", columns=["age", "<script>"]), fit.table())
    first, second = (section.contents[0].rows for section in document.sections)
    assert first[1] == (
        "age: mean (SD)",
        "47.0 (16.4)",
        "46.3 (16.4)",
        "48.1 (16.4)",
        "0.11",
        "0.0995",
    )
    assert second[0] == ("<script>: never", "67/161", "1 (reference)", "", "1 (reference)", "")
    assert second[2][2:] == ("0.95 (0.64, 1.40)", "0.7822", "0.83 (0.55, 1.25)", "0.3733")
    assert "&lt;script&gt;" in document.save(tmp_path / "a.html").read_text(encoding="utf-8")


def test_table_1_of_a_dask_table():
    import dask.dataframe as dd

    data = DATA[["vote", "age", "tv"]]
    for table in (data, data.assign(day=pd.Timestamp("2020-01-01"))):
        described = lk.describe(dd.from_pandas(table, npartitions=3), "vote")
        pd.testing.assert_frame_equal(described, lk.describe(data, "vote"))
