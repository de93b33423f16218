import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest
import torch
from transformers import AutoModel, pipeline

from hf_relex.cli.main import main
from hf_relex.export import checked_export
from hf_relex.export.graphs import write_float_graphs
from hf_relex.models.errors import InputError
from hf_relex.models.onnx_files import write_manifest
from hf_relex.models.onnx_runner import OnnxStages


def facts(results):
    return [[{**triple, "score": None} for triple in triples] for triples in results]


def test_the_export_finds_the_same_triples(exported_dir, toy_records):
    texts = ["", "a", *(record["text"] for record in toy_records), " ".join(r["text"] for r in toy_records[:40])]
    exported = pipeline("triple-extraction", model=exported_dir, backend="onnx")
    assert exported.describe_backend() == "onnx, int8, on cpu"
    expected = pipeline("triple-extraction", model=exported_dir, dtype="float32")(texts)
    assert facts(exported(texts)) == facts(expected)
    assert facts([exported(texts[2])]) == facts(expected[2:3])


@pytest.mark.parametrize(("bits", "largest"), [(7, 64), (8, 127)])
def test_an_export_for_either_kind_of_processor_runs_on_this_one(
    tagger_dir, toy_records, tmp_path, monkeypatch, bits, largest
):
    shutil.copytree(tagger_dir, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(checked_export, "safe_weight_bits", lambda: bits)
    manifest = checked_export.export_tagger(tmp_path, toy_records)
    assert (manifest["precision"], manifest["weight_bits"]) == ("int8", bits)
    tensors = map(onnx.numpy_helper.to_array, onnx.load(tmp_path / "onnx" / "score_spans.onnx").graph.initializer)
    assert max(abs(tensor.astype(int)).max() for tensor in tensors if tensor.dtype == "int8") == largest

    def scores():
        results = pipeline("triple-extraction", model=str(tmp_path), backend="onnx")(toy_records)
        return [triple["score"] for triples in results for triple in triples]

    # A manifest that names no width gets the products that cannot overflow.
    own = scores()
    del manifest["weight_bits"]
    write_manifest(tmp_path / "onnx", manifest)
    assert own and own == pytest.approx(scores(), abs=1e-4)


def test_batches_spread_over_cores_give_the_same_results_in_order(exported_dir, toy_records):
    def extract_on(threads):
        torch.set_num_threads(threads)
        results = pipeline("triple-extraction", model=exported_dir, backend="onnx")(toy_records, batch_size=4)
        with ThreadPoolExecutor() as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == threads
        return results

    own = torch.get_num_threads()
    try:
        assert extract_on(3) == extract_on(1) != [[]] * len(toy_records)
    finally:
        torch.set_num_threads(own)


def test_the_command_says_which_backend_ran(exported_dir, toy_file, capsys):
    for flags, backend in (([], "torch"), (["--backend", "onnx"], "onnx")):
        main(["evaluate", "--model", exported_dir, str(toy_file), "--json", *flags])
        printed = capsys.readouterr()
        assert f"Backend: {backend}" in printed.err and json.loads(printed.out)["f1"] > 0.95


@pytest.mark.parametrize(("architecture", "head"), [("roberta", "pointer"), ("modernbert", "span")])
def test_float_graphs_give_the_models_logits_at_other_sizes_and_under_padding(
    make_trainer, make_encoder, tmp_path, architecture, head
):
    encoder = make_encoder(architecture, num_hidden_layers=1)
    model = make_trainer(model_name_or_path=encoder, head=head, config_overrides={"head_size": 16}).model.eval()
    model.capital.data.normal_()
    write_float_graphs(model, tmp_path / "graphs")
    stages = OnnxStages(tmp_path / "graphs", 1, 8)
    for lengths, mentions in (([150, 4], 9), ([3], 1)):
        mask = torch.arange(lengths[0]) < torch.tensor(lengths)[:, None]
        inputs = {"input_ids": torch.randint(5, 99, mask.shape) * mask, "attention_mask": mask.long()}
        inputs |= {"start_mask": mask, "end_mask": mask, "capitals": torch.rand(mask.shape) < 0.3}
        spans = torch.randint(3, (len(lengths), mentions, 2)).sort().values + torch.tensor([0, 1])
        with torch.no_grad():
            expected = model.score_pairs(*model.score_spans(**inputs), spans)
        found = stages.score_pairs(*stages.score_spans(**inputs), spans)
        torch.testing.assert_close(found, list(expected), atol=1e-3, rtol=1e-3)


def test_an_export_travels_with_its_weights_and_never_with_others(exported_dir, tmp_path):
    model = AutoModel.from_pretrained(exported_dir)
    model.save_pretrained(tmp_path / "same")
    assert pipeline("triple-extraction", model=str(tmp_path / "same"), backend="onnx")("Bo Lind was born in Lima.")

    model.head.classifier.bias.data += 0.1
    model.save_pretrained(tmp_path / "same")
    model.save_pretrained(tmp_path / "other")
    for stale in (model, str(tmp_path / "same")):
        with pytest.raises(InputError, match="made from other weights"):
            pipeline("triple-extraction", model=stale, backend="onnx")
    with pytest.raises(InputError, match="has no ONNX export"):
        pipeline("triple-extraction", model=str(tmp_path / "other"), backend="onnx")


def test_the_graphs_name_no_local_path(exported_dir):
    for path in Path(exported_dir, "onnx").iterdir():
        assert not any(word in path.read_bytes() for word in (b"site-packages", b".py", exported_dir.encode()))


def test_an_export_that_loses_f1_is_not_kept(tagger_dir, exported_dir, toy_records, tmp_path, monkeypatch):
    """The int8 graphs here are those of another model."""
    model = AutoModel.from_pretrained(tagger_dir)
    model.head.classifier.weight.data = model.head.classifier.weight.data.roll(1, 0)
    model.save_pretrained(tmp_path)
    renamed = {"based in": "born in", "born in": "works for", "works for": "based in"}
    records = [
        {**record, "triples": [{**triple, "predicate": renamed[triple["predicate"]]} for triple in record["triples"]]}
        for record in toy_records
    ]

    def other_graphs(float_folder, folder, weight_bits, spare_narrowing):
        shutil.copytree(Path(exported_dir, "onnx"), folder)

    monkeypatch.setattr(checked_export, "write_int8_graphs", other_graphs)
    manifest = checked_export.export_tagger(tmp_path, records)
    assert (manifest["precision"], manifest["f1"]) == ("float32", manifest["float_f1"])
