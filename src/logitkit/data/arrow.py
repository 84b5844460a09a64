"""Parquet and Feather files, and columns of Arrow tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.data.columns import clean_text, is_ordered
from logitkit.data.stored import ReadOptions, Stored

# These are read sooner than threads start.
FEW_ROWS = 5000


def require_pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError:
        raise LogitkitError(
            'Parquet and Feather files need pyarrow. Run: pip install "logitkit[parquet]"'
        ) from None
    return pyarrow


class ArrowFiles(NamedTuple):
    dataset: Any
    keys: list[str]
    """The columns, without a pandas index."""
    n: int
    kind: str


def open_arrow(where: Path | list[str], kind: str, options: ReadOptions) -> ArrowFiles:
    """A file, a folder or a list of files. `kind` is "parquet" or "feather"."""
    options.allow(f"a {kind.title()} file")
    with _undamaged(kind):
        from pyarrow import dataset

        files = dataset.dataset(where, format=kind)
        # Folders named as year=2020 give a column, unless the files hold it too, as polars' do.
        if not (isinstance(where, Path) and where.is_file()) and not _repeats_folders(files):
            files = dataset.dataset(where, format=kind, partitioning="hive")
        keys = [key for key in files.schema.names if not key.startswith("__index_level_")]
        # Each Parquet file keeps the footer that is read here, which a scan would read again.
        counts = (part.metadata.num_rows for part in files.get_fragments())
        return ArrowFiles(
            files, keys, sum(counts) if kind == "parquet" else files.count_rows(), kind
        )


def _repeats_folders(files: Any) -> bool:
    return any(f"/{key}=" in name for name in files.files[:1] for key in files.schema.names)


def read_arrow(files: ArrowFiles) -> Stored:
    def table(keys: list[str]) -> Any:
        with _undamaged(files.kind):
            return files.dataset.to_table(columns=keys, use_threads=files.n > FEW_ROWS)

    return stored_arrow(files.keys, files.n, table)


def stored_arrow(keys: list[str], n: int, table: Callable[[list[str]], Any]) -> Stored:
    """`table` gives some of the columns, by their keys."""

    def fetch(positions: Sequence[int]) -> list[pd.Series]:
        found = table([keys[j] for j in positions])
        return [arrow_column(found, j) for j in range(len(positions))]

    # The format has a true null, so the text "NA" is text.
    return Stored(tuple(map(clean_text, keys)), n, fetch, missing=())


@contextmanager
def _undamaged(kind: str) -> Iterator[None]:
    pyarrow = require_pyarrow()
    try:
        yield
    except pyarrow.ArrowException as error:
        raise LogitkitError(
            f"it is not a whole {kind.title()} table ({error}). Write it again"
        ) from None


def arrow_column(table: Any, position: int) -> pd.Series:
    pyarrow, field = require_pyarrow(), table.schema.field(position)
    column = table.column(position)
    if pyarrow.types.is_integer(field.type) and column.null_count:
        return column.to_pandas(types_mapper=pd.ArrowDtype)
    if pyarrow.types.is_dictionary(field.type):
        values = field.type.value_type
        values = pyarrow.large_string() if pyarrow.types.is_string_view(values) else values
        column = column.cast(pyarrow.dictionary(pyarrow.int32(), values, field.type.ordered))
    series = column.to_pandas()
    if any(key.startswith(b"_PL_CATEGORICAL") for key in field.metadata or ()):
        # polars lists a Categorical's levels as they appear, which is no order at all.
        return series.cat.reorder_categories(sorted(series.cat.categories))
    return series.cat.as_ordered() if has_order(field) else series


def has_order(field: Any) -> bool:
    """An ordered dictionary, or a polars Enum."""
    is_enum = any(key.startswith(b"_PL_ENUM") for key in field.metadata or ())
    return is_enum or is_ordered(field.type)
