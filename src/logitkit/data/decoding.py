"""From a text file to pieces of UTF-8, each of whole rows with one kind of line end."""

import codecs
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logitkit.base.errors import LogitkitError
from logitkit.base.words import quote
from logitkit.data.grid import HEAD_ROWS
from logitkit.data.stored import ReadOptions

COMPRESSED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
# Pieces start small, so that threads can share a short file, and grow to this.
SMALLEST_PIECE, LARGEST_PIECE = 2**20, 2**22
# A quote that is open for longer began no field: it may stand for inches.
LONGEST_FIELD = 2**19
# After a word, a quote closes a field or stands for inches: either way, what follows is outside.
_CLOSING_BACKWARDS = re.compile(rb'"(?<!"")(?:"")*+[^",;|\t\n ]')
EVIDENCE_LINES = 1000
# What spreadsheets and statistical packages write. Among all encodings chardet errs more often.
_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254
cp1255 cp1256 cp1257 cp874 cp932 cp949 gb18030 big5 mac-roman"""


class Piece(NamedTuple):
    text: bytes
    lines_above: int
    notes: tuple[str, ...]
    """What was assumed in reading it."""
    is_last: bool = False


def read_pieces(path: Path, options: ReadOptions) -> Iterator[Piece]:
    """The first holds all the lines that show the layout, and the last those of any footnotes."""
    ready, waiting, above, lines, notes = None, [], 0, 0, list[str]()
    for block, more in _as_utf8(_blocks(path), options.encoding, notes):
        waiting.append(block)
        lines += more
        if lines <= (fewest := HEAD_ROWS + (0 if above else options.skip or 0)):
            continue
        text = b"".join(waiting)
        end = _last_row_end(text)
        if (whole := lines - text.count(b"\n", end)) > fewest:
            if ready is not None:
                yield ready
            ready = Piece(text[:end], above, tuple(notes))
            waiting, above, lines = [text[end:]] * (end < len(text)), above + whole, lines - whole
    last = ready or Piece(b"", 0, ())
    # DOS ends a file with Ctrl-Z.
    text = b"".join([last.text, *waiting]).removesuffix(b"\x1a")
    ending = b"\n" if text and not text.endswith(b"\n") else b""
    yield Piece(text + ending, last.lines_above, tuple(notes), is_last=True)


def count(text: bytes, character: bytes) -> int:
    """As `bytes.count`, which is several times slower."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def _blocks(path: Path) -> Iterator[bytes]:
    module, done = COMPRESSED.get(path.suffix.lower()), 0
    with path.open("rb") if module is None else import_module(module).open(path, "rb") as file:
        try:
            while block := file.read(size := min(max(done // 4, SMALLEST_PIECE), LARGEST_PIECE)):
                done += size
                yield block + file.readline(size)
        except Exception as error:  # each kind of compression has errors of its own
            if module is None:
                raise
            raise LogitkitError(f"it does not unpack ({error}). Copy it again") from None


def _as_utf8(
    blocks: Iterator[bytes], encoding: str | None, notes: list[str]
) -> Iterator[tuple[bytes, int]]:
    """Each block and its number of lines. The first that is not ASCII shows the encoding."""
    decoder, lines, was_return = None, 0, False
    try:
        for block in blocks:
            is_wide = not lines and b"\0" in block[:64]
            if encoding is None and (is_wide or not block.isascii()):
                encoding = _detect(block[: 2**16] if is_wide else _unusual_cells(block))
                if not encoding.lower().startswith("utf") and not block.isascii():
                    notes.append(f"Read as {encoding} text. If letters look wrong, give encoding=.")
            if encoding is not None:
                decoder = decoder or codecs.getincrementaldecoder(encoding)()
                block = decoder.decode(block).encode().removeprefix(codecs.BOM_UTF8)
            text = _plain(block.removeprefix(b"\n") if was_return else block)
            was_return, more = block.endswith(b"\r"), count(text, b"\n")
            lines += more
            yield text, more
        if decoder is not None:
            decoder.decode(b"", final=True)
    except UnicodeError as error:
        lines += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
        raise LogitkitError(
            f"line {lines + 1:,} is not {quote(encoding)} text. Give the right encoding=, such as "
            '"cp1252", or save the file as UTF-8'
        ) from None


def _detect(evidence: bytes) -> str:
    import chardet

    verdict = chardet.detect(evidence, include_encodings=_ENCODINGS.split(), prefer_superset=True)
    if verdict["encoding"] is None:
        raise LogitkitError(
            "it is not text, nor a kind of file that logitkit knows. Save it as CSV or Excel or, "
            "if it is text, give encoding="
        )
    return verdict["encoding"]


def _unusual_cells(block: bytes) -> bytes:
    """Those that are not ASCII. Shown the digits as well, chardet takes Genève for Thai."""
    lines = islice((line for line in block.splitlines() if not line.isascii()), EVIDENCE_LINES)
    cells = dict.fromkeys(re.sub(rb"[;\t\0]", b",", b",".join(lines)).split(b","))
    return b" %b " % b" ".join(cell for cell in cells if not cell.isascii())


def _last_row_end(text: bytes) -> int:
    """The last end of a line that is outside quotes."""
    end = last = text.rfind(b"\n") + 1
    if b'"' not in text:
        return last
    backwards = text[: -2 * LONGEST_FIELD : -1]
    while last - end < LONGEST_FIELD:
        closing = _CLOSING_BACKWARDS.search(backwards, len(text) - end)
        outside = len(text) - closing.start() if closing else 0
        quotes = count(text[outside:end], b'"')
        while quotes % 2 and end >= outside:
            start = text.rfind(b"\n", 0, text.rfind(b'"', 0, end)) + 1
            quotes, end = quotes - text.count(b'"', start, end), start
        if end >= outside and last - end < LONGEST_FIELD:
            return end
    return last


def _plain(text: bytes) -> bytes:
    """With line feeds alone, and without the NUL that pads fixed-width exports."""
    if b"\r" in text:
        # Deleting one byte is far quicker than replacing two.
        codes = np.frombuffer(text + b" ", np.uint8)
        is_paired = not ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any()
        text = text.replace(b"\r", b"") if is_paired else re.sub(rb"\r\n?", b"\n", text)
    return text.replace(b"\0", b"") if b"\0" in text else text
