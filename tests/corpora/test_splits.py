import random

import pytest

from hf_relex.corpora.splits import split_off_validation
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
