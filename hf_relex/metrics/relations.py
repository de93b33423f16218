"""Scores for relation classification, as the official scorer of SemEval-2010 Task 8 defines them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from hf_relex.metrics.counts import Counts, check_same_length, ratio, summarize
from hf_relex.models.relation_labels import NEGATIVE_LABEL, parse_label


def score_semeval(
    predictions: Sequence[str | None],
    references: Sequence[str],
    negative_label: str = NEGATIVE_LABEL,
    count_absent_predicates: bool = False,
) -> dict[str, Any]:
    """Score labels such as `Cause-Effect(e2,e1)`; `macro_f1` is the official score. Scores are fractions from 0 to 1.

    The direction must match, the negative class counts only towards accuracy, and `None` is a miss. The official
    scorer leaves predicates that no reference has out of micro precision; `count_absent_predicates` counts them.
    """
    check_same_length(predictions, references)
    per_predicate: dict[str, Counts] = defaultdict(Counts)
    matches = 0
    for prediction, reference in zip(predictions, references, strict=True):
        correct = prediction == reference
        matches += correct
        if reference != negative_label:
            per_predicate[_predicate(reference)].add(Counts(correct=correct, gold=1))
        if prediction is not None and prediction != negative_label:
            per_predicate[_predicate(prediction)].predicted += 1
    scored = {name: counts for name, counts in per_predicate.items() if counts.gold or count_absent_predicates}
    return {**summarize(scored), "accuracy": ratio(matches, len(references))}


def _predicate(label: str) -> str:
    parsed = parse_label(label)
    return parsed[0] if parsed else label
