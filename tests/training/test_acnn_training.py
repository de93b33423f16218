import json
import random
from functools import partial

import pytest
import torch
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_relex.corpora.loading import load_splits
from hf_relex.models.errors import InputError
from hf_relex.training.word_vectors import read_vector_file


@pytest.fixture
def make_acnn(make_trainer):
    return partial(make_trainer, task="relation-classification", config_overrides={"num_filters": 32})


def vector_file(folder, words, header=False):
    rng = random.Random(0)
    lines = [f"{word} " + " ".join(f"{rng.gauss(0, 1):.3f}" for _ in range(16)) for word in words]
    (path := folder / "vectors.txt").write_text("\n".join([f"{len(lines)} 16"] * header + lines), "utf-8")
    return str(path)


def test_a_triple_corpus_trains_it_with_unrelated_pairs_as_the_negative_class(make_acnn):
    trainer = make_acnn(num_train_epochs=8, eval_strategy="no")
    assert "Other" in {example.label for example in trainer.family.examples}
    trainer.train()
    assert trainer.results["validation"]["macro_f1"] > 0.9


@pytest.mark.parametrize("header", [False, True], ids=["glove", "word2vec"])
def test_the_vocabulary_is_the_vector_files_and_not_the_corpuss(make_acnn, toy_records, tmp_path, header):
    words = {word.strip(",.").lower() for record in toy_records for word in record["text"].split()}
    vectors = vector_file(tmp_path, sorted(words - {"northwind"} | {"unseen", ",", "."}), header)
    trainer = make_acnn(model_name_or_path=None, word_vectors=vectors)
    trainer.train()
    tokenizer = AutoTokenizer.from_pretrained(trainer.args.output_dir)
    assert tokenizer.tokenize("Unseen Northwind") == ["unseen", "[UNK]"]


@pytest.mark.parametrize("source", ["file", "table", "encoder"])
def test_chinese_is_learned_from_every_source(make_acnn, tiny_encoder, tmp_path, source):
    records = load_splits("starter_zh")["train"][:60]
    chars = sorted({char for record in records for char in record["text"].lower() if not char.isspace()})
    vectors = {"file": vector_file(tmp_path, chars), "table": tiny_encoder}.get(source)
    encoder = None if vectors else tiny_encoder
    trainer = make_acnn(
        records, records, model_name_or_path=encoder, word_vectors=vectors, num_train_epochs=30, eval_strategy="no"
    )
    trainer.train()
    assert trainer.results["validation"]["f1"] > 0.7


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 0.1 0.2\nb 0.3\n", "line 2: expected a word and 2 numbers"),
        ("a 0.1 nan\n", "line 1: a number is not finite"),
        ("3 2\na 0.1 0.2\n", "promises 3 vectors, but 1 follow"),
        ("\n", "no vectors"),
    ],
)
def test_a_broken_vector_file_is_named_with_its_line(tmp_path, content, message):
    (path := tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_vector_file(path)


def test_vector_files_may_have_a_byte_order_mark_crlf_and_odd_words(tmp_path):
    (path := tmp_path / "vectors.txt").write_bytes("\ufeff007 1 2 \r\n\r\n. . . 3 4\r\nnan\t5\t6\r\n".encode())
    vectors = {word: vector.tolist() for word, vector in read_vector_file(path).items()}
    assert vectors == {"007": [1, 2], ". . .": [3, 4], "nan": [5, 6]}


def test_a_saved_model_gives_the_same_scores_and_names_no_local_path(acnn_dir, tiny_encoder, tmp_path):
    text = "<e1>Bo Lind</e1> was born in <e2>Lima</e2>."
    AutoModel.from_pretrained(acnn_dir).save_pretrained(tmp_path)
    first, second = (
        pipeline("relation-classification", model=str(folder), dtype=torch.float32)(text, top_k=None)
        for folder in (acnn_dir, tmp_path)
    )
    assert first == second
    assert tiny_encoder not in json.dumps(json.loads((tmp_path / "config.json").read_text()))
