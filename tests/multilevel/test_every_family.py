"""The methods that ordinal, nominal and conditional fits share with binary ones."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from pytest import approx

import logitkit as lk

RATIO = ["odds_ratio", "lower", "upper", "p"]
CRUDE = [f"crude_{name}" for name in RATIO]
FAMILIES = {
    "ordinal": lambda formula, data, **options: lk.ordinal(formula, data, **options),
    "partial": lambda formula, data, **options: lk.ordinal(
        formula, data, nonproportional=["g"] * ("g" in formula), **options
    ),
    "nominal": lambda formula, data, **options: lk.nominal(formula, data, base=1, **options),
    "conditional": lambda formula, data, **options: lk.conditional(
        formula.replace("y ~", "I(y > 1) ~"), data, strata="id", **options
    ),
}


@pytest.mark.parametrize("family", [lk.ordinal, lk.nominal])
@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"freq": "f", "coding": "effect"}])
def test_two_levels_give_the_binary_table_and_standardized_slopes(simulate, family, options):
    data, formula = simulate(levels=2), "y ~ x * g + rcs(z, 3)"
    fit, binary = family(formula, data, **options), lk.logistic(formula, data, **options)
    columns = ["n", *CRUDE, *RATIO]
    np.testing.assert_allclose(fit.table()[columns], binary.table()[columns], rtol=1e-6)
    for kind in ("sas", "latent", "menard"):
        np.testing.assert_allclose(fit.standardized(kind), binary.standardized(kind), rtol=1e-6)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_table_holds_the_odds_ratios_of_separate_fits(simulate, name):
    data, fitted = simulate(), FAMILIES[name]
    fit = fitted("y ~ x + g", data, reference={"g": "b"})
    crude = fitted("y ~ g", data, reference={"g": "b"})
    rows = fit.table(units={"x": 2}).xs("g", level="variable")
    is_reference = rows.index.get_level_values("level") == "b"
    assert (rows.loc[is_reference, ["odds_ratio", "crude_odds_ratio"]] == 1).all(axis=None)
    for model, columns in ((fit, RATIO), (crude, CRUDE)):
        wanted = model.odds_ratios()[RATIO].filter(like="g[", axis=0).to_numpy()
        if name == "partial":  # its coefficients go by column, and its table by threshold
            wanted = wanted.reshape(2, 3, 4).swapaxes(0, 1).reshape(6, 4)
        np.testing.assert_allclose(rows.loc[~is_reference, columns], wanted)
    assert "1 (reference)" in lk.paper(fit.table())


@pytest.mark.parametrize("name", FAMILIES)
def test_freq_equals_repeated_rows(simulate, name):
    data = simulate()
    counted = FAMILIES[name]("y ~ x + g", data, freq="f")
    repeated = FAMILIES[name]("y ~ x + g", data.loc[data.index.repeat(data["f"])])
    assert_frame_equal(counted.table(), repeated.table())
    assert_series_equal(counted.standardized(), repeated.standardized())


def test_the_counts_of_a_table(simulate):
    data = simulate()
    counts = pd.crosstab(data["g"], data["y"])
    tables = {name: fitted("y ~ g + x", data).table() for name, fitted in FAMILIES.items()}
    assert (tables["ordinal"].loc["g", "n_0":"n_3"].to_numpy() == counts.to_numpy()).all()
    nominal = tables["nominal"].xs(3).loc["g"]
    assert nominal[["events", "base"]].to_numpy().tolist() == counts[[3, 1]].to_numpy().tolist()
    odds = nominal["events"] / nominal["base"]
    assert nominal["crude_odds_ratio"].tolist() == approx((odds / odds.iloc[0]).tolist())
    for rows in (tables["partial"].xs("1|2").loc["g"], tables["conditional"].loc["g"]):
        assert rows["events"].tolist() == (counts[2] + counts[3]).tolist()
        assert rows["n"].tolist() == counts.sum(axis=1).tolist()


def test_a_matching_variable_has_counts_and_no_odds_ratio(simulate):
    data = simulate().assign(site=lambda d: np.where(d["id"] < 30, "north", "south"))
    rows = FAMILIES["conditional"]("y ~ x + site", data).table().loc["site"]
    assert rows["n"].sum() == len(data) and rows[CRUDE + RATIO].isna().all(axis=None)
    assert "matching adjusts" in rows["note"].iloc[0]


@pytest.mark.parametrize("name", FAMILIES)
def test_standardized_slopes(simulate, name):
    data = simulate().assign(x=lambda d: d["x"] + 1e7)
    fit = FAMILIES[name]("y ~ x + g", data)
    found = fit.standardized()
    names = found.index.get_level_values(-1).str.split(":").str[0]
    sd = {"x": data["x"].std(), **{f"g[T.{v}]": (data["g"] == v).std() for v in "bc"}}
    wanted = fit.coef[found.index] * [sd[name] for name in names] / (np.pi / np.sqrt(3))
    np.testing.assert_allclose(found, wanted, rtol=1e-8)
    if name != "ordinal":
        with pytest.raises(lk.LogitkitError, match='kind="sas"'):
            fit.standardized("latent")


def test_an_ordinal_slope_on_the_latent_scale(simulate):
    data = simulate()
    fit = lk.ordinal("y ~ x + z", data, link="probit")
    b, x = fit.coef[["x", "z"]], data[["x", "z"]]
    wanted = b * x.std() / np.sqrt((x @ b).var() + 1)
    np.testing.assert_allclose(fit.standardized("latent"), wanted)


@pytest.mark.parametrize("sets", [8, 60, 150])
def test_pairs_within_sets_by_counting_them(simulate, sets):
    data = simulate().assign(id=lambda d: d.index % sets, x=lambda d: d["x"].round())
    fit = FAMILIES["conditional"]("y ~ x + g", data)
    b = fit.coef
    eta = b["x"] * data["x"] + data["g"].map({"a": 0, "b": b["g[T.b]"], "c": b["g[T.c]"]})
    signs, within = [], 0
    for _, rows in data.assign(eta=eta).groupby("id"):
        sides = (rows.loc[(rows["y"] > 1) == is_case, "eta"] for is_case in (True, False))
        signs += [np.sign(case - control) for case, control in product(*sides)]
        within += len(rows) * (len(rows) - 1) / 2
    found = fit.association()
    assert found[["concordant", "discordant", "tied"]].tolist() == [
        signs.count(sign) for sign in (1, -1, 0)
    ]
    assert found["tau_a"] == approx(sum(signs) / within)


def test_conditional_tests_of_curves_and_products(simulate):
    data, fitted = simulate(), FAMILIES["conditional"]
    fit = fitted("y ~ x + g", data)
    for tests, larger in (
        (fit.linearity(), "y ~ rcs(x, 4) + g"),
        (fit.interactions(), "y ~ x * g"),
    ):
        gain = 2 * (fitted(larger, data).loglik - fit.loglik)
        assert tests.iloc[0][["statistic", "df"]].tolist() == approx([gain, 2])


@pytest.mark.parametrize("measure", ["mcfadden", "tjur"])
def test_conditional_dominance_averages_both_orders(simulate, measure):
    data, fitted = simulate().assign(site=lambda d: d["id"] % 2), FAMILIES["conditional"]
    x, g, both = (fitted(f"y ~ {terms}", data).r2()[measure] for terms in ("x", "g", "x + g"))
    found = fitted("y ~ x + g + site", data).dominance(measure)["contribution"]
    assert found.tolist() == approx([(x + both - g) / 2, (g + both - x) / 2, 0], abs=1e-9)


def test_conditional_optimism_by_refitting_drawn_sets(simulate):
    data = simulate().assign(y=lambda d: d["y"] > 1)
    fit = lk.conditional("y ~ x + z", data, "id", offset="o", freq="f")
    found = fit.validate(3, seed=5)
    assert_series_equal(found["apparent"].drop("c"), fit.r2(), check_names=False)
    assert found.loc["c", "apparent"] == approx(fit.association()["c"])

    def loglik(slopes):
        """Of the data: a column of noise would add to it, but only its null model is read."""
        fixed = data.assign(o=data["o"] + data[["x", "z"]] @ slopes)
        return lk.conditional("y ~ w", fixed, "id", offset="o", freq="f").loglik_null

    rng, sets, optimism = np.random.default_rng(5), [rows for _, rows in data.groupby("id")], []
    for _ in range(3):
        draws = rng.integers(len(sets), size=len(sets))
        drawn = pd.concat(sets[j].assign(id=i) for i, j in enumerate(draws))
        refit = lk.conditional("y ~ x + z", drawn, "id", offset="o", freq="f")
        optimism.append(refit.r2()["mcfadden"] - 1 + loglik(refit.coef) / fit.loglik_null)
    assert found.loc["mcfadden", "optimism"] == approx(np.mean(optimism))


def test_conditional_noise_scores_nothing_in_held_out_sets(simulate):
    fit = FAMILIES["conditional"]("y ~ z + o + w + many", simulate())
    for scores in (fit.validate(30), fit.validate(30, folds=5)):
        assert scores.loc["mcfadden", "corrected"] < 0.01 < scores.loc["mcfadden", "apparent"]
        assert scores.attrs["unit"] == "set"


@pytest.mark.parametrize("name", FAMILIES)
def test_a_report_has_the_table_of_crude_and_adjusted_odds_ratios(simulate, name, tmp_path):
    text = FAMILIES[name]("y ~ x + g", simulate()).report(tmp_path / "a.html").read_text("utf-8")
    assert "Crude OR" in text and "Linearity" in text
