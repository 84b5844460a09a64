"""Opening a data file of any kind."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike, check_path
from logitkit.base.progress import progress
from logitkit.base.words import quote
from logitkit.data.cells import interpret
from logitkit.data.columns import UnusableColumn, each_column, from_values, is_ordered
from logitkit.data.stored import CODE, ReadOptions, Stored
from logitkit.rows.frame import Column, Factor

# A file's first bytes are better evidence than its name: many an ".xls" is text.
_SIGNATURES = {
    b"PK\x03\x04": "excel",
    b"\xd0\xcf\x11\xe0": "excel",
    b"PAR1\x15": "parquet",
    b"ARROW1\0": "feather",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    b"HEADER RECORD*": "xport",
}
_SUFFIXES = {".sas7bdat": "sas7bdat", ".dta": "dta", ".por": "por", ".parquet": "parquet"}
_OTHERS = {".rds", ".rda", ".rdata", ".json", ".jsonl", ".pkl", ".zip", ".numbers", ".pdf"}


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's columns, each read when it is first asked for."""

    path: PathLike
    options: ReadOptions
    stored: Stored
    remarks: dict[int, list[str]] = field(default_factory=dict)
    """What was assumed of each column read so far."""
    _raw: dict[int, pd.Series] = field(default_factory=dict)

    @property
    def real_path(self) -> Path:
        return Path(self.path).expanduser().resolve()

    def load(self, positions: Sequence[int]) -> None:
        """Fetch these columns in one pass."""
        if new := sorted(set(positions) - self._raw.keys()):
            with reading(self.path):
                self._raw.update(zip(new, self.stored.fetch(new), strict=True))

    def column(self, position: int) -> Column:
        self.load([position])
        name = self.stored.names[position]
        column = from_values(name, self._raw[position])
        column, self.remarks[position] = interpret(position, column, self.stored, self.options)
        return column

    def is_ordered(self, position: int) -> bool:
        """Labels are in the order of their codes."""
        if self.stored.names[position] in (self.stored.labels or ()):
            return True
        if not self.stored.is_typed:
            return False
        self.load([position])
        return is_ordered(self._raw[position].dtype)

    def notes(self) -> tuple[str, ...]:
        return tuple(note for j in sorted(self.remarks) for note in self.remarks[j])

    def table(self) -> pd.DataFrame:
        positions = range(len(self.stored.names))
        self.load(positions)
        columns = each_column(self._values, positions, self.stored.n)
        table = pd.DataFrame(dict(enumerate(columns)), copy=False)
        table.columns = list(self.stored.names)
        return table

    def _values(self, position: int) -> Any:
        """An array or a Series: pandas is slow to align many Series."""
        raw = self._raw[position]
        if self.options.keep_codes and raw.dtype.kind == "O" and not self.stored.is_typed:
            values = raw.dropna().unique()
            if any(isinstance(value, str) and re.match(CODE, value) for value in values):
                return raw.astype("string").str.strip()
        try:
            column = self.column(position)
        except UnusableColumn:
            # No model can use dates, but the user can.
            is_dates = pd.api.types.infer_dtype(raw) in ("date", "datetime")
            return pd.to_datetime(raw, errors="coerce") if is_dates and raw.dtype == object else raw
        return _for_pandas(column, self.is_ordered(position))


def _for_pandas(column: Column, ordered: bool) -> Any:
    if not isinstance(column, Factor):
        return column
    if column.declared:
        return pd.Categorical.from_codes(column.codes, list(column.levels), ordered)
    if column.is_boolean:
        values, gaps = np.array([*column.levels, False])[column.codes], column.codes < 0
        return pd.arrays.BooleanArray(values, gaps) if gaps.any() else values
    levels = pd.Index(np.array([*column.levels, None], dtype=object))
    return levels.array.take(column.codes)


def open_file(path: PathLike, options: ReadOptions) -> DataFile:
    with reading(path):
        stored = _read(Path(path).expanduser(), options)
    options.check_columns(stored.names)
    return DataFile(path, options, stored)


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turns a reader's complaint, a clause without a full stop, into a refusal of this file."""
    check_path(path)
    name = os.fspath(path)
    name = quote(name if len(name) < 70 else Path(name).name)
    try:
        with progress(f"Reading {name}"):
            yield
    except FileNotFoundError:
        is_address = "://" in os.fspath(path)
        remedy = "Download it first." if is_address else "Check its name and its folder."
        if re.match(r"[^~/\\]+~(?!\d+[./\\])", os.fspath(path)):
            remedy = (
                "If that is the formula, swap the arguments: the formula comes first in Python, "
                "and the file first on the command line."
            )
        if "*" in os.fspath(path):
            remedy = "To read several Parquet files as one table, give their folder."
        raise LogitkitError(f"There is no file {name}. {remedy}") from None
    except (OSError, ValueError, EOFError) as error:
        reason = str(getattr(error, "strerror", None) or error).strip().removesuffix(".")
        raise LogitkitError(f"Cannot read {name}: {reason}.") from None


def file_kind(path: Path) -> str:
    """One of text, excel, parquet, feather, sav, por, dta, xport and sas7bdat."""
    suffix = path.suffix.lower()
    if path.is_dir():
        if next(path.rglob("*.parquet"), None) is None:
            raise LogitkitError("it is a folder. Give the name of a file in it")
        return "parquet"
    # A pipe can be read only once.
    if path.is_file():
        if suffix in _OTHERS:
            raise LogitkitError(f"logitkit reads no {suffix} files. Save the data as CSV")
        with path.open("rb") as file:
            start = file.read(16)
        for signature, kind in _SIGNATURES.items():
            if start.startswith(signature):
                return kind
    return _SUFFIXES.get(suffix, "text")


def _read(path: Path, options: ReadOptions) -> Stored:
    kind = file_kind(path)
    if kind == "text":
        from logitkit.data.text import read_text

        return read_text(path, options)
    if kind == "excel":
        from logitkit.data.excel import read_excel

        return read_excel(path, options)
    if kind in ("parquet", "feather"):
        from logitkit.data.arrow import open_arrow, read_arrow

        return read_arrow(open_arrow(path.resolve(), kind, options))
    from logitkit.data.labelled import read_labelled

    return read_labelled(path.resolve(), kind, options)
