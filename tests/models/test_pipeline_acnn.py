import json
import random

import pytest
from transformers import pipeline

from hf_relex.models.errors import InputError

TAGGED = "<e1>Bo Lind</e1> was born in <e2>Lima</e2>."
PLAIN = "Bo Lind was born in Lima."
FILLER = "Dina Roth has never seen Cork. "


@pytest.fixture(scope="module")
def classify(acnn_dir):
    return pipeline("relation-classification", model=acnn_dir, dtype="float32")


def test_a_result_names_the_relation_and_gives_its_triple(classify):
    [result] = json.loads(json.dumps(classify(TAGGED)))
    assert result["label"] == "born in(e1,e2)"
    assert result["triple"] == {
        "subject": "Bo Lind",
        "predicate": "born in",
        "object": "Lima",
        "score": result["score"],
        "subject_start": 0,
        "subject_end": 7,
        "object_start": 20,
        "object_end": 24,
        "subject_type": "person",
        "object_type": "city",
    }


def test_tags_offsets_and_entities_give_the_same(classify):
    offsets = {"text": PLAIN, "e1_start": 0, "e1_end": 7, "e2_start": 20, "e2_end": 24}
    entities = {"text": PLAIN, "entities": [{"start": 0, "end": 7}, {"start": 20, "end": 24}]}
    assert classify(offsets) == classify(entities) == classify(TAGGED)


def test_either_entity_may_come_first(classify):
    [result] = classify("<e2>Bo Lind</e2> was born in <e1>Lima</e1>.")
    assert result["label"] == "born in(e2,e1)"
    assert result["triple"] == pytest.approx(classify(TAGGED)[0]["triple"])


def test_unrelated_entities_have_no_triple(classify):
    [result] = classify("Tessel Labs, based in <e1>San Remo</e1>, hired <e2>Cyrus Hale</e2>.")
    assert (result["label"], result["triple"]) == ("Other", None)


def test_top_k_ranks_the_labels(classify):
    scores = [result["score"] for result in classify(TAGGED, top_k=None)]
    assert len(scores) == 7 and scores == sorted(scores, reverse=True) and sum(scores) == pytest.approx(1)
    assert [result["score"] for result in classify(TAGGED, top_k=2)] == scores[:2]


def test_attention_comes_by_word_with_offsets(classify):
    words = classify("😀 <e1>Bo Lind</e1> was unborn in <e2>Lima</e2>.", return_attention=True)[0]["attention"]
    text = "😀 Bo Lind was unborn in Lima."
    assert [text[word["start"] : word["end"]] for word in words] == [*text[:-1].split(), "."]
    for name in ("e1", "e2", "pooling"):
        assert sum(word[name] for word in words) == pytest.approx(1)


def test_a_score_does_not_depend_on_its_batch(classify):
    rng = random.Random(0)
    texts = [FILLER * rng.randrange(3) + TAGGED.replace("was", "was " * rng.randrange(9)) for _ in range(20)]
    alone = [classify(text)[0]["score"] for text in texts]
    assert [results[0]["score"] for results in classify(texts)] == pytest.approx(alone, abs=1e-5)
    assert [results[0]["score"] for results in classify(iter(texts))] == pytest.approx(alone, abs=1e-5)
    assert classify([]) == []


def test_the_window_of_a_long_text_keeps_both_entities(classify):
    triple = classify(FILLER * 300 + TAGGED + " " + FILLER * 300)[0]["triple"]
    assert (triple["predicate"], triple["subject_start"]) == ("born in", 300 * len(FILLER))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (PLAIN, "missing <e1>, </e1>, <e2>, </e2>"),
        ("<e1>a</e1> <e2>b", "missing </e2>"),
        ("<e1>a</e1> <e1>b</e1> <e2>c</e2>", "<e1> is repeated"),
        ("<e1>a <e2>b</e1> c</e2>", "crossed"),
        ("</e1>a<e1> <e2>b</e2>", "crossed"),
        ("<e1> </e1> <e2>b</e2>", "empty"),
        pytest.param(f"<e1>a</e1> {FILLER * 100} <e2>b</e2>", "too far apart", id="far"),
        ({"text": PLAIN, "e1_start": 0, "e1_end": 7, "e2_start": 20, "e2_end": 99}, "e2 .* is out of range"),
        ({"text": PLAIN, "e1_start": -1, "e1_end": 7, "e2_start": 20, "e2_end": 24}, "e1 .* is out of range"),
        ({"text": PLAIN, "e1_start": 0, "e1_end": 7, "e2_start": 20}, "e2_end is missing"),
        (None, "must be a string"),
    ],
)
def test_an_error_names_its_cause(classify, given, message):
    with pytest.raises(InputError, match=message):
        classify(given)
