"""Write api.md from the signatures and docstrings: python docs/make_api.py"""

import inspect
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import logitkit as lk
from logitkit.present.document import Document
from logitkit.results.selection import Selection

PAGE = Path(__file__).with_name("api.md")

OPENING = """\
# API reference

`import logitkit as lk`. Each entry is the start of a docstring: `help(lk.logistic)` or
`help(fit.r2)` has the rest, with formulas, sources and examples. In a list of choices, the first is
the default, and arguments after `*` must be named. `python docs/make_api.py` writes this page.

A member is listed once, under all the results that share it. A selection also has `fit`, the chosen
model. A document is what `summary`, `interpret` and `lk.paper` return."""

RESULTS = {
    "binary": lk.BinaryFit,
    "ordinal": lk.OrdinalFit,
    "nominal": lk.NominalFit,
    "conditional": lk.ConditionalFit,
    "exact": lk.ExactFit,
    "least squares": lk.LeastSquaresFit,
    "evaluation": lk.Evaluation,
    "nominal evaluation": lk.LevelEvaluation,
    "ordinal evaluation": lk.OrdinalEvaluation,
    "crosstab": lk.Crosstab,
    "selection": Selection,
    "document": Document,
}

# What results/ binds is public. Of all that results inherit from the layers below, only these are.
INHERITED = {
    *("n", "n_events", "n_dropped", "event", "k", "levels", "thresholds", "base"),
    *("n_sets", "n_uninformative", "stratum", "terms", "steps", "save"),
}


def exported() -> Iterator[tuple[str, Any]]:
    """The package's names, then those that `lk.sklearn` defines."""
    for name in lk.__all__:
        yield f"lk.{name}", getattr(lk, name)
    for name, value in vars(lk.sklearn).items():
        if name[0] != "_" and getattr(value, "__module__", "") == lk.sklearn.__name__:
            yield f"lk.sklearn.{name}", value


def members(result: type) -> Iterator[tuple[str, Any]]:
    """A result's public methods and properties."""
    bound = [vars(c) for c in result.__mro__ if c.__module__.startswith("logitkit.results.")]
    for name, value in inspect.getmembers_static(result):
        is_public = name in INHERITED or (name[0] != "_" and any(name in c for c in bound))
        if is_public and (inspect.isfunction(value) or is_property(value)):
            yield name, value


def is_property(value: Any) -> bool:
    return isinstance(value, property | cached_property)


def spell(value: Any) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices(part)]


def signature(function: Any, is_method: bool) -> str:
    """The parameters without their types, each default followed by its other choices."""
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    bare = inspect.Signature([p.replace(annotation=p.empty, default=p.empty) for p in parameters])
    defaults = {
        p.name: "=" + "|".join(map(spell, dict.fromkeys([p.default, *choices(p.annotation)])))
        for p in parameters
        if p.default is not p.empty
    }
    return re.sub(r"\w+", lambda name: name[0] + defaults.get(name[0], ""), str(bare))


def entry(name: str, value: Any, is_method: bool = False) -> str:
    """A list item: the call, the docstring's first paragraph, and its arguments."""
    opening, *rest = inspect.cleandoc(value.__doc__ or "").split("\n\n")
    if inspect.isfunction(value) or name.startswith("lk.sklearn."):
        name += signature(value, is_method)
    lines = [f"- `{name}`: {' '.join(opening.split())}"]
    for paragraph in rest:
        if paragraph.startswith("Args:"):
            for argument in re.split(r"\n {4}(?=\S)", paragraph)[1:]:
                names, meaning = " ".join(argument.split()).split(": ", 1)
                lines.append(f"  - `{names}`: {meaning}")
    return "\n".join(lines)


def page() -> str:
    sections = defaultdict(list, {"Functions": [], "Classes": []})
    for name, value in exported():
        if name.startswith("lk.sklearn."):
            sections["scikit-learn"].append(entry(name, value))
        else:
            sections["Classes" if inspect.isclass(value) else "Functions"].append(
                entry(name, value)
            )

    owners = defaultdict(list)
    for kind, result in RESULTS.items():
        for name, value in members(result):
            owners[entry(name, value, is_method=True)].append(kind)
    order = list(RESULTS)
    for text in sorted(owners, key=lambda t: ([*map(order.index, owners[t]), len(order)], t)):
        sections["Members: " + ", ".join(owners[text])].append(text)

    parts = [f"## {title}\n\n" + "\n".join(entries) for title, entries in sections.items()]
    return "\n\n".join([OPENING, *parts]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
