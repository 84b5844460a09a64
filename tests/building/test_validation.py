"""`validate` against a bootstrap done the long way, against R's rms, and on awkward resamples."""

import warnings

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.estimate.resampling import Units, gather
from logitkit.present.building import validation_section
from logitkit.stats import validation

TRIO = ["mcfadden", "ols", "tjur"]
SOME = [*TRIO, "nagelkerke", "count", "c", "brier", "calibration_slope"]


def rows(n=150, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"x": rng.normal(size=n), "g": rng.choice(list("abc"), n)})
    data["z"], data["w"] = rng.normal(size=n) + 1e6, rng.uniform(0.5, 3, n)
    latent = data["x"] + (data["g"] == "b") + rng.logistic(size=n)
    return data.assign(y=(latent > 0.5).astype(int), level=np.digitize(latent, [-0.5, 1]))


def draws(n, count, seed):
    rng = np.random.default_rng(seed)
    return [rng.integers(n, size=n) for _ in range(count)]


def scores(p, data, weights=None):
    judged = lk.evaluate(data["y"], p, weights=weights and data[weights])
    calibration = judged.calibration()
    rest = [judged.association()["c"], calibration["brier"], calibration["slope"]]
    return np.array([*judged.r2()[SOME[:5]], *rest])


def the_long_way(make, data, resamples, weights=None):
    differences = []
    for resample in resamples:
        drawn = data.iloc[resample].reset_index(drop=True)
        refit = make(drawn)
        own, others = (scores(refit.predict(d)["p"], d, weights) for d in (drawn, data))
        differences.append(own - others)
    return np.array(differences)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"link": "probit"},
        {"link": "cloglog"},
        {"method": "firth"},
        {"method": "flic"},
        {"weights": "w"},
        {"cov": "HC3"},
        {"coding": "effect"},
    ],
    ids=str,
)
def test_optimism_is_that_of_refitting_each_resample(options):
    data, weights = rows(), options.get("weights")

    def make(some):
        return lk.logistic("y ~ x + g + z", some, **options)

    table = make(data).validate(4, seed=3).loc[SOME]
    expected = the_long_way(make, data, draws(len(data), 4, 3), weights)
    assert table["optimism"].to_numpy() == pytest.approx(expected.mean(axis=0), abs=1e-4)
    apparent = scores(make(data).predict()["p"], data, weights)
    assert table["apparent"].to_numpy() == pytest.approx(apparent, abs=1e-4)
    # qt(0.975, 3) in R
    margin = 3.182446 * expected[:, :3].std(axis=0, ddof=1) * np.sqrt(1.25)
    assert (table["corrected"] - table["lower"])[:3].to_numpy() == pytest.approx(margin, abs=1e-5)


@pytest.mark.parametrize("formula", ["y ~ x + g", "y ~ 0 + x", "y ~ x + I(2 * x)"])
@pytest.mark.parametrize("offset", [None, "w"])
def test_apparent_values_are_the_fits_own(formula, offset):
    fit = lk.logistic(formula, rows(), offset=offset)
    table = fit.validate(3)
    assert table["apparent"][:14].to_numpy() == pytest.approx(fit.r2().to_numpy(), abs=1e-9)
    assert (table["used"] == 3).all()


def test_agrees_with_rms():
    # building_reference.R: rms::validate with B = 1000. The tolerances are sampling error.
    # rms recalibrates a refit before it takes the R², so only the apparent R² is comparable.
    data = lk.example("election")[:200]
    formula = "vote ~ age + income + ideology + tv_news + population"
    table = lk.logistic(formula, data, event="Dole").validate()
    table = table.loc[["c", "nagelkerke", "calibration_slope", "brier"]]
    apparent = [0.5 + 0.74417687 / 2, 0.45408572, 1, 0.12355133]
    assert table["apparent"].to_numpy() == pytest.approx(apparent, abs=1e-5)
    corrected = [0.5 + 0.71605200 / 2, 0.91906012, 0.13269502]
    assert (abs(table["corrected"].drop("nagelkerke") - corrected) < [0.007, 0.04, 0.004]).all()


def test_freq_and_trials_give_the_expanded_rows_result():
    grouped = pd.DataFrame({"x": [0, 1, 2, 3], "r": [3, 8, 11, 17], "m": [20, 20, 20, 20]})
    counts = np.column_stack([grouped["r"], grouped["m"] - grouped["r"]]).ravel()
    counted = pd.DataFrame({"x": np.repeat(grouped["x"], 2), "y": [1, 0] * 4, "f": counts})
    counted = counted.reset_index(drop=True)
    by_trials = lk.logistic("r ~ x", grouped, trials="m").validate(20)
    pd.testing.assert_frame_equal(by_trials, lk.logistic("y ~ x", counted, freq="f").validate(20))
    expanded = lk.logistic("y ~ x", counted.loc[counted.index.repeat(counts)])
    many = lk.logistic("r ~ x", grouped, trials="m").validate(400, measures=TRIO)
    assert many.to_numpy() == pytest.approx(expanded.validate(400, measures=TRIO), abs=0.025)
    assert by_trials.attrs["unit"] == "trial"


def test_copying_each_row_within_a_cluster_changes_nothing():
    data = rows().reset_index(names="id")
    single = lk.logistic("y ~ x + g", data).validate(10, measures=SOME)
    tripled = lk.logistic("y ~ x + g", pd.concat([data] * 3), cluster="id")
    assert tripled.validate(10, measures=SOME).to_numpy() == pytest.approx(single, abs=2e-4)


@pytest.mark.parametrize("dispersion", ["pearson", "williams"])
def test_overdispersed_rows_are_drawn_whole(dispersion):
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"x": rng.normal(size=40), "m": rng.integers(20, 60, 40)})
    data["r"] = rng.binomial(data["m"], lk.inverse_logit(data["x"] + 1.5 * rng.normal(size=40)))

    def width(**options):
        fit = lk.logistic("r ~ x", data, trials="m", **options)
        return fit.validate(40, measures="ols").eval("upper - lower").item()

    assert width(dispersion=dispersion) > 2 * width()


def test_threads_do_not_change_the_result(monkeypatch):
    fit = lk.logistic("y ~ x + g", rows())
    serial = fit.validate(12, seed=5)
    monkeypatch.setattr(validation, "FEWEST_THREADED_CELLS", 0)
    pd.testing.assert_frame_equal(fit.validate(12, seed=5), serial, check_exact=True)
    assert not fit.validate(12, seed=6).equals(serial)


def test_a_rare_level_costs_only_the_measures_that_it_leaves_undefined():
    data = rows(120)
    data.loc[:2, "g"], data.loc[:2, "y"] = "a rare reference", [1, 0, 0]
    table = lk.logistic("y ~ x + g", data).validate(40, seed=1)
    resamples = draws(120, 40, 1)
    seen = [set(data["y"].to_numpy()[drawn[drawn < 3]]) for drawn in resamples]
    separated, lost = sum(len(s) == 1 for s in seen), sum(not s for s in seen)
    assert lost > 0
    assert (table.attrs["separated"], table.attrs["undetermined"]) == (separated, lost)
    assert table.loc[["ols", "tjur", "c", "brier"], "used"].eq(40).all()
    assert table.loc[["mcfadden", "calibration_slope"], "used"].eq(40 - separated).all()
    assert f"undefined in {separated} of the 40" in str(validation_section(table))

    differences = []
    for resample in resamples:
        drawn = data.iloc[resample]
        with warnings.catch_warnings(action="ignore", category=lk.SeparationWarning):
            refit = lk.logistic("y ~ x + g", drawn)
        known = data["g"].isin(drawn["g"])
        p = refit.predict(data[known])["p"].reindex(data.index).fillna(drawn["y"].mean())
        differences.append(refit.r2()["ols"] - lk.evaluate(data["y"], p).r2()["ols"])
    assert table.loc["ols", "optimism"] == pytest.approx(np.mean(differences), abs=1e-6)


def test_complete_separation_and_a_single_event():
    with pytest.warns(lk.SeparationWarning):
        fit = lk.logistic("y ~ x", {"x": range(12), "y": [0] * 6 + [1] * 6})
    table = fit.validate(15)
    assert table.loc["c", "apparent"] == 1
    assert 0.9 < table.loc["c", "corrected"] <= table.loc["c", "upper"] == 1
    rare = lk.logistic("y ~ x", {"x": range(20), "y": [0] * 9 + [1] + [0] * 10})
    table = rare.validate(20)
    assert table.attrs["failed"] == sum(9 not in drawn for drawn in draws(20, 20, 0))
    assert table.loc["brier", "used"] == 20 - table.attrs["failed"]
    with pytest.raises(lk.LogitkitError, match="too rare"):
        rare.validate(folds=5)


def test_leaving_out_one_row_at_a_time():
    data = rows(40)
    p = [lk.logistic("y ~ x", data.drop(i)).predict(data.loc[[i]])["p"].item() for i in data.index]
    table = lk.logistic("y ~ x", data).validate(10, folds=40).loc[SOME]
    assert table["corrected"].to_numpy() == pytest.approx(scores(p, data), abs=1e-4)
    assert (table["lower"] < table["corrected"]).all()


def test_folds_share_out_every_unit_and_each_outcome_evenly():
    data = rows(60).assign(f=np.arange(60) % 7 + 1, id=np.arange(60) // 4)
    for options in ({"freq": "f"}, {"cluster": "id"}):
        fit = lk.logistic("y ~ x", data, **options)
        units = Units.of(gather(fit.sample.rows, 2, split_trials=False))
        held = np.array(list(units.folds(7, np.random.default_rng(0))))
        assert held.sum(axis=0) == pytest.approx(1)
        if "freq" in options:
            assert np.ptp(held @ (data["f"] * data["y"])) < 1.001
        else:
            assert (np.ptp(held.reshape(7, 15, 4), axis=2) == 0).all()


@pytest.mark.parametrize("model", [lk.ordinal, lk.nominal])
def test_several_levels(model):
    data = rows()

    def trio(fit, some):
        p, y = fit.predict(some).to_numpy(), np.eye(3)[some["level"]]
        rates = y.mean(axis=0)
        total = ((y - rates) ** 2).sum()
        mcfadden = 1 - (y * np.log(p)).sum() / (y * np.log(rates)).sum()
        return np.array(
            [mcfadden, 1 - ((y - p) ** 2).sum() / total, ((y - rates) * p).sum() / total]
        )

    fit, differences = model("level ~ x + g", data), []
    for resample in draws(len(data), 3, 0):
        refit = model("level ~ x + g", data.iloc[resample])
        differences.append(trio(refit, data.iloc[resample]) - trio(refit, data))
    table = validation.validate(fit, 3).loc[TRIO]
    assert table["apparent"].to_numpy() == pytest.approx(fit.r2()[TRIO].to_numpy())
    assert table["optimism"].to_numpy() == pytest.approx(np.mean(differences, axis=0), abs=1e-5)
    data.loc[:2, "g"], data.loc[:2, "level"] = "rare", [0, 1, 2]
    table = validation.validate(model("level ~ x + g", data), 12, measures=TRIO)
    assert table.attrs["separated"] > 0
    assert table.loc["ols", "used"] == 12


@pytest.mark.parametrize("criterion", ["p", "aic"])
def test_a_selection_is_repeated_in_each_resample(criterion):
    data = rows()

    def choose(some):
        return lk.select("y ~ x + g + z + w", some, criterion=criterion, enter=0.2, stay=0.2)

    expected = the_long_way(lambda some: choose(some).fit, data, draws(len(data), 6, 2))
    table = choose(data).validate(6, seed=2).loc[SOME]
    assert table["optimism"].to_numpy() == pytest.approx(expected.mean(axis=0), abs=1e-4)


def test_selection_from_noise_is_seen_through():
    rng = np.random.default_rng(4)
    data = pd.DataFrame(rng.normal(size=(100, 30))).add_prefix("x")
    chosen = lk.select("y ~ .", data.assign(y=rng.integers(2, size=100)), "forward", enter=0.1)
    honest, naive = (x.validate(10, measures="ols") for x in (chosen, chosen.fit))
    assert honest.loc["ols", "corrected"] < 0 < naive.loc["ols", "corrected"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"resamples": 1}, "resamples cannot be 1"),
        ({"resamples": 2.5}, "whole number"),
        ({"resamples": 10**9}, "1,000,000"),
        ({"folds": 151}, "from 2 to 150"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"level": 95}, "0.95"),
        ({"measures": ["mcfaden"]}, 'Did you mean "mcfadden"'),
        ({"measures": []}, "measures"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(lk.LogitkitError, match=words):
        lk.logistic("y ~ x", rows()).validate(**options)
