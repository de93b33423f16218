"""Real tokenizers and tiny, randomly initialised encoders, made on the spot, and one tagger trained on them."""

import json
import os
import shutil
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

import hf_relex

STARTER = Path(hf_relex.__file__).parent / "corpora" / "starter"
PEOPLE = ["Ada Vance", "Bo Lind", "Cyrus Hale", "Dina Roth", "Eli Stone", "Fay Moss", "Gus Reed", "Hana Bell"]
FIRMS = ["Northwind", "Quillon", "Tessel Labs", "Bluefin", "Ember Foods", "Red Kite"]
CITIES = ["Oslo", "Lima", "San Remo", "Cork", "Turin"]


def pytest_ignore_collect(collection_path, config):
    """`pytest -m gpu` must run where the other tests' imports are not installed."""
    is_other = collection_path.parent.name == "tests" and collection_path.name != "gpu"
    return (is_other and config.option.markexpr == "gpu") or None


def fact(subject, predicate, object_):
    types = {"works for": ("person", "firm"), "born in": ("person", "city"), "based in": ("firm", "city")}[predicate]
    return {"subject": subject, "predicate": predicate, "object": object_} | dict(
        zip(("subject_type", "object_type"), types, strict=True)
    )


@pytest.fixture(scope="session")
def toy_records():
    """120 distinct texts in four patterns, one without a triple, which a tiny encoder learns in seconds."""
    records = []
    for number in range(120):
        person, firm, city = PEOPLE[number // 4 % 8], FIRMS[number // 4 % 6], CITIES[number // 4 % 5]
        text, triples = [
            (f"{person} works for {firm} near {city}.", [fact(person, "works for", firm)]),
            (f"{person} was born in {city}.", [fact(person, "born in", city)]),
            (
                f"{firm}, based in {city}, hired {person}.",
                [fact(firm, "based in", city), fact(person, "works for", firm)],
            ),
            (f"{person} has never seen {city}.", []),
        ][number % 4]
        records.append({"text": text, "triples": triples})
    return records


@pytest.fixture(scope="session")
def toy_file(toy_records, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "toy.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in toy_records), "utf-8")
    return path


@pytest.fixture(scope="session")
def tiny_tokenizer(toy_records):
    """A lower-casing WordPiece tokenizer for the toy records and both starter corpora."""
    texts = [record["text"] for record in toy_records] * 5
    texts += [
        json.loads(line)["text"] for path in sorted(STARTER.glob("*.jsonl")) for line in path.open(encoding="utf-8")
    ]
    backend = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    words = {
        word
        for text in texts
        for word, _ in backend.pre_tokenizer.pre_tokenize_str(backend.normalizer.normalize_str(text))
    }
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted(words | {*letters, *(f"##{c}" for c in letters)}),
    ]
    backend.model = models.WordPiece({token: index for index, token in enumerate(vocabulary)}, unk_token="[UNK]")
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    backend.decoder = decoders.WordPiece()
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    return PreTrainedTokenizerFast(tokenizer_object=backend, **special)


@pytest.fixture(scope="session")
def make_encoder(tiny_tokenizer, tmp_path_factory):
    """Saves a tiny encoder of any architecture with the tiny tokenizer, and gives its folder's name."""

    def make_encoder(model_type="bert", **settings):
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
        config = AutoConfig.for_model(model_type, vocab_size=len(tiny_tokenizer), pad_token_id=0, **sizes | settings)
        folder = tmp_path_factory.mktemp(model_type)
        torch.manual_seed(0)
        AutoModel.from_config(config).save_pretrained(folder)
        tiny_tokenizer.save_pretrained(folder)
        return str(folder)

    return make_encoder


@pytest.fixture(scope="session")
def tiny_encoder(make_encoder):
    return make_encoder()


@pytest.fixture(scope="session")
def make_trainer(tiny_encoder, toy_records, tmp_path_factory):
    """A float32 trainer on the tiny encoder and, by default, the toy records. Keywords are training arguments."""

    def make_trainer(train=toy_records, validation=None, task="triple-extraction", callbacks=None, **settings):
        defaults = {
            "output_dir": str(tmp_path_factory.mktemp("run")),
            "model_name_or_path": tiny_encoder,
            "num_train_epochs": 1,
            "learning_rate": 3e-3,
            "head_learning_rate": 3e-3,
            "freeze_word_embeddings": False,
            "use_cpu": True,
            "bf16": False,
            "disable_tqdm": True,
        }
        args = hf_relex.RelexTrainingArguments(**defaults | settings)
        return hf_relex.RelexTrainer(args, train, validation, task=task, callbacks=callbacks)

    return make_trainer


@pytest.fixture(scope="session")
def tagger_dir(make_trainer):
    """The folder of a tagger that has learned the toy records."""
    trainer = make_trainer(num_train_epochs=12, eval_strategy="no", config_overrides={"head_size": 32})
    trainer.train()
    return trainer.args.output_dir


@pytest.fixture(scope="session")
def corpora_dir():
    if not (folder := os.environ.get("HF_RELEX_CORPORA")):
        pytest.skip("HF_RELEX_CORPORA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def acnn_dir(make_trainer, tiny_encoder):
    """The folder of an ACNN on static vectors that has learned the toy records."""
    trainer = make_trainer(
        task="relation-classification",
        model_name_or_path=None,
        word_vectors=tiny_encoder,
        num_train_epochs=15,
        eval_strategy="no",
        config_overrides={"num_filters": 32},
    )
    trainer.train()
    return trainer.args.output_dir


@pytest.fixture(scope="session")
def exported_dir(tagger_dir, toy_file, tmp_path_factory):
    """A copy of the tagger's folder, with its ONNX export."""
    from hf_relex.cli.main import main

    folder = str(shutil.copytree(tagger_dir, tmp_path_factory.mktemp("exported") / "model"))
    main(["export", "--model", folder, "--validation_file", str(toy_file)])
    return folder
