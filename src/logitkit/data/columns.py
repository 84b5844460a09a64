"""One column of any library's table, as numbers or as a factor."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array
from logitkit.base.errors import LogitkitError
from logitkit.base.words import Level, label, quote
from logitkit.data.distinct import factorize, factorize_polars
from logitkit.rows.frame import Column, Factor
from logitkit.rows.threads import in_threads

BOOLEANS = (False, True)
# With more rows, threads repay their cost in reading the columns.
LONG_TABLE = 200_000


class UnusableColumn(LogitkitError):
    """It holds dates, lists or the like: no mistake, but nothing to compute with."""


def each_column(read: Callable[[int], Any], positions: Iterable[int], n: int) -> Iterator[Any]:
    """The columns at these positions, of a table of n rows."""
    return in_threads(read, positions) if n > LONG_TABLE else map(read, positions)


def from_values(name: str, values: Any) -> Column:
    """A pandas column, an array or a list. The result shares no memory with it."""
    if isinstance(values, np.ma.MaskedArray):
        values = pd.Series(values)
    dtype = getattr(values, "dtype", None)
    if values.ndim != 1 if dtype is not None else not isinstance(values, Sequence):
        raise LogitkitError(f"Column {quote(name)} must be a list or an array of one dimension.")
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return _numbers(values.values if isinstance(values, pd.Series) else values)
    series = values if isinstance(values, pd.Series) else pd.Series(values, dtype=object)
    if isinstance(series.dtype, pd.ArrowDtype) and is_ordered(series.dtype):
        series = series.array.__arrow_array__().to_pandas()
    if isinstance(series.dtype, pd.CategoricalDtype):
        array = series.array
        return tidy(array.codes.copy(), array.categories.tolist(), declared=True)
    if dtype is not None and getattr(dtype, "kind", "") in tuple("mMc"):
        raise _unusable(name, f"values of type {dtype}")
    if series.dtype.kind in "fiu" and not _would_round(series):
        return _numbers(series.to_numpy(float, na_value=np.nan) if series.hasnans else series)
    try:
        codes, uniques = factorize(series)
    except (TypeError, NotImplementedError):
        raise _unusable(name, "lists or other compound values") from None
    levels = [_plain(value) for value in uniques.tolist()]
    if levels and all(isinstance(level, bool) for level in levels):
        return Factor(codes, tuple(levels)).recode(np.array(levels, dtype=int), BOOLEANS)
    if all(isinstance(level, Number) and not isinstance(level, complex) for level in levels):
        if codes.min(initial=0) < 0 and any(type(v) is int and abs(v) >= 2**53 for v in levels):
            return tidy(codes, [str(level) for level in levels], sort=True)
        return _numbers(np.array(levels if codes.min(initial=0) >= 0 else [*levels, np.nan])[codes])
    if odd := [level for level in levels if not isinstance(level, str | int | float)]:
        raise _unusable(name, f"{quote(odd[0])}, of type {type(odd[0]).__name__}")
    return tidy(codes, [label(level) for level in levels], sort=True)


def is_ordered(dtype: Any) -> bool:
    """Of a pandas or an Arrow type."""
    return bool(getattr(getattr(dtype, "pyarrow_dtype", dtype), "ordered", False))


def _would_round(series: pd.Series) -> bool:
    """Whether these are identifiers too long for the floats that a gap would make of them."""
    if series.dtype.kind == "f" or not series.hasnans:
        return False
    return bool((series.dropna().abs() >= 2**53).any())


def from_narwhals(name: str, series: Any) -> Column:
    """A column of polars, without needing pyarrow."""
    import narwhals.stable.v2 as nw

    dtype = series.dtype
    if dtype.is_integer() and series.null_count() and (series.abs().max() or 0) >= 2**53:
        return from_values(name, series.to_list())
    if dtype.is_numeric():
        return _numbers((series.cast(nw.Float64) if dtype.is_decimal() else series).to_numpy())
    if dtype == nw.Boolean:
        return Factor(series.cast(nw.Int8).fill_null(-1).to_numpy().copy(), BOOLEANS)
    if dtype not in (nw.String, nw.Categorical, nw.Enum):
        return from_values(name, series.to_list())
    # A polars Categorical lists its levels as they appear, which is no order at all.
    codes, levels = factorize_polars(series.to_native())
    return tidy(codes, levels, declared=dtype != nw.String, sort=dtype != nw.Enum)


def tidy(
    codes: Array, levels: Sequence[Any], *, declared: bool = False, sort: bool = False
) -> Factor:
    """Trim and normalise text levels, merge those that then agree, and make blanks missing."""
    cleaned = [_level(level) for level in levels]
    kept = list(dict.fromkeys(level for level in cleaned if level != ""))
    position = {level: j for j, level in enumerate(sorted(kept, key=str) if sort else kept)}
    new_codes = np.array([position.get(level, -1) for level in cleaned], dtype=int)
    return Factor(codes, tuple(cleaned), declared).recode(new_codes, tuple(position))


def as_factor(column: Column) -> Factor:
    """Any column as a declared factor; numbers become levels in their own order."""
    if isinstance(column, Factor):
        return Factor(column.codes, column.levels, declared=True)
    codes, values = pd.factorize(column, sort=True)
    return Factor(codes, tuple(_level(value) for value in values.tolist()), declared=True)


def clean_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _level(value: Any) -> Level:
    value = _plain(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if isinstance(value, int | float) else clean_text(str(value))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _numbers(values: Any) -> Column:
    array = np.asarray(values)
    if array.dtype.kind == "b":
        return Factor(array.astype(np.int8), BOOLEANS)
    # Integers stay integers: long identifiers do not survive as floats.
    return array.copy() if array.dtype.kind in "iu" else array.astype(float)


def _unusable(name: str, what: str) -> UnusableColumn:
    return UnusableColumn(
        f"Column {quote(name)} holds {what}, which a model cannot use. Convert it to numbers "
        "(for dates, say, days since a start) or to text."
    )
