"""The triple scores as an `evaluate` module."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import evaluate
from datasets import Features, List, Value

from hf_relex.metrics.base_metric import CheckedMetric, as_list
from hf_relex.metrics.triples import STRICT_FIELDS, score_strict, score_triples
from hf_relex.models.errors import InputError

REQUIRED_FIELDS = ("subject", "predicate", "object")
FIELDS = (*REQUIRED_FIELDS, *STRICT_FIELDS)
OFFSET_FIELDS = tuple(field for field in FIELDS if field.endswith(("_start", "_end")))

INPUTS = """
Args:
    predictions: for each text, its triples (or a record that holds them under "triples"). A triple is a mapping with
        "subject", "predicate" and "object", or a `[subject, predicate, object]` array.
    references: the gold triples, in the same form.
    case_sensitive: compare strings exactly, instead of ignoring letter case and outer spaces.
    strict: compare offsets and types, over every mention pair.
Returns:
    precision, recall, f1, correct, predicted, gold, macro_f1, per_predicate, by_overlap and by_triple_count.
"""


class TripleMetric(CheckedMetric):
    """Precision, recall and F1 of extracted triples."""

    def _info(self) -> evaluate.MetricInfo:
        triples = List({field: Value("int64" if field in OFFSET_FIELDS else "string") for field in FIELDS})
        return evaluate.MetricInfo(
            description="Precision, recall and F1 of extracted (subject, predicate, object) triples.",
            citation="",
            inputs_description=INPUTS,
            features=Features({"predictions": triples, "references": triples}),
        )

    def _reference(self, item: Any, where: str) -> list[dict[str, Any]]:
        if isinstance(item, Mapping) and "triples" in item:
            item = item["triples"]
        return [_stored_triple(triple, f"{where}[{index}]") for index, triple in enumerate(as_list(item, where))]

    def _compute(
        self, predictions: list[Any], references: list[Any], case_sensitive: bool = False, strict: bool = False
    ) -> dict[str, Any]:
        return (score_strict if strict else score_triples)(predictions, references, case_sensitive)


def _stored_triple(triple: Any, where: str) -> dict[str, Any]:
    if isinstance(triple, list | tuple) and len(triple) == len(REQUIRED_FIELDS):
        triple = dict(zip(REQUIRED_FIELDS, triple, strict=True))
    if not isinstance(triple, Mapping):
        raise InputError(
            f"{where}: a triple is a mapping or [subject, predicate, object], got {triple!r:.80}; "
            "give one list of triples for each text"
        )
    stored = {field: triple.get(field) for field in FIELDS}
    for field, value in stored.items():
        if value is None:
            if field in REQUIRED_FIELDS:
                found = ", ".join(str(key) for key in triple if triple[key] is not None)
                raise InputError(f'{where}: a triple has no "{field}" (found: {found or "nothing"})')
        elif field in OFFSET_FIELDS:
            # pandas turns an integer column with gaps into floats, so 3.0 is an offset too.
            if not isinstance(value, Real) or value % 1 != 0:
                raise InputError(f'{where}: "{field}" must be a whole number, got {value!r:.80}')
        elif not isinstance(value, str):
            raise InputError(f'{where}: "{field}" must be a string, got {value!r:.80}')
    return stored
