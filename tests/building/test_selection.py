"""`lk.select` against R, against a search done the long way, and at the command line."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.cli.app import main
from logitkit.present.document import Figure
from logitkit.present.report.extras import extra_sections
from logitkit.stats.selection import selection_note

ALL = "y ~ age + education + income + ideology + clinton_ideology + tv_news + population"
TRIO = ["mcfadden", "ols", "tjur"]


@pytest.fixture(scope="module")
def votes():
    data = lk.example("election")
    return data.assign(y=data["vote"] == "Dole", news=np.digitize(data["tv_news"], [2, 5]))


def rows(seed, n=250):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("abw"))
    data["proxy"] = data["a"] + data["b"] + 0.6 * rng.normal(size=n)
    data["g"], data["id"] = rng.choice(list("pqr"), n), np.arange(n) // 3
    latent = data["a"] + data["b"] + 0.7 * data["a"] * (data["g"] == "q") + rng.logistic(size=n)
    data["m"] = rng.integers(2, 9, n)
    data["r"] = rng.binomial(data["m"], lk.inverse_logit(latent / 2))
    return data.assign(y=latent > 0, w=np.exp(data["w"] / 3), level=np.digitize(latent, [-1, 1]))


# building_reference.R: step, MASS::stepAIC, and nnet::multinom's AIC.
@pytest.mark.parametrize(
    ("formula", "options", "terms", "values"),
    [
        (
            ALL,
            {"direction": "backward", "criterion": "aic"},
            ["education", "age", "tv_news", "population"],
            [723.93405798, 715.63879190, 713.64547268, 711.65187203, 710.90353302],
        ),
        (
            ALL,
            {"criterion": "bic"},
            ["ideology", "clinton_ideology", "income"],
            [1288.94221323, 914.12792553, 732.61844822, 730.30403768],
        ),
        (
            ALL,
            {"criterion": "aic", "link": "probit"},
            ["ideology", "clinton_ideology", "income"],
            [1284.09208707, 908.02741283, 733.52300693, 725.35880166],
        ),
        (
            "news ~ age + education + income + ideology",
            {"direction": "backward", "criterion": "aic", "model": "ordinal"},
            ["education", "income"],
            [1901.7391339, 1892.5319807, 1891.5064759],
        ),
        (
            "news ~ age + income",
            {"criterion": "aic", "model": "nominal"},
            ["age"],
            [2040.9991534, 1883.3596149],
        ),
    ],
)
def test_by_criterion_against_r(votes, formula, options, terms, values):
    chosen = lk.select(formula, votes, **options)
    assert chosen.steps["term"].tolist() == terms
    assert chosen.path[options["criterion"]].to_numpy() == pytest.approx(values, abs=1e-5)
    assert chosen.path.iloc[-1][TRIO].tolist() == pytest.approx(chosen.fit.r2()[TRIO].tolist())


def test_score_tests_against_r(votes):
    # building_reference.R: add1(test = "Rao").
    steps = lk.select(ALL, votes, "forward").steps
    assert steps["statistic"][:2].tolist() == pytest.approx([321.11685596629, 174.83868424])


@pytest.mark.parametrize(
    ("response", "options", "tests"),
    [
        ("y", {}, ("score", "wald")),
        ("y", {"link": "cloglog", "offset": "w", "freq": "m"}, ("score", "wald")),
        ("y", {"weights": "w"}, ("wald", "wald")),
        ("y", {"cluster": "id"}, ("wald", "wald")),
        ("y", {"method": "firth"}, ("lr", "lr")),
        ("r", {"trials": "m", "dispersion": "pearson"}, ("wald", "wald")),
        ("level", {"model": "ordinal"}, ("score", "wald")),
        ("level", {"model": "nominal", "coding": "effect"}, ("score", "wald")),
    ],
    ids=str,
)
def test_each_step_is_the_test_of_a_fit_by_formula(response, options, tests):
    data = rows(5)
    chosen = lk.select(f"{response} ~ a * g + b + proxy", data, enter=0.3, stay=0.3, **options)
    own = dict(options)
    model, inside = getattr(lk, own.pop("model", "logistic")), []

    def fit():
        return model(f"{response} ~ {' + '.join(inside)}", data, **own)

    assert len(chosen.steps) >= 2
    for step in chosen.steps.itertuples():
        inside += [step.term] * (step.action == "enter")
        assert step.test == tests[step.action == "remove"]
        test = fit().type3(step.test).loc[step.term]
        assert [step.statistic, step.df] == pytest.approx(test[:2].tolist(), rel=1e-5)
        if step.action == "remove":
            inside.remove(step.term)
        assert [step.mcfadden, step.ols, step.tjur] == pytest.approx(fit().r2()[TRIO].tolist())
    assert chosen.fit.se.sort_index().tolist() == pytest.approx(fit().se.sort_index().tolist())
    assert chosen.validate(3, measures=TRIO)["used"].eq(3).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("direction", ["backward", "stepwise"])
def test_hierarchy_holds_at_every_step(seed, direction):
    chosen = lk.select("y ~ a * g * b", rows(seed), direction, "aic")
    inside = {"a", "g", "b", "a:g", "a:b", "g:b", "a:g:b"} if direction == "backward" else set()
    for term in chosen.steps["term"]:
        inside ^= {term}
        assert all(part in inside for term in inside for part in term.split(":"))
        assert "a:g:b" not in inside or len(inside) == 7
    assert inside == set(chosen.terms)
    assert (np.diff(chosen.path["aic"]) < 0).all()


def test_keeping_an_interaction_keeps_its_parts():
    chosen = lk.select("y ~ w * g + a", rows(0), "backward", keep="g:w")
    assert chosen.terms == ["w", "g", "a", "w:g"]
    assert list(chosen.steps.columns[:5]) == ["action", "term", "statistic", "df", "p"]


def test_one_set_of_rows_and_a_fit_like_any_other(tmp_path):
    data = rows(1).rename(columns={"a": "my a"})
    data["noise"] = np.where(np.arange(250) < 20, np.nan, np.arange(250) % 2)
    chosen = lk.select("y ~ scale(`my a`) + b + noise", data, criterion="bic")
    fit = chosen.fit
    assert (fit.n, fit.n_dropped, len(chosen.terms)) == (230, 20, 2)
    alone = lk.logistic(fit.spec.formula.text, data.dropna())
    pd.testing.assert_series_equal(fit.coef, alone.coef)
    new = data[["my a", "b"]]
    pd.testing.assert_frame_equal(fit.predict(new), alone.predict(new))
    assert fit.predict()["p"].isna().sum() == 20
    assert "p-values are too small" in " ".join(str(fit).split())
    assert " ".join(str(chosen).split()).count("p-values are too small") == 1
    fit.save(tmp_path / "model.json")
    loaded = lk.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.predict(new), fit.predict(new))
    assert "3 candidates" in selection_note(loaded)
    assert not selection_note(alone)


@pytest.mark.parametrize("criterion", ["p", "aic"])
@pytest.mark.parametrize("direction", ["backward", "stepwise"])
def test_copies_and_separating_terms(criterion, direction):
    data = rows(2)
    data["copy"], data["sure"] = 3 * data["a"] + 1e6, data["y"] & (data["id"] < 25)
    with pytest.warns(lk.SeparationWarning):
        chosen = lk.select("y ~ a + copy + b + sure", data, direction, criterion)
    assert chosen.terms == ["a", "b", "sure"]
    assert chosen.path["mcfadden"].iloc[-1] == pytest.approx(chosen.fit.r2()["mcfadden"])


def test_p_values_that_underflow_are_still_ranked():
    data = rows(3).assign(f=1000)
    first = lk.select("y ~ b + a + proxy", data, "forward").steps["term"].iloc[0]
    steps = lk.select("y ~ b + a + proxy", data, "forward", freq="f").steps
    assert steps["p"].iloc[0] == 0
    assert steps["term"].iloc[0] == first != "b"


def test_a_cycle_stops():
    chosen = lk.select("y ~ a + w + g", rows(0), enter=1, stay=0.001)
    assert chosen.terms == ["a"]
    assert chosen.steps["action"].tolist() == ["enter", "enter", "remove"]


@pytest.mark.parametrize("criterion", ["p", "bic"])
def test_more_candidates_than_rows(criterion):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(50, 60))).add_prefix("x")
    data["y"] = 2 * data["x7"] + rng.logistic(size=50) > 0
    with warnings.catch_warnings(action="ignore", category=lk.SeparationWarning):
        chosen = lk.select("y ~ .", data, "forward", criterion, enter=1e-4)
    assert chosen.steps["term"].iloc[0] == "x7"
    assert chosen.path["loglik"][1] == pytest.approx(lk.logistic("y ~ x7", data).loglik)


def test_nothing_chosen():
    chosen = lk.select("y ~ w", rows(0), enter=1e-6)
    assert chosen.terms == []
    assert "no term" in str(chosen)
    assert chosen.validate(5).loc["c", "corrected"] == 0.5


def test_sections_and_plots(tmp_path):
    chosen = lk.select("y ~ `$a$` + b + g", rows(0).rename(columns={"a": "$a$"}), criterion="aic")
    results = [chosen, chosen.validate(5), chosen.fit.dominance("ols")]
    path, _, bars = (
        next(item for item in extra_sections(result)[0].contents if isinstance(item, Figure)).draw()
        for result in results
    )
    assert path.axes[1].lines[0].get_xdata().tolist() == chosen.path["aic"].tolist()
    widths = [bar.get_width() for bar in bars.axes[0].patches]
    assert widths == sorted(results[2]["contribution"], reverse=True)
    page = chosen.report(tmp_path / "chosen.html", include=results[1:]).read_text()
    assert "The whole selection was repeated in 5" in page
    assert "The path of the selection" in page


def test_command(tmp_path, capsys):
    data = rows(0)
    data.to_csv(file := tmp_path / "d.csv", index=False)
    start = ["select", str(file), "y ~ a + b + w", "--where", "id > 3", "--keep", "w"]
    main([*start, "--criterion", "bic", "--json", "--validate", "--resamples", "5"])
    printed = json.loads(capsys.readouterr().out)
    chosen = lk.select("y ~ a + b + w", data[data["id"] > 3], criterion="bic", keep="w")
    assert printed["selection"]["terms"] == chosen.terms
    assert printed["loglik"] == pytest.approx(chosen.fit.loglik)
    corrected = chosen.validate(5).loc["c", "corrected"]
    assert printed["validation"]["c"]["corrected"] == pytest.approx(corrected)
    main(["select", str(file), "level ~ a + w", "--model", "ordinal"])
    assert "enter a" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2"):
        main([*start, "--report", str(file)])


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ a", {"direction": "both"}, '"stepwise"'),
        ("y ~ a", {"criterion": "AIC"}, '"aic"'),
        ("y ~ a", {"enter": 5}, "enter cannot be 5"),
        ("y ~ a + proxy", {"keep": ["proxi"]}, 'keep.*Did you mean "proxy"'),
        ("y ~ a", {"evnt": 1}, 'Did you mean "event"'),
        ("level ~ a", {"order": [0, 1, 2]}, 'model="ordinal"'),
        ("level ~ a", {"model": "ordinal", "nonproportional": "a"}, "proportional"),
        ("y ~ a", {"criterion": "aic", "weights": "w"}, "sampling weights"),
        ("y ~ a", {"criterion": "bic", "method": "firth"}, "Firth"),
        ("y ~ 1", {}, "no terms"),
        ("y ~ 0 + a", {}, "intercept"),
        ("y ~ g:C(m) + g:C(level)", {}, "main effects"),
    ],
)
def test_refusals(formula, options, words):
    with pytest.raises(lk.LogitkitError, match=words):
        lk.select(formula, rows(0), **options)
