"""Results that the user adds to a report."""

import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union, runtime_checkable

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.words import kind_of, label
from logitkit.present.building import dominance_section, validation_section
from logitkit.present.document import (
    Column,
    Document,
    Figure,
    Section,
    Table,
    Text,
    names_column,
    section,
)
from logitkit.present.numbers import count, number, p_value
from logitkit.present.paper import LEVEL, paper
from logitkit.present.selection import selection_section
from logitkit.stats.selection import Selected

if TYPE_CHECKING:
    import matplotlib.figure

# Far more than anyone reads on a page.
MOST_CELLS = 50_000
DESCRIPTION = ["variable", "level", "statistic"]
P_VALUES = ("p", "p_interaction", "exact_p", "p_left", "p_right", "breslow_day_p")


@runtime_checkable
class Summarised(Protocol):
    def summary(self) -> Document: ...


Result: TypeAlias = Union[
    Section, Document, Summarised, pd.DataFrame, pd.Series, str, "matplotlib.figure.Figure"
]
Extra: TypeAlias = Result | Mapping[str, Result]


def extra_sections(extras: Extra | Iterable[Extra], title: str = "") -> list[Section]:
    """A section for each result. The keys of a dict are titles."""
    if isinstance(extras, Mapping):
        return [s for key, extra in extras.items() for s in extra_sections(extra, label(key))]
    if isinstance(extras, list | tuple):
        found = [s for extra in extras for s in extra_sections(extra)]
    else:
        found = _sections(extras)
    if title:
        return [section(title, *(content for s in found for content in s.contents))]
    return found


def _sections(result: Any) -> list[Section]:
    figures = sys.modules.get("matplotlib.figure")
    match result:
        case Section():
            return [result]
        case Selected():
            return [selection_section(result)]
        case pd.DataFrame() if result.attrs.get("kind") == "validation":
            return [validation_section(result)]
        case pd.DataFrame() if result.attrs.get("kind") == "dominance":
            return [dominance_section(result)]
        case pd.DataFrame() if LEVEL in result.attrs or result.index.names == DESCRIPTION:
            return list(paper(result).sections)
        case pd.DataFrame():
            return [section("", _table(result))]
        case pd.Series():
            return [
                section("", _table(result.to_frame("" if result.name is None else result.name)))
            ]
        case str():
            return [section("", *map(Text, result.split("\n\n")))]
        case Document():
            return [_flattened(result)]
        case _ if figures and isinstance(result, figures.Figure):
            return [section("", Figure(lambda: result, ""))]
        case Summarised() if isinstance(summary := result.summary(), Document):
            return [_flattened(summary)]
    raise LogitkitError(
        f"A report cannot show {kind_of(result)}. Give include a list, or a dict by title, "
        "of results, pandas tables, figures or text."
    )


def _flattened(document: Document) -> Section:
    """Its headings would read as the report's own, so they become captions."""
    contents = []
    for own in document.sections:
        first, *rest = own.contents or (None,)
        if isinstance(first, Table) and not first.caption:
            contents += [Table(first.columns, own.title), *rest]
        else:
            contents += [Text(f"{own.title}:")] * bool(own.title) + list(own.contents)
    return section(document.title, *contents)


def _table(frame: pd.DataFrame) -> Table:
    if frame.size > MOST_CELLS:
        raise LogitkitError(
            f"A table of {len(frame):,} rows and {frame.shape[1]:,} columns is too large for a "
            f"report, which takes {MOST_CELLS:,} cells. Include a part of it."
        )
    stub = ": ".join(label(name) for name in frame.index.names if name is not None)
    headers = names_column(frame.columns).cells
    columns = (_column(header, frame.iloc[:, j]) for j, header in enumerate(headers))
    return Table((names_column(frame.index, stub), *columns))


def _column(header: str, values: pd.Series) -> Column:
    known = values.dropna()
    if not all(isinstance(value, Real) and not isinstance(value, bool) for value in known):
        cells = ("" if gap else label(v) for v, gap in zip(values, values.isna(), strict=True))
        return Column(header, tuple(cells), is_text=True)
    is_whole = all(float(value).is_integer() for value in known)
    form = p_value if header in P_VALUES else count if is_whole else number
    return Column(header, tuple(map(form, pd.to_numeric(values).astype(float))))
