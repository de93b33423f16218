"""Fitting the tagger's scores to validation data, so that a score is the chance that its triple is right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hf_relex.inference.spo_evaluation import LEAST_THRESHOLD
from hf_relex.metrics.triples import scored_predictions
from hf_relex.models.configuration_spo import DEFAULT_THRESHOLD
from hf_relex.models.records import Triple

# A trained tagger is too sure of itself. This prior weighs as much as a few dozen triples.
_PRIOR, _PRIOR_PRECISION = np.array([0.6, 0.0]), np.diag([8.0, 2.0])
_LEAST_SLOPE = 0.1
_NEWTON_STEPS = 25
_CURVE_THRESHOLDS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class Scaling:
    """A line through the logits (Platt, 1999), which keeps the order of scores."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, scores: np.ndarray | Sequence[float] | float) -> np.ndarray:
        return _sigmoid(self.slope * _logit(scores) + self.shift)

    def inverse(self) -> Scaling:
        return Scaling(1 / self.slope, -self.shift / self.slope)

    def of_triples(self, triples: Sequence[Triple]) -> list[Triple]:
        scores = self([triple["score"] or 0.0 for triple in triples]).tolist()
        return [{**triple, "score": score} for triple, score in zip(triples, scores, strict=True)]


@dataclass(frozen=True)
class Calibration:
    scaling: Scaling
    threshold: float
    precisions: list[float] | None  # at evenly spaced thresholds from 0 to 1


def calibrate(predictions: Sequence[Sequence[Triple]], references: Sequence[Sequence[Triple]]) -> Calibration:
    """From unscaled scores. Threshold and precisions rest on the scaled scores, which vary less than counts of hits."""
    scores, is_correct, gold_count = scored_predictions(predictions, references)
    if not any(is_correct):
        return Calibration(Scaling(), DEFAULT_THRESHOLD, None)
    scaling = _fit_scaling(_logit(scores), np.array(is_correct))
    chances = np.sort(scaling(scores))[::-1]
    # A triple raises F1 if its chance is over half of that F1 (Lipton et al., 2014).
    half_f1 = (chances.cumsum() / (np.arange(len(chances)) + 1 + gold_count)).max()
    least_seen = scaling(LEAST_THRESHOLD)  # of the triples below it, nothing is known
    precisions = [
        0 if least < least_seen else chances[chances >= least].mean() if chances[0] >= least else least
        for least in _CURVE_THRESHOLDS
    ]
    return Calibration(scaling, math.ceil(100 * max(half_f1, least_seen)) / 100, np.round(precisions, 3).tolist())


def _fit_scaling(logits: np.ndarray, is_correct: np.ndarray) -> Scaling:
    """Logistic regression, by Newton's method."""
    inputs, line = np.stack([logits, np.ones_like(logits)], 1), np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        chances = _sigmoid(inputs @ line)
        gradient = inputs.T @ (chances - is_correct) + _PRIOR_PRECISION @ (line - _PRIOR)
        line -= np.linalg.solve(inputs.T * (chances * (1 - chances)) @ inputs + _PRIOR_PRECISION, gradient)
    return Scaling(round(max(float(line[0]), _LEAST_SLOPE), 3), round(float(line[1]), 3))


def _logit(scores: np.ndarray | Sequence[float] | float) -> np.ndarray:
    clipped = np.clip(scores, 1e-7, 1 - 1e-7)
    return np.log(clipped / (1 - clipped))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
