"""The plots of a conditional fit."""

from typing import TYPE_CHECKING, Any, Literal

from logitkit.estimate.conditional import ConditionalModel
from logitkit.present.plots import estimates
from logitkit.present.plots.kinds import Kinds, draw_kind
from logitkit.present.plots.trio import draw_trio
from logitkit.stats.within_sets import r2

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(
    fit: ConditionalModel,
    kind: Literal["forest", "profile", "r2"] = "forest",
    *args: Any,
    **options: Any,
) -> "Figure":
    """A matplotlib figure. The kinds take the options that they do for a binary fit."""
    return draw_kind(KINDS, fit, kind, args, options)


def _trio(fit: ConditionalModel) -> "Figure":
    return draw_trio(r2(fit), note="Within matched sets.")


KINDS: Kinds = {"forest": estimates.forest, "profile": estimates.profile, "r2": _trio}
