"""What a reader of any file format is told, and what it gives back."""

import codecs
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.base.words import label, quote, suggestion
from logitkit.data.columns import clean_text

Mark: TypeAlias = Literal[".", ","]

# pandas' own list would also take the level "None".
MISSING = ("", ".", "NA", "NaN", "nan")
# How a code or a telephone number starts, where a quantity would not.
CODE = r"0\d|\+\d{7}"


@dataclass(frozen=True)
class ReadOptions:
    """The options of `lk.read`."""

    sheet: str | int | None = None
    skip: int | None = None
    missing: Any = None
    decimal: Mark | None = None
    encoding: str | None = None
    keep_codes: bool = False
    """Whether `table` keeps numbers such as 007 as text, as a copy of the file's rows must."""

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal", self.decimal, Mark)
        if self.skip is not None and not (type(self.skip) is int and self.skip >= 0):
            raise LogitkitError(
                f"skip cannot be {quote(self.skip)}. Give the number of lines above the column "
                "names, 0 or more."
            )
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, TypeError, ValueError):
                raise LogitkitError(
                    f'encoding cannot be {quote(self.encoding)}. Give a name such as "utf-8", '
                    '"cp1252" or "shift_jis".'
                ) from None

    def missing_in(self, column: str) -> tuple[str, ...]:
        """The user's codes for a missing value, as text."""
        codes = self.missing
        if isinstance(codes, Mapping):
            codes = {clean_text(str(name)): codes[name] for name in codes}.get(column)
        if codes is None:
            return ()
        is_many = isinstance(codes, Iterable) and not isinstance(codes, str)
        return tuple(clean_text(label(code)) for code in (codes if is_many else [codes]))

    def check_columns(self, names: Sequence[str]) -> None:
        for name in self.missing if isinstance(self.missing, Mapping) else ():
            if clean_text(str(name)) not in names:
                hint = suggestion(str(name), names, "columns")
                raise LogitkitError(f"missing names {quote(name)}, which is not a column. {hint}")

    def allow(self, kind: str, *options: str) -> None:
        """Refuse an option that would do nothing for this kind of file."""
        for option in ("sheet", "skip", "decimal", "encoding"):
            if option not in options and getattr(self, option) is not None:
                raise LogitkitError(f"{option} does not apply to {kind}. Leave it out.")


class Numbers(NamedTuple):
    """How a column writes its numbers."""

    mark: Mark | None
    """None if nothing shows it. A point is then taken for it where a comma could not be."""
    unit: str = ""
    is_accounts: bool = False
    """Whether (1) and 1- stand for -1."""


Reading: TypeAlias = Numbers | Literal["text", "boolean"]
"""What the cells of a column of text stand for."""


@dataclass(frozen=True, eq=False)
class Stored:
    """A file's table, with its values as the format holds them."""

    names: tuple[str, ...]
    n: int
    fetch: Callable[[Sequence[int]], list[pd.Series]]
    """The columns at some positions, in that order. Each call may be a pass over the file."""
    notes: tuple[str, ...] = ()
    is_typed: bool = True
    """Whether the format tells numbers from text."""
    decimal: Mark | None = None
    """The decimal mark of numbers that are held as text, if the file shows which it is."""
    missing: tuple[str, ...] = MISSING
    labels: Mapping[str, Mapping[Any, str]] | None = None
    """For each column that has them, the labels of its codes."""
    readings: Mapping[int, Reading] | None = None
    """For a piece of a file, how the whole file's column at a position is read."""

    def only(self, kept: Sequence[int]) -> "Stored":
        """With just the columns at these positions."""
        names, fetch = tuple(self.names[j] for j in kept), self.fetch
        return replace(self, names=names, fetch=lambda wanted: fetch([kept[j] for j in wanted]))


def held(table: pd.DataFrame) -> Callable[[Sequence[int]], list[pd.Series]]:
    """`fetch` for a table that is already in memory."""
    return lambda positions: [table.iloc[:, j] for j in positions]
