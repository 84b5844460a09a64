"""Arranging a sample's rows as matched sets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Integers, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import quote
from logitkit.design.layout import Term, lay_out
from logitkit.design.sample import Sample
from logitkit.design.spec import Spec
from logitkit.rows.block import Block
from logitkit.rows.frame import Frame
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.memory import MemoryRows, block_slices
from logitkit.rows.protocol import Rows, collect
from logitkit.rows.sets import SetBlock

# Repeated rows are written out, since each is a member of its set.
MOST_REPEATED_ROWS = 5_000_000
# Values of one set that differ by this share of their size are one value, rounded differently.
ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class MatchedSpec(Spec):
    """Factors are coded as beside an intercept, but it has no column: each set has its own."""

    @classmethod
    def of(cls, spec: Spec) -> "MatchedSpec":
        formula = replace(spec.formula, intercept=False)
        return cls(formula, spec.response, spec.roles, spec.predictors, spec.coding, spec.state)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(
            replace(
                term,
                columns=_earlier(term.columns),
                pieces=tuple(replace(p, columns=_earlier(p.columns)) for p in term.pieces),
            )
            for term in lay_out(replace(self.formula, intercept=True), (*self.predictors.values(),))
        )


def _earlier(columns: range) -> range:
    return range(columns.start - 1, columns.stop - 1)


class Sets(NamedTuple):
    """`n` sets that each have so many cases and controls."""

    cases: int
    controls: int
    n: int

    @property
    def is_informative(self) -> bool:
        return self.cases > 0 < self.controls

    @property
    def n_rows(self) -> int:
        return self.n * (self.cases + self.controls)


class _Members(NamedTuple):
    """The rows of one block, as members by sets."""

    rows: Integers
    y: Vector
    offset: Vector | None


def arrange(spec: MatchedSpec, sample: Sample) -> tuple[Sample, tuple[Sets, ...]]:
    """The sample whose compact rows are the informative sets, in `SetBlock`s."""
    group, events, sizes, offset = collect(sample.rows, _outcomes)
    if sizes.sum() > max(len(sizes), MOST_REPEATED_ROWS):
        raise LogitkitError(
            f"The counts stand for {sizes.sum():,.0f} rows, and the limit with strata is "
            f"{MOST_REPEATED_ROWS:,}. Give sets this large an intercept each in lk.logistic."
        )
    members, sets = _members(group, events, sizes, offset, len(spec.names))
    if not members.n:
        raise LogitkitError(
            f"No value of {quote(spec.roles.group)} has both a case and a control, so there is "
            "nothing to compare. Give as strata the column that names each matched set."
        )
    compact: Rows[Block] = members.map(_encode, spec, sample.kept.frame).cache()
    return replace(sample, rows=sample.rows.map(_as_matched, spec), compact=compact), sets


def in_sets(rows: Rows[Block]) -> Rows[Block]:
    """The informative sets of rows that are encoded already, as those of a resample are."""
    whole = Block.stack(rows.each(Block.take, slice(None)))
    members, _ = _members(*_outcomes(whole), whole.x.width)
    return members.map(_pick, whole.x).cache()


def _members(
    group: Integers, events: Integers, sizes: Integers, offset: Vector, width: int
) -> tuple[Rows[_Members], tuple[Sets, ...]]:
    cases, totals = (np.bincount(group, counts).astype(np.intp) for counts in (events, sizes))
    order = np.repeat(np.tile(np.arange(len(group)), 2), np.append(events, sizes - events))
    order = order[np.argsort(group[order], kind="stable")]
    starts, has_offset = np.cumsum(totals) - totals, offset.any()
    chunks = []
    for chosen in _alike(cases, totals, width):
        member = np.arange(totals[chosen[0]])[:, None]
        own = order[starts[chosen] + member]
        is_case = (member < cases[chosen]).astype(float)
        chunks.append(_Members(own, is_case, offset[own] if has_offset else None))
    n = sum(chunk.rows.size for chunk in chunks)
    return MemoryRows(chunks, n), _by_shape(cases, totals - cases)


def _as_matched(block: Block, spec: Spec) -> Block:
    assert block.frame is not None
    return block.with_x(spec.matrix(spec.values(block.frame)))


def _by_shape(cases: Integers, controls: Integers) -> tuple[Sets, ...]:
    span = int(controls.max()) + 1
    shapes, counts = np.unique(cases * span + controls, return_counts=True)
    pairs = zip(shapes.tolist(), counts.tolist(), strict=True)
    return tuple(Sets(shape // span, shape % span, count) for shape, count in pairs)


def _outcomes(block: Block) -> tuple[Integers, Integers, Integers, Vector]:
    assert block.group is not None
    events = block.y if block.freq is None else block.y * block.freq
    offset = np.zeros(len(block)) if block.offset is None else block.offset
    return block.group, events.astype(np.intp), block.size().astype(np.intp), offset


def _alike(cases: Integers, totals: Integers, width: int) -> Iterator[Integers]:
    """The informative sets, in blocks of one size that have single cases or do not."""
    informative = np.flatnonzero((cases > 0) & (cases < totals))
    shapes = (2 * totals + (cases == 1))[informative]
    order = np.argsort(shapes, kind="stable")
    distinct, starts = np.unique(shapes[order], return_index=True)
    for shape, same in zip(distinct, np.split(informative[order], starts)[1:], strict=True):
        count = len(block_slices(len(same) * int(shape // 2), width))
        yield from np.array_split(same, min(count, len(same)))


def _encode(members: _Members, spec: Spec, frame: Frame) -> SetBlock:
    own = frame.take(members.rows.ravel())
    return _from_first(members, spec.matrix(spec.values(own)), own)


def _pick(members: _Members, x: DesignMatrix) -> SetBlock:
    return _from_first(members, x.take(members.rows.ravel()), None)


def _from_first(members: _Members, x: DesignMatrix, frame: Frame | None) -> SetBlock:
    """Measuring from a set's first row makes whatever is constant in sets exactly 0."""
    cube = (x.dense() if x.factors else x.numbers).T.reshape(x.width, *members.rows.shape)
    first = cube[:, :1].copy()
    cube -= first
    with np.errstate(over="ignore"):
        noise = ROUNDING**2 * len(members.rows) * np.einsum("pns,pns->p", first, first)
        cube[np.einsum("pns,pns->p", cube, cube) < noise] = 0
    offset = members.offset
    return SetBlock(
        DesignMatrix.of(cube.reshape(x.width, len(x)).T),
        members.y.ravel(),
        offset=None if offset is None else (offset - offset[0]).ravel(),
        frame=frame,
        members=len(members.rows),
        has_single_cases=not members.y[1].any(),
    )
