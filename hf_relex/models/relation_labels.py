"""The syntax of a relation label: `Cause-Effect(e2,e1)` says that the second entity is the subject."""

from collections.abc import Iterable

NEGATIVE_LABEL = "Other"


def format_label(predicate: str, reverse: bool) -> str:
    """The label for a predicate whose subject is the second entity if `reverse`, else the first."""
    return predicate + ("(e2,e1)" if reverse else "(e1,e2)")


def directed_labels(predicates: Iterable[str]) -> list[str]:
    """Each predicate's label in both directions."""
    return [format_label(predicate, reverse) for predicate in predicates for reverse in (False, True)]


def parse_label(label: str) -> tuple[str, bool] | None:
    """The predicate and whether it is reversed; `None` for a label without a direction, such as the negative class."""
    for reverse in (False, True):
        predicate = label.removesuffix(format_label("", reverse))
        if predicate and predicate != label:
            return predicate, reverse
    return None
