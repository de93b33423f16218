import io
import json

import pytest

from hf_relex.corpora import texts
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.models.errors import InputError


def read_texts(path, options=None):
    return (row for _, row in texts.read_texts(path, options or ReadOptions(), Notices()))


def test_each_line_is_a_text_and_blank_lines_keep_their_place(save):
    path = save("\ufeff\n[1] Ann, Bo\r\n\n text \nlast", "in.txt")
    assert [row["text"] for row in read_texts(path)] == ["", "[1] Ann, Bo", "", " text ", "last"]


def test_other_fields_pass_untouched_and_labels_are_not_checked(save):
    row = {"id": 7, "Text": "Ann met Bo", "triples": "unchecked", "meta": {"page": [1]}}
    assert list(read_texts(save([row]))) == [row | {"text": "Ann met Bo"}]


def test_input_format_text_takes_lines_as_they_are(save):
    assert list(read_texts(save('{"a": 1}\n'), ReadOptions(input_format="text"))) == [{"text": '{"a": 1}'}]


def test_a_table_gives_a_row_for_each_of_its_own(save):
    path = save("No;Body\n007;Ann met Bo\n008;Ann met Bo\n009;\n", "in.csv")
    assert list(read_texts(path, ReadOptions(columns="text=Body"))) == [
        {"No": number, "Body": text, "text": text}
        for number, text in (("007", "Ann met Bo"), ("008", "Ann met Bo"), ("009", ""))
    ]


def test_standard_input_is_streamed(monkeypatch):
    stream = io.BytesIO('{"text": "雾河"}\n'.encode() * 100_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream, encoding="ascii"))
    rows = read_texts("-")
    assert next(rows) == {"text": "雾河"}
    assert stream.tell() < 100_000
    rows.close()
    assert not stream.closed


def test_unlabelled_semeval_gives_the_two_entities(save):
    [row] = read_texts(save('8001\t"A <e2>gull</e2> saw a <e1>cat</e1>."\r\n', "TEST_FILE.txt"))
    assert (row["id"], row["text"]) == ("8001", "A gull saw a cat.")
    assert [(entity["start"], entity["end"]) for entity in row["entities"]] == [(13, 16), (2, 6)]


def test_a_folder_gives_a_row_for_each_document(save):
    assert list(read_texts(save("One.\nTwo.", "in/a.txt").parent)) == [{"id": "a", "text": "One.\nTwo."}]


@pytest.mark.parametrize(
    "row",
    [
        {"tokens": ["Ann", "met", "Bo"], "entities": [{"start": 2, "end": 3}], "relations": []},
        {"sents": [["Ann"], ["met", "Bo"]], "vertexSet": []},
        {"data": {"text": "Ann met Bo"}, "annotations": []},
        {"text": "Ann met Bo", "entities": [{"id": 1, "start_offset": 0, "end_offset": 3}], "relations": []},
    ],
    ids=["spert", "docred", "label_studio", "doccano"],
)
def test_a_row_of_another_format_with_triples_added_is_training_data(save, read, row):
    [given] = read_texts(save([row]))
    triples = [{"subject": "Ann", "predicate": "met", "object": "Bo"}]
    assert read(json.dumps(given | {"triples": triples})) == [{"text": "Ann met Bo", "triples": triples}]


def test_a_row_without_text_stops_with_its_line(save):
    with pytest.raises(InputError, match=r'data.jsonl, line 2: .*no "text" \(found: body\)'):
        list(read_texts(save([{"text": "a"}, {"body": "b"}])))
