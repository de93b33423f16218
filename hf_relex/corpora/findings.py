"""What may be wrong with labelled data. `inspect` shows these findings, and training logs them before it starts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from hf_relex.corpora.notices import counted
from hf_relex.corpora.reading import source_of
from hf_relex.corpora.similar_names import similar_names
from hf_relex.corpora.splits import Splits
from hf_relex.corpora.statistics import count_predicates, imbalance
from hf_relex.metrics.triples import triple_key
from hf_relex.models.records import Record, comparable

_IMBALANCED = 50
_RARE_TRIPLES = 10
_CASES_SHOWN = 3


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    cases: list[str] = field(default_factory=list)  # all of them

    def summary(self) -> str:
        more = len(self.cases) - _CASES_SHOWN
        return "\n  ".join([self.message, *self.cases[:_CASES_SHOWN], *([f"and {more:,} more"] if more > 0 else [])])


def check_splits(splits: Splits) -> list[Finding]:
    """The findings that need no encoder."""
    predicates = count_predicates(splits["train"])
    return [
        *(finding for split, records in splits.items() for finding in _duplicates(split, records)),
        *_shared_texts(splits),
        *_similar_predicates(splits),
        *_unseen_predicates(splits, predicates),
        *_imbalance(predicates),
        *_no_negatives(splits["train"]),
    ]


def _duplicates(split: str, records: Sequence[Record]) -> Iterator[Finding]:
    firsts: dict[tuple, Record] = {}
    same: list[str] = []
    different: list[str] = []
    for record in records:
        # Corpora that label one pair a record repeat a sentence for each of its pairs.
        entities = record.get("entities") or []
        pair = [entity["start"] for entity in entities] if len(entities) == 2 else []
        if (first := firsts.setdefault((comparable(record["text"]), *pair), record)) is not record:
            agree = set(map(triple_key, first["triples"])) == set(map(triple_key, record["triples"]))
            (same if agree else different).append(f"{record.get('source')} repeats {first.get('source')}")
    if same:
        yield Finding("duplicates", f"The {split} split repeats {counted(len(same), 'text')}.", same)
    if different:
        message = (
            f"The {split} split repeats {counted(len(different), 'text')} with other triples. Each copy says that "
            "the other's triples are wrong: merge them."
        )
        yield Finding("conflicting_duplicates", message, different)


def _shared_texts(splits: Splits) -> Iterator[Finding]:
    for one, other in combinations(splits, 2):
        places = {comparable(record["text"]): record.get("source") for record in reversed(splits[other])}
        keyed = ((comparable(record["text"]), record) for record in splits[one])
        if cases := [f"{record.get('source')} is also {places[key]}" for key, record in keyed if key in places]:
            yield Finding("shared_texts", f"The {one} split shares {counted(len(cases), 'text')} with {other}.", cases)


def _similar_predicates(splits: Splits) -> Iterator[Finding]:
    records = [record for split in splits.values() for record in split]
    counts = count_predicates(records)
    if pairs := similar_names(counts):
        places = _first_places(records)
        cases = [
            f"{_quoted(usual)} ({counts[usual]:,}) and {_quoted(rarer)} ({counts[rarer]:,}, first at {places[rarer]})"
            for usual, rarer in pairs
        ]
        message = (
            f"Predicate names are nearly the same in {counted(len(pairs), 'pair')}. Each spelling is learned as a "
            "predicate of its own: if both mean the same, keep one."
        )
        yield Finding("similar_predicates", message, cases)


def _unseen_predicates(splits: Splits, trained: dict[str, int]) -> Iterator[Finding]:
    places = _first_places([record for split, records in splits.items() if split != "train" for record in records])
    if cases := [f"{_quoted(name)} (first at {place})" for name, place in places.items() if name not in trained]:
        message = f"The train split lacks {counted(len(cases), 'predicate')} of the other splits, which no model finds."
        yield Finding("unseen_predicates", message, cases)


def _imbalance(predicates: dict[str, int]) -> Iterator[Finding]:
    if (ratio := imbalance(predicates)) and ratio >= _IMBALANCED:
        rarest_first = list(reversed(predicates))
        rare = [name for name in rarest_first if predicates[name] < _RARE_TRIPLES] or rarest_first[:1]
        message = (
            f"In the train split, {_quoted(rarest_first[-1])} has {ratio:,.0f} times the triples of the rarest "
            "predicate. Rare ones are learned poorly: label more of them."
        )
        yield Finding("imbalance", message, [f"{_quoted(name)} ({predicates[name]:,})" for name in rare])


def _no_negatives(records: Sequence[Record]) -> Iterator[Finding]:
    if all(record["triples"] for record in records):
        message = (
            "Every training text has a triple, so a model may find triples in texts that have none. If your real input "
            "has such texts, add some as negative examples, or train with --irrelevant_file."
        )
        yield Finding("no_negative_examples", message)


def _first_places(records: Sequence[Record]) -> dict[str, str | None]:
    firsts: dict[str, str | None] = {}
    for record in records:
        for triple in record["triples"]:
            if triple["predicate"] not in firsts:
                firsts[triple["predicate"]] = source_of(record, triple)
    return firsts


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)
