"""What the summaries, sentences and reports of all families have in common."""

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.present.document import Table
from logitkit.present.report import parts

FAMILIES = {
    "binary": lambda data: lk.logistic("case ~ bmi + smoke", data),
    "conditional": lambda data: lk.conditional("case ~ bmi + smoke", data, strata="set"),
    "ordinal": lambda data: lk.ordinal("grade ~ bmi + smoke", data),
    "nominal": lambda data: lk.nominal("grade ~ bmi + smoke", data),
}


@pytest.fixture(scope="module")
def data():
    rng, sets = np.random.default_rng(1), np.arange(240) // 4
    frame = pd.DataFrame({"set": sets, "age": 30 + sets, "bmi": rng.normal(26, 5, 240)})
    frame["smoke"] = rng.choice(["current", "former", "never"], 240)
    risk = 0.1 * frame["bmi"] + rng.gumbel(size=240)
    frame["case"] = (risk == risk.groupby(sets).transform("max")).astype(int)
    return frame.assign(grade=np.digitize(risk, [2.7, 3.6]))


@pytest.fixture
def sections(monkeypatch, tmp_path):
    def build(fit, **options):
        monkeypatch.setattr(parts, "write_document", lambda document, *_: document)
        return {s.title: s.contents for s in fit.report(tmp_path / "out.html", **options).sections}

    return build


@pytest.mark.parametrize("family", FAMILIES)
def test_sentences_forest_and_table_take_the_same_step(family, data, sections):
    report = sections(FAMILIES[family](data), include=lk.describe(data, columns=["bmi"]))
    findings, forest, *_ = report["Findings"]
    assert findings.items[0].startswith("Each 5 more units of bmi")
    assert findings.items[0].count("held fixed") == 1
    assert "bmi, per 5" in [text.get_text() for text in forest.draw().axes[0].texts]
    assert report["Odds ratios"][0].rows[0][0] == "bmi: per 5"
    assert list(report)[1:4] == ["Needs attention", "Findings", "Characteristics"]


@pytest.mark.parametrize("family", FAMILIES)
def test_plain_data_takes_units(family, data):
    fit = FAMILIES[family](data)
    first, *_ = fit.to_dict(units={"bmi": 5})["odds_ratios"].values()
    assert first["odds_ratio"] == pytest.approx(fit.odds_ratios()["odds_ratio"].iloc[0] ** 5)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_document_replaces_the_data(family, data, tmp_path):
    data.to_csv(source := tmp_path / "study.csv", index=False)
    (link := tmp_path / "out.md").symlink_to(source)
    fit = FAMILIES[family](source)
    for document in (fit.summary(), fit.interpret()):
        with pytest.raises(lk.LogitkitError):
            document.save(link)
    assert link.read_text().startswith("set,age")


def test_a_matching_variable_has_no_test_and_its_own_reason(data, sections):
    report = sections(lk.conditional("case ~ bmi + smoke + age", data, strata="set"))
    for title in ("Tests of each term", "Linearity"):
        (tests,) = (content for content in report[title] if isinstance(content, Table))
        assert "age" not in tests.columns[0].cells
    methods = report["Methods"][0].text
    assert "constant within sets: age." in methods
    assert "linear dependence" not in methods


def test_a_model_of_one_term_is_not_called_adjusted(data):
    shown = str(lk.paper(lk.logistic("case ~ smoke", data).table()))
    assert "OR (95% CI)" in shown
    assert "Adjusted" not in shown


def test_a_forest_sets_levels_in_without_spaces_that_a_browser_drops(data):
    figure = lk.logistic("case ~ smoke + bmi", data).plot()
    left = {t.get_text(): t.get_window_extent().x0 for t in figure.axes[0].texts}
    assert left["never"] > left["bmi"] + 5


def test_a_firth_report_does_not_clear_separated_data_of_separation(data, sections):
    separated = data.assign(sign=data["case"] * (data["set"] < 8))
    fit = lk.logistic("case ~ sign", separated, method="firth")
    (all_clear,) = sections(fit)["Needs attention"]
    assert all_clear.text.startswith("Nothing stands out in the checks of missing values,")


def test_bad_options_are_refused_before_they_are_formatted(data):
    with pytest.raises(lk.LogitkitError, match="level cannot be"):
        lk.least_squares("case ~ bmi", data).summary(level="95%")
    with pytest.raises(lk.LogitkitError, match="Give a dict"):
        lk.exact("case ~ smoke", data[:24]).summary(units=pd.Series({"bmi": 5, "age": 1}))
