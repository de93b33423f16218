import io
import json
import zipfile

import pytest

from hf_relex.corpora.loading import load_splits
from hf_relex.models.errors import InputError

TEXT = "🙂 Ann met Bo"


def doccano_row(kind="met", **changes):
    spans = [
        {"id": 4, "label": "PER", "start_offset": 3, "end_offset": 7},  # with the space after it
        {"id": 9, "label": "PER", "start_offset": 11, "end_offset": 13},
    ]
    return {"id": 1, "text": TEXT, "entities": spans, "relations": [{"from_id": 4, "to_id": 9, "type": kind}]} | changes


def annotation(labels=("met",), direction="right", shift=0, **fields):
    spans = [
        {"id": name, "type": "labels", "value": {"start": at + shift, "end": at + shift + len(name), "text": name}}
        for name, at in (("Ann", 2), ("Bo", 10))
    ]
    link = {"type": "relation", "from_id": "Ann", "to_id": "Bo", "direction": direction, "labels": list(labels)}
    return {"result": [link, *spans]} | fields


def task(*annotations, **changes):
    return {"id": 1, "data": {"text": TEXT}, "annotations": list(annotations), "predictions": []} | changes


def test_doccano_offsets_count_utf16_units_and_lose_outer_spaces(read, facts):
    flat = doccano_row()
    nested = {"data": TEXT, "label": {key: flat[key] for key in ("entities", "relations")}}
    assert facts(read([flat])[0]) == facts(read([nested])[0]) == [("Ann", "met", "Bo")]


def test_doccano_leaves_out_untouched_texts_blank_spans_and_repeats(read, facts, caplog):
    row = doccano_row()
    row["entities"].append({"id": 2, "label": "PER", "start_offset": 2, "end_offset": 3})
    row["relations"] += [row["relations"][0], {"from_id": 2, "to_id": 9, "type": "met"}]
    untouched = doccano_row(text="Nobody looked.", entities=[], relations=[])
    records = read([row, untouched, doccano_row(text="🙂 Ann and Bo", relations=[])])
    assert list(map(facts, records)) == [[("Ann", "met", "Bo")], []]
    assert len(caplog.messages) == 4


def test_the_files_of_several_doccano_annotators_are_joined(read, facts, caplog):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("ann.jsonl", json.dumps(doccano_row()))
        archive.writestr("bo.jsonl", json.dumps(doccano_row("knows")))
    [record] = read(file.getvalue(), "export.zip")
    assert facts(record) == [("Ann", "met", "Bo"), ("Ann", "knows", "Bo")]
    assert "several annotations" in caplog.text


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (annotation(direction="left"), [("Bo", "met", "Ann")]),
        (annotation(direction="bi"), [("Ann", "met", "Bo"), ("Bo", "met", "Ann")]),
        (annotation(["met", "knows"]), [("Ann", "met", "Bo"), ("Ann", "knows", "Bo")]),
        (annotation(shift=1), [("Ann", "met", "Bo")]),
        (annotation([]), []),
        ({"result": []}, []),
    ],
    ids=["left", "both-ways", "two-labels", "utf16-offsets", "no-label", "submitted-empty"],
)
def test_label_studio_relations(read, facts, given, expected):
    assert facts(read([task(given)])[0]) == expected


def test_untouched_and_cancelled_tasks_are_counted_and_left_out(read, caplog):
    tasks = [task(predictions=[annotation()]), task(annotation(was_cancelled=True)), task(annotation())]
    assert len(read(tasks)) == 1
    assert caplog.messages == [
        "Label Studio tasks that nobody touched, left out: 1 (data.jsonl, line 1)",
        "Label Studio tasks that were cancelled, left out: 1 (data.jsonl, line 2)",
    ]


def test_of_several_annotations_the_ground_truth_or_else_the_latest_is_read(read):
    late, early = annotation(["late"], updated_at="2024-05-02"), annotation(["early"], updated_at="2024-05-01")
    records = read([task(late, early), task(late, early | {"ground_truth": True})])
    assert [record["triples"][0]["predicate"] for record in records] == ["late", "early"]


def test_the_text_of_a_task_may_have_another_key(read):
    assert read([task(annotation(), data={"body": TEXT})])[0]["text"] == TEXT
    two = [task(annotation(), data={"body": TEXT, "title": "Hello"})]
    with pytest.raises(InputError, match="--columns text=KEY"):
        read(two)
    assert read(two, columns="text=body")[0]["text"] == TEXT


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": TEXT, "id": 1, "label": [{"start": 2}], "annotator": 1, "annotation_id": 1}, "JSON-MIN"),
        (task(annotation(), data={"text": f"Look: {TEXT}"}), "changed after labelling"),
    ],
)
def test_an_unusable_label_studio_export_is_refused(read, row, cause):
    with pytest.raises(InputError, match=cause):
        read([row])


ANN = "T1\tPER 0 3;4 7\tAnn Lee\nT2\tPER 12 14\tBo\nT3\tPER 16 20\tBoab\n"
STORY = "Ann Lee\nmet Bo (Boab)."


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_gives_relations_and_equivalences_both_ways(save, facts, caplog, line_end):
    save(STORY.replace("\n", line_end), "brat/a.txt")
    save(f"{ANN}R1\tMet Arg2:T2 Arg1:T1\t\n*\tEquiv T2 T3\nE1\tMeet:T1\n#1\tAnnotatorNotes T1\tsure?\n", "brat/a.ann")
    save("Nobody looked.", "brat/b.txt")
    save("", "brat/b.ann")
    [record] = load_splits(save("Nor here.", "brat/c.txt").parent)["train"]
    assert (record["id"], record["source"]) == ("a", "a.ann")
    assert facts(record) == [("Ann Lee", "Met", "Bo"), ("Bo", "Equiv", "Boab"), ("Boab", "Equiv", "Bo")]
    assert [message.split(": ")[1][0] for message in caplog.messages] == ["1", "2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("R1\tMet Arg1:T1 Arg2:T9", "no entity T9"), ("T4\tPER 0 3\tEve", 'not "Eve"'), ("T4 PER", "not a brat")],
)
def test_a_broken_brat_line_is_named(save, line, cause):
    with pytest.raises(InputError, match=r"no \.ann files"):
        load_splits(save(STORY, "a.txt").parent)
    with pytest.raises(InputError, match=f"^a.ann, line 4: .*{cause}"):
        load_splits(save(ANN + line, "a.ann"))
