"""What the cells of a file's column mean: numbers as people write them, codes and labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from logitkit.base.arrays import Array
from logitkit.base.words import Level, join, label, quote, quotes
from logitkit.data.columns import BOOLEANS, UnusableColumn, as_factor, tidy
from logitkit.data.stored import Mark, Numbers, Reading, ReadOptions, Stored
from logitkit.rows.frame import Column, Factor

# These are missing among numbers; among words, each could be a level.
MISSING_AMONG_NUMBERS = frozenset({"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"})
_TRUTHS = ("false", "true")
_SHAPE = str.maketrans("23456789", "11111111")
LONGEST_NUMBER = 64
EXACT_DIGITS = 15


class MisreadColumn(UnusableColumn):
    """A piece of a stream shows that the pieces before it were read the wrong way."""

    @classmethod
    def holding(cls, name: str, start: str, stray: str) -> "MisreadColumn":
        return cls(
            f"Column {quote(name)} starts with {start} but later holds {quote(stray)}. Correct "
            "such values, or name them in missing=. If they are right, save the data as Parquet."
        )


def _number(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    digits = rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|(?i:inf(inity)?)"
    return re.compile(
        rf"(?P<sign>[-+]?)(?P<before>[$€£¥]?) ?(?P<late_sign>-?)(?P<digits>{digits})"
        r" ?(?P<after>[$€£¥%]?)",
        re.ASCII,
    )


_NUMBERS: dict[Mark, re.Pattern[str]] = {".": _number(".", ","), ",": _number(",", ".")}
# The commonest numbers need no closer look. No decimal comma can explain those with a point.
_POINTED = r"-?[0-9]{1,20}+\.(?:[0-9]{4,20}+|[0-9]{1,2}+)(?:e[-+]?[0-9]{1,2})?"
_ALL_PLAIN = re.compile(rf"(?:(?:{_POINTED}|-?[0-9]{{1,20}})\0)++")
_ALL_POINTED = re.compile(rf"(?:{_POINTED}\0|[^.,\0]*+\0|\.\0)++")
# Accounts write -1.5 as (1.5) or 1.5-.
_ACCOUNTING = re.compile(r"\(([^-]+)\)|([^-]+)-")
_TO_PYTHON = {
    ".": str.maketrans("", "", ", '’"),
    ",": str.maketrans(",", ".", ". '’"),
}


def _match(text: str, mark: Mark) -> re.Match[str] | None:
    if len(text) > LONGEST_NUMBER:
        return None
    if negative := _ACCOUNTING.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return _NUMBERS[mark].fullmatch(plain_width(text))


def plain_width(text: str) -> str:
    """Full-width letters and no-break spaces as plain ones; the ² of 10² stays."""
    return text if text.isascii() else "".join(map(_narrow, text))


def _narrow(character: str) -> str:
    if unicodedata.decomposition(character).startswith(("<wide>", "<noBreak>")):
        return unicodedata.normalize("NFKC", character)
    return "-" if character == "−" else character


def _value(match: re.Match[str], mark: Mark) -> float:
    size = float(match["digits"].translate(_TO_PYTHON[mark]))
    return -size if "-" in (match["sign"], match["late_sign"]) else size


def is_number(text: str) -> bool:
    if text[:1].isalpha() and text[0] not in "iIｉＩ":  # the quick way out, unless it is Inf
        return False
    return _match(text, ".") is not None or _match(text, ",") is not None


def count_numbers(texts: Sequence[str]) -> int:
    if _ALL_PLAIN.fullmatch("\0".join(texts) + "\0"):
        return len(texts)
    return sum(texts.count(text) for text in set(texts) if is_number(text))


def as_number(text: str, mark: Mark = ".") -> float | None:
    match = _match(text, mark)
    return None if match is None else _value(match, mark)


def decimal_mark(columns: Iterable[Sequence[str]]) -> Mark | None:
    """The mark that most columns of numbers must be using; `1,234` shows neither."""
    votes: Counter[Mark] = Counter()
    for cells in columns:
        text = "\0".join(cells) + "\0"
        if "," not in text and text.count(".") == cells.count("."):
            continue
        if _ALL_POINTED.fullmatch(text):
            votes["."] += 1
            continue
        marked = {cell for cell in cells if "." in cell or "," in cell} - {"."}
        fits = {mark: sum(_match(cell, mark) is not None for cell in marked) for mark in _NUMBERS}
        best = max(fits, key=fits.__getitem__)
        if fits["."] != fits[","] and 2 * fits[best] > len(marked):
            votes[best] += 1
    return None if not votes else "," if votes[","] > votes["."] else "."


def interpret(
    position: int, column: Column, stored: Stored, options: ReadOptions
) -> tuple[Column, list[str]]:
    """The column as its author meant it, and sentences on what that took."""
    name = stored.names[position]
    codes, mark = options.missing_in(name), stored.decimal or "."
    notes: list[str] = []
    if isinstance(column, Factor):
        column = _without(column, codes if column.declared else (*codes, *stored.missing), mark)
    if settled := (stored.readings or {}).get(position):
        _check_kind(name, column, settled)
    if not stored.is_typed and isinstance(column, Factor) and not column.is_boolean:
        reading = settled or reading_of([*map(str, column.levels)], stored.decimal, options)
        column, notes = _from_text(name, column, reading, stored.decimal)
    if codes and not isinstance(column, Factor):
        column = _without(column, codes, mark)
    if labels := (stored.labels or {}).get(name):
        column, notes = _labelled(name, column, labels, codes)
    return column, notes


def _check_kind(name: str, column: Column, settled: Reading) -> None:
    if settled == "boolean":
        levels = map(label, as_factor(column).levels)
        if stray := next((level for level in levels if level.casefold() not in _TRUTHS), None):
            raise MisreadColumn.holding(name, "true and false", stray)
    elif settled != "text" and isinstance(column, Factor) and column.levels == BOOLEANS:
        raise MisreadColumn.holding(name, "plain numbers", label(column.levels[0]))


def _without(column: Column, codes: Collection[str], mark: Mark) -> Column:
    if isinstance(column, Factor):
        gone = np.array([label(level) in codes for level in column.levels], dtype=bool)
        levels = tuple(level for level, out in zip(column.levels, gone, strict=True) if not out)
        return column.recode(np.where(gone, -1, np.cumsum(~gone) - 1), levels)
    # A code given as the Python number -9.5 has a point, whatever the file has.
    values = [as_number(code) if "," not in code else as_number(code, mark) for code in codes]
    gone = np.isin(column, [value for value in values if value is not None])
    return np.where(gone, np.nan, column) if gone.any() else column


def shapes_of(cells: Iterable[str]) -> set[str]:
    """How a number is written does not depend on which digits it has, zeros aside."""
    return {cell.translate(_SHAPE) for cell in cells}


def reading_of(levels: Collection[str], usual: Mark | None, options: ReadOptions) -> Reading:
    """What a column with these distinct cells holds, in a file whose decimal mark is `usual`."""
    if levels and all(level.casefold() in _TRUTHS for level in levels):
        return "boolean"
    if levels and is_word(next(iter(levels))):
        return "text"
    texts = [shape for shape in shapes_of(levels) if not is_gap(shape)]
    if any(map(_is_identifier, texts)):
        return "text"
    is_accounts = any(map(_ACCOUNTING.fullmatch, texts))
    if is_accounts and not re.search("[.,$€£¥]", "".join(texts)):
        return "text"  # (1) and 2- may be levels
    if usual and (found := _read_all(texts, usual)):
        return Numbers(usual, found[1], is_accounts)
    readings = {m: found for m in _NUMBERS if (found := _read_all(texts, m)) is not None}
    chosen = options.decimal or _choose(readings, usual)
    if chosen is None or chosen not in readings:
        return "text"
    return Numbers(chosen, readings[chosen][1], is_accounts)


def _is_identifier(text: str) -> bool:
    return len(text) > EXACT_DIGITS and text.isdigit()


def is_gap(text: str) -> bool:
    return text.casefold() in MISSING_AMONG_NUMBERS


def is_word(text: str) -> bool:
    """Whether this cell alone makes its column text."""
    return not (is_gap(text) or text.casefold() in _TRUTHS or is_number(text))


def _from_text(
    name: str, factor: Factor, reading: Reading, usual: Mark | None
) -> tuple[Column, list[str]]:
    if reading == "text":
        return factor, []
    levels = [str(level) for level in factor.levels]
    if reading == "boolean":
        return factor.recode(np.array([v.casefold() == "true" for v in levels], int), BOOLEANS), []
    gaps = [level for level in levels if is_gap(level)]
    texts = [level for level in levels if level not in gaps]
    by_text = {text: _read_as(name, text, reading) for text in texts}
    notes = [f"In {quote(name)}, {quotes(gaps)} was taken as missing."] if gaps else []
    if example := _example(texts, reading.mark or ".", usual, reading.unit):
        notes.append(f"In {quote(name)}, {quote(example)} was read as {label(by_text[example])}.")
    return _numbers_of(factor, [by_text.get(level, np.nan) for level in levels]), notes


def _read_as(name: str, text: str, numbers: Numbers) -> float:
    mark = numbers.mark or "."
    is_code = _is_identifier(text) or (not numbers.is_accounts and _ACCOUNTING.fullmatch(text))
    if not is_code and (numbers.mark or "," not in text) and (match := _match(text, mark)):
        value = _value(match, mark)
        if not value or match["before"] + match["after"] == numbers.unit:
            return value
    raise MisreadColumn.holding(name, "plain numbers", text)


def distinct_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Each chunk of a stream has its own example of how a column was read: one is enough."""
    first: dict[str, str] = {}
    for note in notes:
        first.setdefault(re.sub(r', "[^"]*" was read as .*', "", note), note)
    return tuple(first.values())


def _choose(readings: Mapping[Mark, object], usual: Mark | None) -> Mark | None:
    """Among the marks under which a column is all numbers, `usual` not being one. None is text."""
    if "," not in readings or readings.get(".") == readings[","]:
        return "."
    # 1,234 could be either; and in a file of decimal points, 1,3 may list two answers.
    return None if "." in readings or usual == "." else ","


def _read_all(texts: Sequence[str], mark: Mark) -> tuple[list[float], str] | None:
    """The values and their currency or percent sign, if all are numbers and agree in it."""
    values, units = [], set()
    for text in texts:
        if (match := _match(text, mark)) is None:
            return None
        values.append(_value(match, mark))
        if values[-1] != 0:
            units.add(match["before"] + match["after"])
    return (values, "".join(units)) if len(units) < 2 else None


def _example(texts: Sequence[str], chosen: Mark, usual: Mark | None, unit: str) -> str | None:
    """A value whose reading the user should see."""
    signs = {",", "."} - {chosen} | set(unit) | ({chosen} - {usual or "."})
    return next((text for text in texts if signs.intersection(text)), None)


def _numbers_of(factor: Factor, values: Sequence[float]) -> Array:
    numbers = np.array([*values, np.nan])[factor.codes]
    is_whole = all(v.is_integer() and abs(v) < 2**53 for v in values)
    return numbers.astype(np.int64) if is_whole and factor.codes.min(initial=0) >= 0 else numbers


def _labelled(
    name: str, column: Column, labels: Mapping[Any, str], missing: Collection[str]
) -> tuple[Column, list[str]]:
    """A factor in the order of the codes, unless most values have no label."""
    if unwanted := [label(code) for code, text in labels.items() if text.strip() in missing]:
        column = _without(column, unwanted, ".")
    factor = as_factor(column).without_unused()
    known: dict[Level, str] = {v: labels[v].strip() for v in factor.levels if labels.get(v)}
    if 2 * len(known) <= len(factor.levels):
        shown = join(f"{label(code)} ({quote(text)})" for code, text in known.items())
        note = (
            f"Most values of {quote(name)} have no label, so it was read as it is stored, "
            f"including {shown}. Use missing= for a code that is no measurement."
        )
        return column, [note] if known else []
    texts = [known.get(code) or label(code) for code in factor.levels]
    uses = Counter(texts)
    levels = [
        text if uses[text] == 1 else f"{text} ({label(code)})"
        for code, text in zip(factor.levels, texts, strict=True)
    ]
    return tidy(factor.codes, levels, declared=True), []
