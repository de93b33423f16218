import os

import datasets
import pytest
from datasets import ClassLabel, Dataset, DatasetDict

from hf_relex.corpora.catalog import CORPORA, corpus_schema
from hf_relex.corpora.loading import load_corpus, load_splits
from hf_relex.models.errors import InputError

TRIPLE = {"subject": "Ann", "predicate": "met", "object": "Bo"}
RECORD = {"text": "Ann met Bo", "triples": [TRIPLE]}
DUIE = {"text": "Ann met Bo", "spo_list": [TRIPLE]}


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    monkeypatch.delenv("HF_RELEX_CORPORA", raising=False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def tagged_dataset(size):
    rows = [{"sentence": f"<e1>Smoke</e1> from <e2>stove</e2> {n}", "relation": n % 2} for n in range(size)]
    return Dataset.from_list(rows).cast_column("relation", ClassLabel(names=["Cause-Effect(e2,e1)", "Other"]))


def test_a_corpus_is_found_in_its_folder_its_parent_or_the_variable(save, tmp_path, monkeypatch):
    save([DUIE], "duie/train_data.json")
    save([DUIE], "duie/dev_data.json")
    save([{"subject_type": "PER", "predicate": "met", "object_type": "PER"}], "duie/all_50_schemas")
    expected = {
        "train": [RECORD | {"source": "train_data.json, line 1"}],
        "validation": [RECORD | {"source": "dev_data.json, line 1"}],
    }
    assert load_splits("duie", data_dir=tmp_path / "duie") == load_splits("duie", data_dir=tmp_path) == expected
    monkeypatch.setenv("HF_RELEX_CORPORA", str(tmp_path))
    assert load_splits("duie") == expected
    assert corpus_schema("duie", None) == {"met": [["PER", "PER"]]}
    assert corpus_schema("starter_en", None) is corpus_schema("user/name", None) is None


@pytest.mark.parametrize("name", [name for name in CORPORA if not name.startswith("starter")])
def test_a_missing_corpus_says_where_to_get_it(name, tmp_path):
    with pytest.raises(InputError, match="--data_dir") as error:
        load_splits(name, data_dir=tmp_path)
    assert CORPORA[name].where in str(error.value)


@pytest.mark.parametrize("row", [{"text": "Who knows"}, {"text": "Who knows", "spo_list": []}])
def test_an_unlabelled_test_file_is_left_out_and_reported(save, tmp_path, caplog, row):
    save([DUIE], "CMeIE_train.jsonl")
    save([row], "CMeIE_test.jsonl")
    assert list(load_splits("cmeie", data_dir=tmp_path)) == ["train"]
    assert "without labels" in caplog.text and "CMeIE_test.jsonl" in caplog.text


def test_semeval_in_its_official_folders_gets_a_validation_split(save, tmp_path):
    content = "".join(f'{n}\t"<e1>A</e1> and <e2>b</e2> {n}"\nCause-Effect(e1,e2)\nComment:\n\n' for n in range(30))
    save(content, "SemEval2010_task8_training/TRAIN_FILE.TXT")
    save(content, "SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT")
    assert load_corpus("semeval", data_dir=tmp_path).num_rows == {"train": 27, "validation": 3, "test": 30}


def test_semeval_comes_from_the_hub_when_it_is_not_on_disk(monkeypatch, facts):
    copies = {"SemEvalWorkshop/sem_eval_2010_task_8": DatasetDict(train=tagged_dataset(20), test=tagged_dataset(2))}
    monkeypatch.setattr(datasets, "load_dataset", lambda name, cache_dir: copies[name])
    corpus = load_corpus("semeval")
    assert corpus.num_rows == {"train": 18, "validation": 2, "test": 2}
    assert list(map(facts, corpus["test"])) == [[("stove", "Cause-Effect", "Smoke")], []]
    assert list(load_splits("SemEvalWorkshop/sem_eval_2010_task_8")) == ["train", "test"]
    with pytest.raises(InputError, match="user/absent is not on disk, and the Hub did not give it"):
        load_splits("user/absent")


def test_class_labels_in_parquet_are_read_by_name(tmp_path, facts):
    tagged_dataset(2).to_parquet(tmp_path / "a.parquet")
    assert facts(load_splits(tmp_path / "a.parquet")["train"][0]) == [("stove", "Cause-Effect", "Smoke")]


@pytest.mark.parametrize("name", ["starter_en", "starter_zh"])
def test_the_starter_corpora_load_without_a_folder_or_a_warning(name, caplog):
    assert len(load_splits(name)["train"]) > 100
    assert not caplog.messages


@pytest.mark.parametrize(
    "source",
    [[RECORD], Dataset.from_list([DUIE]), DatasetDict(train=Dataset.from_list([RECORD]))],
    ids=["list", "dataset", "splits"],
)
def test_data_in_memory_loads(source, facts):
    assert facts(load_corpus(source)["train"][0]) == [("Ann", "met", "Bo")]


def test_a_dataset_gives_back_the_records_that_it_was_built_from(save):
    entities = [{"text": "Bo", "start": 8, "end": 10, "type": "PER"}]
    path = save([RECORD | {"id": "a", "entities": entities}, {"text": "It rained"}])
    assert load_splits(load_corpus(path)) == load_splits(path)


def test_editing_a_file_never_serves_a_stale_cache(save):
    path = save([RECORD])
    before = path.stat()
    assert load_corpus(path)["train"][0]["text"] == "Ann met Bo"
    path.write_text(path.read_text().replace("Ann met", "Ann saw"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_corpus(path)["train"][0]["text"] == "Ann saw Bo"


def test_options_and_the_other_half_of_a_brat_pair_key_the_cache(save):
    path = save([RECORD | {"title": "Hello"}])
    assert load_corpus(path)["train"][0]["text"] != load_corpus(path, columns="text=title")["train"][0]["text"]
    path = save("T1\tPER 0 3\tAnn\n", "a.ann")
    for text in ("Ann sang", "Ann left"):
        save(text, "a.txt")
        assert load_corpus(path)["train"][0]["text"] == text


def test_a_cached_corpus_is_not_read_again_and_still_reports_its_repairs(save, caplog, monkeypatch):
    path = save([RECORD, {"text": ""}])
    load_corpus(path)
    monkeypatch.delattr("hf_relex.corpora.builder.read_origin")
    assert load_corpus(path).num_rows == {"train": 1}
    assert caplog.messages == ["records with an empty text, left out: 1 (data.jsonl, line 2)"] * 2


def test_a_broken_file_raises_the_same_error_through_the_builder(save):
    with pytest.raises(InputError, match=r"^data.jsonl, line 2: "):
        load_corpus(save([RECORD, {"triples": []}]))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("data/absent.jsonl", "no such file"),
        ("dooie", "one of duie, cmeie"),
        (["Ann met Bo"], "row 1: a record must be a dict"),
        ({"everything": [RECORD]}, "no split is named"),
        ([], "no records"),
        (None, "not NoneType"),
    ],
)
def test_a_source_that_is_none_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        load_splits(source)
