"""The models of an ordinal and of a nominal response: their parameters, and their limits."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers, Mask, Matrix, Vector
from logitkit.base.words import Level, label
from logitkit.design.layout import Term
from logitkit.design.spec import Spec
from logitkit.estimate.model import Model
from logitkit.likelihoods.levels import level_codes
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.likelihoods.protocol import CERTAIN
from logitkit.likelihoods.thresholds import Slots
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.protocol import Rows
from logitkit.solve.separation import CANCELLED, Limit


@dataclass(frozen=True, eq=False, repr=False)
class MultilevelModel(Model):
    likelihood: Ordinal | Nominal

    @property
    def levels(self) -> tuple[Level, ...]:
        """The levels of the response, in the order of `predict`'s columns."""
        return self.spec.response.levels


@dataclass(frozen=True, eq=False, repr=False)
class NominalModel(MultilevelModel):
    likelihood: Nominal

    @property
    def base(self) -> Level:
        """The level that the others are compared with."""
        return self.levels[self.likelihood.base]

    @cached_property
    def names(self) -> pd.Index:
        others, names = [self.levels[j] for j in self.likelihood.others], list(self.spec.names)
        # Codes that rise, whatever the labels, let pandas look up a level without a warning.
        codes = np.divmod(np.arange(len(others) * len(names)), len(names))
        return pd.MultiIndex(
            [others, names], [*codes], names=["level", "name"], verify_integrity=False
        )

    def positions(self, columns: range | list[int]) -> Integers:
        starts = np.arange(len(self.levels) - 1) * len(self.spec.names)
        return np.add.outer(starts, np.array(columns, dtype=np.intp)).ravel()

    def expand(self, by_column: Matrix) -> Matrix:
        return self.likelihood.expand(by_column)

    def equations(self, difference: Vector) -> dict[Level | None, Vector]:
        functions = self.expand(difference[None])
        return {self.levels[j]: f for j, f in zip(self.likelihood.others, functions, strict=True)}


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalModel(MultilevelModel):
    likelihood: Ordinal

    @property
    def thresholds(self) -> list[str]:
        """Their names, from low to high."""
        return [f"{label(low)}|{label(high)}" for low, high in pairwise(self.levels)]

    @property
    def nonproportional(self) -> list[str]:
        """The terms that have a slope for each threshold."""
        return [term.name for term in self.spec.terms if self.is_varying(term)]

    def is_varying(self, term: Term) -> bool:
        return any(column in self.likelihood.varying for column in term.columns)

    @property
    def _slots(self) -> Slots:
        return self.likelihood.slots(len(self.spec.names))

    @cached_property
    def names(self) -> pd.Index:
        names = thresholds = self.thresholds
        for j, name in enumerate(self.spec.names[1:], start=1):
            is_varying = j in self.likelihood.varying
            names = names + ([f"{name}:{cut}" for cut in thresholds] if is_varying else [name])
        return pd.Index(names)

    def positions(self, columns: range | list[int]) -> Integers:
        return np.array([i for j in columns for i in self._slots.of(j)], dtype=np.intp)

    def expand(self, by_column: Matrix) -> Matrix:
        return self.likelihood.expand(by_column)

    def equations(self, difference: Vector) -> dict[Level | None, Vector]:
        """Of the odds above a threshold: one for each, if a nonproportional term takes part."""
        moved = (_parts(term) for term in self.spec.terms if difference[term.columns].any())
        if not any(parts <= freed for parts in moved for freed in self._varying_terms):
            return {None: -self._slots.functions(difference[None], 0)[0]}
        cuts = enumerate(self.thresholds)
        return {name: -self._slots.functions(difference[None], j)[0] for j, name in cuts}

    def likelihood_for(self, spec: Spec) -> Ordinal:
        terms = [term for term in spec.terms if _parts(term) in self._varying_terms]
        varying = tuple(j for term in terms for j in term.columns)
        return replace(self.likelihood, varying=varying, width=len(spec.names), aliased=())

    def allows(self, other: Model) -> bool:
        assert isinstance(other, OrdinalModel)
        is_same_order = other.levels == self.levels
        return is_same_order and other._varying_terms <= self._varying_terms

    @cached_property
    def _varying_terms(self) -> set[frozenset[str]]:
        return {_parts(term) for term in self.spec.terms if self.is_varying(term)}

    @cached_property
    def compact(self) -> Rows[Block]:
        return self._at_limit(self.working)

    @cached_property
    def rows(self) -> Rows[Block]:
        if self.sample.rows is self.sample.compact:
            return self.compact
        return self._at_limit(self.basis.rows(self.sample.rows))

    def _at_limit(self, rows: Rows[Block]) -> Rows[Block]:
        """The likelihood reads a row's own two bounds, but its probabilities read them all."""
        limit = self.solution.limit
        return rows if limit is None else rows.map(_every_bound, self.likelihood, limit.null)


def _parts(term: Term) -> frozenset[str]:
    return frozenset(predictor.name for predictor in term.predictors)


def endless_bounds(x: DesignMatrix, places: Slots, null: Matrix) -> Mask:
    """Rows by thresholds: the bounds that some direction of a limit moves."""
    sizes = DesignMatrix.of(np.abs(x.dense())[:, 1:], intercept=True)
    signs = np.where(np.arange(places.k) < places.m, 1, -1)
    moved = np.zeros((len(x), places.m), dtype=bool)
    for direction in null.T:
        rounding = CANCELLED * places.bounds(sizes, np.abs(direction) * signs)
        moved |= np.abs(places.bounds(x, direction)) > rounding
    return moved


def _every_bound(block: Block, family: Ordinal, null: Matrix) -> Block:
    """An endless bound of a fitted row lies on the side away from the row's own level."""
    moved = endless_bounds(block.x, family.slots(block.x.width), null)
    is_above = np.arange(family.n_levels + 1) > level_codes(block)[:, None]
    is_endless = np.pad(moved, ((0, 0), (1, 1)), constant_values=True)
    offset = 0.0 if block.offset is None else block.offset[:, None]
    return replace(block, offset=np.where(is_endless, np.where(is_above, -1, 1) * CERTAIN, offset))


def limiting_probabilities(
    block: Block, family: Ordinal | Nominal, theta: Vector, limit: Limit | None
) -> Matrix:
    """Rows by levels, for any rows. What separation leaves undetermined is nan."""
    if limit is None:
        return family.probabilities(block, theta)
    if isinstance(family, Ordinal):
        return family.probabilities(_bounds_at(block, family, limit), theta)
    is_beaten, is_open = _rivals_at(block, family, limit)
    p = family.probabilities(replace(block, offset=is_beaten * -CERTAIN), theta)
    return np.where(is_open[:, None] & ~is_beaten, np.nan, p)


def _bounds_at(block: Block, family: Ordinal, limit: Limit) -> Block:
    places, x = family.slots(block.x.width), block.x.dense()
    moved = endless_bounds(block.x, places, limit.null)
    verdicts = np.zeros((len(block), family.n_levels + 1))
    for j in np.flatnonzero(moved.any(axis=0)).tolist():
        verdicts[moved[:, j], j + 1] = limit.verdicts(places.functions(x[moved[:, j]], j))
    # Bounds are in order, which settles an open one beyond an endless one.
    is_open = np.isnan(verdicts)
    verdicts[is_open & np.logical_or.accumulate(verdicts > 0, axis=1)] = np.inf
    verdicts[is_open & np.logical_or.accumulate(verdicts[:, ::-1] < 0, axis=1)[:, ::-1]] = -np.inf
    offset = 0.0 if block.offset is None else block.offset[:, None]
    return replace(block, offset=offset - np.sign(verdicts) * CERTAIN)


def _rivals_at(block: Block, family: Nominal, limit: Limit) -> tuple[Mask, Mask]:
    """The levels that another beats without end, and the rows where the rest are not settled."""
    x, unit = block.x.dense(), np.eye(family.n_levels)[:, family.others]
    pairs = list(combinations(range(family.n_levels), 2))
    verdicts = [limit.verdicts(np.kron(unit[a] - unit[b], x)) for a, b in pairs]
    is_beaten = np.zeros((len(x), family.n_levels), dtype=bool)
    for (a, b), verdict in zip(pairs, verdicts, strict=True):
        is_beaten[:, a] |= verdict < 0
        is_beaten[:, b] |= verdict > 0
    is_open = np.zeros(len(x), dtype=bool)
    for (a, b), verdict in zip(pairs, verdicts, strict=True):
        is_open |= np.isnan(verdict) & ~is_beaten[:, a] & ~is_beaten[:, b]
    return is_beaten, is_open
