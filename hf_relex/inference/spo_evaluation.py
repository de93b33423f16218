"""Scoring a tagger through its pipeline."""

from collections.abc import Callable, Sequence
from typing import Any

from tqdm.auto import tqdm

from hf_relex.metrics.triples import (
    calibration_error,
    has_offsets_and_types,
    score_strict,
    score_triples,
    scored_predictions,
)
from hf_relex.models.records import Record, Triple

LEAST_THRESHOLD = 0.02  # at which to predict, for the threshold to be chosen afterwards


def predict_triples(pipeline: Any, records: Sequence[Record], threshold: float | None = None) -> list[list[Triple]]:
    """Each record's triples, at every mention pair, which the strict score needs."""
    stream = pipeline((record["text"] for record in records), threshold=threshold, all_mentions=True)
    return list(tqdm(stream, "Scoring", len(records), leave=False, unit=" texts", disable=None))


def above_thresholds(predictions: Sequence[Sequence[Triple]], least: Callable[[str], float]) -> list[list[Triple]]:
    """`least` gives a predicate's threshold. A triple without a score stays."""
    return [
        [triple for triple in triples if (score := triple.get("score")) is None or score >= least(triple["predicate"])]
        for triples in predictions
    ]


def score_extraction(
    predictions: Sequence[Sequence[Triple]], records: Sequence[Record], case_sensitive: bool = False
) -> dict[str, Any]:
    """The scores by strings, and under `strict`, those by offsets and types if the records have both."""
    references = [record["triples"] for record in records]
    scores = score_triples(predictions, references, case_sensitive)
    confidences, is_correct, _ = scored_predictions(predictions, references, case_sensitive)
    if any(confidences) and all(0 <= score <= 1 for score in confidences):
        scores["calibration_error"] = calibration_error(confidences, is_correct)
    if has_offsets_and_types(references):
        scores["strict"] = score_strict(predictions, references, case_sensitive)
    return scores
