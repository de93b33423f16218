import gzip
import io
import json

import pandas
import pytest

from hf_relex import SpoTaggerForTripleExtraction, TripleExtractionPipeline
from hf_relex.cli.main import main
from hf_relex.models import pipeline_base

TEXTS = ["Bo Lind was born in Lima.", "Dina Roth has never seen Cork.", "Ada Vance works for Northwind near Oslo."]
PREDICATES = [["born in"], [], ["works for"]]
ROWS = [{"id": f"t{number}", "text": text, "note": "007"} for number, text in enumerate(TEXTS)]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def predicates(rows):
    return [[triple["predicate"] for triple in row["triples"]] for row in rows]


@pytest.fixture
def extract(tagger_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pipeline_base, "_INPUTS_PER_BLOCK", 2)

    def extract(source, *flags):
        main(["extract", "--model", tagger_dir, "--dtype", "float32", source, "--output", "out.jsonl", *flags])
        return written(tmp_path)

    return extract


def written(folder):
    return [json.loads(line) for line in (folder / "out.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("name", ["in.jsonl", "in.jsonl.gz", "in.csv", "in.parquet"])
def test_rows_keep_their_order_and_fields(extract, tmp_path, name):
    frame = pandas.DataFrame(ROWS)
    if "jsonl" in name:
        frame.to_json(name, orient="records", lines=True)
    else:
        getattr(frame, f"to_{name[3:]}")(name, index=False)
    rows = extract(name)
    assert predicates(rows) == PREDICATES
    assert [{key: row[key] for key in ROWS[0]} for row in rows] == ROWS
    assert {path.name for path in tmp_path.iterdir()} == {name, "out.jsonl"}


def test_blank_lines_keep_their_places(extract, tmp_path):
    (tmp_path / "in.txt").write_text(f"\n{TEXTS[0]}\n\n{TEXTS[2]}\n")
    assert predicates(extract("in.txt")) == [[], ["born in"], [], ["works for"]]


def test_an_empty_file_gives_an_empty_file(extract, tmp_path):
    (tmp_path / "in.txt").touch()
    assert extract("in.txt") == []


def test_a_folder_is_one_document_a_file(extract, tmp_path):
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    (tmp_path / "docs" / "a.txt").write_text(TEXTS[0])
    (tmp_path / "docs" / "sub" / "b.txt").write_text(TEXTS[2])
    assert [(row["id"], len(row["triples"])) for row in extract("docs")] == [("a", 1), ("sub/b", 1)]
    with pytest.raises(SystemExit, match="would replace the input"):
        extract("docs", "--output", "docs/a.txt", "--overwrite")


def test_standard_input_goes_to_standard_output(tagger_dir, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(TEXTS).encode())))
    main(["extract", "--model", tagger_dir, "-"])
    printed = capsys.readouterr()
    assert predicates(map(json.loads, printed.out.splitlines())) == PREDICATES
    assert "Backend: torch" in printed.err


def test_a_rows_own_triples_and_odd_characters_are_kept(extract, tmp_path):
    row = {"text": TEXTS[0], "triples": [["a", "b", "c"]], "odd": "\u2028\r\ud800"}
    (tmp_path / "in.jsonl").write_text(as_lines([row]))
    [result] = extract("in.jsonl")
    assert (result["input_triples"], result["odd"]) == (row["triples"], row["odd"])


def test_the_outputs_name_chooses_csv_and_compression(tagger_dir, toy_file, tmp_path):
    main(["extract", "--model", tagger_dir, str(toy_file), "--output", str(tmp_path / "out.csv.gz")])
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode("utf-8-sig").startswith("id,text,subject")


def test_neither_the_input_nor_a_finished_output_is_replaced(extract, tmp_path):
    (tmp_path / "in.jsonl").write_text(as_lines(ROWS))
    extract("in.jsonl")
    with pytest.raises(SystemExit, match="add --overwrite"):
        extract("in.jsonl")
    with pytest.raises(SystemExit, match="would replace the input"):
        extract("out.jsonl", "--overwrite")
    assert predicates(extract("in.jsonl", "--overwrite", "--predicates", "born in")) == [["born in"], [], []]


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        (
            "in.jsonl",
            f'{{"text": null}}\n{as_lines(ROWS[:1])}{{"text": "cut",\n{as_lines(ROWS[1:2])}7\n{as_lines(ROWS[2:])}{{"a',
            [1, 3, 5, 7],
        ),
        ("in.csv", f'text,n\n{TEXTS[0]},1\na,b,c\n{TEXTS[1]},2\n"x"y,3\n{TEXTS[2]},4\n', [3, 5]),
    ],
)
def test_bad_records_are_reported_once_and_the_rest_go_on(extract, tmp_path, caplog, name, content, lines):
    (tmp_path / name).write_text(content)
    with pytest.raises(SystemExit, match=f"{len(lines)} bad records"):
        extract(name)
    assert predicates(written(tmp_path)) == PREDICATES
    reported = [message.split(": ")[1] for message in caplog.messages if message.startswith("Left out")]
    assert reported == [f"{name}, line {line}" for line in lines]


def test_a_file_with_no_sound_record_stops_with_one_error(extract, tmp_path):
    (tmp_path / "in.jsonl").write_text(as_lines([{"body": "a"}] * 500))
    with pytest.raises(SystemExit, match=r"line 1: .*--columns text=KEY"):
        extract("in.jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


@pytest.fixture
def interrupted(extract, tmp_path, monkeypatch):
    """A run that stopped in its third block of five. Gives the texts that the model is given from then on."""
    (tmp_path / "in.jsonl").write_text(as_lines(ROWS * 3))
    seen, preprocess = [], TripleExtractionPipeline.preprocess

    def watched(self, texts):
        seen.extend(texts)
        if len(seen) == 6:
            raise KeyboardInterrupt
        return preprocess(self, texts)

    monkeypatch.setattr(TripleExtractionPipeline, "preprocess", watched)
    with pytest.raises(SystemExit):
        extract("in.jsonl")
    assert not (tmp_path / "out.jsonl").exists()
    return seen


def test_an_interrupted_run_resumes_with_no_record_lost_or_doubled(extract, interrupted):
    assert predicates(extract("in.jsonl")) == PREDICATES * 3
    assert interrupted[6:] == (TEXTS * 3)[4:]


@pytest.mark.parametrize("change", ["input", "model", "options"])
def test_it_refuses_to_resume_once_anything_has_changed(extract, interrupted, tagger_dir, tmp_path, change):
    flags = ["--threshold", "0.4"] if change == "options" else []
    if change == "input":
        (tmp_path / "in.jsonl").write_text(as_lines([*ROWS * 2, *ROWS[:2], ROWS[2] | {"note": "008"}]))
    if change == "model":
        model = SpoTaggerForTripleExtraction.from_pretrained(tagger_dir)
        model.head.classifier.bias.data += 0.01
        model.save_pretrained("other")
        flags = ["--model", "other"]
    with pytest.raises(SystemExit, match=f"differs in its {change}\\."):
        extract("in.jsonl", *flags)
    assert predicates(extract("in.jsonl", *flags, "--overwrite")) == PREDICATES * 3
    assert interrupted[6:] == TEXTS * 3
