import gzip
import json
import random

import pytest

from hf_relex.corpora.files.json_values import MAX_NESTING
from hf_relex.corpora.loading import load_splits
from hf_relex.models.errors import InputError
from hf_relex.models.records import MAX_TEXT_CHARS

TRIPLE = {"subject": "Zoë", "predicate": "founded", "object": "Quill"}
RECORDS = [{"text": "Zoë founded Quill.\u2028Then?", "triples": [TRIPLE]}, {"text": "It rained.", "triples": []}]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


@pytest.mark.parametrize("name", ["data.json", "data.jsonl", "data.txt", "data [1]"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n".join(LINES) + "\r\n",
        "\n\n" + "\n \n".join(LINES) + "\n\n",
        "".join(f"\ufeff{line}\n" for line in LINES),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=["lines", "bom-crlf", "blank-lines", "joined-files", "array", "indented-array", "indented-objects"],
)
def test_json_reads_the_same_however_it_was_saved(read, content, name):
    assert read(content, name) == RECORDS


def test_gzip_is_unpacked_and_a_cut_one_is_refused(read):
    packed = gzip.compress("\n".join(LINES).encode())
    assert read(packed, "data.jsonl.gz") == RECORDS
    with pytest.raises(InputError, match="cannot be read"):
        read(packed[:-12], "data.jsonl.gz")


def test_each_record_of_a_large_array_knows_the_line_where_it_starts(save):
    rng, content, expected = random.Random(0), "[\n", []
    for number in range(1, 1501):
        expected.append(f"data.json, line {content.count(chr(10)) + 1}, record {number}")
        record = {"text": "word " * rng.randint(1, 60), "triples": [TRIPLE] * rng.randint(0, 2)}
        content += json.dumps(record, indent=rng.choice([None, 1])) + ("," if number < 1500 else "]")
        content += "\n" * rng.randint(0, 2)
    assert [record["source"] for record in load_splits(save(content, "data.json"))["train"]] == expected


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    content = '{"text": "plain", "triples": []}\n{"text": "今天下雨", "triples": []}\n'.encode(encoding)
    with pytest.raises(InputError, match=rf"data.jsonl, line {1 if encoding == 'utf-16' else 2}: .*--encoding"):
        read(content)
    assert read(content, encoding=encoding)[1]["text"] == "今天下雨"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a", "triples": [}', "not valid JSON"),
        ('{"text": "a", "triples": []', "not valid JSON"),
        ('"a"', "must be an object"),
        ('{"triples": []}', 'no "text"'),
        ('{"text": null, "triples": []}', 'no "text"'),
        ('{"text": ["a"], "triples": []}', '"text" must be a string'),
        ('{"text": "a", "triples": "none"}', '"triples" must be a list'),
        ('{"text": "a", "triples": [["a", "b"]]}', r"\[subject, predicate, object\]"),
        ('{"text": "a", "triples": [["a", " ", "b"]]}', 'empty "predicate"'),
        ('{"text": "", "triples": [["a", "b", "c"]]}', "text is empty"),
        ('{"text": "a\\ud83d", "triples": []}', "half of a character"),
        ('{"text": "a", "tripels": [["a", "b", "c"]]}', "--columns triples=tripels"),
        (
            '{"text": "a", "triples": [{"subject": "a", "relation": "b", "object": "c"}]}',
            r'a triple has no "predicate" \(found: subject, relation, object\)',
        ),
    ],
)
def test_a_broken_record_stops_with_file_line_and_cause(read, line, cause):
    with pytest.raises(InputError, match=f"^data.jsonl, line 3: .*{cause}"):
        read(f"{LINES[0]}\n\n{line}\n{LINES[1]}\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no records"), ("[]", "no records"), (f"[{LINES[0]},", "cut short"), ('{"text": "a"}', "no labels")],
)
def test_a_file_with_nothing_to_learn_from_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_nesting_is_limited(read):
    def nested(depth):
        return f'{{"text": "a", "triples": [], "meta": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'

    assert read(nested(MAX_NESTING))
    for depth in (MAX_NESTING + 1, 100_000):
        with pytest.raises(InputError, match=f"line 1: .*limit of {MAX_NESTING} levels"):
            read(nested(depth))


def test_the_length_of_a_text_is_limited(read):
    with pytest.raises(InputError, match=r"line 1: .*limit is 10,000,000"):
        read([{"text": "a" * (MAX_TEXT_CHARS + 1), "triples": []}])


def test_other_keys_are_mapped_with_columns(read, facts):
    rows = [{"Body": "Zoë founded Quill.", "relations": [TRIPLE]}]
    assert facts(read(rows, columns="text=body,triples=relations")[0]) == [("Zoë", "founded", "Quill")]
    with pytest.raises(InputError, match="--columns triples=relations"):
        read(rows, columns="text=Body")
    with pytest.raises(InputError, match=r"--columns names Story.*found: Body, relations"):
        read(rows, columns="text=Story")


def test_a_text_alone_among_labelled_ones_is_a_negative_example(read):
    assert read([{"text": "It rained."}, RECORDS[0]]) == [RECORDS[1], RECORDS[0]]


def test_an_edited_string_wins_over_stale_offsets(read, caplog):
    offsets = {"subject_start": 0, "subject_end": 3, "object_start": 12, "object_end": 17}
    entities = [{"text": "Quill", "start": 2, "end": 7}, {"text": "Oslo", "start": 0, "end": 4}]
    triples = [TRIPLE | offsets | {"object": "Quill Works"}]
    [record] = read([{"text": "Zoë founded Quill Works.", "triples": triples, "entities": entities}])
    assert record["triples"] == [TRIPLE | {"object": "Quill Works", "subject_start": 0, "subject_end": 3}]
    assert record["entities"] == [{"text": "Quill", "start": 12, "end": 17}]
    assert [message.split(": ")[-1] for message in caplog.messages] == ["1 (data.jsonl, line 1)"] * 3


def test_repairs_are_summed_up_in_one_line_for_each_kind(read, caplog):
    read([RECORDS[0]] + [{"text": " ", "triples": []}] * 50)
    assert caplog.messages == [
        "records with an empty text, left out: 50 (first at data.jsonl, line 2; data.jsonl, line 3; data.jsonl, line 4)"
    ]
