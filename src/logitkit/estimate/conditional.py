"""Fitting matched sets by the conditional likelihood."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from logitkit.base.arrays import Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Options
from logitkit.base.words import quote, quotes
from logitkit.design.layout import Term
from logitkit.design.matched import MatchedSpec, Sets, arrange, in_sets
from logitkit.design.sample import Sample
from logitkit.design.spec import Spec
from logitkit.estimate.fit import fit_like
from logitkit.estimate.model import Counts, EventModel
from logitkit.estimate.retrain import Trained
from logitkit.likelihoods.conditional import Conditional
from logitkit.rows.block import Block
from logitkit.rows.memory import FEWEST_ROWS, MemoryRows
from logitkit.rows.protocol import Rows
from logitkit.rows.sets import SetBlock
from logitkit.rows.threads import single_threaded_blas
from logitkit.solve import warm
from logitkit.solve.aliasing import find_basis
from logitkit.solve.maximum import supremum
from logitkit.solve.newton import LogLikelihood


@dataclass(frozen=True, eq=False, repr=False)
class ConditionalModel(EventModel):
    """Its compact rows are the informative sets, with x measured from each set's first case."""

    likelihood: Conditional
    sets: tuple[Sets, ...]
    """One entry for each pair of counts that some set has."""
    constant: list[str]
    """The coefficients that are not estimated because they never vary within a set."""

    @property
    def n_sets(self) -> int:
        """The number of matched sets, informative or not."""
        return sum(sets.n for sets in self.sets)

    @property
    def n_uninformative(self) -> int:
        """The number of sets with only cases or only controls, which add nothing."""
        return sum(sets.n for sets in self.sets if not sets.is_informative)

    def is_matched_on(self, term: Term) -> bool:
        """Whether the term is constant within every informative set."""
        return {self.spec.names[j] for j in term.columns} <= set(self.constant)

    @property
    def cluster(self) -> None:
        return None


Matched = TypeVar("Matched", bound=ConditionalModel)


def fit_sets(kind: type[Matched], plain: Spec, sample: Sample) -> Matched:
    spec, likelihood = MatchedSpec.of(plain), Conditional()
    if not spec.terms:
        raise LogitkitError("A conditional model has no intercept, so it needs a term. Add one.")
    with single_threaded_blas() if sample.rows.n > FEWEST_ROWS else nullcontext():
        sample, sets = arrange(spec, sample)
        pilot = _thin(sample.compact, len(spec.names))
        basis = find_basis(sample.compact, pilot)
        varies = sample.compact.sum(_varies) if basis.aliased else np.ones(len(spec.names))
        constant = [name for name, count in zip(spec.names, varies, strict=True) if not count]
        if not basis.rank:
            raise LogitkitError(
                f"{quotes(term.name for term in spec.terms)} cannot be estimated: nothing varies "
                f"within a set of {quote(spec.roles.group)} that has a case and a control. Add a "
                "term that does."
            )
        objective = LogLikelihood(likelihood, basis.rows(sample.compact))
        estimate = supremum(objective, sample=pilot and basis.rows(pilot))
    n_certain = 0
    if estimate.limit is not None:
        limiting = estimate.limiting(objective.rows, likelihood)
        n_certain = sum(map(np.count_nonzero, limiting.each(likelihood.certain)))
    outcomes = (sum(s.n * s.controls for s in sets), sum(s.n * s.cases for s in sets))
    kept = sample.kept
    counts = Counts(outcomes, kept.n_dropped, kept.gaps, int(n_certain), sample.notes)
    shared = (spec, Options(), likelihood, basis, estimate, estimate.inverse, counts, sample)
    return kind(*shared, sets, constant)


@fit_like.register(ConditionalModel)
def _fit_like(model: Matched, spec: Spec, sample: Sample) -> Matched:  # type: ignore[misc]
    return fit_sets(type(model), spec, sample)


def retrain_sets(rows: Rows[Block]) -> Trained:
    """The fit to resampled sets. One that is separated is refused, since it ranks no new set."""
    sets = in_sets(rows)
    if not sets.n or not (basis := find_basis(sets)).rank:
        raise LogitkitError("Nothing varies within a set that has a case and a control.")
    estimate = supremum(LogLikelihood(Conditional(), basis.rows(sets)))
    if estimate.limit is not None:
        raise LogitkitError("The sets are separated.")
    return Trained(basis, estimate)


def _varies(block: Block) -> Vector:
    return block.x.numbers.any(axis=0).astype(float)


def _thin(rows: Rows[Block], width: int) -> Rows[Block] | None:
    """Evenly spaced sets for a warm start, or None where there are too few to gain by it."""
    if rows.n < max(warm.FEWEST_ROWS, warm.STRIDE * warm.FEWEST_ROWS_A_PARAMETER * width):
        return None
    stride = max(warm.STRIDE, 2 * rows.n // warm.FEWEST_ROWS)
    alike: dict[tuple[int, bool], list[SetBlock]] = {}
    for part in rows.each(_every_set, stride):
        if len(part):
            alike.setdefault((part.members, part.has_single_cases), []).append(part)
    blocks = [_side_by_side(parts) for parts in alike.values()]
    n = sum(map(len, blocks))
    # The solver would thin a larger sample again, row by row.
    return MemoryRows(blocks, n) if 0 < n < warm.FEWEST_ROWS else None


def _every_set(block: SetBlock, stride: int) -> SetBlock:
    rows = block.by_set(np.arange(len(block)))[:, stride // 2 :: stride]
    return _like(block, block.take(rows.ravel()))


def _side_by_side(parts: list[SetBlock]) -> SetBlock:
    starts = np.cumsum([0, *map(len, parts)])
    rows = [p.by_set(np.arange(len(p)) + at) for p, at in zip(parts, starts, strict=False)]
    return _like(parts[0], Block.stack(parts).take(np.hstack(rows).ravel()))


def _like(model: SetBlock, rows: Block) -> SetBlock:
    return replace(model, x=rows.x, y=rows.y, offset=rows.offset, frame=None)
