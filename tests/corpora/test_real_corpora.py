"""The readers against counts that are taken from the files without them."""

import json
import os
import re
from pathlib import Path

import pytest

from hf_relex.corpora.catalog import CORPORA, corpus_files, corpus_schema
from hf_relex.corpora.loading import load_splits
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.texts import read_texts

ROOT = os.environ.get("HF_RELEX_CORPORA")
pytestmark = pytest.mark.skipif(not ROOT, reason="needs the public corpora in $HF_RELEX_CORPORA")


def present(name):
    if not (path := Path(ROOT, name)).exists():
        pytest.skip(f"{name} is not in $HF_RELEX_CORPORA")
    return path


def counted(path, key):
    content = path.read_text(encoding="utf-8")
    rows = json.loads(content) if content[0] == "[" else [json.loads(line) for line in content.split("\n") if line]
    return len(rows), sum(len(row[key]) if isinstance(row[key], list) else 1 for row in rows)


def sizes(records):
    return len(records), sum(len(record["triples"]) for record in records)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        *[(name, "spo_list") for name in ("duie", "cmeie")],
        *[(name, "triple_list") for name in ("webnlg", "webnlg_star", "nyt", "nyt_star")],
        *[(name, "relations") for name in ("conll04", "scierc")],
    ],
)
def test_a_corpus_has_all_its_texts_and_triples(name, key):
    present(name)
    files = corpus_files(CORPORA[name], None)
    for split, records in load_splits(name).items():
        assert sizes(records) == counted(files[split], key)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("docred/dev_revised.json", "labels"),
        ("opennre/val.txt", "relation"),
        ("spo_array/dev_data_me.json", "spo_list"),
        ("tplinker/valid_data.json", "relation_list"),
    ],
)
def test_a_sample_has_all_its_texts_and_triples(name, key):
    path = present(f"formats/{name}")
    assert sizes(load_splits(path)["train"]) == counted(path, key)


def test_brat_has_all_its_relations():
    folder = present("formats/brat")
    lines = [line for path in folder.glob("*.ann") for line in path.read_text(encoding="utf-8").splitlines()]
    groups = [len(line.split()) - 2 for line in lines if line[0] == "*"]
    triples = sum(line[0] == "R" for line in lines) + sum(size * (size - 1) for size in groups)
    assert sizes(load_splits(folder)["train"]) == (len(list(folder.glob("*.ann"))), triples)


def test_semeval_has_its_published_sizes():
    folder, splits = present("semeval"), load_splits("semeval")
    for records, name, texts in (
        (splits["train"] + splits["validation"], "TRAIN_FILE.TXT", 8000),
        (splits["test"], "TEST_FILE_FULL.TXT", 2717),
    ):
        assert sizes(records) == (texts, len(re.findall(r"(?m)^[\w-]+\(e.,e.\)$", (folder / name).read_text())))
    unlabelled = read_texts(folder / "TEST_FILE.txt", ReadOptions(), Notices())
    assert [row["text"] for _, row in unlabelled] == [row["text"] for row in splits["test"]]


@pytest.mark.parametrize(("name", "predicates", "pairs"), [("duie", 49, 50), ("cmeie", 44, 53), ("webnlg", 216, 0)])
def test_a_schema_file_has_its_published_size(name, predicates, pairs):
    present(name)
    schema = corpus_schema(name, None)
    assert (len(schema), sum(map(len, schema.values()))) == (predicates, pairs)
