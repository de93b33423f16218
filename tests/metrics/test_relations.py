import os
import re
from pathlib import Path

import pytest

from hf_relex.metrics.relations import score_semeval
from hf_relex.models.errors import InputError
from hf_relex.models.relation_labels import format_label, parse_label


@pytest.mark.parametrize(
    ("label", "parts"),
    [("Cause-Effect(e2,e1)", ("Cause-Effect", True)), ("作者(合著)(e1,e2)", ("作者(合著)", False))],
)
def test_labels_are_written_and_read(label, parts):
    assert format_label(*parts) == label
    assert parse_label(label) == parts


@pytest.mark.parametrize("label", ["Other", "no_relation", "", "(e1,e2)", "A(e1,e1)"])
def test_a_label_without_predicate_and_direction_has_no_parts(label):
    assert parse_label(label) is None


def test_a_worked_example():
    rows = [
        ("A(e1,e2)", "A(e1,e2)"),
        ("A(e1,e2)", "A(e2,e1)"),
        (None, "A(e2,e1)"),
        ("B(e2,e1)", "B(e2,e1)"),
        ("B(e1,e2)", "Other"),
        ("Other", "Other"),
        (None, "Other"),
    ]
    scores = score_semeval(*zip(*rows, strict=True))
    assert {name: row["f1"] for name, row in scores["per_predicate"].items()} == pytest.approx({"A": 2 / 5, "B": 2 / 3})
    expected = {"macro_f1": 8 / 15, "precision": 1 / 2, "recall": 1 / 2, "f1": 1 / 2, "accuracy": 3 / 7}
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("count", "precision"), [(False, 1.0), (True, 0.5)])
def test_a_predicate_absent_from_the_key_lowers_precision_only_on_request(count, precision):
    scores = score_semeval(["A(e1,e2)", "B(e1,e2)"], ["A(e1,e2)", "Other"], count_absent_predicates=count)
    assert (scores["precision"], scores["macro_f1"]) == (precision, 1.0)


def test_another_negative_class_and_labels_without_direction():
    scores = score_semeval(["NA", "title", "NA"], ["NA", "title", "Other"], negative_label="NA")
    assert {name: row["f1"] for name, row in scores["per_predicate"].items()} == {"Other": 0, "title": 1}


def test_nothing_scores_zero():
    scores = score_semeval([], [])
    assert (scores["macro_f1"], scores["accuracy"]) == (0, 0)


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="0 predictions and 1 references"):
        score_semeval([], ["Other"])


@pytest.mark.skipif(not os.environ.get("HF_RELEX_CORPORA"), reason="HF_RELEX_CORPORA is not set")
@pytest.mark.parametrize("sample", [1, 2, 3, 5])
def test_scores_agree_with_the_official_reports(sample):
    folder = Path(os.environ["HF_RELEX_CORPORA"], "semeval", "scorer_samples")
    key, answers, report = (
        (folder / f"{name}{sample}.txt").read_text() for name in ("answer_key", "proposed_answer", "result_scores")
    )
    key, answers = (dict(line.split() for line in text.splitlines() if line.strip()) for text in (key, answers))
    scores = score_semeval([answers.get(number) for number in key], list(key.values()))

    def percent(row, *keys):
        return [f"{100 * row[key]:.2f}" for key in keys]

    def reported(pattern):
        return re.findall(r"([\d.]+)%", re.search(pattern, report.split("-- OFFICIAL")[1])[0])

    assert percent(scores, "macro_f1") == reported("The official score.*")
    assert percent(scores, "accuracy") == reported("skipped examples as Wrong.*")
    assert percent(scores, "precision", "recall", "f1") == reported(r"Micro-averaged.*\n.*")
    for name, row in scores["per_predicate"].items():
        assert percent(row, "precision", "recall", "f1") == reported(f"{name} :.*")
