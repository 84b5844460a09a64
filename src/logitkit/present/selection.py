"""What summaries and reports show of a selection."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from logitkit.base.files import PathLike
from logitkit.base.words import label, quotes
from logitkit.estimate.model import Model
from logitkit.present.document import (
    Column,
    Document,
    Figure,
    Format,
    Note,
    Section,
    Table,
    known,
    section,
    table,
)
from logitkit.present.export import plain
from logitkit.present.numbers import fixed, share
from logitkit.present.plots.building import plot_selection
from logitkit.present.sections import TEST_COLUMNS, TRIO_NAMES
from logitkit.stats.r2 import TRIO
from logitkit.stats.search import tests_for
from logitkit.stats.selection import Selected, caution

TESTS = {"score": "score", "wald": "Wald", "lr": "penalised likelihood-ratio"}


def selection_section(selection: Selected[Model]) -> Section:
    rule, path = selection.rule, selection.path
    names = [term.name for term in selection.candidates.spec.terms]
    facts = {
        "Method": _method(selection),
        "Always in": ", ".join(names[j] for j in rule.keep),
        "Chosen": ", ".join(selection.terms) or "no term",
        "Not chosen": ", ".join(name for name in names if name not in selection.terms),
    }
    columns: dict[str, tuple[str, Format]] = dict(TEST_COLUMNS)
    if rule.criterion != "p":
        columns = {"df": columns["df"], rule.criterion: (rule.criterion.upper(), fixed)}
    columns |= {name: (header, share) for name, header in TRIO_NAMES.items()}
    _, *numbers = table(path, columns).columns
    numbers = [
        replace(column, cells=("", *column.cells[1:])) if key in TEST_COLUMNS else column
        for key, column in zip(columns, numbers, strict=True)
    ]
    moves = Column("Step", tuple((path["action"] + " " + path["term"]).str.strip()), is_text=True)
    stand_ins = set(path["test"][1:]).difference(tests_for(selection.candidates))
    stand_in = Note("A term with an infinite estimate was tested by likelihood ratio.")
    return section(
        "Selection",
        known(facts),
        Table((moves, *numbers)),
        stand_in if stand_ins and rule.criterion == "p" else None,
        _rows_lost_to_candidates(selection.fit),
        Note(
            f"{caution(selection.candidates)} validate() corrects the R² by repeating the "
            "selection in each resample.",
            attention=True,
        ),
        Figure(partial(plot_selection, selection), "The path of the selection"),
    )


def _rows_lost_to_candidates(fit: Model) -> Note | None:
    formula = fit.spec.formula
    used = {*formula.variables, *formula.predictors, *fit.spec.roles.columns}
    used |= {formula.response.text, *formula.response.columns}
    if not (others := [name for name in fit.counts.gaps if name not in used]):
        return None
    return Note(
        f"Every step used the rows that are complete in all candidates, including "
        f"{quotes(others)}. A new fit of the chosen formula can use more rows, and so give other "
        "numbers."
    )


def _method(selection: Selected[Model]) -> str:
    rule = selection.rule
    if rule.criterion != "p":
        return f"{rule.direction}, by {rule.criterion.upper()}"
    enter, leave = (TESTS[test] for test in tests_for(selection.candidates))
    clauses = [f"enter at p ≤ {label(rule.enter)} ({enter} test)"] * (rule.direction != "backward")
    clauses += [f"leave at p > {label(rule.stay)} ({leave} test)"] * (rule.direction != "forward")
    return f"{rule.direction}; {', '.join(clauses)}"


def summary(selection: Selected[Any], *, level: float = 0.95) -> Document:
    """The steps with the trio at each, then the summary of the chosen model."""
    chosen: Document = selection.fit.summary(level=level)
    said = Note(caution(selection.candidates))
    first, *rest = chosen.sections
    first = Section(chosen.title, tuple(item for item in first.contents if item != said))
    title = f"Selection from {selection.candidates.spec.formula.text}"
    parts = (replace(selection_section(selection), title=""), first, *rest)
    return Document(title, parts, inputs=selection.fit.inputs)


def report(
    selection: Selected[Any], path: PathLike, *, include: Any = (), level: float = 0.95
) -> Path:
    """The chosen model's report, with the selection and any results in `include`."""
    return selection.fit.report(path, include=[selection_section(selection), include], level=level)


def to_dict(selection: Selected[Any], *, level: float = 0.95) -> dict[str, Any]:
    """The chosen fit's `to_dict`, with the search under "selection"."""
    names = [term.name for term in selection.candidates.spec.terms]
    start, *steps = selection.path.to_dict("records")
    search = vars(selection.rule) | {
        "keep": [names[j] for j in selection.rule.keep],
        "candidates": names,
        "terms": selection.terms,
        "start": {key: start[key] for key in ("k", "loglik", "aic", "bic", *TRIO)},
        "steps": steps,
    }
    return selection.fit.to_dict(level=level) | {"selection": plain(search)}
