"""A spec and blocks straight from arrays, with no formula to parse and no copy of a large X."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Vector
from logitkit.base.errors import LogitkitError
from logitkit.data.arrays import as_matrix, column_names
from logitkit.data.columns import clean_text
from logitkit.data.source import Source, open_source
from logitkit.design.complete import Kept, with_weight
from logitkit.design.expressions import column
from logitkit.design.formula import Formula, right_side
from logitkit.design.layout import Predictor
from logitkit.design.response import ResponseCoder, Roles
from logitkit.design.sample import Sample, row_arrays
from logitkit.design.spec import Spec
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.memory import MOST_ROWS, MemoryRows, block_slices
from logitkit.rows.protocol import Rows
from logitkit.rows.threads import in_threads

# An X with more cells than this is watched for edits and not copied.
MOST_COPIED_CELLS = 2_000_000


def prepare_arrays(
    x: Any, vectors: Mapping[str, Any], roles: Roles, code_response: ResponseCoder, intercept: bool
) -> tuple[Spec, Sample]:
    """`vectors` holds the response as "y", and each column that `roles` names."""
    matrix = as_matrix(x)
    others = open_source({name: _flat(values) for name, values in vectors.items()})
    if others.n != len(matrix):
        raise LogitkitError(
            f"X has {len(matrix):,} rows but y has {others.n:,}. Give one value of y for each row."
        )
    labels = getattr(x, "index", None) if hasattr(x, "iloc") else None
    if labels is not None and others.labels is not None and not labels.equals(others.labels):
        raise LogitkitError(
            "X and y have different indexes, so their rows may not match. Align them, or pass "
            "their .to_numpy()."
        )
    is_view = matrix.size > MOST_COPIED_CELLS and (matrix.flags.forc or matrix.strides[1] == 8)
    matrix = matrix if is_view else matrix.copy(order="K")
    formula, predictors = _formula(matrix.shape[1], intercept, _given_names(x))
    names = formula.variables

    needed = others.frame(vectors)
    frame = needed.assign(dict(zip(names, matrix.T, strict=True)))
    cuts = block_slices(len(matrix), len(names))
    stamps = [*in_threads(_stamp, (matrix[rows] for rows in cuts))] if is_view else []
    # A stamp is finite only if its rows are, which spares a search of every cell.
    needed = needed if np.isfinite(stamps if is_view else matrix).all() else frame
    kept = Kept(frame, others.index if labels is None else labels)
    kept = with_weight(kept, formula, roles, needed)
    if kept.positions is not None:
        matrix, is_view = matrix[kept.positions], False
        kept = replace(kept, frame=kept.frame.assign(dict(zip(names, matrix.T, strict=True))))
        cuts = block_slices(len(matrix), len(names))

    response, y = code_response("y", kept.frame["y"], kept.index)
    extras = row_arrays(kept.frame, roles)
    blocks = [
        Block(
            DesignMatrix.of(matrix[rows], intercept=intercept),
            y[rows],
            **{name: array[rows] for name, array in extras.items()},
            frame=kept.frame.take(rows),
        )
        for rows in cuts
    ]
    spec = Spec(formula, response, roles, predictors, "reference", {})
    rows = MemoryRows[Block](blocks, len(matrix))
    watch = partial(_watch, dict(zip(map(id, blocks), stamps, strict=True))) if is_view else None
    return spec, Sample(kept, rows, rows, watch=watch)


@lru_cache(maxsize=16)
def _formula(
    width: int, intercept: bool, given: tuple[str, ...]
) -> tuple[Formula, dict[str, Predictor]]:
    """Always the same objects, so that repeated small fits find their layout ready."""
    names = column_names(width)
    terms = tuple((column(name),) for name in names)
    formula = Formula(
        f"y ~ {right_side(terms, intercept)}", column("y"), intercept, terms, (), given
    )
    return formula, {term.text: Predictor(term) for (term,) in terms}


def _given_names(x: Any) -> tuple[str, ...]:
    keys = [x.name] if isinstance(x, pd.Series) else getattr(x, "column_names", None)
    keys = getattr(x, "columns", ()) if keys is None else keys
    return tuple(clean_text(str(key)) for key in keys if key is not None)


def with_own_names(formula: Formula, source: Source) -> Source:
    """New rows with x1, x2, ... for the names that X's columns had."""
    if not formula.given or source.is_positional:
        return source
    has_given, has_own = ({*n} <= {*source.names} for n in (formula.given, formula.variables))
    if has_own and not has_given:
        return source
    own = dict(zip(map(source.position, formula.given), formula.variables, strict=True))
    names = (own.get(j, "" if n in formula.variables else n) for j, n in enumerate(source.names))
    return replace(source, names=tuple(names))


def _flat(values: Any) -> Any:
    """A one-column matrix as a vector."""
    if getattr(values, "ndim", 1) == 2 and values.shape[1] == 1:
        return values.iloc[:, 0] if hasattr(values, "iloc") else np.asarray(values)[:, 0]
    return values


@cache
def _row_marks() -> Vector:
    return np.random.default_rng(0).uniform(1, 2, 2 * MOST_ROWS)


def _stamp(numbers: Array) -> Vector:
    """Column sums under arbitrary weights: editing or reordering rows changes them."""
    with np.errstate(all="ignore"):
        return DesignMatrix.of(numbers).rmatvec(_row_marks()[: len(numbers)])


def _watch(stamps: dict[int, Vector], rows: Rows[Block]) -> Rows[Block]:
    return rows.map(_unedited, stamps)


def _unedited(block: Block, stamps: dict[int, Vector]) -> Block:
    if not np.array_equal(_stamp(block.x.numbers), stamps[id(block)]):
        raise LogitkitError(
            "X has been edited since the fit, which keeps a view of so large an array. Fit "
            "again, or pass X.copy() if you mean to change X afterwards."
        )
    return block
