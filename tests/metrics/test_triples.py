import json
import random

import pytest

from hf_relex.metrics.triples import has_offsets_and_types, overlap_patterns, score_strict, score_triples, triple_key
from hf_relex.models.errors import InputError


def triples(*rows):
    """Each row is three one-letter strings: "apb" is (a, p, b)."""
    return [{"subject": s, "predicate": p, "object": o} for s, p, o in rows]


def mention(start=0, **changes):
    offsets = {"subject_start": start, "subject_end": start + 1, "object_start": 8, "object_end": 9}
    return {**triples("apb")[0], **offsets, "subject_type": "Person", "object_type": "Place", **changes}


def counts(scores):
    return scores["correct"], scores["predicted"], scores["gold"]


def test_a_worked_example():
    scores = score_triples(
        [triples("apb", "apb", "bqa"), triples("cpd", "apb"), triples("erf")],
        [triples("apb", "aqb", "aqc"), triples("cpd"), []],
    )
    assert counts(scores) == (2, 5, 4)
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((2 / 5, 1 / 2, 4 / 9))
    assert scores["macro_f1"] == pytest.approx((0.8 + 0) / 2)  # r is in no reference
    groups = {
        key: {name: counts(row) for name, row in rows.items()} for key, rows in scores.items() if type(rows) is dict
    }
    assert groups == {
        "per_predicate": {"p": (2, 3, 2), "q": (0, 1, 2), "r": (0, 1, 0)},
        "by_overlap": {"normal": (1, 2, 1), "shared_entity": (1, 2, 3), "shared_pair": (1, 2, 3)},
        "by_triple_count": {
            "0": (0, 1, 0),
            "1": (1, 2, 1),
            "2": (0, 0, 0),
            "3": (1, 2, 3),
            "4": (0, 0, 0),
            "5+": (0, 0, 0),
        },
    }
    assert json.loads(json.dumps(scores)) == scores


@pytest.mark.parametrize(
    ("row", "correct"),
    [
        (("new york", "in", "usa"), 1),
        ((" New York\u3000", "IN ", "USA"), 1),
        (("New  York", "In", "USA"), 0),
        (("York", "In", "USA"), 0),
        (("USA", "In", "New York"), 0),
    ],
)
def test_only_letter_case_and_outer_spaces_are_ignored(row, correct):
    predictions, references = [triples(row)], [triples(("New York", "In", "USA"))]
    scores = score_triples(predictions, references)
    assert scores["correct"] == correct
    assert list(scores["per_predicate"]) == ["In"]
    assert score_triples(predictions, references, case_sensitive=True)["correct"] == 0


def test_keys_are_folded_unless_case_sensitive():
    (triple,) = triples((" Ada", "Knows", "Bo"))
    assert triple_key(triple) == ("ada", "knows", "bo")
    assert triple_key(triple, case_sensitive=True) == (" Ada", "Knows", "Bo")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], set()),
        (["apb", "cpd"], {"normal"}),
        (["apb", "Apb"], {"normal"}),
        (["apb", "bqc"], {"shared_entity"}),
        (["apb", "bqa"], {"shared_entity"}),
        (["apa"], {"shared_entity"}),
        (["apb", "aqb"], {"shared_pair"}),
        (["apb", "aqb", "apc"], {"shared_entity", "shared_pair"}),
    ],
)
def test_overlap_patterns(rows, expected):
    assert overlap_patterns(triples(*rows)) == expected


@pytest.mark.parametrize("texts", [[], [[]]])
def test_nothing_scores_zero(texts):
    scores = score_triples(texts, texts)
    assert (scores["f1"], scores["macro_f1"], scores["per_predicate"]) == (0, 0, {})


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="2 predictions and 1 references"):
        score_triples([[], []], [[]])


def test_strict_counts_every_mention_pair():
    scores = score_strict([[mention(0), mention(0)]], [[mention(0), mention(4)]])
    assert counts(scores) == counts(scores["by_triple_count"]["1"]) == (1, 1, 2)
    assert scores.keys() == score_triples([], []).keys()


@pytest.mark.parametrize(
    "change", [{"subject_end": 2}, {"object_type": "Firm"}, {"subject_type": None}, {"predicate": "q"}]
)
def test_strict_needs_offsets_types_and_predicate_to_match(change):
    assert counts(score_strict([[mention(**change)]], [[mention()]])) == (0, 1, 1)


def test_strict_applies_only_to_references_with_offsets_and_types():
    assert has_offsets_and_types([[mention()], []])
    assert not has_offsets_and_types([[]])
    untyped = [[mention()], [mention(object_type=None)]]
    assert not has_offsets_and_types(untyped)
    with pytest.raises(InputError, match=r"references\[1\].*no object_type"):
        score_strict([[], []], untyped)


@pytest.mark.parametrize("seed", range(20))
def test_random_corpora_score_what_was_planted(seed):
    rng = random.Random(seed)
    universe = [s + p + o for s in "abcd" for p in "pqr" for o in "abcd"]
    predictions, references, planted = [], [], dict.fromkeys(["0", "1", "2", "3", "4", "5+"], (0, 0, 0))
    for _ in range(30):
        hits, misses, extras = (rng.randrange(4) for _ in range(3))
        rows = rng.sample(universe, hits + misses + extras)
        references.append(triples(*rows[: misses + hits]))
        answers = rows[misses:] + [row.upper() for row in rows[misses:] if rng.random() < 0.5]
        predictions.append(triples(*rng.sample(answers, len(answers))))
        group = str(hits + misses) if hits + misses < 5 else "5+"
        correct, predicted, gold = planted[group]
        planted[group] = (correct + hits, predicted + hits + extras, gold + hits + misses)
    scores = score_triples(predictions, references)
    correct, predicted, gold = map(sum, zip(*planted.values(), strict=True))
    precision, recall = correct / predicted, correct / gold
    assert {name: counts(row) for name, row in scores["by_triple_count"].items()} == planted
    assert counts(scores) == (correct, predicted, gold)
    assert scores["f1"] == pytest.approx(2 * precision * recall / (precision + recall))
