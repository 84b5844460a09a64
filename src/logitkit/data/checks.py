"""What is refused in a column, whatever it came from."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Mask, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import Level, in_formula, label, plural, quote, quotes
from logitkit.data.cells import as_number, is_number, plain_width
from logitkit.data.columns import clean_text, tidy
from logitkit.rows.frame import Column, Factor

NEGATIVE_POSITIVE = (("0", "1"), ("false", "true"), ("no", "yes"))
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# With this share of a level a row, and at least so many levels, a column is an identifier.
IDENTIFIER_SHARE, IDENTIFIER_LEVELS = 0.75, 8
# A few texts such as "0.5" may name doses; more are measurements that were never converted.
MOST_FRACTIONS = 12
_UNITS = frozenset("%$€£¥")


def check_finite(name: str, values: Array, index: pd.Index) -> None:
    if values.dtype.kind == "f" and np.isinf(values).any():
        first = tuple(np.argwhere(np.isinf(values))[0])
        raise LogitkitError(
            f"{quote(name)} is {values[first]} in {row_name(index, first[0])}. Correct the value, "
            "or make it missing to leave the row out."
        )


def numbers(name: str, column: Column) -> Vector:
    """The column as floats, with false and true as 0 and 1."""
    if not isinstance(column, Factor):
        return column.astype(float, copy=False)
    if text := [level for level in column.levels if isinstance(level, str)]:
        _check_marks(name, text, "")
        stray = next((level for level in text if not is_number(level)), text[0])
        raise LogitkitError(
            f"Column {quote(name)} must hold numbers, but it holds the text {quote(stray)}. "
            "Correct that value, convert the column or, for a file, name it in missing=."
        )
    return np.array([*column.levels, np.nan], dtype=float)[column.codes]


def amounts(name: str, column: Column, role: str, index: pd.Index, *, whole: bool) -> Vector:
    """A column of counts or of weights."""
    values = numbers(name, column)
    bad: Mask = values < 0
    if whole:
        bad |= np.floor(values) < values
    if bad.any():
        row = int(bad.argmax())
        kind = "whole numbers" if whole else "numbers"
        advice = " For sampling weights, use weights=." * (role == "freq" and bool(values[row] > 0))
        raise LogitkitError(
            f"Column {quote(name)} is {label(values[row])} in {row_name(index, row)}, but {role} "
            f"must be {kind}, 0 or more. Correct the value.{advice}"
        )
    return values


def row_name(index: pd.Index, position: int) -> str:
    return f"row {quote(index[position : position + 1].tolist()[0])}"


def checked_levels(name: str, factor: Factor, n: float) -> Factor:
    """The levels in use, unless the text looks like a mistake. Its rows stand for n."""
    every, factor = factor.levels, factor.without_unused()
    if factor.declared or factor.is_boolean:
        return factor
    force = f"If each value really is a level, write C({in_formula(name)})."
    levels = [str(level) for level in factor.levels]
    _check_marks(name, levels, f" {force}")
    numeric = np.array([is_number(level) for level in levels])
    if numeric.any() and (
        numeric.mean() > 0.75 or 2 * factor.counts()[numeric].sum() > factor.counts().sum()
    ):
        # A stray in a row that is left out has still made text of the numbers.
        suspects = map(str, every) if numeric.all() else levels
        if stray := [level for level in suspects if not is_number(level)]:
            raise LogitkitError(
                f"Column {quote(name)} is mostly numbers but also holds {quotes(stray)}. Correct "
                "such values or, to leave their rows out, make them empty or name them in "
                f"missing= when reading the file. {force}"
            )
    if len(levels) >= max(IDENTIFIER_SHARE * n, IDENTIFIER_LEVELS):
        raise LogitkitError(
            f"Column {quote(name)} has {len(levels):,} different texts, such as "
            f"{quote(levels[0])}, in {plural(n, 'row')}. If it is an identifier, leave it out; "
            f"if it holds numbers or dates, convert it. {force}"
        )
    return _one_spelling(name, factor, force)


def _check_marks(name: str, texts: Sequence[str], force: str) -> None:
    """Refuse numbers that have stayed text because their decimal mark is in doubt."""
    marked = [text for text in texts if "," in text or "." in text]
    if not all(map(is_number, texts)):
        return
    by_unit = {text.strip("0123456789+-.,() "): text for text in texts if as_number(text) != 0}
    if len(by_unit) > 1 and _UNITS.intersection(by_unit):
        raise LogitkitError(
            f"Column {quote(name)} holds numbers as text in different units, such as "
            f"{quotes([*by_unit.values()][:2])}. Write them all one way.{force}"
        )
    if not marked:
        return
    commas = [text for text in marked if "," in text]
    may_be_thousands = all(as_number(text, ",") is not None for text in marked)
    if commas or may_be_thousands or len(marked) > MOST_FRACTIONS:
        raise LogitkitError(
            f"Column {quote(name)} holds numbers as text, such as {quote((commas or marked)[0])}. "
            'Write them all one way, and convert the column or read its file with decimal="." or '
            f'decimal=",".{force}'
        )


def _one_spelling(name: str, factor: Factor, force: str) -> Factor:
    spellings = defaultdict(list)
    for level in map(str, factor.levels):
        spellings[_spelling(level)].append(level)
    if len(spellings) == len(factor.levels):
        return factor
    for same in spellings.values():
        if len(same) > 1 and not all(map(is_yes_or_no, same)):
            is_case = len({level.casefold() for level in same}) == 1
            how = "letter case" if is_case else "a full stop or the width of their letters"
            raise LogitkitError(
                f"Column {quote(name)} holds {quotes(same)}, which differ only in {how}. "
                f"Spell them one way. {force}"
            )
    merged = [str(v).casefold() if is_yes_or_no(v) else v for v in factor.levels]
    return tidy(factor.codes, merged, sort=True)


def _spelling(level: str) -> str:
    return plain_width(level).casefold().removesuffix(".")


def is_yes_or_no(level: Level) -> bool:
    return any(label(level).casefold() in pair for pair in NEGATIVE_POSITIVE)


def positive_level(levels: tuple[Level, ...]) -> int | None:
    """The position of 1, true or yes in a pair of levels that needs no `event`."""
    words = tuple(label(level).casefold() for level in levels)
    for pair in NEGATIVE_POSITIVE:
        if tuple(sorted(words)) == pair:
            return words.index(pair[1])
    return None


def find_level(levels: tuple[Level, ...], value: object) -> int | None:
    """The position of a level that a user named, perhaps as text on a command line."""
    if pd.api.types.is_list_like(value):
        return None
    labels, text = [label(level) for level in levels], clean_text(label(value))
    if text in labels:
        return labels.index(text)
    for j, level in enumerate(levels):
        if isinstance(level, str) or isinstance(value, str):
            is_same = is_yes_or_no(level) and labels[j].casefold() == text.casefold()
            if is_same or (not isinstance(level, str) and _as_float(text) == level):
                return j
        elif level == value:
            return j
    # A file that holds only the level "01" is read as numbers.
    same = [j for j, v in enumerate(levels) if isinstance(v, str) and _as_float(v) == value]
    return same[0] if len(same) == 1 and not isinstance(value, bool | None) else None


def require_level(name: str, levels: tuple[Level, ...], value: object, option: str) -> int:
    position = find_level(levels, value)
    if position is None:
        raise LogitkitError(
            f"{option} is {quote(value)}, which {quote(name)} does not take in the rows used. "
            f"Choose {quotes(levels, 'or')}."
        )
    return position


def _as_float(text: str) -> float | None:
    return float(text) if NUMBER.fullmatch(text) and "," not in text else None
