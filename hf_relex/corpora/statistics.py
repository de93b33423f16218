"""The figures that describe a split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hf_relex.metrics.triples import OVERLAP_PATTERNS, overlap_patterns
from hf_relex.models.records import Record

QUARTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


@dataclass(frozen=True)
class SplitStatistics:
    texts: int
    triples: int
    negative_texts: int
    text_length: dict[str, float]  # quartiles, in characters
    triples_per_text: dict[str, float]
    predicates: dict[str, int]  # triples of each, the most frequent first
    imbalance: float | None
    overlap_patterns: dict[str, int]  # texts that show each


def describe_split(records: Sequence[Record]) -> SplitStatistics:
    counts = [len(record["triples"]) for record in records]
    predicates = count_predicates(records)
    patterns = Counter(pattern for record in records for pattern in overlap_patterns(record["triples"]))
    return SplitStatistics(
        texts=len(records),
        triples=sum(counts),
        negative_texts=counts.count(0),
        text_length=_quartiles([len(record["text"]) for record in records]),
        triples_per_text=_quartiles(counts),
        predicates=predicates,
        imbalance=imbalance(predicates),
        overlap_patterns={pattern: patterns[pattern] for pattern in OVERLAP_PATTERNS},
    )


def count_predicates(records: Sequence[Record]) -> dict[str, int]:
    """Triples of each predicate, the most frequent first."""
    return dict(Counter(triple["predicate"] for record in records for triple in record["triples"]).most_common())


def imbalance(predicates: dict[str, int]) -> float | None:
    """How many times more triples the most frequent predicate has than the rarest."""
    return max(predicates.values()) / min(predicates.values()) if predicates else None


def _quartiles(values: list[int]) -> dict[str, float]:
    return dict(zip(QUARTILES, np.quantile(values, list(QUARTILES.values())).tolist(), strict=True))
