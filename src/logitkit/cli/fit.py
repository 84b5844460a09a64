"""logitkit fit."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from logitkit.base.errors import LogitkitError
from logitkit.base.files import check_output
from logitkit.base.options import Interval, check_level
from logitkit.base.words import printable, quote
from logitkit.cli.model import BINARY, Modelling, accepted, pairs
from logitkit.cli.output import print_json
from logitkit.cli.reading import AS_FOUND, Reading
from logitkit.cli.refusals import with_flags
from logitkit.cli.topics import Topic, topic_sections, topic_values

if TYPE_CHECKING:
    from logitkit.present.document import Section


def fit(
    file: Path,
    formula: str,
    /,
    *,
    show: Annotated[tuple[Topic, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    ci: Interval | None = None,
    level: float = 0.95,
    units: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    json: bool = False,
    report: Path | None = None,
    save: Path | None = None,
    scheduler: str | None = None,
    modelling: Modelling = BINARY,
    reading: Reading = AS_FOUND,
) -> None:
    """Fit a model to a file.

    Args:
        file: A CSV, TSV, Excel, Parquet, SAS, SPSS or Stata file.
        formula: The response and the terms, as in "died ~ age + sex".
        show: More sections to print after the summary.
        ci: The kind of tests and limits. By default wald, but profile for Firth's method.
        level: The confidence level.
        units: The change that a number's odds ratio is for, as age=10. Repeat it for each.
        json: Print JSON instead of tables.
        report: Write a report to this .html, .docx, .md or .tex file.
        save: Save the model to this .json file, for `logitkit predict`.
        scheduler: Fit on the Dask cluster at this address, whose workers can open the file.
    """
    check_level(level)
    _check_outputs(file, report, save, modelling)
    options = {"ci": ci, "level": level, "units": _sizes(units)}
    with ExitStack() as stack:
        if scheduler is None:
            data = reading.open(file)
        else:
            from logitkit.api.cluster import on_cluster

            data = stack.enter_context(
                on_cluster(scheduler, file, reading.where, reading.options())
            )
        result = modelling.fit(formula, data)
        _put_out(result, f"--model {modelling.model}", options, show, json, report, save)


def _put_out(
    result: Any,
    context: str,
    options: dict[str, Any],
    show: tuple[Topic, ...],
    json: bool,
    report: Path | None,
    save: Path | None,
) -> None:
    if json:
        data = result.to_dict(**accepted(result.to_dict, options, f"{context} with --json"))
        print_json(data | (topic_values(result, show, options) if show else {}))
    else:
        from logitkit.present.render.terminal import show as display

        summary = result.summary(**accepted(result.summary, options, context))
        more = tuple(topic_sections(result, show, options)) if show else ()
        display(replace(summary, sections=tuple(map(_with_flags, summary.sections + more))))
    if save is not None:
        result.save(save)
        print(f"Saved the model to {printable(str(save))}", file=sys.stderr)
    if report is not None:
        result.report(report, **accepted(result.report, options, f"{context} with --report"))
        print(f"Wrote the report to {printable(str(report))}", file=sys.stderr)


def _with_flags(section: "Section") -> "Section":
    """A caution's remedies, as they are typed."""
    from logitkit.present.document import Note

    contents = (
        Note(with_flags(item.text), True) if isinstance(item, Note) and item.attention else item
        for item in section.contents
    )
    return replace(section, contents=tuple(contents))


def _check_outputs(file: Path, report: Path | None, save: Path | None, model: Modelling) -> None:
    """Before the fit, which may be long."""
    if report is not None:
        from logitkit.present.render.write import check_destination

        check_destination(report, [file])
    if save is not None:
        if model.model == "exact":
            raise LogitkitError("An exact fit cannot be saved. Leave --save out.")
        if check_output(save, [file]) == (report and check_output(report)):
            raise LogitkitError("--save and --report name the same file. Give each its own.")


def _sizes(units: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(size) for name, size in pairs("units", units).items()}
    except LogitkitError:
        raise
    except ValueError:
        raise LogitkitError(
            f"--units cannot be {quote(' '.join(units))}. Write it as age=10."
        ) from None
