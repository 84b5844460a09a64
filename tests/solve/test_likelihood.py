"""Derivatives against differences, and tails against their known forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.links import LINKS
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.memory import MemoryRows
from logitkit.solve.firth import Penalised
from logitkit.solve.newton import LogLikelihood


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("kind", [LogLikelihood, Penalised])
def test_score_and_information_are_derivatives(link, kind):
    rng = np.random.default_rng(1)
    trials = rng.integers(1, 5, 30).astype(float)
    x = DesignMatrix.of(rng.normal(size=(30, 2)), intercept=True)
    block = Block(
        x, np.floor(trials * rng.random(30) + 0.4), trials, offset=rng.normal(size=30) / 3
    )
    objective, theta = (
        kind(Binary(LINKS[link]), MemoryRows([block], 30)),
        np.array([0.2, -0.4, 0.3]),
    )
    ends = [(objective.totals(theta + h), objective.totals(theta - h)) for h in 1e-5 * np.eye(3)]
    totals = objective.totals(theta)
    assert_allclose(totals.score, [(a.loglik - b.loglik) / 2e-5 for a, b in ends], rtol=1e-7)
    assert_allclose(totals.information, [(b.score - a.score) / 2e-5 for a, b in ends], rtol=1e-6)
    assert_allclose(objective.score(theta), totals.score)


def test_tails_keep_their_digits():
    far = np.array([-800.0, 40.0])
    assert_allclose(LINKS["logit"].terms(far, 1.0)[0], [-800, -np.exp(-40)])
    assert_allclose(LINKS["cloglog"].terms(far[:1], 1.0)[0], [-800])
    # Mills's ratio: the score tends to -t - 1/t.
    assert_allclose(LINKS["probit"].score(far[:1], 1.0), [800 + 1 / 800], rtol=1e-10)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("kind", [LogLikelihood, Penalised])
@pytest.mark.parametrize(("n", "count"), [(40, 3), (5000, 3), (5000, 9)])
def test_many_points_at_once_equal_each_alone(link, kind, n, count):
    rng = np.random.default_rng(2)
    trials, weight = rng.integers(1, 5, (2, n)).astype(float)
    x = DesignMatrix.of(rng.normal(size=(n, 3)), intercept=True)
    y, offset = np.floor(trials * rng.random(n) + 0.4), rng.normal(size=n) / 3
    block = Block(x, y, trials, weight, weight, offset)
    objective, thetas = (
        kind(Binary(LINKS[link]), MemoryRows([block], n)),
        rng.random((4, count)) / 3,
    )
    together, alone = objective.totals(thetas), [objective.totals(theta) for theta in thetas.T]
    assert_allclose(together.loglik, [each.loglik for each in alone])
    assert_allclose(together.score.T, [each.score for each in alone])
    if kind is LogLikelihood:
        assert_allclose(together.information, [each.information for each in alone])
