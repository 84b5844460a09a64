"""The summary and the report of a contingency table."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from logitkit.base.files import PathLike
from logitkit.base.options import check_level
from logitkit.present.crosstab import findings, grids, suits
from logitkit.present.document import Document, Figure, Section
from logitkit.present.plots.mosaic import mosaic
from logitkit.present.report.extras import Extra, extra_sections
from logitkit.present.report.parts import part, write_report
from logitkit.tables.fisher import check_seed
from logitkit.tables.table import Contingency

TITLE = "Contingency table"


def summary(
    table: Contingency,
    *,
    event: object = None,
    exposed: object = None,
    paired: bool | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Document:
    """The counts and the analyses that suit them. Fisher's test leads where counts are small.

    Args:
        event: The outcome level whose risk or trend is shown. By default 1, true or yes, or else
            the first.
        exposed: The row of a 2x2 table that is compared with the other, with the same default.
        paired: Whether rows and columns rate the same things, which adds kappa and the test of
            symmetry. By default, they do if they share three or more levels by name.
        level: The confidence level.
        seed: For Fisher's test, where it takes Monte Carlo.
    """
    sections = _sections(table, event, exposed, paired, level, seed, in_full=False)
    return Document(f"{TITLE}: {_variables(table)}", tuple(sections), inputs=table.inputs)


def report(
    table: Contingency,
    path: PathLike,
    *,
    include: Extra | Iterable[Extra] = (),
    event: object = None,
    exposed: object = None,
    paired: bool | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Path:
    """Write the summary, with the mosaic and all measures, as .html, .docx, .md or .tex.

    `include` adds other results, such as a fit or a stratum's own table.
    """

    def sections() -> list[Section]:
        own = _sections(table, event, exposed, paired, level, seed, in_full=True)
        return own + extra_sections(include)

    return write_report(path, TITLE, sections, subtitle=_variables(table), inputs=table.inputs)


def _variables(table: Contingency) -> str:
    return f"{table.row.name} by {table.col.name}"


def _sections(
    table: Contingency,
    event: object,
    exposed: object,
    paired: bool | None,
    level: float,
    seed: int,
    *,
    in_full: bool,
) -> list[Section]:
    check_level(level)
    check_seed(seed)
    turned = suits.compared(table, event, exposed)
    pooled = "" if table.strata is None else f", pooled over {table.strata.name}"
    parts = [grids.overview(table), grids.count_section(table, f"Counts{pooled}")]
    if in_full:
        caption = f"{_variables(table)}, shaded by adjusted residuals."
        parts.append(part("Mosaic", Figure(partial(mosaic, table), caption)))
        parts.append(grids.strata_count_section(table))
    if table.strata is not None and suits.is_testable(table):
        adjusted = partial(findings.within_strata, table, turned, level)
        parts.append(part(f"Adjusted for {table.strata.name}", adjusted))
    tests = partial(findings.independence, table, level, seed)
    parts.append(part(f"Tests of independence{pooled}", tests))
    if turned is not None:
        parts.append(part(f"Risks{pooled}", partial(findings.risk_comparison, turned, level)))
    elif suits.has_trend(table, event):
        parts.append(part(f"Trend{pooled}", findings.trend_test(table, event)))
    if suits.is_paired(table, paired):
        parts.append(part(f"Agreement{pooled}", partial(findings.agreement, table, level)))
    if suits.is_testable(table):
        measures = findings.association(table, level, in_full=in_full)
        parts.append(part(f"Strength of association{pooled}", measures))
    if in_full:
        parts.append(grids.expected_section(table, f"Cells{pooled}"))
    return [section for section in parts if section.contents]
