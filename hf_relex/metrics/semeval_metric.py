"""The official score of SemEval-2010 Task 8 as an `evaluate` module."""

from collections.abc import Mapping
from typing import Any

import evaluate
from datasets import Features, Value

from hf_relex.metrics.base_metric import CheckedMetric
from hf_relex.metrics.relations import score_semeval
from hf_relex.models.errors import InputError

NO_ANSWER = ""  # `evaluate` refuses `None` at the start of a column of strings

INPUTS = """
Args:
    predictions: for each text, a label such as "Cause-Effect(e2,e1)", a mapping with "label", the pipeline's ranked
        list of those (its first counts), or `None` for no answer.
    references: the gold labels, as strings or mappings with "label".
    negative_label: the class that means no relation; "Other" by default.
    count_absent_predicates: let predicates that no reference has lower micro precision.
Returns:
    macro_f1 (the official score), precision, recall, f1, correct, predicted, gold, accuracy and per_predicate.
"""


class SemEvalMetric(CheckedMetric):
    """Macro-F1 over the relations in the key, with direction counted and the negative class left out."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The official macro-F1 of SemEval-2010 Task 8, with micro scores and accuracy.",
            citation="",
            inputs_description=INPUTS,
            features=Features({"predictions": Value("string"), "references": Value("string")}),
        )

    def _reference(self, item: Any, where: str) -> str:
        label = item.get("label") if isinstance(item, Mapping) else item
        if not isinstance(label, str) or not label:
            raise InputError(
                f'{where}: expected a label\'s name such as "Cause-Effect(e2,e1)", alone or under "label", '
                f"got {item!r:.80}"
            )
        return label

    def _prediction(self, item: Any, where: str) -> str:
        if isinstance(item, list | tuple):
            item = item[0] if item else None
        return NO_ANSWER if item is None else self._reference(item, where)

    def _compute(self, predictions: list[str], references: list[str], **options: Any) -> dict[str, Any]:
        return score_semeval([None if label == NO_ANSWER else label for label in predictions], references, **options)
