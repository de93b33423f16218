"""Training on plain texts: irrelevant ones, and those that a teacher labels."""

import json
from pathlib import Path

import pytest
from transformers import pipeline

from hf_relex.cli.main import main
from hf_relex.metrics.triples import score_triples
from hf_relex.models.errors import InputError


@pytest.fixture
def text_file(tmp_path):
    def text_file(records):
        (tmp_path / "texts.txt").write_text("\n\n".join(record["text"] for record in records))
        return str(tmp_path / "texts.txt")

    return text_file


def test_irrelevant_texts_teach_the_tagger_to_find_nothing_in_their_like(make_trainer, toy_records, text_file):
    labelled, irrelevant = [r for r in toy_records if r["triples"]], [r for r in toy_records if not r["triples"]]

    def texts_with_triples(**settings):
        settings |= {"num_train_epochs": 12, "eval_strategy": "no", "config_overrides": {"head_size": 32}}
        trainer = make_trainer(labelled[:80], labelled[80:], **settings)
        trainer.train()
        found = pipeline("triple-extraction", model=trainer.args.output_dir)(irrelevant[20:])
        return sum(map(bool, found)), [len(records) for records in trainer.data.splits.values()]

    assert texts_with_triples()[0] > 0
    assert texts_with_triples(irrelevant_file=text_file(irrelevant[:20])) == (0, [98, 12])


def test_a_labelled_text_keeps_its_labels(make_trainer, toy_records, text_file, caplog):
    trainer = make_trainer(toy_records[:3], toy_records[4:7], irrelevant_file=text_file(toy_records[:5]))
    assert [record["text"] for record in trainer.data.splits["train"]] == [r["text"] for r in toy_records[:4]]
    assert "which keep their labels: 4" in caplog.text


def test_a_student_of_one_layer_learns_from_texts_alone(tagger_dir, toy_records, text_file, tmp_path, capsys):
    flags = ["--teacher_model", tagger_dir, "--text_file", text_file(toy_records[:100]), "--learning_rate", "3e-3"]
    main(["distill", *flags, "--output_dir", str(tmp_path / "student"), "--num_train_epochs", "4", "--bf16", "false"])
    assert "only agreement with the teacher" in capsys.readouterr().err
    student = pipeline("triple-extraction", model=str(tmp_path / "student"))
    assert student.model.config.encoder_config.num_hidden_layers == 1
    assert score_triples(student(toy_records[100:]), [record["triples"] for record in toy_records[100:]])["f1"] > 0.9
    assert "teacher model labelled texts for: train, validation" in (tmp_path / "student/README.md").read_text()
    assert not any(tagger_dir.encode() in path.read_bytes() for path in (tmp_path / "student").glob("*.*"))


def test_a_student_can_be_another_encoder_and_never_sees_validation_texts(
    make_trainer, make_encoder, tagger_dir, toy_records, text_file
):
    teaching = {"teacher_model": tagger_dir, "text_file": text_file(toy_records)}
    trainer = make_trainer(None, toy_records[:20], model_name_or_path=make_encoder("electra"), **teaching)
    trainer.train()
    splits = json.loads(Path(trainer.args.output_dir, "results.json").read_text())["data"]["splits"]
    assert (splits["train"]["texts"], splits["validation"]["texts"]) == (100, 20)
    assert trainer.model.config.encoder_config.model_type == "electra"


def test_what_cannot_be_distilled_is_refused(make_trainer, tagger_dir, toy_records, text_file):
    with pytest.raises(SystemExit, match="give a trained tagger as --teacher_model"):
        main(["distill", "--teacher_model", tagger_dir])
    with pytest.raises(InputError, match="the teacher finds no triple"):
        make_trainer(None, teacher_model=tagger_dir, text_file=text_file(toy_records[3::4]))
    with pytest.raises(InputError, match="--irrelevant_file is for the tagger"):
        make_trainer(task="relation-classification", irrelevant_file="texts.txt")
