import pytest

from hf_relex.corpora.findings import check_splits
from hf_relex.corpora.loading import load_splits
from hf_relex.corpora.similar_names import similar_names

NEGATIVE = {"text": "It rained.", "triples": []}


def met(text="Ann met Bo", predicate="met", **fields):
    return {"text": text, "triples": [["Ann", predicate, "Bo"]], **fields}


def findings(**splits):
    return {finding.kind: finding for finding in check_splits(load_splits(splits))}


def test_sound_data_has_no_findings():
    assert findings(train=[met(), NEGATIVE], validation=[met("Ann saw Bo")]) == {}


def test_repeated_texts_are_told_apart_by_whether_their_triples_agree():
    found = findings(train=[met(), NEGATIVE, met(" ann met bo"), met(predicate="knows")])
    assert found["duplicates"].cases == ["dataset[train], row 3 repeats dataset[train], row 1"]
    assert found["conflicting_duplicates"].cases == ["dataset[train], row 4 repeats dataset[train], row 1"]


def test_one_sentence_with_another_marked_pair_is_no_duplicate():
    rows = [
        {"sentence": "<e1>Ann</e1> met <e2>Bo</e2> in Oslo", "relation": "met"},
        {"sentence": "<e1>Ann</e1> met Bo in <e2>Oslo</e2>", "relation": "Other"},
    ]
    assert findings(train=rows) == {}


def test_a_shared_text_is_given_with_both_places():
    found = findings(train=[NEGATIVE, met()], test=[met("ANN MET BO")])
    assert found["shared_texts"].cases == ["dataset[train], row 2 is also dataset[test], row 1"]


def test_a_misspelt_predicate_in_another_split_is_both_similar_and_unseen():
    found = findings(train=[met("1", "works for"), met("2", "works for"), NEGATIVE], validation=[met("3", "Works_For")])
    assert found["similar_predicates"].cases == [
        '"works for" (2) and "Works_For" (1, first at dataset[validation], row 1)'
    ]
    assert found["unseen_predicates"].cases == ['"Works_For" (first at dataset[validation], row 1)']


@pytest.mark.parametrize(("frequent", "kinds"), [(49, set()), (50, {"imbalance"})])
def test_imbalance_starts_at_fifty_to_one(frequent, kinds):
    train = [*(met(f"text {number}") for number in range(frequent)), met(predicate="knows"), NEGATIVE]
    assert findings(train=train).keys() == kinds


def test_negative_examples_count_only_in_training():
    assert findings(train=[met()], validation=[NEGATIVE]).keys() == {"no_negative_examples"}


@pytest.mark.parametrize(
    "pair",
    [
        ("born in", "bornIn"),
        ("award", "awards"),
        ("founded", "fuonded"),
        ("organise", "organize"),
        ("CEO", "ＣＥＯ"),
        ("出生地", "出生地点"),
    ],
)
def test_two_spellings_are_similar(pair):
    assert similar_names(["other", *pair]) == [pair]


@pytest.mark.parametrize(
    "pair",
    [
        ("作词", "作曲"),
        ("wife", "life"),
        ("southeast", "southwest"),
        ("P1412", "P1413"),
        ("father", "mother"),
        ("获奖", "获奖_inWork"),
    ],
)
def test_two_words_are_not(pair):
    assert similar_names(pair) == []
