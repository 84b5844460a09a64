"""Whatever a user gives as `data`, behind one interface that reads only the columns asked for."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Mask, Matrix
from logitkit.base.errors import LogitkitError
from logitkit.base.words import kind_of, quote, suggestion
from logitkit.data.arrays import as_matrix, column_names
from logitkit.data.arrow import arrow_column, has_order
from logitkit.data.columns import clean_text, each_column, from_narwhals, from_values, is_ordered
from logitkit.data.files import DataFile
from logitkit.data.stored import ReadOptions
from logitkit.rows.frame import Column, Frame

Data: TypeAlias = Any
"""A pandas, polars or Arrow table, a dict of columns, or the path of a file."""

SMALL_TABLE = 20_000
NEEDS_NAMES = "For text and factors, give a table with named columns."
NOTES = "logitkit.notes"
"""The key, in a DataFrame's `attrs`, of sentences on what was assumed in reading it."""
INPUTS = "logitkit.inputs"
"""The key there of the paths that it was read from, which no output may overwrite."""


@dataclass(frozen=True, eq=False)
class Source:
    names: tuple[str, ...]
    n: int
    read: Callable[[int], Column]
    """The column at a position."""
    labels: pd.Index | None = None
    assumed: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    """The files that were read."""
    file: DataFile | None = None
    is_positional: bool = False
    """Whether the columns are those of an array, which have no names of their own."""
    is_ordered: Callable[[int], bool] | None = None
    """Whether the type of the column at a position says that its levels' order is meant."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed of the table, and of the columns read so far."""
        return self.assumed if self.file is None else (*self.assumed, *self.file.notes())

    @classmethod
    def of(cls, frame: Frame, labels: pd.Index | None = None) -> "Source":
        names = tuple(frame.columns)
        return cls(names, frame.n, lambda j: frame[names[j]], labels)

    def __sizeof__(self) -> int:
        """As a frame's."""
        return 8 * self.n * len(self.names)

    @property
    def index(self) -> pd.Index:
        return pd.RangeIndex(self.n) if self.labels is None else self.labels

    def position(self, name: str) -> int:
        found = self._positions.get(clean_text(str(name)), [])
        if len(found) > 1:
            raise LogitkitError(
                f"{len(found)} columns are named {quote(name)}. Rename all but the one you mean."
            )
        if not found:
            hint = suggestion(str(name), self.names, "columns")
            raise LogitkitError(f"The data have no column {quote(name)}. {hint}")
        return found[0]

    def declares_order(self, name: str) -> bool:
        if name not in self.names:
            return False
        is_ordered = self.is_ordered if self.file is None else self.file.is_ordered
        return is_ordered is not None and is_ordered(self.position(name))

    def fits(self, names: Iterable[str]) -> bool:
        """Whether these columns can be held in memory."""
        return True

    def frame(self, names: Iterable[str]) -> Frame:
        positions = {name: self.position(name) for name in names}
        if self.file is not None:
            self.file.load(list(positions.values()))
        columns = each_column(self.read, positions.values(), self.n)
        return Frame(dict(zip(positions, columns, strict=True)), self.n)

    def where(self, keep: Mask, *notes: str) -> "Source":
        def read(j: int) -> Column:
            return self.read(j)[keep]

        n, assumed = int(keep.sum()), (*self.assumed, *notes)
        return replace(self, n=n, read=read, labels=self.index[keep], assumed=assumed)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            positions.setdefault(name, []).append(j)
        return positions


def open_source(data: Data, options: ReadOptions | None = None) -> Source:
    """`options` are for a path."""
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        from logitkit.data.large import open_path

        return open_path(data, options or ReadOptions())
    if isinstance(data, pd.Series | list | tuple):
        data = _as_table(data)
    if isinstance(data, np.ndarray) and data.dtype.names is None:
        matrix = as_matrix(data, NEEDS_NAMES)
        names = column_names(matrix.shape[1])
        return Source(names, len(matrix), lambda j: matrix[:, j].copy(), is_positional=True)
    dask = sys.modules.get("dask.dataframe")
    if dask and isinstance(data, dask.DataFrame):
        from logitkit.data.streams import DaskStream, StreamedSource

        ordered = [is_ordered(dtype) for dtype in data.dtypes].__getitem__
        stream = DaskStream.of_table(data)
        return StreamedSource.over(stream, _names(data.columns), is_ordered=ordered)
    if isinstance(data, pd.DataFrame):
        return from_pandas(data)
    if isinstance(data, Mapping):
        return _from_mapping(data)
    pyarrow = sys.modules.get("pyarrow")
    if pyarrow and isinstance(data, pyarrow.Table | pyarrow.RecordBatch):
        names = _names(data.column_names)
        return Source(
            names,
            len(data),
            lambda j: from_values(names[j], arrow_column(data, j)),
            is_ordered=lambda j: has_order(data.schema.field(j)),
        )
    return _from_polars(data)


def _as_table(rows: pd.Series | Sequence[Any]) -> Data:
    """A list of rows, one row of a DataFrame, or one column."""
    if isinstance(rows, pd.Series):
        is_named_column = isinstance(rows.name, str) and rows.dtype != object
        if rows.index.inferred_type == "string" and not is_named_column:
            return pd.DataFrame([rows.to_dict()], [rows.name or 0])
        return rows.to_numpy() if rows.name is None else rows.to_frame()
    if rows and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(list(rows))
    return as_matrix(rows, NEEDS_NAMES)


def from_file(file: DataFile) -> Source:
    stored = file.stored
    return Source(stored.names, stored.n, file.column, None, stored.notes, (file.real_path,), file)


def _names(columns: Iterable[Any]) -> tuple[str, ...]:
    return tuple(clean_text(str(name)) for name in columns)


def from_pandas(table: pd.DataFrame, *, copy: bool = True) -> Source:
    """Only a table that nobody can edit, such as a Dask partition, may go without `copy`."""
    keys = table.columns.tolist()
    names, is_unique = _names(keys), table.columns.is_unique
    numbers = _all_numbers(table)

    def read(j: int) -> Column:
        if numbers is not None:
            return numbers[:, j]
        column = table[keys[j]] if is_unique else table.iloc[:, j]
        is_ready = not copy and column.dtype == np.float64
        return column.to_numpy() if is_ready else from_values(names[j], column)

    notes, inputs = table.attrs.get(NOTES, ()), table.attrs.get(INPUTS, ())
    return Source(
        names,
        len(table),
        read,
        table.index,
        tuple(notes),
        tuple(map(Path, inputs)),
        is_ordered=lambda j: is_ordered(table.dtypes.iloc[j]),
    )


def _all_numbers(table: pd.DataFrame) -> Matrix | None:
    """A copy of a small numeric table: taking its columns one by one costs more than a fit."""
    if not 0 < table.size <= SMALL_TABLE:
        return None
    if not all(isinstance(t, np.dtype) and t.kind in "fi" for t in table.dtypes.values):
        return None
    numbers = table.to_numpy(dtype=float, copy=True)
    return None if (np.abs(numbers) >= 2**53).any() else numbers


def _from_mapping(table: Mapping[Any, Any]) -> Source:
    """Columns are matched by position, and a single value stands for every row."""
    names, columns = _names(table), list(table.values())
    lengths = {name: len(c) for name, c in zip(names, columns, strict=True) if not _is_single(c)}
    n = max(lengths.values(), default=1)
    indexes = [column.index for column in columns if isinstance(column, pd.Series)]
    for name, length in lengths.items():
        if length != n:
            raise LogitkitError(
                f"Column {quote(name)} has {length:,} values where another has {n:,}. "
                "Give every column one value a row."
            )
    if any(not index.equals(indexes[0]) for index in indexes):
        raise LogitkitError(
            "The pandas columns have different indexes, so their rows may not match. Put them in "
            "one DataFrame, or pass their .to_numpy()."
        )

    def read(j: int) -> Column:
        values = columns[j]
        if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
            values = pd.Series(values)
        elif _is_single(values):
            values = [values] * n
        elif not isinstance(values, Sequence | pd.Series | np.ndarray):
            values = np.asarray(values)
        return from_values(names[j], values)

    def ordered(j: int) -> bool:
        return is_ordered(getattr(columns[j], "dtype", None))

    return Source(names, n, read, indexes[0] if indexes else None, is_ordered=ordered)


def _is_single(values: Any) -> bool:
    return isinstance(values, str | bytes) or not hasattr(values, "__len__")


def _from_polars(data: Data) -> Source:
    import narwhals.stable.v2 as nw

    if nw.dependencies.is_polars_lazyframe(data):
        data = data.collect()
    if not nw.dependencies.is_polars_dataframe(data):
        raise LogitkitError(
            f"data cannot be {kind_of(data)}. Give a pandas, polars or Arrow table, a dict of "
            "columns, or the path of a file."
        )
    table = nw.from_native(data, eager_only=True)
    keys = table.columns
    names = _names(keys)
    return Source(
        names,
        len(table),
        lambda j: from_narwhals(names[j], table.get_column(keys[j])),
        is_ordered=lambda j: table.get_column(keys[j]).dtype == nw.Enum,
    )
