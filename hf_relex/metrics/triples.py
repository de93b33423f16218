"""Scores for extracted triples: by their strings, or strictly by offsets and types."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from hf_relex.metrics.counts import Counts, check_same_length, summarize
from hf_relex.models.errors import InputError
from hf_relex.models.records import Triple, comparable

OVERLAP_PATTERNS = ("normal", "shared_entity", "shared_pair")
TRIPLE_COUNTS = ("0", "1", "2", "3", "4", "5+")
STRICT_FIELDS = ("subject_start", "subject_end", "subject_type", "object_start", "object_end", "object_type")


def triple_key(triple: Triple, case_sensitive: bool = False) -> tuple[str, str, str]:
    """Subject, predicate and object in the form in which two triples are compared."""
    subject, predicate, object_ = triple["subject"], triple["predicate"], triple["object"]
    if case_sensitive:
        return subject, predicate, object_
    return comparable(subject), comparable(predicate), comparable(object_)


def distinct_triples(triples: Sequence[Triple], case_sensitive: bool = False) -> dict[tuple[str, str, str], Triple]:
    """Each distinct triple at its best score."""
    ranked = sorted(triples, key=lambda triple: triple.get("score") or 0.0)
    return {triple_key(triple, case_sensitive): triple for triple in ranked}


def scored_predictions(
    predictions: Sequence[Sequence[Triple]], references: Sequence[Sequence[Triple]], case_sensitive: bool = False
) -> tuple[list[float], list[bool], int]:
    """The score of each text's distinct predictions, whether each is correct, and the number of gold triples."""
    scores: list[float] = []
    is_correct: list[bool] = []
    gold_count = 0
    for prediction, reference in zip(predictions, references, strict=True):
        found, gold = distinct_triples(prediction, case_sensitive), distinct_triples(reference, case_sensitive)
        scores.extend(triple.get("score") or 0.0 for triple in found.values())
        is_correct.extend(key in gold for key in found)
        gold_count += len(gold)
    return scores, is_correct, gold_count


def calibration_error(scores: Sequence[float], is_correct: Sequence[bool]) -> float:
    """How far scores are from the share of their triples that is right: the mean over ten equally wide bins."""
    gaps: dict[int, float] = defaultdict(float)
    for score, correct in zip(scores, is_correct, strict=True):
        gaps[min(int(10 * score), 9)] += score - correct
    return sum(map(abs, gaps.values())) / len(scores)


def overlap_patterns(triples: Sequence[Triple], case_sensitive: bool = False) -> set[str]:
    """How one text's distinct triples overlap: Normal, SingleEntityOverlap and EntityPairOverlap of CasRel.

    Pairs are ordered, so a pair and its reverse share entities but are not a shared pair. A text can show both kinds
    of sharing; one without triples shows no pattern.
    """
    keys = {triple_key(triple, case_sensitive) for triple in triples}
    pairs = {(subject, object_) for subject, _, object_ in keys}
    entities = {entity for pair in pairs for entity in pair}
    patterns = set()
    if len(entities) < 2 * len(pairs):
        patterns.add("shared_entity")
    if len(pairs) < len(keys):
        patterns.add("shared_pair")
    if keys and not patterns:
        patterns.add("normal")
    return patterns


def has_offsets_and_types(references: Sequence[Sequence[Triple]]) -> bool:
    """Whether there are triples, and all of them carry what the strict score compares."""
    return any(references) and not any(_lacking(triple) for triples in references for triple in triples)


def score_triples(
    predictions: Sequence[Sequence[Triple]], references: Sequence[Sequence[Triple]], case_sensitive: bool = False
) -> dict[str, Any]:
    """Score each text's distinct triples by their strings. Scores are fractions from 0 to 1."""
    return _score(predictions, references, lambda triple: triple_key(triple, case_sensitive), case_sensitive)


def score_strict(
    predictions: Sequence[Sequence[Triple]], references: Sequence[Sequence[Triple]], case_sensitive: bool = False
) -> dict[str, Any]:
    """Score every mention pair: the predicate, and both entities' offsets and types, must match."""
    for index, triples in enumerate(references):
        for triple in triples:
            if lacking := _lacking(triple):
                raise InputError(
                    f"references[{index}]: the strict score needs offsets and types, but a triple has no "
                    f"{', '.join(lacking)}; score this data by its strings instead"
                )
    return _score(predictions, references, lambda triple: tuple(map(triple.get, STRICT_FIELDS)), case_sensitive)


def _lacking(triple: Triple) -> list[str]:
    return [field for field in STRICT_FIELDS if triple.get(field) is None]


def _score(
    predictions: Sequence[Sequence[Triple]],
    references: Sequence[Sequence[Triple]],
    identify: Callable[[Triple], Hashable],
    case_sensitive: bool,
) -> dict[str, Any]:
    """Two triples of one text are the same if they agree on their predicate and under `identify`."""
    check_same_length(predictions, references)
    names = _predicate_names([*references, *predictions], case_sensitive)
    per_predicate: dict[str, Counts] = defaultdict(Counts)
    by_overlap = {name: Counts() for name in OVERLAP_PATTERNS}
    by_triple_count = {name: Counts() for name in TRIPLE_COUNTS}
    for prediction, reference in zip(predictions, references, strict=True):
        predicted = {(names[triple["predicate"]], identify(triple)) for triple in prediction}
        gold = {(names[triple["predicate"]], identify(triple)) for triple in reference}
        for key in predicted | gold:
            per_predicate[key[0]].add(Counts(key in predicted and key in gold, key in predicted, key in gold))
        counts = Counts(len(predicted & gold), len(predicted), len(gold))
        for pattern in overlap_patterns(reference, case_sensitive):
            by_overlap[pattern].add(counts)
        distinct = len({triple_key(triple, case_sensitive) for triple in reference})
        by_triple_count[TRIPLE_COUNTS[min(distinct, len(TRIPLE_COUNTS) - 1)]].add(counts)
    return {
        **summarize(per_predicate),
        "by_overlap": {name: counts.scores() for name, counts in by_overlap.items()},
        "by_triple_count": {name: counts.scores() for name, counts in by_triple_count.items()},
    }


def _predicate_names(texts: Sequence[Sequence[Triple]], case_sensitive: bool) -> dict[str, str]:
    """Map each spelling of a predicate to the first that counts as the same, so results show the data's own names."""
    examples = {triple["predicate"]: triple for triples in texts for triple in triples}
    first: dict[str, str] = {}
    return {name: first.setdefault(triple_key(triple, case_sensitive)[1], name) for name, triple in examples.items()}
