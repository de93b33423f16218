import random

import pytest

from hf_relex.corpora.splits import split_off_validation, training_splits
from hf_relex.models.errors import InputError

TRIPLE = {"subject": "a", "predicate": "b", "object": "c"}


def test_no_text_is_on_both_sides_and_each_side_has_triples_where_it_can():
    rng = random.Random(4)
    for seed in range(200):
        texts = [f"text {number}" for number in range(rng.randint(2, 30))]
        labelled = rng.sample(texts, rng.randint(1, 2))
        repeated = texts + [text.upper() for text in rng.choices(texts, k=5)]
        records = [{"text": text, "triples": [TRIPLE] * (text in labelled)} for text in repeated]
        train, validation = split_off_validation(records, seed)
        assert validation and len(train) + len(validation) == len(records)
        assert not {record["text"].lower() for record in train} & {record["text"].lower() for record in validation}
        assert any(record["triples"] for record in train)
        assert any(record["triples"] for record in validation) == (len(labelled) == 2)


@pytest.mark.parametrize(("texts", "held_out"), [(2, 1), (500, 50), (30_000, 2_000)])
def test_a_tenth_is_held_out_within_bounds(texts, held_out):
    records = [{"text": str(number), "triples": [TRIPLE]} for number in range(texts)]
    assert len(split_off_validation(records, 0)[1]) == held_out


def test_the_split_depends_on_the_seed_and_not_on_the_order():
    records = [{"text": str(number), "triples": [TRIPLE]} for number in range(100)]
    assert split_off_validation(records, 1)[1] == split_off_validation(records[::-1], 1)[1][::-1]
    assert split_off_validation(records, 1) != split_off_validation(records, 2)


def test_one_distinct_text_cannot_be_split():
    with pytest.raises(InputError, match="two distinct texts"):
        split_off_validation([{"text": "same", "triples": [TRIPLE]}] * 3, 0)


def labelled(*texts):
    return [{"text": text, "triples": [{"subject": "a", "predicate": "p", "object": "b"}]} for text in texts]


def texts_of(used):
    return {split: [record["text"] for record in records] for split, records in used.splits.items()}


def test_training_gives_up_held_out_texts_and_says_so():
    given = {"train": labelled("a", "B ", "b", "c"), "validation": labelled("b"), "test": labelled("c", "d")}
    used = training_splits(given, 0, published_test=False)
    assert texts_of(used) == {"train": ["a"], "validation": ["b"], "test": ["c", "d"]}
    assert "leaves out 2 texts that the validation split" in used.notes[0]
    assert "leaves out 1 text that the test split" in used.notes[1]
    assert len(given["train"]) == 4


def test_a_published_test_split_takes_nothing_from_training():
    given = {"train": labelled("a", "b", "c"), "validation": labelled("b"), "test": labelled("c")}
    used = training_splits(given, 0, published_test=True)
    assert texts_of(used)["train"] == ["a", "c"]
    assert "keeps 1 text" in used.notes[1]


def test_a_validation_split_is_not_cut_from_test_texts():
    texts = texts_of(training_splits({"train": labelled(*"abcdefgh"), "test": labelled(*"cdefgh")}, 0, False))
    assert sorted(texts["train"] + texts["validation"]) == ["a", "b"]


def test_validating_on_all_the_training_texts_is_allowed_with_a_warning():
    used = training_splits({"train": labelled("a", "b"), "validation": labelled("a", "b")}, 0, False)
    assert texts_of(used)["train"] == ["a", "b"]
    assert "remembers" in used.notes[0]
