"""Going on from a trained model, with data that labels a new predicate and none of the old ones."""

import math

import pytest
from transformers import AutoConfig, pipeline

from hf_relex.metrics.triples import score_triples
from hf_relex.models.errors import InputError
from tests.conftest import CITIES, PEOPLE

STUDIES = [
    {"text": f"{s} studied in {o}.", "triples": [{"subject": s, "predicate": "studied in", "object": o}]}
    for s in PEOPLE
    for o in CITIES
]


@pytest.fixture(scope="module")
def new_records(toy_records):
    """Some of them state an old fact, which nobody labelled."""
    silent = []
    for record in toy_records[:12]:
        text, names = record["text"], {t[side] for t in record["triples"] for side in ("subject", "object")}
        spans = [
            {"text": name, "start": text.index(name), "end": text.index(name) + len(name)} for name in sorted(names)
        ]
        silent.append({"text": text, "triples": [], "entities": spans})
    return STUDIES + silent


def unscaled_threshold(config, predicate):
    threshold = config.thresholds[predicate]
    return (math.log(threshold / (1 - threshold)) - config.score_shift) / config.score_slope


def test_the_tagger_learns_a_new_predicate_and_keeps_the_old(make_trainer, tagger_dir, toy_records, new_records):
    trainer = make_trainer(
        new_records, model_name_or_path=tagger_dir, num_train_epochs=20, learning_rate=1e-3, eval_strategy="no"
    )
    trainer.train()
    extract = pipeline("triple-extraction", model=trainer.args.output_dir)
    old = AutoConfig.from_pretrained(tagger_dir)
    assert extract.model.config.labels == [*old.labels, "studied in"]
    new = extract.model.config
    for predicate in old.labels:
        assert unscaled_threshold(new, predicate) == pytest.approx(unscaled_threshold(old, predicate), abs=0.01)
    for records in (STUDIES, toy_records[12:]):
        assert score_triples(extract(records), [record["triples"] for record in records])["f1"] > 0.85


def test_acnn_learns_a_new_predicate_and_keeps_the_old(make_trainer, acnn_dir, toy_records, new_records):
    trainer = make_trainer(
        new_records,
        task="relation-classification",
        model_name_or_path=acnn_dir,
        num_train_epochs=15,
        eval_strategy="no",
    )
    trainer.train()
    assert trainer.results["validation"]["recall"] == 1
    assert trainer.evaluate(toy_records)["eval_recall"] > 0.85


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"head": "pointer"}, "keeps its head"),
        ({"encoder_layers": 1}, "layers cannot be cut"),
        ({"task": "relation-classification"}, "is a model for triple-extraction"),
    ],
)
def test_what_a_trained_model_cannot_become_is_refused(make_trainer, tagger_dir, settings, message):
    with pytest.raises(InputError, match=message):
        make_trainer(model_name_or_path=tagger_dir, **settings)


@pytest.mark.parametrize("task", ["triple-extraction", "relation-classification"])
def test_a_data_loaders_worker_is_sent_no_model(make_trainer, tagger_dir, acnn_dir, new_records, task):
    """A worker gets its collator by pickling, which the hooks that keep old predicates would not survive."""
    start = tagger_dir if task == "triple-extraction" else acnn_dir
    losses = [
        make_trainer(new_records, task=task, model_name_or_path=start, dataloader_num_workers=workers).train()[1]
        for workers in (0, 1)
    ]
    assert losses[1] == pytest.approx(losses[0])
