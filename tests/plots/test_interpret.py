"""What the sentences say. Quoted values are from reference.R, or worked by hand."""

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.present.binary.interpret import trio_sentences
from logitkit.present.prose.differences import results
from logitkit.present.prose.findings import paragraphs
from logitkit.present.prose.methods import methods
from logitkit.present.wording import rounded, rounded_ratios

ELECTION = lk.example().assign(
    tv=lambda d: np.where(d["tv_news"] > 3, "often", "seldom"),
    dollars=lambda d: 1000 * d["income"] + 500,
    w=lambda d: 1 + d["tv_news"] % 3,
    town=lambda d: d.index % 30,
)


def findings(fit, odds=None, units=None):
    return paragraphs(fit, results(fit, units=units), odds=odds)


def vote(terms, **options):
    return lk.logistic(f"vote ~ {terms}", ELECTION, event="Dole", **options)


def two_by_two(exposed, unexposed, **options):
    """From (events, non-events) of each group."""
    table = {"x": [1, 1, 0, 0], "y": [1, 0, 1, 0], "n": [*exposed, *unexposed]}
    return lk.logistic("y ~ x", table, freq="n", **options)


def prose(document):
    return " ".join(str(document).split())


def test_sentences_give_the_numbers_of_r():
    age, income, ideology = findings(vote("age + income + ideology"))
    assert income == (
        'Each 10 more units of income go with 1.18 times the odds that vote is "Dole" (95% CI 1.11 '
        "to 1.25), or 18% higher odds, with the other variables held fixed."
    )
    assert ideology.startswith("Each unit more of ideology goes with 3.32 times the odds")
    assert "are estimated to go with 1.04 times" in age
    assert age.endswith("uncertain: the data fit anything from 6.3% lower to 14% higher odds.")


def test_odds_are_told_from_probabilities():
    # Odds of 1 against 1/3. The base rate is 3/8, whose odds of 0.6 become 1.8, or 9/14.
    text = prose(two_by_two((100, 100), (50, 150)).interpret(outcome="death"))
    assert "x = 1 rather than 0 goes with 3.00 times the odds of death" in text
    assert "base rate of 37.5%, 3.00 times the odds means a probability of 64.3%" in text
    assert "held fixed" not in text


def test_steps_suit_the_scale_or_follow_units():
    assert findings(vote("dollars"))[0].startswith("Each 10,000 more units of dollars")
    assert findings(vote("age"), units={"age": -5})[0].startswith("Each 5 fewer units of age")
    with pytest.raises(lk.LogitkitError, match=r'"age", which does not enter .* straight line'):
        vote("rcs(age, 3)").interpret(units={"age": 5})


@pytest.mark.parametrize("same", ["scale(age) + tv", "center(age) + C(tv)", "I(age / 10) + tv"])
def test_a_change_of_origin_or_scale_changes_no_sentence(same):
    assert findings(vote(same)) == findings(vote("age + tv"))


def test_coding_and_grouping_change_no_sentence():
    plain = findings(vote("age * tv"))
    assert findings(vote("age * tv", coding="effect", reference={"tv": "often"})) == plain
    grouped = ELECTION.groupby(["vote", "age", "tv"]).size().reset_index(name="n")
    assert findings(lk.logistic("vote ~ age * tv", grouped, event="Dole", freq="n")) == plain


@pytest.mark.parametrize("log", ["log", "log2", "log10"])
def test_a_logarithm_is_read_by_doublings(log):
    ratio = 2 ** vote("log(dollars)").coef.iloc[1]
    assert findings(vote(f"{log}(dollars)"))[0].startswith(
        f"Each doubling of dollars goes with {ratio:.2f} times"
    )


@pytest.mark.parametrize(
    "terms",
    [
        "age * tv + ideology",
        "rcs(age, 4) * tv",
        "age + I(age**2) + income * ideology",
        "log(dollars) * tv",
        "0 + tv + age + I(age > 60) + I(age * income)",
        "C(ideology) + party",
    ],
)
def test_every_comparison_is_a_difference_of_predictions(terms):
    fit = vote(terms)
    found = [result for own in results(fit).values() for result in own]
    assert found
    for (subject, to, start, where), _, estimate, *_ in found:
        setting = {partner.name: value for partner, value in where.items()}
        new = [ELECTION[:1].assign(**setting, **{subject.name: v}) for v in (to, start)]
        high, low = fit.predict(pd.concat(new))["xbeta"]
        assert estimate == pytest.approx(high - low)


def test_an_interaction_is_read_inside_the_data_and_a_curve_gets_no_one_ratio():
    _, tv = findings(vote("age * tv"))
    assert "Where age is 30," in tv and "where age is 60" in tv
    assert "Wald test of interaction" in tv
    (age,) = findings(vote("age + I(age**2)"))
    assert "no constant slope" in age and "Each" not in age


def test_separation_gives_a_bound_and_no_estimate():
    with pytest.warns(lk.SeparationWarning):
        fit = two_by_two((10, 0), (10, 10))
    lower = fit.odds_ratios(ci="profile")["lower"].iloc[0]
    (text,) = findings(fit)
    assert f"no finite estimate, but the 95% CI puts the ratio at {lower:.2f} or more" in text
    assert fit.interpret().sections[0].title == "Needs attention"
    assert "quasi-complete separation by x" in methods(fit)


def test_firth_adds_a_half_to_each_cell_and_has_profile_limits():
    fit = two_by_two((10, 0), (10, 10), method="firth")
    lower = fit.odds_ratios()["lower"].iloc[0]
    assert f"21.0 times the odds that y is 1 (95% CI {lower:.2f} to" in findings(fit)[0]


def test_probit_speaks_of_no_odds():
    text = prose(vote("log(income + 1) + ideology", link="probit").interpret())
    assert "odds" not in text
    assert "a shift of 0.696 on the probit scale (95% CI 0.614 to 0.779)" in text
    # Φ(Φ⁻¹(393/944) + 0.6964)
    assert "a probability of 41.6% to 68.6%" in text


def test_what_cannot_be_estimated_is_said_so():
    _, dollars = findings(vote("income + dollars"))
    assert dollars.startswith("The data do not determine the association of dollars")
    assert "better read from a table" in findings(vote("C(town)"))[0]
    assert "no predictors" in prose(vote("1").interpret())


def test_the_trio_is_explained_beside_the_base_rate():
    rate, _, _, tjur = trio_sentences(vote("age + income + ideology"))
    assert rate.startswith("The base rate is 41.6%")
    assert "0.387" in tjur and "64.2% for events and 25.5% for non-events" in tjur
    weighted = np.average(ELECTION["vote"] == "Dole", weights=ELECTION["w"])
    assert f"{weighted:.1%} after weighting" in trio_sentences(vote("age", weights="w"))[0]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"link": "cloglog"}, "complementary log-log regression"),
        ({"link": "probit", "information": "observed"}, "observed information"),
        ({"method": "firth"}, "profile penalised likelihood"),
        ({"method": "flic"}, "intercept then refitted"),
        ({"weights": "w"}, "sampling weights in w"),
        ({"freq": "w"}, "as often as w"),
        ({"offset": "w"}, "w as an offset"),
        ({"cluster": "town"}, "clustering by town"),
        ({"cov": "HC3"}, "(HC3)"),
        ({"coding": "effect"}, "sum to zero"),
        ({"reference": {"tv": "seldom"}}, '"seldom" for tv'),
    ],
)
def test_methods_reflect_each_option(options, phrase):
    assert phrase in methods(vote("age + tv", **options))
    assert phrase not in methods(vote("age + tv"))


@pytest.mark.parametrize(
    ("dispersion", "phrase"),
    [("pearson", "Pearson's"), ("deviance", "the deviance over"), ("williams", "Williams's")],
)
def test_methods_of_grouped_rows(dispersion, phrase):
    table = {"r": [1, 9, 3, 12, 18, 5], "n": [20] * 6, "dose": [1, 1, 2, 2, 3, None]}
    text = prose(lk.logistic("r ~ dose", table, trials="n", dispersion=dispersion).interpret())
    assert phrase in text
    assert "100 trials with 43 events, after leaving out 1 row" in text


def test_another_family_passes_its_own_odds():
    fit = lk.nominal("C(ideology) ~ age", ELECTION[ELECTION["ideology"].between(3, 5)])
    (text,) = findings(fit, odds=lambda level: f"the odds of {level} against 3")
    for level in (4, 5):
        ratio = np.exp(10 * fit.coef[level, "age"])
        assert f"{ratio:.2f} times the odds of {level} against 3" in text


def test_rounding_hides_neither_a_small_ratio_nor_the_side_of_a_limit():
    assert rounded_ratios(1.00002, 1.00001, 1.00003) == ["1.000020", "1.000010", "1.000030"]
    assert rounded_ratios(1.5, 1.001, 2.25) == ["1.500", "1.001", "2.250"]
    assert rounded_ratios(np.inf, 1234.5, np.inf) == ["∞", "1,230", "∞"]
    assert [rounded(x) for x in (0.09996, -12345, 0)] == ["0.100", "-12,300", "0"]


def test_a_level_that_most_blocks_lack_is_still_compared():
    rng = np.random.default_rng(0)
    code = np.append(np.full(50, 1), rng.choice([2, 3], 100_000))
    data = {"y": rng.integers(2, size=len(code)), "code": code, "x": rng.normal(size=len(code))}
    fit = lk.logistic("y ~ C(code) + x", data)
    own = next(iter(results(fit).values()))
    assert [result.estimate for result in own] == pytest.approx(fit.coef.iloc[1:3].tolist())


def test_a_product_of_a_variable_with_itself_is_no_straight_line():
    assert "no constant slope" in findings(vote("age * center(age)"))[0]
