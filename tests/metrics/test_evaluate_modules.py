import pytest
from datasets import Dataset

from hf_relex.metrics.semeval_metric import SemEvalMetric
from hf_relex.metrics.triple_metric import TripleMetric
from hf_relex.models.errors import InputError

BARE = {"subject": "雾河", "predicate": "出品公司", "object": "Qinghe"}
OFFSETS = {"subject_start": 0, "subject_end": 2, "object_start": 5, "object_end": 11}
FULL = {**BARE, **OFFSETS, "subject_type": "影视作品", "object_type": "企业", "score": 0.9}
FORWARD, REVERSE = "Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)"


@pytest.fixture(params=[False, True], ids=["on_disk", "in_memory"])
def storage(request, tmp_path):
    return {"cache_dir": str(tmp_path), "keep_in_memory": request.param}


def counts(scores):
    return scores["correct"], scores["predicted"], scores["gold"]


def test_triples_are_taken_in_every_shape(storage):
    scores = TripleMetric(**storage).compute(
        predictions=[[], [FULL], [("雾河", "出品公司", "qinghe")], {"text": "", "triples": [BARE]}],
        references=[[BARE], [list(BARE.values())], [{**BARE, "subject_type": None, "note": object()}], []],
    )
    assert counts(scores) == (2, 3, 3)


def test_a_dataset_column_and_a_stream_are_taken(storage):
    references = Dataset.from_list([{"triples": []}, {"triples": [FULL]}])["triples"]
    scores = TripleMetric(**storage).compute(predictions=iter([[FULL], [FULL]]), references=references, strict=True)
    assert counts(scores) == (1, 2, 1)


def test_batches_add_up_and_compute_starts_afresh(storage):
    metric = TripleMetric(**storage)
    metric.add_batch(predictions=[[]], references=[[]])
    metric.add_batch(predictions=[[FULL], []], references=[[BARE], [BARE]])
    metric.add(prediction=[BARE], reference=[FULL])
    assert counts(metric.compute()) == (2, 2, 3)
    assert counts(metric.compute(predictions=[], references=[])) == (0, 0, 0)


@pytest.mark.parametrize(("options", "correct"), [({}, 1), ({"case_sensitive": True}, 0), ({"strict": True}, 0)])
def test_triple_options_reach_the_score(storage, options, correct):
    prediction = {**FULL, "object": "qinghe", "subject_type": "图书作品"}
    scores = TripleMetric(**storage).compute(predictions=[[prediction]], references=[[FULL]], **options)
    assert scores["correct"] == correct


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (
            [[{"subject": "a", "relation": "p", "object": "b"}]],
            r'predictions\[0\]\[0\]: a triple has no "predicate" \(found: subject, relation, object\)',
        ),
        ([[{**BARE, "object": 7}]], '"object" must be a string'),
        ([[{**FULL, "object_end": "11"}]], '"object_end" must be a whole number'),
        ([[["a", "p"]]], r"\[subject, predicate, object\]"),
        ([["abc", "abc", "abc"]], "one list of triples for each text"),
        ([BARE], r"predictions\[0\]: expected a list"),
        (None, "predictions: expected a list"),
        ([[], []], "2 predictions and 1 references"),
        ([[BARE]], "needs offsets and types"),
    ],
)
def test_bad_triples_get_a_clear_error_and_leave_nothing_behind(storage, predictions, message):
    metric = TripleMetric(**storage)
    with pytest.raises(InputError, match=message):
        metric.compute(predictions=predictions, references=[[BARE]], strict=True)
    assert counts(metric.compute(predictions=[[BARE]], references=[[BARE]])) == (1, 1, 1)


def test_labels_are_taken_in_every_shape(storage):
    metric = SemEvalMetric(**storage)
    ranked = [{"label": REVERSE, "score": 0.7, "triple": BARE}, {"label": "Other", "score": 0.2, "triple": None}]
    metric.add(prediction=None, reference=FORWARD)
    metric.add_batch(predictions=[ranked, {"label": REVERSE}], references=[{"label": REVERSE}, FORWARD])
    scores = metric.compute(predictions=[[], "Other"], references=["Other", "Other"])
    assert counts(scores) == (1, 2, 3)
    assert (scores["macro_f1"], scores["accuracy"]) == pytest.approx((2 / 5, 2 / 5))


def test_label_options_reach_the_score(storage):
    scores = SemEvalMetric(**storage).compute(
        predictions=[None, "NA", FORWARD], references=["NA"] * 3, negative_label="NA", count_absent_predicates=True
    )
    assert counts(scores) == (0, 1, 0)


@pytest.mark.parametrize("reference", [3, None, "", {"relation": FORWARD}])
def test_a_reference_must_be_a_label_name(storage, reference):
    with pytest.raises(InputError, match=r"references\[0\]: expected a label's name"):
        SemEvalMetric(**storage).compute(predictions=[FORWARD], references=[reference])
