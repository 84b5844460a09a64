"""What the reports of all families are built from.

A report is a list of sections. Each is made by `part`, so that one which does not apply to a
fit gives its reason and the rest still stand.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike
from logitkit.base.progress import progress
from logitkit.present.document import Content, Document, Section, left_out
from logitkit.present.render.write import check_destination, write_document

Piece: TypeAlias = Content | Section | Document | Iterable["Piece"] | None


def contents(piece: Piece) -> tuple[Content, ...]:
    """Everything in it, in order, without the titles of any sections."""
    if isinstance(piece, Content):
        return (piece,)
    if isinstance(piece, Section):
        return piece.contents
    inner = piece.sections if isinstance(piece, Document) else piece or ()
    return tuple(content for item in inner for content in contents(item))


def _attempt(build: Callable[[], Piece]) -> tuple[Content, ...]:
    try:
        return contents(build())
    except LogitkitError as error:
        return (left_out("", error),)


def part(title: str, *pieces: Piece | Callable[[], Piece]) -> Section:
    """A section of these pieces. One that is a function is called, and if it refuses, says why."""
    found = (_attempt(piece) if callable(piece) else piece for piece in pieces)
    return Section(title, contents(found))


def write_report(
    path: PathLike,
    title: str,
    sections: Callable[[], Iterable[Section]],
    *,
    subtitle: str = "",
    inputs: Iterable[PathLike] = (),
) -> Path:
    """Check the path, and only then do the work. Sections with nothing in them are dropped."""
    inputs = tuple(inputs)
    check_destination(path, inputs)
    with progress("Writing the report"):
        filled = tuple(section for section in sections() if section.contents)
        return write_document(Document(title, filled, subtitle), path, inputs)
