"""The starter corpus files are well formed, read as plain JSON lines."""

import json
from collections import defaultdict
from pathlib import Path

import pytest

STARTER = Path(__file__).resolve().parents[2] / "hf_relex" / "corpora" / "starter"


@pytest.fixture(params=["en", "zh"])
def records(request):
    lines = (STARTER / f"{request.param}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_has_at_least_300_texts_and_no_duplicates(records):
    assert len({record["text"] for record in records}) == len(records) >= 300


def test_every_entity_is_a_substring_of_its_text(records):
    for record in records:
        for triple in record["triples"]:
            for entity in (triple["subject"], triple["object"]):
                assert entity
                assert entity in record["text"]


def test_some_texts_state_no_fact(records):
    negatives = sum(not record["triples"] for record in records)
    assert 0.1 <= negatives / len(records) <= 0.2


def test_each_predicate_has_one_type_pair(records):
    pairs = defaultdict(set)
    for record in records:
        for triple in record["triples"]:
            pairs[triple["predicate"]].add((triple["subject_type"], triple["object_type"]))
    assert len(pairs) == 8
    assert {predicate: types for predicate, types in pairs.items() if len(types) > 1} == {}
