"""A long text, read by sentence by a model whose relations cross sentence ends."""

from itertools import product

import pytest
from transformers import pipeline

PEOPLE = ["Ada Vance", "Bo Lind", "Cyrus Hale", "Dina Roth", "Eli Stone", "Fay Moss"]
PLACES = ["Oslo", "Lima", "Cork", "Turin"]
PATTERNS = [
    ("{0} works here. Born in {1}.", "born in"),
    ("{0} is based in {1}.", "based in"),
    ("{0} works here.", None),
    ("Born in {1}.", None),
    ("{0} works here. Near {1}.", None),
]
LONG = (
    "Bo Lind works here. Born in Lima. Fay Moss works here. Ada Vance is based in Cork. Eli Stone works here. "
    "Near Oslo."
)
CROSSING, WITHIN = ("Bo Lind", "born in", "Lima"), ("Ada Vance", "based in", "Cork")


@pytest.fixture(scope="module")
def extract(make_trainer):
    records = {
        (text := pattern.format(person, place)): {
            "text": text,
            "triples": [{"subject": person, "predicate": predicate, "object": place}] if predicate else [],
        }
        for person, place, (pattern, predicate) in product(PEOPLE, PLACES, PATTERNS)
    }
    overrides = {"head_size": 32, "joins_sentences": False}
    settings = {"num_train_epochs": 15, "eval_strategy": "no", "config_overrides": overrides}
    trainer = make_trainer(list(records.values()), **settings)
    trainer.train()
    return pipeline("triple-extraction", model=trainer.args.output_dir, dtype="float32", device="cpu")


def facts(triples):
    return [(triple["subject"], triple["predicate"], triple["object"]) for triple in triples]


def test_a_subject_is_found_in_the_sentence_before(extract):
    triples = extract(LONG)
    assert facts(triples) == [CROSSING, WITHIN]
    assert LONG[triples[0]["object_start"] : triples[0]["object_end"]] == "Lima"


def test_it_is_never_taken_from_another_text(extract):
    assert extract(["Bo Lind works here.", "Born in Lima."]) == [[], []]


def test_options_only_filter_the_same_findings(extract, monkeypatch):
    read = []
    monkeypatch.setattr(extract, "_read", lambda *args, own=extract._read: read.append(len(args[0])) or own(*args))
    assert facts(extract(LONG, predicates="born in")) == [CROSSING]
    assert extract(LONG, threshold=1) == []
    assert len(extract(LONG, threshold=0)) > 2
    assert read == [6, 3] * 3  # a fourth pair of sentences is longer than any training text


def test_a_model_without_the_setting_reads_each_sentence_alone(extract, monkeypatch):
    monkeypatch.setattr(extract.model.config, "looks_back", False)
    assert facts(extract(LONG)) == [WITHIN]
