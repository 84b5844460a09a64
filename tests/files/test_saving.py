import copy
import json
import random
import warnings
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest
from files.saved_models import DATA, FOLDER, MATCHED, MODELS, NEW, fitted
from scipy.spatial import ConvexHull

import logitkit as lk
from logitkit.solve.rays import extreme_rays

pytestmark = pytest.mark.filterwarnings("ignore:The model is separated by")

GROUPED = DATA.assign(n=3, r=DATA.pain - DATA.died, w=DATA.age / 50, set=np.arange(150) // 5)
HOSTILE = DATA.rename(columns={"age": "$", "sex": "<script>"}).replace({"F": "=1+1", "M": "a|b"})
OTHERS = {
    "grouped": lambda: lk.logistic(
        "r ~ age", GROUPED, trials="n", offset="w", dispersion="pearson"
    ),
    "williams": lambda: lk.logistic(
        "r ~ age",
        GROUPED.assign(n=6, r=GROUPED.r * 2 - GROUPED.died),
        trials="n",
        dispersion="williams",
    ),
    "weighted": lambda: lk.logistic(
        "died ~ site", GROUPED, weights="w", cluster="set", coding="effect"
    ),
    "flic": lambda: lk.logistic("rare ~ site + center(age)", DATA, method="flic"),
    "complete": lambda: lk.logistic("I(age > 50) ~ months + year + sex", DATA),
    "dot": lambda: lk.logistic("died ~ . - rare - pain", HOSTILE),
    "expressions": lambda: lk.logistic(
        "died ~ 0 + C(pain > 2):bs(age, df=4) + I(site == 'Lyon') + {log(`dose (mg)`) * 2}", DATA
    ),
    "arrays": lambda: lk.logistic_arrays(DATA[["age", "year"]], DATA.died),
    "separated nominal": lambda: lk.nominal("pain ~ C(died) + age", DATA),
}
ROWS = pd.concat([GROUPED, HOSTILE[["$", "<script>"]]], axis=1).assign(x1=DATA.age, x2=DATA.year)
ROWS = ROWS.assign(year=ROWS.year[::-1].to_numpy(), site=ROWS.site.shift())


@pytest.mark.parametrize("name", [*MODELS, *OTHERS])
@pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")
def test_a_loaded_fit_is_the_same_fit(tmp_path, name):
    fit = (MODELS | OTHERS)[name]()
    loaded = lk.load(fit.save(tmp_path / "a.json"))
    assert type(loaded) is type(fit)
    pd.testing.assert_frame_equal(loaded.predict(ROWS), fit.predict(ROWS), check_exact=True)
    assert loaded.to_dict() == fit.to_dict()
    assert str(loaded) == str(fit)
    assert loaded.cov.equals(fit.cov)
    for method in ("r2", "global_tests", "type3", "information_gain"):
        if method != "type3" or name not in ("firth", "flic"):
            assert getattr(loaded, method)().equals(getattr(fit, method)())
    for number in ("loglik", "loglik_null", "deviance", "null_deviance", "aic", "bic"):
        np.testing.assert_equal(getattr(loaded, number), getattr(fit, number))
    assert loaded.save(tmp_path / "b.json").read_bytes() == (tmp_path / "a.json").read_bytes()


@pytest.mark.parametrize("name", MODELS)
def test_version_1_files_still_load(name):
    loaded, expected = lk.load(FOLDER / f"{name}.json"), pd.read_csv(FOLDER / f"{name}.csv")
    np.testing.assert_allclose(loaded.predict(NEW), expected, rtol=1e-10)
    np.testing.assert_allclose(loaded.coef, fitted(name).coef, rtol=1e-6)
    assert "McFadden" in str(loaded)


def test_a_version_1_conditional_file_still_loads():
    loaded = lk.load(FOLDER / "conditional.json")
    expected = pd.read_csv(FOLDER / "conditional.csv", index_col=0)
    np.testing.assert_allclose(loaded.odds_ratios(), expected, rtol=1e-10)
    assert str(loaded) == str(fitted("conditional"))


@pytest.mark.parametrize("formula", ["died ~ rcs(age, 3) + site + sex", "rare ~ site + age + sex"])
@pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")
def test_a_loaded_conditional_fit_is_the_same_fit(tmp_path, formula):
    fit = lk.conditional(formula, GROUPED, strata="set", offset="w", coding="effect")
    loaded = lk.load(fit.save(tmp_path / "a.json"))
    assert (type(loaded), str(loaded), loaded.to_dict()) == (type(fit), str(fit), fit.to_dict())
    for method in ("coefficients", "odds_ratios", "r2", "global_tests", "type3"):
        assert getattr(loaded, method)().equals(getattr(fit, method)())
    assert loaded.contrast("sex").equals(fit.contrast("sex"))
    assert loaded.test("sex[S.F] = 1").equals(fit.test("sex[S.F] = 1"))
    assert loaded.save(tmp_path / "b.json").read_bytes() == (tmp_path / "a.json").read_bytes()
    for name in ("table", "association", "standardized", "linearity", "interactions"):
        with pytest.raises(lk.LogitkitError, match="saved model"):
            getattr(loaded, name)()


def test_a_conditional_file_lists_no_set(tmp_path):
    x = np.random.default_rng(1).normal(size=20_000)
    data = {"x": x, "y": [0, 1] * 10_000, "set": np.arange(20_000) // 2}
    assert lk.conditional("y ~ x", data, "set").save(tmp_path / "a.json").stat().st_size < 4000


def test_methods_that_need_rows_refuse(tmp_path):
    loaded = lk.load(fitted("curves").save(tmp_path / "a.json"))
    for name in ("predict", "roc", "influence", "hosmer_lemeshow", "marginal_effects", "table"):
        with pytest.raises(lk.LogitkitError, match="saved model"):
            getattr(loaded, name)()
    assert loaded.predict(NEW.iloc[3:4]).isna().all(axis=None)


@pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")
def test_the_file_does_not_grow_with_the_rows(tmp_path):
    x = np.random.default_rng(1).normal(size=(5000, 2))
    fit = lk.logistic_arrays(x, x[:, 0] > x[:, 1])
    fit.influence()
    loaded = lk.load(fit.save(tmp_path / "a.json"))
    assert len(loaded.solution.limit.cone) < 20 and (tmp_path / "a.json").stat().st_size < 8000
    # Points between the two groups, where the data often leave the side open.
    near = {"x1": x[:200, 0], "x2": x[:200, 0] + x[:200, 1] / 500}
    assert set(fit.predict(near).p.fillna(-1)) == {-1, 0, 1}
    assert loaded.predict(near).equals(fit.predict(near))


@pytest.mark.parametrize("dimension", [2, 3, 4])
def test_extreme_rays_are_the_corners_of_a_section(dimension):
    points = np.random.default_rng(dimension).normal(size=(500, dimension))
    rows = np.column_stack([np.ones(500), points])
    rays = extreme_rays(rows / np.linalg.norm(rows, axis=1)[:, None])
    corners = points[ConvexHull(points).vertices]
    np.testing.assert_allclose(np.sort(rays[:, 1] / rays[:, 0]), np.sort(corners[:, 0]))


def test_saving_never_replaces_the_data(tmp_path):
    path = tmp_path / "a.csv"
    DATA.to_csv(path)
    for data in (path, lk.read(path).query("age > 30")):
        with pytest.raises(lk.LogitkitError, match="is an input"):
            lk.logistic("died ~ age", data).save(path)
    assert len(pd.read_csv(path)) == len(DATA)


def test_damage_is_named(tmp_path):
    text, path = (FOLDER / "curves.json").read_text(), tmp_path / "a.json"
    for content, words in [
        (text[: len(text) // 2], "cut short"),
        (text.replace('"Lyon"', '"Nice"'), "changed since"),
        (text.replace('"version": 1', '"version": 2'), "Upgrade"),
        (text[:60] + "[" * 100_000, "damaged"),
        ("", "not a saved model"),
        ('{"n": 3}', "not a saved model"),
    ]:
        path.write_text(content)
        with pytest.raises(lk.LogitkitError, match=words):
            lk.load(path)
    path.write_text(json.dumps(json.loads(text), indent=2), newline="\r\n")
    assert lk.load(path).n == 150
    with path.open("r+b") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(lk.LogitkitError, match="larger"):
        lk.load(path)


def forged(whole, path):
    whole["sha256"] = sha256(json.dumps(whole["model"]).encode()).hexdigest()
    path.write_text(json.dumps(whole))
    return path


def test_a_forged_file_runs_nothing(tmp_path):
    text, mark = (FOLDER / "curves.json").read_text(), tmp_path / "ran"
    code = f"__import__('pathlib').Path('{mark.as_posix()}').touch()"
    for old, new in [("rcs(age, 4)", code), ('"Roles"', '"os.system"')]:
        with pytest.raises(lk.LogitkitError, match="valid model"):
            lk.load(forged(json.loads(text.replace(old, new)), tmp_path / "a.json"))
    assert not mark.exists()


def places(node):
    keys = list(node) if isinstance(node, dict) else range(min(len(node), 3))
    for key in keys:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


JUNK = [
    None,
    True,
    -1,
    0,
    2,
    10**12,
    10**400,
    1e300,
    "",
    "age",
    [],
    [[]],
    {},
    {"$": "float", "value": "nan"},
]


@pytest.mark.parametrize("name", [*MODELS, *MATCHED])
def test_any_edit_is_refused_or_leaves_a_model_that_works(tmp_path, name, trials=80):
    draw, text = random.Random(name), (FOLDER / f"{name}.json").read_text()
    refused = 0
    for _ in range(trials):
        whole = json.loads(text)
        spots = list(places(whole["model"]))
        (node, key), (other, other_key) = draw.choice(spots), draw.choice(spots)
        if draw.random() < 0.2:
            del node[key]
        else:
            node[key] = copy.deepcopy(draw.choice([draw.choice(JUNK), other[other_key]]))
        if json.dumps(whole) != json.dumps(json.loads(text)):
            (tmp_path / "a.json").write_text(json.dumps(whole))
            with pytest.raises(lk.LogitkitError, match="changed since"):
                lk.load(tmp_path / "a.json")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", RuntimeWarning)
                loaded = lk.load(forged(whole, tmp_path / "a.json"))
                assert name in MATCHED or len(loaded.predict(NEW)) == len(NEW)
                assert loaded.to_dict()["n"] == loaded.n
        except lk.LogitkitError:
            refused += 1
    assert trials / 2 < refused < trials


@pytest.mark.parametrize(("path", "cause"), [(None, "path cannot be"), ("x" * 300, "Cannot write")])
def test_a_path_that_cannot_be_written_is_refused(path, cause):
    with pytest.raises(lk.LogitkitError, match=cause):
        lk.logistic_arrays([0, 0, 1, 1], [0, 1, 0, 1]).save(path)
