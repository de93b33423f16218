"""The commands as a user runs them on a machine with a GPU, so with no flag that names a device or a precision."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import TrainerCallback, pipeline

from hf_relex.cli.main import main
from hf_relex.metrics.triples import score_triples

pytest.importorskip("datasets")
pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]

QUICKLY = ["--learning_rate", "3e-3", "--head_learning_rate", "3e-3", "--freeze_word_embeddings", "false"]


def train(command, folder, *flags, epochs=12):
    main([command, *QUICKLY, *map(str, flags), "--num_train_epochs", str(epochs), "--output_dir", str(folder)])
    return json.loads(Path(folder, "results.json").read_text())["scores"]["validation"]


def f1(folder, records, **options):
    found = pipeline("triple-extraction", model=str(folder), **options)(records)
    return score_triples(found, [record["triples"] for record in records])["f1"]


@pytest.fixture(scope="module")
def trained(tiny_encoder, toy_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    train("train-spo", folder, "--train_file", toy_file, "--model_name_or_path", tiny_encoder)
    return folder


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_a_tagger_trained_on_the_gpu_runs_on_either_device(trained, toy_records, device):
    assert f1(trained, toy_records, device=device) > 0.9


@pytest.mark.parametrize("flags", [["--fp16"], ["--bf16", "false"], ["--head", "pointer"]], ids=" ".join)
def test_the_tagger_learns_in_other_ways(tiny_encoder, toy_file, tmp_path, flags):
    scores = train("train-spo", tmp_path, "--train_file", toy_file, "--model_name_or_path", tiny_encoder, *flags)
    assert scores["f1"] > 0.9


@pytest.mark.parametrize("inputs", ["--model_name_or_path", "--word_vectors"])
def test_acnn_learns(tiny_encoder, toy_file, tmp_path, inputs):
    assert train("train-acnn", tmp_path, "--train_file", toy_file, inputs, tiny_encoder)["f1"] > 0.9


def test_extract_uses_the_gpu(trained, toy_file, toy_records, tmp_path, capsys):
    (tmp_path / "texts.txt").write_text("\n".join(record["text"] for record in toy_records))
    main(["extract", str(tmp_path / "texts.txt"), "--model", str(trained), "--output", str(tmp_path / "out.jsonl")])
    found = [json.loads(line)["triples"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert score_triples(found, [record["triples"] for record in toy_records])["f1"] > 0.9
    assert "on cuda" in capsys.readouterr().err


def test_an_export_runs_beside_the_gpu(trained, toy_file, toy_records, tmp_path):
    pytest.importorskip("onnxruntime")
    folder = shutil.copytree(trained, tmp_path / "model")
    main(["export", "--model", str(folder), "--validation_file", str(toy_file)])
    assert f1(folder, toy_records, backend="onnx") > 0.9


def test_a_student_learns(trained, toy_file, toy_records, tmp_path):
    train("distill", tmp_path, "--teacher_model", trained, "--text_file", toy_file, epochs=4)
    assert f1(tmp_path, toy_records) > 0.9


def test_going_on_keeps_the_predicates_that_the_new_data_lacks(trained, toy_records, tmp_path):
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, toy_records[1::4])))
    flags = "--train_file", tmp_path / "new.jsonl", "--model_name_or_path", trained
    train("train-spo", tmp_path / "model", *flags, "--learning_rate", 1e-4, "--head_learning_rate", 1e-3)
    assert f1(tmp_path / "model", toy_records) > 0.9


def test_a_resumed_run_ends_with_the_same_weights(make_trainer, tmp_path):
    class Interrupt(TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            if state.global_step == 20:
                raise KeyboardInterrupt

    def run(name, *callbacks):
        settings = {"use_cpu": False, "bf16": None, "num_train_epochs": 2, "full_determinism": True}
        make_trainer(callbacks=list(callbacks), output_dir=str(tmp_path / name), **settings).train()
        return (tmp_path / name / "model.safetensors").read_bytes()

    try:
        with pytest.raises(KeyboardInterrupt):
            run("resumed", Interrupt())
        assert run("resumed") == run("whole")
    finally:
        torch.use_deterministic_algorithms(False)
