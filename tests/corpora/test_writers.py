import csv
import io
import json
import random

import pytest

from hf_relex.corpora.writers import WRITERS, write_records
from hf_relex.models.errors import InputError

WORDS = ["Ann", "雾河", "𠮷田", "🙂", "=1+1", "-3", "@bo", "'=x", "'tis", '"hi"', "NA", "007", "a,b", "c;d"]
NAMES = ("subject", "predicate", "object", "subject_type", "object_type")
OFFSETS = ("subject_start", "subject_end", "object_start", "object_end")


def written(records, output_format, predicates=()):
    file = io.StringIO(newline="")
    write_records(iter(records), file, output_format, predicates)
    return file.getvalue()


def random_record(rng, number):
    text, spans = rng.choice(["", " ", "\t"]), []
    for word in rng.choices(WORDS, k=rng.randint(2, 6)):
        spans.append((word, len(text), len(text) + len(word)))
        text += word + rng.choice([" ", "\n", "\r\n", "\r", "\t", ", "])
    triples = {}
    for _ in range(rng.randint(0, 4)):
        triple = {"predicate": rng.choice(["knows", "=is", "出品"])}
        for side, (word, start, end) in zip(("subject", "object"), rng.choices(spans, k=2), strict=True):
            triple |= {side: word, f"{side}_start": start, f"{side}_end": end}
            triple[f"{side}_type"] = rng.choice([None, "PER", "作品"])
        triples[str(triple)] = triple | {"score": rng.random()}
    return {"id": f"r{number}", "text": f"{text}{number}", "triples": list(triples.values())}


@pytest.mark.parametrize("output_format", WRITERS)
def test_what_is_written_reads_back_unchanged(read, caplog, output_format):
    rng = random.Random(2)
    records = [random_record(rng, number) for number in range(150)]
    is_submission = output_format.startswith("duie")
    keys = NAMES if is_submission else (*NAMES, *OFFSETS, *(["score"] if output_format in ("jsonl", "csv") else []))

    def kept(record):
        triples = sorted(repr([triple.get(key) for key in keys]) for triple in record["triples"])
        return None if is_submission else record["id"], record["text"], triples

    assert list(map(kept, read(written(records, output_format), "out"))) == list(map(kept, records))
    assert not caplog.messages


def test_no_csv_cell_runs_as_a_formula():
    rng = random.Random(3)
    content = written([random_record(rng, number) for number in range(100)], "csv")
    cells = [cell for row in csv.reader(io.StringIO(content, newline="")) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))]


def test_duie_slots_fold_back_into_the_nearest_object(read, facts):
    text = "林岚凭雾河获青禾奖，多年以后又凭云港获白塔奖；周屿演过远山"
    given = [("林岚", "获奖", "青禾奖"), ("林岚", "获奖_inWork", "雾河"), ("林岚", "获奖", "白塔奖")]
    given += [("林岚", "获奖_inWork", "云港"), ("周屿", "获奖_inWork", "远山")]
    triples = [{"subject": s, "predicate": p, "object": o, "object_start": text.index(o)} for s, p, o in given]
    content = written([{"text": text, "triples": triples}], "duie", ["获奖", "获奖_inWork"])
    assert [spo["object"] for spo in json.loads(content)["spo_list"]] == [
        {"@value": "青禾奖", "inWork": "雾河"},
        {"@value": "白塔奖", "inWork": "云港"},
        {"@value": "远山"},
    ]
    assert facts(read(content)[0]) == given


def test_duie_objects_are_strings_for_a_model_without_slots():
    record = {"text": "甲的妻子是乙", "triples": [{"subject": "甲", "predicate": "妻子", "object": "乙"}]}
    assert json.loads(written([record], "duie", ["妻子"])) == {"text": record["text"], "spo_list": record["triples"]}


def test_labelling_tools_get_their_own_offsets_and_one_link_a_pair():
    pair = {"subject": "Ann", "object": "Bo", **dict(zip(OFFSETS, (2, 5, 10, 12), strict=True))}
    records = [{"text": "🙂 Ann met Bo", "triples": [pair | {"predicate": "met"}, pair | {"predicate": "knows"}]}]
    assert [span["start_offset"] for span in json.loads(written(records, "doccano"))["entities"]] == [3, 11]
    first, second, link = json.loads(written(records, "label_studio"))[0]["predictions"][0]["result"]
    assert (first["value"]["start"], second["value"]["start"], link["labels"]) == (2, 10, ["met", "knows"])
    assert json.loads(written([], "label_studio")) == []
    assert [name for name, writer in WRITERS.items() if writer.all_mentions] == ["doccano", "label_studio"]


@pytest.mark.parametrize("output_format", WRITERS)
def test_a_record_is_written_before_the_next_is_asked_for(output_format):
    file = io.StringIO()

    def records():
        yield {"text": "first", "triples": []}
        assert "first" in file.getvalue()

    write_records(records(), file, output_format, [])


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(InputError, match="jsonl, duie"):
        written([], "xml")
