"""Numbering the distinct values of a column, which is most of the cost of reading text."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers

# A column's first rows show whether its objects repeat. One no longer than this is not worth it.
HEAD = 4096


def factorize(series: pd.Series) -> tuple[Integers, Any]:
    """As `pandas.factorize`, but quicker for a long column of few texts."""
    if len(series) <= HEAD:
        return pd.factorize(series)
    if isinstance(series.dtype, pd.StringDtype) and series.dtype.storage != "python":
        return _arrow_texts(series)
    if isinstance(series.dtype, pd.StringDtype) or series.dtype == object:
        return _objects(np.ascontiguousarray(series.array))
    return pd.factorize(series)


def factorize_polars(series: Any) -> tuple[Integers, list[str]]:
    """Of text, a Categorical or an Enum, whose own levels come back in their order."""
    import polars as pl

    if series.dtype != pl.Enum:
        if len(series) <= HEAD:
            codes, texts = pd.factorize(np.array(series.to_list(), dtype=object))
            return codes, texts.tolist()
        # The first rows mostly show every level, which saves hashing the rest twice.
        for rows in (series[:HEAD], series):
            levels = rows.unique().drop_nulls().to_list()
            coded = series.cast(pl.Enum(levels), strict=False)
            if coded.null_count() == series.null_count():
                break
        series = coded
    levels = series.dtype.categories.to_list()
    physical = series.to_physical()
    codes = (physical.cast(pl.Int32).fill_null(-1) if series.null_count() else physical).to_numpy()
    return codes.astype(np.min_scalar_type(-len(levels) - 1)), levels


def _arrow_texts(series: pd.Series) -> tuple[Integers, Any]:
    """Arrow's own codes, which pandas would widen and copy twice."""
    import pyarrow as pa

    encoded = pa.chunked_array(series.array.__arrow_array__()).dictionary_encode()
    chunks = encoded.unify_dictionaries().chunks
    values = chunks[0].dictionary.to_numpy(zero_copy_only=False)
    parts = [(c.indices.fill_null(-1) if c.null_count else c.indices).to_numpy() for c in chunks]
    narrow = np.min_scalar_type(-len(values) - 1)
    return np.concatenate(parts, dtype=narrow, casting="unsafe"), values


def _objects(values: Any) -> tuple[Integers, Any]:
    """Rows with one text mostly share one object, and an address is far quicker to hash."""
    addresses = np.frombuffer(values, np.intp)
    if len(pd.unique(addresses[:HEAD])) > HEAD // 4:
        return pd.factorize(values)
    objects, seen = pd.factorize(addresses, size_hint=HEAD * 16)
    # Objects are numbered as they first appear, so each one's first row sets a new record.
    firsts = np.searchsorted(np.maximum.accumulate(objects), np.arange(len(seen)))
    codes, distinct = pd.factorize(values[firsts])
    return codes.astype(np.min_scalar_type(-len(distinct) - 1))[objects], distinct
