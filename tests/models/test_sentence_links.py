"""A long text, read by a model that has learned which sentences go on from the one before."""

import json
import random
import shutil
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from transformers import pipeline

from hf_relex.models.sentence_links import LINK_WEIGHTS, join_linked, link_features
from hf_relex.models.tokens import TextTokenizer
from hf_relex.models.windows import WindowSettings, make_windows

PEOPLE = ["Ada Vance", "Bo Lind", "Cyrus Hale", "Dina Roth", "Eli Stone", "Fay Moss"]
PLACES = ["Oslo", "Lima", "Cork", "Turin"]
PATTERNS = [
    ("{0} works here. She was born in {1}.", "born in"),
    ("{0} works here. She works. She was born in {1}.", "born in"),
    ("{0} is based in {1}.", "based in"),
    ("{0} works here.", None),
]
RECORDS = [
    {
        "text": pattern.format(person, place),
        "triples": [{"subject": person, "predicate": predicate, "object": place}] if predicate else [],
    }
    for person, place, (pattern, predicate) in product(PEOPLE, PLACES, PATTERNS)
    if predicate or place == PLACES[0]
]
TEXTS = [
    "Fay Moss works here.",
    "Dina Roth works here. She works. She was born in Lima.",
    "Bo Lind is based in Cork.",
    "Ada Vance works here. She was born in Oslo.",
]
LONG = " ".join(TEXTS)


@pytest.fixture(scope="module")
def folder(make_trainer):
    trainer = make_trainer(RECORDS, num_train_epochs=15, eval_strategy="no", config_overrides={"head_size": 32})
    trainer.train()
    return trainer.args.output_dir


def load(folder, **options):
    return pipeline("triple-extraction", model=str(folder), device="cpu", **options)


def read_as(extract, text):
    windows = extract.preprocess([text])[0].windows
    return [text[w.tokens.char_starts[w.start] : w.tokens.char_ends[w.end - 1]] for w in windows]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_subject_is_found_two_sentences_back(folder, dtype):
    extract = load(folder, dtype=dtype)
    assert read_as(extract, LONG) == TEXTS
    assert [(triple["subject"], triple["predicate"], triple["object"]) for triple in extract(LONG)] == [
        ("Dina Roth", "born in", "Lima"),
        ("Bo Lind", "based in", "Cork"),
        ("Ada Vance", "born in", "Oslo"),
    ]


def test_the_setting_turns_it_off(folder):
    extract = load(folder)
    extract.model.config.joins_sentences = False
    assert len(read_as(extract, LONG)) == LONG.count(".")


def test_turning_it_on_joins_nothing_in_a_model_that_has_not_learned_it(tagger_dir, tmp_path):
    config = shutil.copytree(tagger_dir, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"joins_sentences": True}))
    assert len(read_as(load(config.parent), LONG)) == LONG.count(".")


def test_going_on_with_single_sentences_keeps_the_links(folder, make_trainer):
    single = [record for record in RECORDS if "She" not in record["text"]]
    model = make_trainer(single, model_name_or_path=folder).model
    assert model.config.windows.joins_sentences
    assert torch.equal(model.sentence_links, load(folder).model.sentence_links)


def test_any_vocabulary_fits_the_weights():
    features = link_features(np.array([250_001, 7]), np.array([7, 250_001, 99_999]))
    assert len(set(features)) == 1 + 3 + 2 + 2 + 1
    assert features.max() < LINK_WEIGHTS


def test_random_links_keep_every_token_and_make_no_window_too_long(tiny_tokenizer):
    random_, tokenize, joins = random.Random(0), TextTokenizer(tiny_tokenizer), 0
    weights = np.random.default_rng(0).normal(size=LINK_WEIGHTS)
    for _ in range(200):
        text = " ".join(random_.choices([*PEOPLE, *PLACES, "Lima.", "Cork!", "here,"], k=random_.randrange(80)))
        longest = random_.randrange(4, 30)
        sentences = make_windows(text, next(tokenize([text])), WindowSettings(1, 0, longest, 64))
        windows = join_linked(sentences, weights, longest)
        joins += len(sentences) - len(windows)
        assert all(window in sentences or len(window) <= longest for window in windows)
        assert all(after.mention_start <= before.mention_end for before, after in pairwise(windows))
        assert {i for w in windows for i in range(w.start, w.end)} == {
            i for w in sentences for i in range(w.start, w.end)
        }
    assert joins > 100
