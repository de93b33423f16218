"""Precision, recall and F1 from counts."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from hf_relex.models.errors import InputError


@dataclass
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def add(self, other: Counts) -> None:
        self.correct += other.correct
        self.predicted += other.predicted
        self.gold += other.gold

    def scores(self) -> dict[str, float]:
        return {
            "precision": ratio(self.correct, self.predicted),
            "recall": ratio(self.correct, self.gold),
            "f1": ratio(2 * self.correct, self.predicted + self.gold),
            "correct": self.correct,
            "predicted": self.predicted,
            "gold": self.gold,
        }


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def summarize(per_predicate: Mapping[str, Counts]) -> dict[str, Any]:
    """Micro scores, the mean F1 of the predicates that occur in the references, and each predicate's scores."""
    total = Counts()
    for counts in per_predicate.values():
        total.add(counts)
    scores = {predicate: per_predicate[predicate].scores() for predicate in sorted(per_predicate)}
    f1s = [row["f1"] for row in scores.values() if row["gold"]]
    return {**total.scores(), "macro_f1": fmean(f1s) if f1s else 0.0, "per_predicate": scores}


def check_same_length(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise InputError(
            f"got {len(predictions)} predictions and {len(references)} references: give one of each for every text"
        )
