import json
import os
import subprocess
import sys

import pytest
import torch
from datasets import Dataset
from transformers import AutoModel, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from hf_relex import SpoTaggerConfig, SpoTaggerForTripleExtraction, TripleExtractionPipeline
from hf_relex.models.errors import InputError

HIRED = "Bluefin, based in Oslo, hired Hana Bell."
BORN = "Gus Reed was born in Lima."


@pytest.fixture(scope="module")
def extract(tagger_dir):
    return pipeline("triple-extraction", model=tagger_dir, dtype="float32", device="cpu")


def facts(triples):
    return [(triple["subject"], triple["predicate"], triple["object"]) for triple in triples]


def assert_same(results, expected):
    assert results == [[t | {"score": pytest.approx(t["score"], abs=1e-4)} for t in triples] for triples in expected]


def test_a_result_is_plain_json_with_offsets_and_types(extract):
    [triple] = json.loads(json.dumps(extract(BORN)))
    assert 0.5 < triple.pop("score") <= 1
    assert triple == {
        "subject": "Gus Reed",
        "predicate": "born in",
        "object": "Lima",
        "subject_start": 0,
        "subject_end": 8,
        "object_start": 21,
        "object_end": 25,
        "subject_type": "person",
        "object_type": "city",
    }


def test_each_kind_of_input_gives_its_kind_of_output(extract):
    texts = [HIRED, "", BORN, " \n"]
    expected = [extract(text) for text in texts]
    assert list(map(len, expected)) == [2, 0, 1, 0]
    assert extract({"text": BORN, "id": 3}) == expected[2]
    assert extract([]) == []
    for listed in (texts, tuple(texts), [{"text": text} for text in texts]):
        assert_same(extract(listed), expected)
    dataset = Dataset.from_dict({"text": texts})
    for streamed in (iter(texts), dataset, dataset["text"], KeyDataset(dataset, "text"), dataset.to_pandas()["text"]):
        assert_same(list(extract(streamed)), expected)


def test_a_stream_is_not_read_to_its_end_first(extract):
    assert facts(next(extract(iter(lambda: BORN, None)))) == [("Gus Reed", "born in", "Lima")]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "the input must be a string.*not None"),
        (7, "not int"),
        ([BORN, 1.5], "input 1 .*not float"),
        (b"Oslo", "not bytes"),
        ({"sentence": BORN}, 'no "text" \\(found: sentence'),
        ("a" * 10_000_001, "split it"),
    ],
    ids=["None", "number", "number in a list", "bytes", "other key", "too long"],
)
def test_bad_input_gets_a_clear_error(extract, given, message):
    with pytest.raises(InputError, match=message):
        extract(given)


def test_options_narrow_the_result(extract):
    assert facts(extract(HIRED, predicates=["based in"])) == [("Bluefin", "based in", "Oslo")]
    assert facts(extract(HIRED, subjects="hana bell")) == [("Hana Bell", "works for", "Bluefin")]
    assert extract(HIRED, predicates=[]) == []
    assert len(extract(HIRED, threshold=0)) > 2
    with pytest.raises(InputError, match=r"no predicate lives in\. It has: based in"):
        extract(HIRED, predicates=["lives in"])
    with pytest.raises(InputError, match="from 0 to 1"):
        extract(HIRED, threshold=50)


def test_options_can_be_given_once_for_all_calls(tagger_dir):
    extract = pipeline("triple-extraction", model=tagger_dir, predicates=["based in"])
    assert facts(extract(HIRED)) == [("Bluefin", "based in", "Oslo")]


def test_a_long_text_is_covered_to_its_end_and_repeats_are_removed_last(extract):
    text = f"{HIRED} " * 200 + BORN
    assert sorted(facts(extract(text))) == sorted(facts(extract(HIRED) + extract(BORN)))
    assert len(extract(text, all_mentions=True)) == 401


@pytest.mark.parametrize("batch_size", [None, 1, 7])
def test_triples_do_not_depend_on_the_batch(extract, toy_records, batch_size):
    texts = [record["text"] for record in toy_records[:24]] + ["Oslo " * 40, "?"]
    assert_same(extract(texts, batch_size=batch_size, threshold=0.01), [extract(t, threshold=0.01) for t in texts])


def test_a_saved_copy_gives_identical_triples(extract, tmp_path):
    extract.save_pretrained(tmp_path)
    model = AutoModel.from_pretrained(tmp_path)
    assert type(model) is SpoTaggerForTripleExtraction
    assert pipeline("triple-extraction", model=str(tmp_path), dtype="float32", device="cpu")(HIRED) == extract(HIRED)
    assert TripleExtractionPipeline(model, dtype=torch.float32, device="cpu")(HIRED) == extract(HIRED)


def test_the_folder_runs_without_the_package_with_identical_results(extract, tagger_dir, tmp_path, monkeypatch):
    script = f"""
import json, sys
sys.modules["hf_relex"] = None
from transformers import AutoModel, pipeline
AutoModel.from_pretrained({tagger_dir!r}, trust_remote_code=True).save_pretrained("copy")
for folder in ({tagger_dir!r}, "copy"):
    extract = pipeline("triple-extraction", model=folder, trust_remote_code=True, dtype="float32", device="cpu")
    print(json.dumps(extract({HIRED!r})))
"""
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert list(map(json.loads, done.stdout.splitlines())) == [extract(HIRED)] * 2


def test_with_the_package_no_code_in_the_folder_runs(extract, tmp_path):
    extract.save_pretrained(tmp_path)
    for file in tmp_path.glob("*.py"):
        file.write_text("raise RuntimeError('remote code ran')")
    assert facts(pipeline("triple-extraction", model=str(tmp_path))(BORN)) == [("Gus Reed", "born in", "Lima")]


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="upgrade hf_relex"):
        SpoTaggerConfig(format_version=99)


@pytest.mark.parametrize("head", ["span", "pointer"])
def test_a_model_that_sees_mentions_everywhere_is_bounded_and_says_so(extract, head):
    config = SpoTaggerConfig(
        encoder_config=extract.model.config.encoder_config, schema={"p": []}, head=head, head_size=8
    )
    model = SpoTaggerForTripleExtraction(config)
    torch.nn.init.constant_(model.span_scorer.edges.bias, 20.0)
    with pytest.warns(UserWarning, match="least confident were left out"):
        triples = TripleExtractionPipeline(model, extract.tokenizer)("Oslo " * 30, threshold=0, all_mentions=True)
    assert 30 <= len({(triple["subject_start"], triple["subject_end"]) for triple in triples}) <= 40
    assert {triple["subject_type"] for triple in triples} == {None}


def test_float32_on_a_cpu_limits_the_kernel_caches_that_the_user_has_not_sized(tagger_dir, monkeypatch):
    monkeypatch.delenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", raising=False)
    monkeypatch.setenv("LRU_CACHE_CAPACITY", "64")
    pipeline("triple-extraction", model=tagger_dir, dtype="float32", device="cpu")
    assert (os.environ["ONEDNN_PRIMITIVE_CACHE_CAPACITY"], os.environ["LRU_CACHE_CAPACITY"]) == ("32", "64")
