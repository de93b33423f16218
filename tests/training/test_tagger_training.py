import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from hf_relex.corpora.loading import load_splits
from hf_relex.models.errors import InputError

HIRED = "Bluefin, based in Oslo, hired Hana Bell."
SMALL = {"head_size": 32}
ARCHITECTURES = {
    "bert": {},
    "roberta": {"max_position_embeddings": 66},
    "xlm-roberta": {"max_position_embeddings": 66},
    "distilbert": {"hidden_dim": 64},
    "electra": {"embedding_size": 16},
    "deberta-v2": {"relative_attention": True, "position_biased_input": False, "pos_att_type": ["p2c", "c2p"]},
    "modernbert": dict.fromkeys(["bos_token_id", "cls_token_id"], 2)
    | dict.fromkeys(["eos_token_id", "sep_token_id"], 3),
}


def facts(triples):
    return {(triple["subject"], triple["predicate"], triple["object"]) for triple in triples}


@pytest.mark.parametrize("head", ["span", "pointer"])
def test_a_hundred_texts_are_learned_in_a_few_epochs(make_trainer, head):
    trainer = make_trainer(head=head, num_train_epochs=10, config_overrides=SMALL)
    trainer.train()
    curve = [entry["eval_f1"] for entry in trainer.state.log_history if "eval_f1" in entry]
    assert len(curve) == 10
    assert curve[2] > 0.3
    assert trainer.results["validation"]["f1"] == max(curve) > 0.9
    assert facts(pipeline("triple-extraction", model=trainer.args.output_dir)(HIRED)) == {
        ("Bluefin", "based in", "Oslo"),
        ("Hana Bell", "works for", "Bluefin"),
    }


@pytest.mark.parametrize("model_type", ARCHITECTURES)
def test_any_encoder_trains_saves_and_reloads(make_trainer, make_encoder, toy_records, model_type):
    encoder = make_encoder(model_type, **ARCHITECTURES[model_type])
    trainer = make_trainer(
        toy_records[:64], toy_records[-4:], model_name_or_path=encoder, encoder_layers=1, config_overrides=SMALL
    )
    trainer.train()
    texts, options = [HIRED, "Oslo, " * 31, "Oslo, " * 32], {"dtype": torch.float32, "device": "cpu", "threshold": 0}
    before = trainer.model.pipeline_class(trainer.model, **options)(texts)
    after = pipeline("triple-extraction", model=trainer.args.output_dir, **options)(texts)
    assert before[0]
    assert after[0] == [triple | {"score": pytest.approx(triple["score"], abs=1e-5)} for triple in before[0]]
    assert trainer.model.config.encoder_config.num_hidden_layers == 1


def test_an_encoder_that_lower_cases_is_told_of_capitals(make_trainer):
    """Only the letter case of its last word tells where each firm's name ends."""
    records = [
        {
            "text": f"{person} works for {firm} {word}.",
            "triples": [[person, "for", f"{firm} Labs" if word == "Labs" else firm]],
        }
        for person in ("Ada Vance", "Bo Lind", "Cyrus Hale", "Dina Roth")
        for firm in ("Northwind", "Quillon", "Bluefin")
        for word in ("Labs", "labs")
    ]
    trainer = make_trainer(
        records, records, num_train_epochs=40, eval_strategy="no", config_overrides={"head_size": 32}
    )
    trainer.train()
    assert trainer.results["validation"]["f1"] == 1


def test_the_encoder_starts_from_its_saved_weights_in_float32(make_trainer, tiny_encoder, make_encoder):
    saved, model = load_file(Path(tiny_encoder, "model.safetensors")), make_trainer().model
    assert all(torch.equal(weight, saved[name]) for name, weight in model.encoder.state_dict().items())
    half = make_trainer(model_name_or_path=make_encoder(dtype="float16")).model
    assert {parameter.dtype for parameter in half.parameters()} == {torch.float32}


@pytest.mark.parametrize("head", ["span", "pointer"])
@pytest.mark.parametrize("bf16", [False, True])
def test_batches_of_one_and_without_triples_train(make_trainer, toy_records, head, bf16):
    records = [*toy_records[:8], {"text": "?", "triples": []}]
    trainer = make_trainer(
        records, toy_records[8:11], config_overrides=SMALL, head=head, bf16=bf16, per_device_train_batch_size=1
    )
    trainer.train()
    assert trainer.state.global_step == 9
    assert all(parameter.isfinite().all() for parameter in trainer.model.parameters())


@pytest.mark.parametrize("head", ["span", "pointer"])
def test_a_windows_loss_does_not_depend_on_its_batch(make_trainer, head):
    family = make_trainer(head=head).family
    family.model.eval()
    examples = family.examples[:5]
    alone = sum(family.model(**family.collate([example])).loss for example in examples)
    together = family.model(**family.collate([*examples, None])).loss * 6
    assert together.item() == pytest.approx(alone.item(), rel=1e-4)


def test_triples_that_cannot_be_placed_are_reported_and_count_as_misses(make_trainer, toy_records, caplog):
    absent = {
        "text": "Bo Lind was born here.",
        "triples": [{"subject": "Bo Lind", "predicate": "born in", "object": "Rome"}],
    }
    cut = {
        "text": "Fay Moss was born in Turin.",
        "triples": [{"subject": "Fay Moss", "predicate": "born in", "object": "Tur"}],
    }
    trainer = make_trainer([*toy_records[:4], absent, cut], [toy_records[5], absent | {"text": "Bo Lind left."}])
    assert "2 of 6 labelled triples cannot be placed" in caplog.text
    assert "an entity is not in the text: 1" in caplog.text
    assert "an entity starts or ends inside a token: 1" in caplog.text
    trainer.train()
    assert trainer.results["validation"]["gold"] == 2


def test_data_in_which_nothing_can_be_placed_is_refused(make_trainer):
    records = [
        {"text": f"Oslo {n}", "triples": [{"subject": "Q1", "predicate": "p", "object": "Q2"}]} for n in range(4)
    ]
    with pytest.raises(InputError, match="3 of 3 labelled triples cannot be placed"):
        make_trainer(records)


@pytest.mark.parametrize("encoder", ["sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"])
def test_an_english_encoder_is_refused_for_chinese(make_trainer, encoder):
    with pytest.raises(InputError, match="which are Chinese: use google-bert/bert-base-chinese"):
        make_trainer(load_splits("starter_zh")["train"], model_name_or_path=encoder)


def test_a_given_schema_sets_the_predicates_and_must_cover_the_data(make_trainer, tmp_path):
    schema = tmp_path / "schema.json"
    schema.write_text(json.dumps({"works for": [], "born in": [["person", "town"]], "based in": [], "owns": []}))
    config = make_trainer(schema=str(schema)).model.config
    assert config.labels == ["works for", "born in", "based in", "owns"]
    assert config.schema["born in"] == [["person", "town"]]
    assert config.schema["based in"] == [["firm", "city"]]
    schema.write_text(json.dumps({"works for": [], "born in": []}))
    with pytest.raises(InputError, match="the schema lacks based in"):
        make_trainer(schema=str(schema))


def test_the_saved_config_holds_labels_and_thresholds_but_no_local_path(tagger_dir, tiny_encoder):
    text = Path(tagger_dir, "config.json").read_text()
    config = json.loads(text)
    assert list(config["id2label"].values()) == list(config["thresholds"]) == ["based in", "born in", "works for"]
    assert config["format_version"] == 1
    assert tiny_encoder not in text


def test_an_unknown_config_field_is_refused(make_trainer):
    with pytest.raises(InputError, match="keys among head, schema"):
        make_trainer(config_overrides={"head_sise": 8})
