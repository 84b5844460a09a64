"""The binomial likelihood, without its constant: y events in m trials, P(event) = F(x'theta)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from logitkit.base.arrays import Integers, Mask, Matrix, Vector
from logitkit.likelihoods.links import Link, fisher_weight
from logitkit.likelihoods.protocol import CERTAIN, SignedRows, Totals
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows


@dataclass(frozen=True)
class Binary:
    link: Link

    @property
    def is_canonical(self) -> bool:
        return self.link.name == "logit"

    def expand(self, by_column: Matrix) -> Matrix:
        return by_column

    def start(self, rows: Rows[Block]) -> Vector:
        mass, events, offset, is_intercept = rows.sum(_margins)
        rate = np.float64(events / mass if 0 < events < mass else 0.5)
        return np.where(is_intercept, self.link.quantile(np.asarray(rate)) - offset / mass, 0.0)

    def eta(self, block: Block, theta: Vector) -> Vector:
        eta = block.x.matvec(theta)
        if block.offset is not None:
            eta += block.offset
        return eta

    def slopes(self, block: Block, eta: Vector) -> Vector:
        """The slope in eta of each row's weighted log-likelihood."""
        if block.trials is None:
            return block.weighted(self.link.score(eta, _signs(block)))
        event, other = self.link.score(eta, 1.0), self.link.score(eta, -1.0)
        return block.weighted(block.y * event + (block.trials - block.y) * other)

    def terms(self, block: Block, eta: Vector) -> tuple[Vector, Vector, Vector]:
        """Each row's weighted log-likelihood, its slope in eta and minus its second derivative."""
        if block.trials is None:
            loglik, u, w = self.link.terms(eta, _signs(block))
        else:
            both = zip(self.link.terms(eta, 1.0), self.link.terms(eta, -1.0), strict=True)
            loglik, u, w = (block.y * a + (block.trials - block.y) * b for a, b in both)
        return block.weighted(loglik), block.weighted(u), block.weighted(w)

    def fisher_weights(self, block: Block, eta: Vector) -> Vector:
        w = fisher_weight(self.link, eta)
        return block.weighted(w if block.trials is None else w * block.trials)

    def score(self, block: Block, theta: Vector) -> Vector:
        return block.x.rmatvec(self.slopes(block, self.eta(block, theta)))

    def totals(self, block: Block, theta: Vector) -> Totals:
        loglik, u, w = self.terms(block, self.eta(block, theta))
        # A leverage is at most 1, so (w x'd / u)² <= decrement · w / u².
        with np.errstate(all="ignore"):
            extremity = np.fmax.reduce(np.divide(w, squares := u * u, out=squares), initial=0.0)
        return Totals(loglik.sum(axis=0), block.x.rmatvec(u), block.x.gram(w), extremity)

    def expected_information(self, block: Block, theta: Vector) -> Matrix:
        return block.x.gram(self.fisher_weights(block, self.eta(block, theta)))

    def row_scores(self, block: Block, theta: Vector) -> SignedRows:
        return SignedRows(block.x, self.slopes(block, self.eta(block, theta)))

    def probabilities(self, block: Block, theta: Vector) -> Matrix:
        eta = self.eta(block, theta)
        return np.array([self.link.survival(eta), self.link.cdf(eta)]).T

    def probability_gradient(self, block: Block, theta: Vector, w: Vector) -> Matrix:
        gradient = block.x.rmatvec(w * self.link.density(self.eta(block, theta)))
        return np.array([-gradient, gradient])

    def outcomes(self, block: Block) -> Matrix:
        counts = np.empty((2, len(block)))
        counts[1] = block.y
        np.subtract(1 if block.trials is None else block.trials, block.y, out=counts[0])
        if block.freq is not None:
            counts *= block.freq
        return counts.T

    def signed_rows(self, block: Block) -> SignedRows:
        rows, sign = _sides(block)
        return SignedRows(block.x.take(rows), sign)

    def step_ratios(self, block: Block, theta: Vector, step: Vector) -> Vector:
        _, u, w = self.terms(block, self.eta(block, theta))
        with np.errstate(all="ignore"):
            ratios = np.where(u == 0, np.nan, w / u * block.x.matvec(step))
        if block.trials is not None:
            ratios[(block.y > 0) & (block.y < block.trials)] = 0
        return ratios[_sides(block)[0]]

    def limiting(self, block: Block, moved: Mask) -> Block:
        rows, sign = _sides(block)
        offset = np.zeros(len(block)) if block.offset is None else block.offset.copy()
        offset[np.arange(len(block))[rows][moved]] = sign[moved] * CERTAIN
        return replace(block, offset=offset)

    def certain(self, block: Block) -> Mask:
        if block.offset is None:
            return np.zeros(len(block), dtype=bool)
        return np.abs(block.offset) == CERTAIN


def saturated_loglik(block: Block) -> float:
    """The log-likelihood where each row's probability is its own share of events."""
    if block.trials is None:
        return 0.0
    y, m = block.y, block.trials
    return float(block.weighted(special.xlogy(y, y / m) + special.xlogy(m - y, 1 - y / m)).sum())


def _signs(block: Block) -> Vector:
    """+1 for an event and -1 for a non-event."""
    signs = block.y * 2.0
    signs -= 1
    return signs


def _sides(block: Block) -> tuple[Integers | slice, Vector]:
    """The row and the sign of each signed row. A row that holds both outcomes gives two."""
    if block.trials is None:
        return slice(None), _signs(block)
    events, others = np.flatnonzero(block.y > 0), np.flatnonzero(block.y < block.trials)
    return np.concatenate([events, others]), np.repeat([1.0, -1.0], [len(events), len(others)])


def _margins(block: Block) -> tuple[float, float, float, Vector]:
    mass = block.mass()
    if block.offset is None:
        events, offset = block.weighted(block.y).sum(), 0.0
    else:
        uncertain = np.abs(block.offset) < CERTAIN
        mass = mass * uncertain
        events, offset = block.weighted(block.y) @ uncertain, float(mass @ block.offset)
    is_intercept = np.zeros(block.x.width)
    is_intercept[: block.x.intercept] = 1
    return mass.sum() + np.finfo(float).tiny, events, offset, is_intercept
