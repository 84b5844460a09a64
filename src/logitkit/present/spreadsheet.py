"""Writing a table of rows as CSV or Parquet."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array
from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike, atomic_output, check_output
from logitkit.base.words import label, printable, quote
from logitkit.data.arrow import require_pyarrow
from logitkit.data.checks import NUMBER

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_SPECIAL = re.compile(r'[,"\r\n]')
ROWS_A_WRITE = 4096


def check_table_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    check_output(path, inputs)
    suffix = Path(path).suffix.lower()
    if suffix == ".parquet":
        require_pyarrow()
    elif suffix != ".csv":
        raise LogitkitError(f"Cannot write {quote(str(path))}. End its name in .csv or .parquet.")


def write_tables(
    tables: Iterator[pd.DataFrame], path: PathLike, inputs: tuple[PathLike, ...]
) -> None:
    """One or more tables with the same names of columns, as one file."""
    check_table_output(path, inputs)
    with atomic_output(path, inputs) as temporary:
        if Path(path).suffix.lower() == ".parquet":
            _write_parquet(tables, temporary)
            return
        # Excel takes UTF-8 for a legacy encoding unless a byte-order mark says otherwise.
        first = next(tables)
        encoding = "utf-8" if _is_ascii(first) else "utf-8-sig"
        with temporary.open("w", encoding=encoding, newline="") as file:
            write_csv(chain([first], tables), file)


def _write_parquet(tables: Iterable[pd.DataFrame], path: Path) -> None:
    """A column's type is known only after the last table, so the tables wait on disk."""
    pa = require_pyarrow()
    from pyarrow import feather, parquet

    kinds: dict[str, list[Any]] = {}
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        parts: list[Path] = []
        for frame in tables:
            table = pa.table({n: _arrow(pa, frame[n]) for n in frame})
            for field, column in zip(table.schema, table.columns, strict=True):
                seen = kinds.setdefault(field.name, [field.type])
                if column.null_count < len(column):
                    seen.append(field.type)
            parts.append(Path(folder, str(len(parts))))
            feather.write_feather(table, parts[-1])
        schema = pa.schema(
            {name: _common(pa, {*seen[1:]} or {seen[0]}) for name, seen in kinds.items()}
        )
        with parquet.ParquetWriter(path, schema) as writer:
            for part in parts:
                table = feather.read_table(part, memory_map=False)
                columns = [
                    pa.nulls(len(c), kind) if c.null_count == len(c) else c.cast(kind, safe=False)
                    for c, kind in zip(table.columns, schema.types, strict=True)
                ]
                writer.write_table(pa.table(columns, schema=schema))


def _arrow(pa: Any, column: pd.Series) -> Any:
    try:
        return pa.Array.from_pandas(column)
    except pa.ArrowException:  # a workbook's column can mix dates, numbers and text
        return pa.Array.from_pandas(column.astype("string"))


def _common(pa: Any, kinds: set[Any]) -> Any:
    if len(kinds) == 1:
        return kinds.pop()
    if all(map(pa.types.is_integer, kinds)):
        return pa.int64()
    is_numeric = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    return pa.float64() if is_numeric else pa.large_string()


def write_csv(tables: Iterable[pd.DataFrame], file: TextIO) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    is_terminal = file.isatty()

    def field(value: object) -> bytes:
        text = printable(label(value)) if is_terminal else label(value)
        if text.startswith(_FORMULA_STARTS) and not NUMBER.fullmatch(text):
            text = f"'{text}"
        return ('"' + text.replace('"', '""') + '"' if _SPECIAL.search(text) else text).encode()

    for j, table in enumerate(tables):
        if not j:
            file.write(b",".join(map(field, table.columns)).decode() + "\n")
        writers = list(_writers(table, field))
        for start in range(0, len(table), ROWS_A_WRITE):
            fields = (write(slice(start, start + ROWS_A_WRITE)) for write in writers)
            file.write(b"\n".join(map(b",".join, zip(*fields, strict=True))).decode() + "\n")


def _writers(
    table: pd.DataFrame, field: Callable[[object], bytes]
) -> Iterator[Callable[[slice], Iterable[bytes]]]:
    """Each gives, for some rows, the fields of one column or of neighbouring columns of numbers."""
    for kind, columns in groupby((column for _, column in table.items()), _number_type):
        if kind is not None:
            yield partial(_numbers, [column.to_numpy() for column in columns])
            continue
        for column in columns:
            # Lists cannot be hashed, and True would count as 1.
            is_mixed = column.dtype == object and pd.api.types.infer_dtype(column) != "string"
            codes, values = pd.factorize(column.map(label, "ignore") if is_mixed else column)
            if column.dtype.kind in "OU":
                fields = [field(value) for value in values.tolist()]
            else:
                fields = [text.encode() for text in values.astype(str).tolist()]
            yield partial(_coded, np.array([*fields, b""], dtype=object), codes)


def _number_type(column: pd.Series) -> str | None:
    """None for what JSON cannot write: text, dates, an infinite value."""
    is_number = isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu"
    return column.dtype.name if is_number and not np.isinf(column.to_numpy()).any() else None


def _numbers(columns: list[Array], rows: slice) -> list[bytes]:
    """The shortest digits that read back exactly. pandas takes twenty times as long."""
    import orjson

    matrix = np.column_stack([column[rows] for column in columns])
    text = orjson.dumps(matrix, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
    return (text.replace(b"null", b"") if b"n" in text else text).split(b"],[")


def _coded(fields: Array, codes: Array, rows: slice) -> list[bytes]:
    return fields[codes[rows]].tolist()


def _is_ascii(table: pd.DataFrame) -> bool:
    texts = (column.dropna() for _, column in table.items() if column.dtype.kind in "OU")
    distinct = (column.astype(str).unique().tolist() for column in texts)
    return all("".join(values).isascii() for values in (table.columns, *distinct))
