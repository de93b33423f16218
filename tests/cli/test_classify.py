import json

import pytest

from hf_relex.cli.main import main
from hf_relex.corpora.loading import load_splits

BORN = "<e1>Bo Lind</e1> was born in <e2>Lima</e2>."
UNRELATED = "Tessel Labs, based in <e1>San Remo</e1>, hired <e2>Cyrus Hale</e2>."


@pytest.fixture
def classify(acnn_dir, tmp_path):
    def classify(content, name, *flags):
        (source := tmp_path / name).write_text(content, "utf-8")
        main(["classify", "--model", acnn_dir, str(source), "--output", str(tmp_path / "out.jsonl"), *flags])
        return (tmp_path / "out.jsonl").read_text("utf-8")

    return classify


def facts(record):
    return {(triple["subject"], triple["predicate"], triple["object"]) for triple in record["triples"]}


def test_the_official_test_file_gives_the_official_answer_file(classify):
    answers = classify(f'8001\t"{BORN}"\r\n8002\t"{UNRELATED}"\r\n', "TEST_FILE.txt", "--output_format", "semeval")
    assert answers == "8001\tborn in(e1,e2)\n8002\tOther\n"


def test_the_output_is_training_data(classify, tmp_path):
    classify(f"{BORN}\n{UNRELATED}\n", "texts.txt")
    records = load_splits(tmp_path / "out.jsonl")["train"]
    assert [facts(record) for record in records] == [{("Bo Lind", "born in", "Lima")}, set()]
    assert [entity["text"] for entity in records[1]["entities"]] == ["San Remo", "Cyrus Hale"]


def test_a_table_may_name_the_entities_and_keeps_its_other_columns(classify):
    row = json.loads(classify("text;subject;object;note\nBo Lind was born in Lima.;Lima;Bo Lind;007\n", "pairs.csv"))
    assert (row["label"], row["note"]) == ("born in(e2,e1)", "007")


def test_every_pair_of_many_entities_is_classified(classify):
    text = "Tessel Labs, based in San Remo, hired Cyrus Hale."
    entities = [{"start": 0, "end": 11}, {"start": 22, "end": 30}, {"start": 38, "end": 48}]
    row = json.loads(classify(json.dumps({"text": text, "entities": entities}), "rows.jsonl"))
    assert facts(row) == {("Tessel Labs", "based in", "San Remo"), ("Cyrus Hale", "works for", "Tessel Labs")}


def test_a_bad_row_is_named_by_its_line(classify):
    with pytest.raises(SystemExit, match=r"texts\.txt, line 2: missing </e2>"):
        classify(f"{BORN}\n<e1>a</e1> <e2>b\n", "texts.txt")


def test_evaluate_gives_the_official_score(acnn_dir, tmp_path, capsys):
    (key := tmp_path / "key.txt").write_text(
        f'1\t"{BORN}"\nborn in(e1,e2)\nComment:\n\n2\t"{UNRELATED}"\nbased in(e1,e2)\nComment:\n\n'
    )
    main(["evaluate", "--model", acnn_dir, str(key), "--json"])
    scores = json.loads(capsys.readouterr().out)
    assert (scores["macro_f1"], scores["precision"], scores["recall"]) == (0.5, 1.0, 0.5)


def test_the_wrong_kind_of_model_is_refused(tagger_dir, toy_file):
    with pytest.raises(SystemExit, match="is a model for triple-extraction"):
        main(["classify", "--model", tagger_dir, str(toy_file)])
