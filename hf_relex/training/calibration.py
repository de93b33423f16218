"""Choosing the tagger's threshold on validation data."""

from collections.abc import Sequence

import numpy as np

from hf_relex.metrics.triples import scored_predictions
from hf_relex.models.configuration_spo import DEFAULT_THRESHOLD
from hf_relex.models.records import Triple

_THRESHOLDS = np.arange(2, 99) / 100
_SMOOTHING = 0.3  # in logits
_PULL_TO_DEFAULT = 1.0  # in triples: the ends of the scale must gain about this many over the middle


def best_threshold(predictions: Sequence[Sequence[Triple]], references: Sequence[Sequence[Triple]]) -> float:
    """The threshold around which micro F1 is highest. A lone peak is chance, so neighbours are averaged in."""
    scores, is_correct, gold_count = scored_predictions(predictions, references)
    if not any(is_correct):
        return DEFAULT_THRESHOLD

    kept = np.array(scores) >= _THRESHOLDS[:, None]  # (thresholds, triples)
    f1 = 2 * kept[:, is_correct].sum(1) / (kept.sum(1) + gold_count)
    logits = np.log(_THRESHOLDS / (1 - _THRESHOLDS))
    weights = np.exp(-0.5 * ((logits[:, None] - logits) / _SMOOTHING) ** 2)
    pull = _PULL_TO_DEFAULT / gold_count * (2 * (_THRESHOLDS - DEFAULT_THRESHOLD)) ** 2
    return float(_THRESHOLDS[np.argmax(weights @ f1 / weights.sum(1) - pull)])
