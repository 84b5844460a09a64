"""What `logitkit fit --show` can add to the summary."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, get_args

from logitkit.base.errors import LogitkitError

if TYPE_CHECKING:
    from logitkit.present.document import Section

Topic = Literal[
    "r2",
    "table",
    "type3",
    "marginal_effects",
    "standardized",
    "goodness_of_fit",
    "linearity",
    "interactions",
    "collinearity",
    "association",
    "classification",
    "calibration",
    "influence",
    "confusion_matrix",
    "proportional_odds_test",
    "all",
]


def chosen(fit: Any, topics: tuple[Topic, ...]) -> list[str]:
    """Each topic is named for a method, which the fit must have."""
    if "all" in topics:
        return [topic for topic in get_args(Topic) if hasattr(fit, topic)]
    for topic in topics:
        if not hasattr(fit, topic):
            raise LogitkitError(f"--show {topic} does not apply to this model. Leave it out.")
    return list(dict.fromkeys(topics))


def topic_sections(
    fit: Any, topics: tuple[Topic, ...], options: dict[str, Any]
) -> Iterator["Section"]:
    from logitkit.estimate.conditional import ConditionalModel
    from logitkit.estimate.multilevel import MultilevelModel, OrdinalModel
    from logitkit.present import diagnostics, inference, paper
    from logitkit.present.conditional import summary as conditional
    from logitkit.present.document import left_out, section
    from logitkit.present.multilevel import checks

    level = options["level"]
    builders: dict[str, Callable[[], Section]] = {
        "r2": lambda: inference.r2_section(fit.r2()),
        "table": lambda: paper.ratio_section(fit.table(**options), "Crude and adjusted"),
        "type3": lambda: inference.type3_section(fit),
        "marginal_effects": lambda: inference.marginal_effect_section(fit, level=level),
        "standardized": lambda: inference.standardized_section(fit),
        "goodness_of_fit": lambda: diagnostics.goodness_section(fit),
        "linearity": lambda: diagnostics.linearity_section(fit),
        "interactions": lambda: diagnostics.interaction_section(fit),
        "collinearity": lambda: diagnostics.collinearity_section(fit),
        "association": lambda: diagnostics.association_section(fit, level=level),
        "classification": lambda: diagnostics.classification_section(fit),
        "calibration": lambda: diagnostics.calibration_section(fit, level=level),
        "influence": lambda: diagnostics.influence_section(fit),
        "confusion_matrix": lambda: checks.confusion_section(fit),
    }
    if isinstance(fit, MultilevelModel):
        builders["goodness_of_fit"] = lambda: checks.goodness_section(fit)
    if isinstance(fit, OrdinalModel):
        builders["association"] = lambda: checks.association_section(fit)
        builders["proportional_odds_test"] = lambda: checks.check_slopes(fit, level).section
    if isinstance(fit, ConditionalModel):
        builders["association"] = lambda: conditional.association_section(fit)
    for topic in chosen(fit, topics):
        try:
            yield builders[topic]()
        except LogitkitError as refusal:
            if "all" not in topics:
                raise
            yield section(topic.replace("_", " ").capitalize(), left_out("", refusal))


def topic_values(fit: Any, topics: tuple[Topic, ...], options: dict[str, Any]) -> dict[str, Any]:
    """The same for JSON. Of influence, which has a row for each row, only the largest sizes."""
    from logitkit.present.export import plain
    from logitkit.present.inference import best_test

    special: dict[str, Callable[[], Any]] = {
        "type3": lambda: fit.type3(best_test(fit)).assign(test=best_test(fit)),
        "linearity": lambda: fit.linearity(test=best_test(fit)),
        "interactions": lambda: fit.interactions(test=best_test(fit)),
        "table": lambda: fit.table(**options),
        "marginal_effects": lambda: fit.marginal_effects(level=options["level"]),
        "influence": lambda: fit.influence().loc[:, "pearson":].abs().max(),
    }
    values = {}
    for topic in chosen(fit, topics):
        try:
            values[topic] = plain(special.get(topic, getattr(fit, topic))())
        except LogitkitError as refusal:
            if "all" not in topics:
                raise
            values[topic] = {"refused": str(refusal)}
    return values
