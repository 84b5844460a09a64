"""The two tables of a paper, laid out as journals print them."""

import re
from collections.abc import Iterable, Mapping
from math import floor, isfinite, isnan, log10, nan
from pathlib import Path

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.options import Interval
from logitkit.base.words import join, label
from logitkit.data.source import INPUTS, NOTES
from logitkit.estimate.conditional import ConditionalModel
from logitkit.estimate.model import EventModel, Model
from logitkit.estimate.multilevel import NominalModel, OrdinalModel
from logitkit.present import numbers
from logitkit.present.document import Column, Document, Note, Section, Table, names_column, section
from logitkit.present.sections import reading, undetermined
from logitkit.stats.paper_table import ratio_table

LEVEL = "logitkit.level"
PRODUCTS = "logitkit.products"
LAYOUT = "logitkit.layout"
ALONE = "logitkit.alone"
CASES = "Cases/controls"
DESCRIPTION = "Characteristics"
TESTS = ("smd", "p")
# Beside the odds ratios, a page has room for the counts of so many levels.
MOST_COUNTS = 5

_Key = tuple[str, str, str]


def table(
    fit: Model,
    crude: bool = True,
    *,
    ci: Interval | None = None,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """A paper's table of odds ratios, by variable and level. `lk.paper` lays it out.

    It has `events` and `n`, the model's `odds_ratio lower upper p`, and with `crude` the same
    from each variable alone, on the same rows and with the same options. A reference level has
    an odds ratio of 1 and no limits. A curve has only the p of its term. Where an odds ratio
    holds only at some value of another variable, the column `note` says so.

    An ordinal fit counts each level, as `n_LEVEL`. A nominal fit has the table for each `outcome`
    against the base, and a nonproportional fit for each `threshold`, first in the index.

    >>> import logitkit as lk
    >>> fit = lk.logistic("vote ~ ideology + age", lk.example(), event="Dole")
    >>> table(fit, units={"age": 10})[["crude_odds_ratio", "odds_ratio"]].round(2)
                     crude_odds_ratio  odds_ratio
    variable level
    ideology per 1               3.27        3.27
    age      per 10              1.07        1.00
    """
    readings = {term.name: reading(fit, term) for term in fit.spec.terms}
    curves = [name for name, (is_ratio, _) in readings.items() if not is_ratio]
    units = {} if units is None else units
    result = ratio_table(fit, curves, crude=bool(crude), ci=ci, units=units, level=level)
    remarks = {name: text.removeprefix(f"{name}: ") for name, (_, text) in readings.items()}
    if isinstance(fit, ConditionalModel):
        fixed = (t.name for t in fit.spec.terms if fit.is_matched_on(t))
        remarks |= dict.fromkeys(fixed, "Constant within sets: the matching adjusts for it.")
    if any(remarks.values()):
        result["note"] = [remarks[name] for name in result.index.get_level_values("variable")]
    is_joint = bool(curves) and result.index.nlevels > 2
    notes = _method_notes(fit, bool(crude), ci or fit.default_interval, is_joint)
    result.attrs = {LEVEL: level, NOTES: notes, INPUTS: tuple(map(str, fit.inputs))}
    result.attrs |= {LAYOUT: _layout(fit), ALONE: len(fit.spec.terms) == 1}
    result.attrs[PRODUCTS] = {
        term.name: [predictor.name for predictor in term.predictors]
        for term in fit.spec.terms
        if len(term.predictors) > 1
    }
    return result


def _layout(fit: Model) -> dict[str, str]:
    """How the counts are headed, and an equation's caption after its name."""
    if isinstance(fit, NominalModel):
        return {"counts": "Events/base", "caption": f" against {label(fit.base)}"}
    if isinstance(fit, OrdinalModel):
        return {"counts": "Above/n", "caption": " threshold"}
    return {"counts": CASES if fit.strata else "Events/n"}


def _modelled(fit: Model) -> str:
    response = fit.spec.response
    if isinstance(fit, NominalModel):
        return f"each level of {response.name} (the events) against {label(fit.base)} (the base)"
    if not isinstance(fit, EventModel):
        return f"a higher rather than a lower level of {response.name}"
    event = f"{response.name} = {label(fit.event)}" if response.levels else response.name
    return f"{event} within each {fit.strata}" if fit.strata else event


def _method_notes(fit: Model, crude: bool, ci: Interval, is_joint: bool) -> tuple[str, ...]:
    limits = "Wald" if ci == "wald" else "profile-likelihood"
    response = fit.spec.response
    how = [f"{limits} limits", *["Firth's penalty"] * (fit.options.method != "ml")]
    how += [f"standard errors {fit.covariance_method}"] * bool(fit.covariance_method)
    is_ordinal = isinstance(fit, OrdinalModel) and not fit.nonproportional
    counts_levels = is_ordinal and len(response.levels) <= MOST_COUNTS
    sides = "Crude: each variable alone, on the same rows. " * crude
    notes = (
        f"Odds of {_modelled(fit)}, with {join(how)}.",
        f"{sides}Adjusted: for every other term shown." * (len(fit.spec.terms) > 1),
        f"Counts are of {response.name} = {'/'.join(map(label, response.levels))}." * counts_levels,
        "A joint test is of all equations at once." * is_joint,
        undetermined(fit),
        "Counts are unweighted." * fit.is_weighted,
        "Separation leaves some odds ratios at 0, +inf or undetermined." * bool(fit.solution.limit),
    )
    return tuple(filter(None, notes))


def paper(*tables: pd.DataFrame) -> Document:
    """Tables from `lk.describe` and `fit.table`, laid out to print, or to `.save(path)` as
    .docx, .html, .md or .tex."""
    sections = []
    for frame in tables:
        names = list(frame.index.names) if isinstance(frame, pd.DataFrame) else []
        if names == ["variable", "level", "statistic"]:
            sections.append(description_section(frame))
        elif names[-2:] == ["variable", "level"] and LEVEL in frame.attrs:
            sections.append(ratio_section(frame))
        else:
            raise LogitkitError(
                f"paper cannot lay out this {type(frame).__name__}. Give it what lk.describe(data) "
                "or fit.table() returns."
            )
    inputs = tuple(Path(path) for frame in tables for path in frame.attrs.get(INPUTS, ()))
    return Document("Tables", tuple(sections), inputs=inputs)


def ratio_section(frame: pd.DataFrame, title: str = "Odds ratios") -> Section:
    """`frame` is from `table`."""
    remarks = filter(None, map(_for_readers, frame.get("note", ())))
    marks = {text: f"[{j}]" for j, text in enumerate(dict.fromkeys(remarks), 1)}
    parts = {"": frame}
    if frame.index.nlevels > 2:
        after = frame.attrs[LAYOUT]["caption"]
        parts = {label(key) + after: frame.xs(key) for key in frame.index.unique(0)}
    tables = (Table(_ratio_columns(part, marks), caption) for caption, part in parts.items())
    notes = [*frame.attrs.get(NOTES, ()), *(f"{mark} {text}" for text, mark in marks.items())]
    return section(title, *tables, *map(Note, notes))


def _ratio_columns(frame: pd.DataFrame, marks: Mapping[str, str]) -> tuple[Column, ...]:
    remarks = map(_for_readers, frame.get("note", [""] * len(frame)))
    names = (
        f"{_row_name(term, level, frame.attrs.get(PRODUCTS, {}))} {marks.get(text, '')}".rstrip()
        for (term, level), text in zip(frame.index, remarks, strict=True)
    )
    columns = [names_column(names, "Variable"), _count_column(frame)]
    # A model of one term adjusts for nothing.
    sides = {"": "OR"} if frame.attrs.get(ALONE) else {"crude_": "Crude OR", "": "Adjusted OR"}
    for prefix, name in sides.items():
        if f"{prefix}p" in frame:
            cells = map(_ratio, *(frame[prefix + key] for key in ("odds_ratio", "lower", "upper")))
            header = f"{name} ({numbers.confidence(frame.attrs[LEVEL])} CI)"
            columns += [Column(header, tuple(cells)), _p_column(frame[f"{prefix}p"])]
    return tuple(columns)


def _count_column(frame: pd.DataFrame) -> Column:
    header, counts = "n", [frame["n"]]
    if "events" in frame:
        header, others = frame.attrs[LAYOUT]["counts"], frame.get("base", frame["n"])
        counts = [frame["events"], others - frame["events"] if header == CASES else others]
    elif 0 < len(levels := frame.filter(regex="^n_").columns) <= MOST_COUNTS:
        header, counts = "Counts", [frame[name] for name in levels]
    rows = zip(*counts, strict=True)
    return Column(
        header, tuple("" if isnan(r[0]) else "/".join(map(numbers.count, r)) for r in rows)
    )


def _for_readers(note: str) -> str:
    """A paper's reader calls no method."""
    note = note.replace(": use contrast()", "")
    return f"This is {note}" if note.startswith(("only ", "a ratio ", "averaged ")) else note


def _row_name(term: str, level: str, products: Mapping[str, list[str]]) -> str:
    """As "sex: M", and "age × sex: M" for the coefficient age:sex[T.M]."""
    parts = products.get(term, [term])
    pattern = ":".join(rf"{re.escape(part)}(?:\[(?:[TS]\.)?(.*)\])?" for part in parts)
    if len(parts) > 1 and (match := re.fullmatch(pattern, level)):
        levels = zip(parts, match.groups(), strict=True)
        return " × ".join(part if own is None else f"{part}: {own}" for part, own in levels)
    return f"{' × '.join(parts)}: {level}"


def _ratio(value: float, lower: float, upper: float) -> str:
    if isnan(lower) and isnan(upper):
        return "1 (reference)" if value == 1 else "" if isnan(value) else numbers.number(value, 0)
    # Two decimals, or as many as it takes to tell the limits apart.
    gap = upper - lower
    decimals = min(max(2, 1 - floor(log10(2 * gap))), 9) if isfinite(gap) and gap > 0 else 2
    texts = (numbers.number(v, decimals + (0 < v < 0.1)) for v in (value, lower, upper))
    return "{} ({}, {})".format(*texts)


def is_description(part: Section) -> bool:
    return part.title == DESCRIPTION


def description_section(frame: pd.DataFrame, title: str = DESCRIPTION) -> Section:
    """`frame` is from `lk.describe`."""
    # A lone group is never tested, whatever it is called.
    tests = [name for name in TESTS if name in frame and frame.shape[1] > 2]
    groups = frame.drop(columns=tests)
    words = {"mean": "mean (SD)", "median": "median (IQR)", "missing": "missing"}
    shown = [
        key
        for key, is_zero in zip(frame.index, (groups == 0).all(axis=1), strict=True)
        if key[2] == "n" or (key[2] in words and not (key[2] == "missing" and is_zero))
    ]
    columns = [_stub((name, words.get(statistic, level)) for name, level, statistic in shown)]
    first = groups.iloc[:, 0].to_dict()
    for group, values in groups.to_dict().items():
        header = "Overall" if group == "overall" else f"{frame.columns.name} = {group}"
        columns.append(Column(header, tuple(_described(key, values, first) for key in shown)))
    notes = ["Levels show n (% of known values)."] * any(key[2] == "percent" for key in frame.index)
    if "smd" in tests:
        smds = ("" if isnan(value) else numbers.fixed(value) for value in frame["smd"][shown])
        columns.append(Column("SMD", tuple(smds)))
        notes.append("SMD: standardised mean difference.")
    if "p" in tests:
        columns.append(_p_column(frame["p"][shown]))
        notes.append(
            "p: Welch's test for means; for all of a variable's levels, Pearson's chi-square "
            "test, or Fisher's exact test (by Monte Carlo for large tables) where an expected "
            "count is below 5."
        )
    return section(title, Table(tuple(columns)), *map(Note, [*notes, *frame.attrs.get(NOTES, ())]))


def _described(key: _Key, values: Mapping[_Key, float], overall: Mapping[_Key, float]) -> str:
    name, level, statistic = key
    if statistic in ("n", "missing"):
        percent = values.get((name, level, "percent")) if statistic == "n" else None
        share = "" if percent is None else f" ({numbers.percent(percent / 100)})"
        return numbers.count(values[key]) + share
    # At least two digits of the standard deviation, in every group alike.
    sd = overall.get((name, "", "sd"), nan)
    decimals = max(1 - floor(log10(sd)), int(sd < 100)) if sd > 0 else 1
    parts = ("mean", "sd") if statistic == "mean" else ("median", "q1", "q3")
    found = [values.get((name, "", part), nan) for part in parts]
    centre, *spread = (
        numbers.fixed(value, 0 if statistic == "median" and value % 1 == 0 else decimals)
        for value in found
    )
    return f"{centre} ({', '.join(spread)})"


def _stub(keys: Iterable[tuple[str, str]]) -> Column:
    """Each row is named in full, since a wide table is split and only this column repeats."""
    return names_column((tuple(filter(None, key)) for key in keys), "Variable")


def _p_column(values: pd.Series) -> Column:
    return Column("p", tuple("" if isnan(p) else numbers.p_value(p) for p in values))
