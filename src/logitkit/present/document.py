"""The one document model behind summaries and reports. Every string in it is plain text."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from logitkit.base.files import PathLike
from logitkit.base.words import label

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str


@dataclass(frozen=True)
class Note:
    """Small print, or with `attention`, something amiss that must not be overlooked."""

    text: str
    attention: bool = False


@dataclass(frozen=True)
class Facts:
    """Named values, one a line."""

    items: tuple[tuple[str, str], ...]
    prominent: bool = False
    """A few short values, which a page sets large and side by side."""


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Column:
    header: str
    cells: tuple[str, ...]
    is_text: bool = False
    """Text is set flush left, and numbers flush right."""


@dataclass(frozen=True)
class Table:
    """The first column names the rows."""

    columns: tuple[Column, ...]
    caption: str = ""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


@dataclass(frozen=True)
class Figure:
    """Drawn only by renderers that can show it."""

    draw: Callable[[], "matplotlib.figure.Figure"]
    caption: str


@dataclass(frozen=True)
class Slider:
    """On a page, a control that steps through `views`. Other formats show `plain`."""

    name: str
    stops: tuple[str, ...]
    views: tuple[tuple[Table, ...], ...]
    """One for each stop. They differ only in the cells beyond the first column."""
    start: int
    plain: Table


Format: TypeAlias = Callable[[float], str]
Content: TypeAlias = Text | Note | Facts | Bullets | Table | Figure | Slider


@dataclass(frozen=True)
class Section:
    title: str
    contents: tuple[Content, ...]


@dataclass(frozen=True, repr=False)
class Document:
    """It prints as text, and shows as HTML in a notebook."""

    title: str
    sections: tuple[Section, ...]
    subtitle: str = ""
    inputs: tuple[Path, ...] = ()
    """The files that it was made from, which `save` will not replace."""

    def save(self, path: PathLike) -> Path:
        """Write it as .html, .docx, .md or .tex, as the name ends."""
        from logitkit.present.render.write import write_document

        return write_document(self, path)

    def __repr__(self) -> str:
        from logitkit.present.render.terminal import to_text

        return to_text(self)

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def _repr_html_(self) -> str:
        from logitkit.present.render.html import to_fragment

        return to_fragment(self)


def section(title: str, *contents: Content | None) -> Section:
    return Section(title, tuple(content for content in contents if content is not None))


def known(facts: Mapping[str, object]) -> Facts:
    """Those of the facts that have a value."""
    return Facts(tuple((name, str(value)) for name, value in facts.items() if value))


def table(
    frame: pd.DataFrame,
    columns: Mapping[str, tuple[str, Format]],
    *,
    stub: str = "",
    caption: str = "",
) -> Table:
    """The frame's index, then each chosen column under its header and in its format."""
    body = (Column(header, tuple(map(form, frame[key]))) for key, (header, form) in columns.items())
    return Table((names_column(frame.index, stub), *body), caption)


def names_column(names: Iterable[Any], header: str = "") -> Column:
    parts = (name if isinstance(name, tuple) else (name,) for name in names)
    return Column(header, tuple(": ".join(map(label, name)) for name in parts), is_text=True)


def left_out(what: str, reason: object) -> Note:
    """Stands in for a part that does not apply."""
    return Note(f"Left out: {what}. {reason}" if what else f"Left out. {reason}")
