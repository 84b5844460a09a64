"""The models that can be made of some of a formula's terms, all on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from logitkit.base.arrays import Mask, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Options
from logitkit.base.words import quote
from logitkit.design.formula import Formula, right_side, spelling
from logitkit.design.layout import Term
from logitkit.design.sample import Sample
from logitkit.design.spec import Spec
from logitkit.estimate.fit import fit_model
from logitkit.estimate.model import Model
from logitkit.likelihoods.protocol import Likelihood
from logitkit.rows.block import Block, glimpse
from logitkit.solve.aliasing import PROBE_ROWS, Basis, centring
from logitkit.solve.many import QUICK_PASSES, Quadratic, climb_many, logliks
from logitkit.solve.newton import LogLikelihood

Subset: TypeAlias = tuple[int, ...]
"""Positions among the formula's terms."""

# Submodels climb together up to this number, or until their inverses have this many cells.
MOST_TOGETHER = 128
MOST_INVERSE_CELLS = 2_000_000
# A column whose root mean square is this many times its typical size is fitted alone.
WILD = 30


class Subfit(NamedTuple):
    theta: Vector | None
    """With a 0 for each term left out; None unless every coefficient is finite."""
    loglik: float
    k: int
    is_firm: bool
    """False if `theta` is None, or may lie far along a direction that separates."""
    model: Model | None = None
    """Only where the submodel had to be fitted alone."""


@dataclass(frozen=True, eq=False)
class Submodels:
    """The fields are the arguments of `fit_model` for the model of all terms."""

    kind: type[Model]
    likelihood: Likelihood
    spec: Spec
    sample: Sample
    options: Options

    def centred(self) -> "Submodels":
        """With each number shifted near to 0, which changes no slope and saves digits."""
        has_intercept, width = self.spec.formula.intercept, len(self.spec.names)
        basis = centring(self.sample.compact) if has_intercept else Basis(width)
        return replace(self, sample=_in_basis(self.sample, basis))

    @cached_property
    def objective(self) -> LogLikelihood:
        return LogLikelihood(self.likelihood, self.sample.compact)

    @cached_property
    def parts(self) -> tuple[frozenset[int], ...]:
        """For each term, the terms that it contains: a and b for a:b."""
        members = [set(term.predictors) for term in self.spec.terms]
        return tuple(
            frozenset(j for j, part in enumerate(members) if part < whole)
            if len(whole) > 1
            else frozenset()
            for whole in members
        )

    def open_terms(self, subset: Subset) -> list[int]:
        """Those that may enter: they are not in, and all their parts are."""
        inside = set(subset)
        return [j for j, needs in enumerate(self.parts) if j not in inside and needs <= inside]

    def check_coding(self, always: Subset = ()) -> None:
        """Refuse a formula in which a term's columns depend on which others are in the model."""
        terms = self.spec.terms
        present = {frozenset(term.predictors) for term in terms}
        present |= {frozenset()} if self.spec.formula.intercept else set()
        for j, term in enumerate(terms):
            members = frozenset(term.predictors)
            if any(p.levels and members - {p} not in present for p in members):
                fewest = tuple(sorted({*always, *self.parts[j], j}))
                if _coding(self.subspec(fewest).terms[fewest.index(j)]) != _coding(term):
                    raise LogitkitError(
                        f"The columns of {quote(term.name)} depend on which other terms are in "
                        "the model, so it cannot enter or leave on its own. Give the formula an "
                        "intercept, and each interaction its main effects."
                    )

    def subspec(self, subset: Subset) -> Spec:
        whole = self.spec.formula
        terms = tuple(whole.terms[j] for j in subset)
        text = f"{spelling(whole.response)} ~ {right_side(terms, whole.intercept)}"
        formula = Formula(text, whole.response, whole.intercept, terms)
        predictors = {name: self.spec.predictors[name] for name in formula.predictors}
        return replace(self.spec, formula=formula, predictors=predictors)

    def picking(self, subset: Subset) -> Matrix:
        """The matrix that picks a submodel's columns out of the design."""
        columns = [0] * self.spec.formula.intercept
        columns += [column for j in subset for column in self.spec.terms[j].columns]
        return np.equal.outer(range(len(self.spec.names)), columns).astype(float)

    def model(self, subset: Subset) -> Model:
        """The complete fit of these terms, in this order, under the options."""
        spec, sample = self.subspec(subset), self._picked(subset)
        return fit_model(self.kind, self.likelihood, spec, sample, self.options)

    def _picked(self, subset: Subset) -> Sample:
        return _in_basis(self.sample, Basis(len(self.spec.names), mix=self.picking(subset)))

    def alone(self, subset: Subset) -> Subfit:
        model = self.model(subset)
        coefficients, theta = model.estimates.values, None
        if np.isfinite(coefficients).all():
            theta = self.likelihood.expand(self.picking(subset)) @ coefficients
        return Subfit(theta, model.solution.loglik, model.k, theta is not None, model)

    @cached_property
    def _owners(self) -> Mask:
        """Terms by parameters. Intercepts and thresholds belong to no term."""
        width = len(self.spec.names)
        numbers = np.zeros(width)
        for j, term in enumerate(self.spec.terms):
            numbers[term.columns] = j + 1
        # Expanding a diagonal map moves each column's number to all of its parameters.
        owners = (
            self.likelihood.expand(np.diag(numbers + 1)) - self.likelihood.expand(np.eye(width))
        ).diagonal()
        return owners == np.arange(1, len(self.spec.terms) + 1)[:, None]

    def masks(self, subsets: Sequence[Subset]) -> Mask:
        """The parameters of each submodel."""
        chosen = np.zeros((len(subsets), len(self.spec.terms)))
        for row, subset in zip(chosen, subsets, strict=True):
            row[list(subset)] = 1
        return (chosen @ self._owners > 0) | ~self._owners.any(axis=0)

    @cached_property
    def null(self) -> Quadratic:
        """The expansion at or near the null model."""
        return self.expansion(self.likelihood.start(self.sample.compact))

    def expansion(self, theta: Vector) -> Quadratic:
        totals = self.objective.totals(theta)
        return Quadratic(theta, totals.score, totals.information)

    @cached_property
    def _wild_terms(self) -> set[int]:
        """Those with a value so far out that it alone sets the curvature, and hides the rest."""
        rows = self.sample.compact
        x = glimpse(rows, PROBE_ROWS)
        typical = np.array([np.median(c[c > 0]) if c.any() else np.inf for c in abs(x.numbers.T)])
        wild = set(x.columns[np.sqrt(rows.sum(_squares) / rows.n) > WILD * typical].tolist())
        return {j for j, term in enumerate(self.spec.terms) if wild.intersection(term.columns)}

    def batches(self, subsets: Sequence[Subset]) -> list[Sequence[Subset]]:
        widest = self.masks([max(subsets, key=len)]).sum() + 1 if subsets else 1
        size = int(np.clip(MOST_INVERSE_CELLS // widest**2, 1, MOST_TOGETHER))
        return [subsets[i : i + size] for i in range(0, len(subsets), size)]

    def together(self, batch: Sequence[Subset], near: Quadratic, tolerance: float) -> list[Subfit]:
        """Maximum-likelihood fits. One that is aliased or will not settle is fitted alone."""
        # A level that a resample lacks leaves a column of zeros, which is simply not estimated.
        masks = self.masks(batch) & (self.null.information.diagonal() > 0)
        objective, used = self.objective, np.ones(masks.shape[1], dtype=bool)
        terms = tuple(sorted(set().union(*batch)))
        if 0 < (needed := self.masks([terms])[0]).mean() < 0.5:
            # Early in a forward search, a batch needs few of the candidates' columns.
            objective, used = LogLikelihood(self.likelihood, self._picked(terms).compact), needed
        thetas, values = np.zeros(masks.shape), np.zeros(len(batch))
        thetas[:, used], passes = climb_many(
            objective, near.within(used), masks[:, used], tolerance
        )
        if (reached := np.isfinite(passes)).any():
            values[reached] = objective.rows.sum(logliks, self.likelihood, thetas[reached][:, used])
        reached &= np.isfinite(values) & [self._wild_terms.isdisjoint(terms) for terms in batch]
        return [
            Subfit(thetas[i], float(values[i]), int(k), passes[i] <= QUICK_PASSES)
            if reached[i]
            else self.alone(batch[i])
            for i, k in enumerate(masks.sum(axis=1))
        ]


def _in_basis(sample: Sample, basis: Basis) -> Sample:
    compact = basis.rows(sample.compact)
    if not sample.shelved:
        compact = compact.cache()  # many passes follow
    rows = compact if sample.rows is sample.compact else sample.rows.map(basis.block)
    return replace(sample, rows=rows, compact=compact)


def _squares(block: Block) -> Vector:
    return np.einsum("ij,ij->j", block.x.numbers, block.x.numbers)


def _coding(term: Term) -> list[list[tuple[str, bool]]]:
    return [[(part.predictor.name, part.reduced) for part in piece.parts] for piece in term.pieces]
