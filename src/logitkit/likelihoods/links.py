"""Links, as the distribution F of a latent error: P(event) = F(eta).

`sign` is +1 for an event and -1 for a non-event. Every function keeps its relative accuracy far
into both tails, and gives finite values for any finite eta.
"""

from dataclasses import dataclass
from math import pi, sqrt
from typing import Protocol

import numpy as np
from scipy import special

from logitkit.base.arrays import Array
from logitkit.base.options import LinkName

LARGEST_EXPONENT = 700.0


class Link(Protocol):
    @property
    def name(self) -> LinkName: ...

    @property
    def variance(self) -> float:
        """The variance of the latent error."""

    def cdf(self, eta: Array) -> Array: ...

    def survival(self, eta: Array) -> Array:
        """1 - F(eta)."""

    def density(self, eta: Array) -> Array: ...

    def quantile(self, p: Array) -> Array: ...

    def log_density_slopes(self, eta: Array) -> tuple[Array, Array]:
        """The first and second derivatives of ln f."""

    def score(self, eta: Array, sign: Array | float) -> Array:
        """The slope in eta of the log-probability of an outcome."""

    def terms(self, eta: Array, sign: Array | float) -> tuple[Array, Array, Array]:
        """That log-probability, its slope, and minus its second derivative."""


def fisher_weight(link: Link, eta: Array) -> Array:
    """The expected information of one trial about eta: f² / (F (1 - F))."""
    if link.name == "logit":
        return link.density(eta)
    return -link.score(eta, 1.0) * link.score(eta, -1.0)


def log_weight_slopes(link: Link, eta: Array) -> tuple[Array, Array]:
    """The first and second derivatives of the logarithm of that weight."""
    first, second = link.log_density_slopes(eta)
    if link.name == "logit":  # its weight is its density
        return first, second
    (_, u1, w1), (_, u0, w0) = link.terms(eta, 1.0), link.terms(eta, -1.0)
    return 2 * first - u1 - u0, 2 * second + w1 + w0


def _exp(x: Array) -> Array:
    return np.exp(np.minimum(x, LARGEST_EXPONENT))


@dataclass(frozen=True)
class Logit:
    name: LinkName = "logit"
    variance: float = pi**2 / 3

    def cdf(self, eta: Array) -> Array:
        return self.score(eta, -1.0) * -1

    def survival(self, eta: Array) -> Array:
        return self.score(eta, 1.0)

    def density(self, eta: Array) -> Array:
        e = np.exp(-np.abs(eta))
        return e / (1 + e) ** 2

    def quantile(self, p: Array) -> Array:
        return special.logit(p)

    def log_density_slopes(self, eta: Array) -> tuple[Array, Array]:
        slope = np.tanh(eta * -0.5)
        return slope, (slope * slope - 1) / 2

    def score(self, eta: Array, sign: Array | float) -> Array:
        odds = np.asarray(eta * sign)
        with np.errstate(over="ignore"):
            np.exp(odds, out=odds)
        odds += 1
        return np.divide(sign, odds, out=odds)

    def terms(self, eta: Array, sign: Array | float) -> tuple[Array, Array, Array]:
        against = eta * -sign
        is_far = not against.max(initial=0) < LARGEST_EXPONENT
        odds = _exp(against) if is_far else np.exp(against, out=against)
        loglik = np.log1p(odds)
        if is_far:  # past the largest exponent, ln(1 + e^t) is t itself
            loglik = np.maximum(loglik, against)
        total = odds + 1
        odds /= total
        return np.negative(loglik, out=loglik), odds * sign, np.divide(odds, total, out=total)


@dataclass(frozen=True)
class Probit:
    name: LinkName = "probit"
    variance: float = 1.0

    def cdf(self, eta: Array) -> Array:
        return special.ndtr(eta)

    def survival(self, eta: Array) -> Array:
        return special.ndtr(-eta)

    def density(self, eta: Array) -> Array:
        return np.exp(-0.5 * eta * eta) / sqrt(2 * pi)

    def quantile(self, p: Array) -> Array:
        return special.ndtri(p)

    def log_density_slopes(self, eta: Array) -> tuple[Array, Array]:
        return -eta, np.full_like(eta, -1.0)

    def score(self, eta: Array, sign: Array | float) -> Array:
        return sign * sqrt(2 / pi) / special.erfcx(eta * sign * -sqrt(0.5))

    def terms(self, eta: Array, sign: Array | float) -> tuple[Array, Array, Array]:
        u = self.score(eta, sign)
        return special.log_ndtr(eta * sign), u, np.clip(u * (u + eta), 0, 1)


@dataclass(frozen=True)
class Cloglog:
    name: LinkName = "cloglog"
    variance: float = pi**2 / 6

    def cdf(self, eta: Array) -> Array:
        return -np.expm1(-_exp(eta))

    def survival(self, eta: Array) -> Array:
        return np.exp(-_exp(eta))

    def density(self, eta: Array) -> Array:
        hazard = _exp(eta)
        return hazard * np.exp(-hazard)

    def quantile(self, p: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(-np.log1p(-p))

    def log_density_slopes(self, eta: Array) -> tuple[Array, Array]:
        hazard = self._hazard(eta)
        return 1 - hazard, -hazard

    def score(self, eta: Array, sign: Array | float) -> Array:
        hazard = self._hazard(eta)
        floored = np.maximum(hazard, np.finfo(float).tiny)
        with np.errstate(over="ignore"):
            return np.where(np.greater(sign, 0), floored / np.expm1(floored), -hazard)

    def terms(self, eta: Array, sign: Array | float) -> tuple[Array, Array, Array]:
        hazard, u, event = self._hazard(eta), self.score(eta, sign), np.greater(sign, 0)
        with np.errstate(divide="ignore"):
            log_p = np.where(eta < -LARGEST_EXPONENT, eta, np.log(-np.expm1(-hazard)))
        bend = np.maximum(u * (hazard + u - 1), 0)
        return np.where(event, log_p, -hazard), u, np.where(event, bend, hazard)

    @staticmethod
    def _hazard(eta: Array) -> Array:
        # Capped so that a hopeless trial step still sums and squares to finite values.
        return np.exp(np.minimum(eta, LARGEST_EXPONENT / 4))


LINKS: dict[LinkName, Link] = {"logit": Logit(), "probit": Probit(), "cloglog": Cloglog()}
