"""The outcome of selecting terms."""

from dataclasses import dataclass

from logitkit.present import selection as shown
from logitkit.present.plots.building import plot_selection
from logitkit.results.printed import Printed
from logitkit.stats import selection
from logitkit.stats.selection import Chosen, Selected


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Selected[Chosen], Printed):
    """What `lk.select` returns. Printing it shows its summary."""

    validate = selection.validate
    summary = shown.summary
    plot = plot_selection
    report = shown.report
    to_dict = shown.to_dict

    def __repr__(self) -> str:
        return f"<Selection: {self.fit.spec.formula.text!r}, n = {self.fit.n:,}>"
