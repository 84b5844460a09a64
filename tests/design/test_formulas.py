"""Formulas give formulaic's names and values, run no code, and refuse what would mislead."""

import random

import numpy as np
import pytest
from formulaic import model_matrix
from numpy.testing import assert_allclose
from samples import cohort, election, repeated

import logitkit as lk
from logitkit.api.where import rows_where
from logitkit.rows.protocol import collect

pytestmark = pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")
DATA = cohort(n=400).assign(**{"my x": lambda d: d["x"] + 5, "a.b": lambda d: d["w"]})


def design(fit):
    return collect(fit.sample.rows, lambda block: block.x.dense())


@pytest.mark.parametrize(
    "right",
    [
        "x * arm + dose",
        "0 + arm + x",
        "arm:C(count)",
        "x:arm + dose",
        "arm / x",
        "(x + dose + arm)**2",
        "np.log(`my x`) + I(x**2) + {dose + 1} + `a.b`",
        "poly(x, 3):arm + center(w) + scale(dose)",
        "bs(x, df=5) + cr(w, df=3, constraints='center')",
        "C(site) + x:C(site)",
        "C(dose) * arm",
    ],
)
def test_names_and_values_are_formulaics(right):
    fit, expected = lk.logistic(f"y ~ {right}", DATA), model_matrix(right, DATA)
    assert fit.coef.index.tolist() == expected.columns.tolist()
    assert_allclose(design(fit), expected, atol=1e-12)


@pytest.mark.parametrize("right", ["arm * C(count)", "C(site) * x"])
def test_effect_coding_is_formulaics_and_changes_no_odds_ratio(right):
    fit, plain = (
        lk.logistic(f"y ~ {right}", DATA, coding="effect"),
        lk.logistic(f"y ~ {right}", DATA),
    )
    summed = right.replace(")", ", contr.sum)").replace("arm", "C(arm, contr.sum)")
    assert_allclose(design(fit), model_matrix(summed, DATA))
    assert_allclose(fit.predict()["p"], plain.predict()["p"], atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "expected"),  # R: glm(y ~ rcs(age, 4))
    [
        (944, [-1.453594209140, 0.032920946785, -0.102472238953, 0.239270358616]),
        (60, [-2.524770947970, 0.038206325972, -0.030473008330, -0.035547990319]),
    ],
)
def test_restricted_cubic_spline(rows, expected):
    assert_allclose(lk.logistic("y ~ rcs(age, 4)", election()[:rows]).coef, expected)


def test_transforms_learn_from_complete_expanded_rows():
    data = DATA.assign(x=DATA["x"].mask(DATA.index < 9))
    formula = "y ~ scale(w) + rcs(x, 4) + poly(dose, 2)"
    counted = lk.logistic(formula, data, freq="count")
    expanded = lk.logistic(formula, repeated(data, "count"))
    assert_allclose(counted.coef, expanded.coef)
    assert counted.n_dropped == expanded.n_dropped == data["count"][:9].sum()


def test_rows_that_a_function_loses_are_counted_and_kept_in_predictions():
    fit = lk.logistic("y ~ sqrt(x) + log(a.b)", DATA)
    assert fit.n_dropped == (DATA["x"] < 0).sum()
    assert fit.predict()["p"].isna().equals(DATA["x"] < 0)
    assert_allclose(fit.predict(DATA), fit.predict())
    assert "sqrt(x)" in str(fit).split("Left out")[1].splitlines()[0]


def test_a_dot_is_every_column_without_a_part():
    fit = lk.logistic("y ~ . - dose", DATA[["x", "y", "count", "dose", "my x"]], freq="count")
    assert fit.coef.index.tolist() == ["Intercept", "x", "my x"]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x^2", r"I\(x\*\*2\)"),
        ("y ~ x**3", r"I\(x\*\*3\)"),
        ("y ~ x*x", r"I\(x\*\*2\)"),
        ("y ~ I(x^2)", r"I\(x\*\*2\)"),
        ("y ~ x - dose", r"I\(a - dose\)"),
        ("y ~ 2*x", "inside I"),
        ("r/m ~ x", 'trials="m"'),
        ("y ~ x + y", "both sides"),
        ("y ~ doze", '"doze".*"dose"'),
        ("y ~ . - doze", '"doze"'),
        ("y ~ log(dose - 1)", "-inf in row"),
        ("y ~ log(arm)", '"arm" must hold numbers'),
        ("y ~ I(arm == 'z')", '"z"'),
        ("y ~ x + (1 | site)", r"no random effects"),
        ("y ~ poly(x, 500)", "degree"),
        ("y ~ bs(x, df=1000000)", "df"),
        ("y ~ " + "*".join(f"v{j}" for j in range(30)), "expands too far"),
        ("y ~ C(w) * C(site)", "limit is 5,000"),
        ("y ~ I(" + "-" * 900 + "x)", "nests|Cannot"),
        ("y ~", "nothing follows"),
    ],
)
def test_refusals(formula, words):
    with pytest.raises(lk.LogitkitError, match=words):
        lk.logistic(formula, DATA)


@pytest.mark.parametrize(
    "code",
    [
        "open({}, 'w')",
        "__import__('os').mkdir({})",
        "np.save({}, x)",
        "x.tofile({})",
        "(lambda: open({}, 'w'))()",
    ],
)
@pytest.mark.parametrize("place", ["y ~ {{{}}}", "{{{}}} ~ .", "y ~ bs(x, df={})"])
def test_no_code_runs(code, place, tmp_path):
    with pytest.raises(lk.LogitkitError):
        lk.logistic(place.format(code.format(repr(str(tmp_path / "made")))), DATA)
    assert not list(tmp_path.iterdir())


def test_conditions_are_unknown_where_a_value_is():
    data = {"age": [10, 20, np.nan, np.nan, 70], "sex": ["F", "M", "F", "M", None]}
    kept = {
        "age >= 18": [1, 4],
        "not age >= 18": [0],
        "age > 60 or sex == 'F'": [0, 2, 4],
        "5 < age <= 20 and sex not in ['F']": [1],
    }
    for condition, rows in kept.items():
        assert rows_where(data, condition).index.tolist() == rows


PIECES = """x dose arm y `a.b` a.b 1 0 2 1e999 .5 'a' + - * / : ** ^ ( ) ( ) { } [ ]
, = == < ~ . | & %in% `
' " \\ I( C( log( np.exp( poly( bs( cr( rcs( scale( center( where( df= knots= True None and in not
arm[T.b] Intercept _0_ \x00 é""".split()  # noqa: SIM905


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(4))
def test_any_text_gives_a_result_or_a_refusal(seed):
    rng, data, answered = random.Random(seed), DATA[:60], 0
    fit = lk.logistic("y ~ x + arm", data)
    calls = (
        lambda t: lk.logistic(f"y ~ {t}", data),
        lambda t: rows_where(data, t),
        fit.test,
        fit.estimate,
    )
    for _ in range(400):
        text = rng.choice(["", " "]).join(rng.choices(PIECES, k=rng.randint(1, 7)))
        text += ")" * max(text.count("(") - text.count(")"), 0)
        for call in calls:
            try:
                answered += call(text) is not None
            except lk.LogitkitError as error:
                assert str(error)
    assert answered


def test_too_many_terms_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr("formulaic.parser.DefaultFormulaParser", None)
    with pytest.raises(lk.LogitkitError, match="expands too far"):
        lk.logistic("y ~ " + "+".join(f"v{j}" for j in range(14_000)), {"y": [0, 1]})


def test_a_stray_in_a_row_that_is_left_out_does_not_make_numbers_a_factor():
    data = {"y": [0, 1, 1, 0, None], "x": ["5", "6", "5", "6", "<5"]}
    with pytest.raises(lk.LogitkitError, match='mostly numbers but also holds "<5"'):
        lk.logistic("y ~ x", data)


def test_a_bare_comparison_points_to_its_spelling():
    with pytest.raises(lk.LogitkitError, match=r"inside I\(\)"):
        lk.logistic("y ~ (x > 0)", cohort())
