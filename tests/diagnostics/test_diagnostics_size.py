"""A true model is not reported as fitting badly."""

import numpy as np
import pytest
from scipy import special

import logitkit as lk
from logitkit.present.binary.checks import check_fit
from logitkit.stats.goodness import is_off_centre


def true_fits(slope, trials, count):
    rng = np.random.default_rng(3)
    for _ in range(count):
        x = rng.normal(size=(400, 3))
        y = rng.binomial(trials, special.expit(slope * x[:, 0]))
        yield lk.logistic_arrays(x, y, trials=np.full(400, trials))


def test_osius_rojek_is_off_centre_for_weak_effects_on_single_trials():
    for fit in true_fits(0.1, 1, 5):
        assert is_off_centre(fit)
        assert fit.goodness_of_fit().loc["osius_rojek", "statistic"] > 3


@pytest.mark.parametrize(("slope", "trials"), [(2.0, 1), (0.1, 2), (0.1, 20)])
def test_osius_rojek_keeps_its_size_where_it_is_centred(slope, trials):
    fits = [fit for fit in true_fits(slope, trials, 100) if not is_off_centre(fit)]
    assert len(fits) > 90
    assert np.mean([fit.goodness_of_fit().loc["osius_rojek", "p"] < 0.05 for fit in fits]) <= 0.1


def test_a_report_raises_no_alarm_from_an_off_centre_z():
    check = check_fit(next(true_fits(0.1, 1, 1)))
    assert "does not fit exactly" not in repr(check)
    assert "Osius-Rojek z has no p" in repr(check)


def test_two_groups_leave_a_fit_nothing_to_test():
    fit = next(true_fits(1.0, 1, 1))
    with pytest.raises(lk.LogitkitError, match="3 or more"):
        fit.hosmer_lemeshow(2)
    assert fit.hosmer_lemeshow(3).df == 1
