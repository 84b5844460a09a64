"""Habits from other tools work, or are answered with the right spelling."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from pytest import approx
from samples import cohort
from scipy import stats

import logitkit as lk
from logitkit.present.binary import report as reports

DATA = cohort()
FIT = lk.logistic("y ~ x + arm", DATA)


def words(document):
    return " ".join(str(document).split())


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: lk.logistic(DATA, "y ~ x"), "swap the arguments"),
        (lambda: lk.logistic(DATA[["x"]], DATA["y"]), "logistic_arrays"),
        (lambda: lk.logistic("y ~ x", DATA.to_numpy()), "named columns"),
        (lambda: lk.logistic("y ~ ns(x, 3)", DATA), "rcs(x, 4)"),
        (lambda: lk.logistic("y ~ relevel(arm, 'b')", DATA), "reference="),
        (lambda: lk.logistic("y ~ as.factor(arm)", DATA), "C(x)"),
        (lambda: lk.logistic("y ~ x + (1|site)", DATA), "cluster="),
        (lambda: lk.logistic("y ~ qqq(x)", DATA), "more. A column's"),
        (lambda: lk.ordinal("arm ~ x", DATA), "order=[lowest, ..., highest]"),
        (lambda: FIT.test("arm[T.a] = arm[T.b]"), "reference level has none"),
        (lambda: FIT.test("arm"), "type3()"),
        (lambda: lk.evaluate(FIT.predict()["p"], DATA["y"]), "outcomes first"),
        (lambda: lk.evaluate(DATA["y"], FIT.predict()), '["p"]'),
        (lambda: lk.paper(FIT), "fit.table()"),
        (lambda: lk.compare(FIT, 3), "an int"),
    ],
)
def test_a_refusal_gives_the_remedy(call, remedy):
    with pytest.raises(lk.LogitkitError) as refusal:
        call()
    assert remedy in str(refusal.value)


def test_completion_shows_the_interface():
    assert {"coef", "n", "event", "predict", "summary"} <= set(dir(FIT))
    assert not {"estimates", "slopes", "spec", "to_user"} & set(dir(FIT))
    with pytest.raises(AttributeError, match=r"Use \.coef"):
        _ = FIT.params
    assert not hasattr(FIT, "thresholds")


def test_crosstab_of_two_columns():
    wanted = lk.crosstab(DATA, "arm", "y").counts
    assert_frame_equal(lk.crosstab(DATA["arm"], DATA["y"]).counts, wanted)
    assert (lk.crosstab(list(DATA["arm"]), list(DATA["y"])).counts.values == wanted.values).all()


def test_predicting_from_rows():
    wanted = FIT.predict()["p"].to_numpy()
    assert FIT.predict(DATA.iloc[3])["p"].tolist() == approx(wanted[3:4])
    assert FIT.predict(DATA.head(2).to_dict("records"))["p"].tolist() == approx(wanted[:2])
    fit = lk.logistic_arrays(DATA[["x", "w"]], DATA["y"])
    rows = DATA[["x", "w"]].head(2).to_numpy().tolist()
    assert_frame_equal(fit.predict(rows), fit.predict().head(2))


def test_a_fit_of_arrays_predicts_from_a_table_with_the_same_columns(tmp_path):
    fit = lk.logistic_arrays(DATA[["x", "w"]], DATA["y"])
    assert fit.coef.index.tolist() == ["Intercept", "x1", "x2"]
    assert_frame_equal(fit.predict(DATA[["w", "arm", "x"]]), fit.predict())
    assert_frame_equal(fit.predict({"x1": DATA["x"], "x2": DATA["w"]}), fit.predict())
    assert_frame_equal(lk.load(fit.save(tmp_path / "m.json")).predict(DATA), fit.predict())
    with pytest.raises(lk.LogitkitError, match='no column "w"'):
        fit.predict(DATA[["x", "dose"]])


def test_least_squares_beside_a_logistic_fit():
    line = lk.least_squares("y ~ x + arm", DATA)
    table = lk.compare(logit=FIT, line=line)
    assert table.loc["line", ["k", "ols", "tjur"]].tolist() == approx([4, *line.r2().iloc[1:]])
    assert table.loc["line", ["loglik", "aic", "bic", "mcfadden_adj", "lr", "p"]].isna().all()
    assert table.loc["logit", "aic"] == FIT.aic
    fewer = lk.logistic("y ~ x", DATA.iloc[9:])
    refitted = lk.compare([line, fewer], same_rows=True)["ols"].iloc[0]
    assert refitted == approx(lk.least_squares("y ~ x + arm", DATA.iloc[9:]).r2()["ols"])


def test_a_declared_order_may_be_alphabetical(tmp_path):
    table = DATA[["x", "arm"]].astype({"arm": pd.CategoricalDtype(list("abc"), ordered=True)})
    wanted = lk.ordinal("arm ~ x", table).coef
    polars = pl.DataFrame({"x": DATA["x"].to_numpy(), "arm": list(DATA["arm"])})
    enum = polars.cast({"arm": pl.Enum(list("abc"))})
    enum.write_parquet(tmp_path / "d.parquet")
    coded = table.assign(arm=table["arm"].cat.codes.astype(int))
    labels = {"arm": dict(enumerate("abc"))}
    pyreadstat.write_sav(coded, tmp_path / "d.sav", variable_value_labels=labels)
    pyreadstat.write_dta(coded, tmp_path / "d.dta", variable_value_labels=labels)
    arrow, files = pa.table(table), sorted(tmp_path.iterdir())
    for data in (enum, arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype), *files):
        assert_series_equal(lk.ordinal("arm ~ x", data).coef, wanted)
    for file in files:
        assert_series_equal(lk.ordinal("arm ~ x", lk.read(file)).coef, wanted)
    with pytest.raises(lk.LogitkitError, match="no order"):
        lk.ordinal("arm ~ x", polars.cast({"arm": pl.Categorical}))


def test_a_paper_names_products_and_marks_rows_that_hold_only_somewhere():
    (section,) = lk.paper(lk.logistic("y ~ x * arm + rcs(w, 3)", DATA).table()).sections
    table, *notes = section.contents
    assert {"x: per 1 [1]", "arm: b [2]", "x × arm: b [4]"} <= set(table.columns[0].cells)
    assert "[2] This is only where x = 0." in [note.text for note in notes]
    assert not any("contrast" in note.text for note in notes)


def test_an_aliased_copy_is_no_curve():
    fit = lk.logistic("y ~ x + I(2*x)", DATA)
    assert "curve" not in words(fit)
    wanted = lk.logistic("y ~ x", DATA).table()["odds_ratio"].iloc[0]
    assert fit.table()["odds_ratio"].iloc[0] == approx(wanted)


def test_numbers_as_text_get_a_caution():
    data = DATA.assign(age=(20 + DATA.index % 12).astype(str))
    assert "holds numbers as text" in words(lk.logistic("y ~ age", data))
    assert "holds numbers as text" not in words(lk.logistic("y ~ C(age)", data))


def test_describe_simulates_a_wide_sparse_table(monkeypatch):
    data = DATA.head(60).assign(group=np.arange(60) % 15)
    monkeypatch.setattr(lk.Crosstab, "fisher", None)
    p = lk.describe(data, by="group", columns=["arm"])["p"].dropna().item()
    counts = pd.crosstab(data["arm"], data["group"]).to_numpy()
    method = stats.MonteCarloMethod(n_resamples=20_000, rng=0)
    assert p == approx(stats.fisher_exact(counts, method=method).pvalue, abs=0.015)


def test_a_selection_owns_up():
    data = DATA.assign(noise=np.r_[np.nan, np.resize([0.0, 1, 1, 0], len(DATA) - 1)])
    chosen = lk.select("y ~ x + noise", data, enter=0.001, stay=0.001)
    assert 'all candidates, including "noise"' in words(chosen)
    assert "selected from 2 candidates" in chosen.fit.interpret().sections[-1].contents[0].text


def test_a_large_firth_report_does_not_profile(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "ALWAYS_PROFILED", 100)
    monkeypatch.setattr("logitkit.present.report.subsample.BUDGET", 1)
    fit = lk.logistic("y ~ x + arm", DATA, method="firth")
    monkeypatch.setattr("logitkit.stats.coefficients.profile_table", None)
    described = lk.describe(DATA, by="y", columns=["x"])
    text = fit.report(tmp_path / "r.md", include=described).read_text(encoding="utf-8")
    assert "profile limits are slow" in text
    assert text.index("## Characteristics") < text.index("## Odds ratios")


def test_only_a_file_that_gives_rows_away_warns(tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lk.SeparationWarning)
        by_number = lk.logistic("z ~ x + w", DATA.assign(z=DATA["x"] > 0.5))
        by_level = lk.logistic("z ~ x + arm", DATA.assign(z=DATA["y"] * (DATA["arm"] != "a")))
    with pytest.warns(UserWarning, match="rows nearest the boundary"):
        by_number.save(tmp_path / "a.json")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        by_level.save(tmp_path / "b.json")


def test_a_pickles_name_is_refused(tmp_path):
    with pytest.raises(lk.LogitkitError, match=r"in \.json"):
        FIT.save(tmp_path / "m.pkl")


def test_few_clusters_get_a_caution(tmp_path):
    data = DATA.assign(few=DATA.index % 15, many=DATA.index % 50)
    fit = lk.logistic("y ~ x", data, cluster="few")
    assert "only 15 clusters" in words(fit)
    assert words(lk.load(fit.save(tmp_path / "m.json"))) == words(fit)
    assert "With only" not in words(lk.logistic("y ~ x", data, cluster="many"))


def test_the_classifiers_result_predicts_from_its_table():
    model = lk.sklearn.LogisticClassifier().fit(DATA[["x", "w"]], DATA["y"])
    wanted = model.predict_proba(DATA[["x", "w"]])[:, 1]
    assert model.result_.predict(DATA)["p"].to_numpy() == approx(wanted)


def test_a_ratio_that_aliasing_leaves_open_is_neither_printed_nor_drawn(monkeypatch):
    fit = lk.logistic("y ~ x + treated + arm", DATA.assign(treated=1 * (DATA["arm"] != "a")))
    for shown in (fit, lk.paper(fit.table())):
        assert "do not determine an odds ratio for treated and arm[T.b]" in words(shown)
    monkeypatch.setattr("logitkit.present.plots.estimates.draw_forest", lambda t, *_, **__: t)
    wanted = fit.odds_ratios()["odds_ratio"].tolist()
    assert fit.plot("forest")["estimate"].tolist() == approx(wanted, nan_ok=True)
