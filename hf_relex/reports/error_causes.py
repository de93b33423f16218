"""Why each wrong triple is wrong, and the precision and recall at every threshold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hf_relex.metrics.triples import distinct_triples, scored_predictions
from hf_relex.models.records import Record, Triple

Key = tuple[str, str, str]

CAUSES = {
    "boundary": "an entity starts or ends in another place than the labelled one",
    "predicate": "the same two entities are labelled with another predicate",
    "direction": "subject and object have changed places",
    "spurious": "nothing like it is labelled",
    "missed": "a labelled triple, like which nothing was found",
}


@dataclass(frozen=True)
class Mistake:
    cause: str
    record: Record
    found: Triple | None
    labelled: Triple | None

    @property
    def confidence(self) -> float:
        return -1.0 if self.found is None else self.found.get("score") or 0.0


def find_mistakes(
    predictions: Sequence[Sequence[Triple]], records: Sequence[Record], case_sensitive: bool = False
) -> list[Mistake]:
    """The most confident first. Each wrong prediction and each missed label is in exactly one."""
    pairs = zip(predictions, records, strict=True)
    mistakes = [mistake for found, record in pairs for mistake in _mistakes(found, record, case_sensitive)]
    return sorted(mistakes, key=lambda mistake: -mistake.confidence)


def precision_recall(
    predictions: Sequence[Sequence[Triple]], records: Sequence[Record], case_sensitive: bool = False
) -> dict[str, list[float]]:
    """`threshold`, `precision` and `recall`, at each hundredth that keeps a triple."""
    scores, is_correct, gold = scored_predictions(predictions, [r["triples"] for r in records], case_sensitive)
    thresholds = np.arange(100) / 100
    kept = np.array(scores) >= thresholds[:, None]
    found, correct = kept.sum(1), kept[:, is_correct].sum(1)
    columns = {"threshold": thresholds, "precision": correct / found.clip(1), "recall": correct / max(gold, 1)}
    return {name: values[found > 0].tolist() for name, values in columns.items()}


def _mistakes(found: Sequence[Triple], record: Record, case_sensitive: bool) -> Iterator[Mistake]:
    predicted, gold = (distinct_triples(triples, case_sensitive) for triples in (found, record["triples"]))
    wrong = {key: triple for key, triple in predicted.items() if key not in gold}
    missed = {key: triple for key, triple in gold.items() if key not in predicted}
    for cause, explains in _EXPLANATIONS.items():
        for key in list(wrong):
            if match := next((label for label in missed if explains(key, label)), None):
                yield Mistake(cause, record, wrong.pop(key), missed.pop(match))
    yield from (Mistake("spurious", record, triple, None) for triple in wrong.values())
    yield from (Mistake("missed", record, None, triple) for triple in missed.values())


def _overlap(one: str, other: str) -> bool:
    """Whether one name holds the other, or half of the shorter is the end of one and the start of the other."""
    if one in other or other in one:
        return True
    shorter = min(len(one), len(other))
    return any(
        one[-size:] == other[:size] or other[-size:] == one[:size] for size in range((shorter + 1) // 2, shorter)
    )


_EXPLANATIONS: dict[str, Callable[[Key, Key], bool]] = {
    "direction": lambda found, label: found == label[::-1],
    "predicate": lambda found, label: found[::2] in (label[::2], label[::-2]),
    "boundary": lambda found, label: found[1] == label[1] and all(map(_overlap, found[::2], label[::2], strict=True)),
}
