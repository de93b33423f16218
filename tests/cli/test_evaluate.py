import json

import pytest

from hf_relex.cli.main import main

RECORDS = [
    {"text": "Bo Lind was born in Lima.", "triples": [["BO LIND", "born in", "Lima"]]},
    {"text": "Ada Vance works for Northwind near Oslo.", "triples": [["Ada Vance", "sued", "Northwind"]]},
    {"text": "Dina Roth has never seen Cork.", "triples": [["Dina Roth", "born in", "Paris"]]},
]


@pytest.fixture
def evaluate(tagger_dir, tmp_path, capsys):
    (path := tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))

    def evaluate(*flags):
        main(["evaluate", "--model", tagger_dir, str(path), *flags])
        return capsys.readouterr().out

    return evaluate


def test_unknown_predicates_and_absent_entities_count_as_misses(evaluate):
    scores = json.loads(evaluate("--json"))
    assert (scores["correct"], scores["predicted"], scores["gold"]) == (1, 2, 3)
    assert scores["f1"] == pytest.approx(0.4)


def test_letter_case_and_threshold_can_be_set(evaluate):
    assert json.loads(evaluate("--json", "--case_sensitive"))["correct"] == 0
    assert json.loads(evaluate("--json", "--threshold", "1"))["predicted"] == 0


def test_the_tables_give_each_predicate(evaluate):
    printed = evaluate()
    assert all(word in printed for word in ("40.00", "born in", "sued", "works for"))


def score_file(tmp_path, capsys, gold, name, content, *flags):
    (tmp_path / "gold").write_text(gold)
    (tmp_path / name).write_text(content)
    main(["evaluate", str(tmp_path / "gold"), "--predictions", str(tmp_path / name), "--json", *flags])
    return json.loads(capsys.readouterr().out)


def test_another_tools_predictions_are_matched_by_text(tmp_path, capsys, caplog):
    gold = "\n".join(map(json.dumps, RECORDS))
    table = (
        "text,subject,predicate,object,score\n"
        "Dina Roth has never seen Cork .,Dina Roth,born in,Cork,0.3\n"
        "Bo Lind was born in Lima.,Bo Lind,born in,Lima,0.9\n"
    )
    scores = score_file(tmp_path, capsys, gold, "found.csv", table)
    assert (scores["correct"], scores["predicted"], scores["gold"]) == (1, 2, 3)
    assert "no prediction for 1 text" in caplog.text
    assert score_file(tmp_path, capsys, gold, "found.csv", table, "--threshold", "0.5")["predicted"] == 1
    with pytest.raises(SystemExit, match=r"found\.csv, line 4: this text is not among"):
        score_file(tmp_path, capsys, gold, "found.csv", table + "Another text,a,b,c,1\n")


def test_an_official_answer_file_gets_the_official_score(tmp_path, capsys):
    labels = {7: "Cause-Effect(e2,e1)", 8: "Cause-Effect(e1,e2)", 9: "Other"}
    gold = "".join(f'{n}\t"<e1>a{n}</e1> of <e2>b</e2>"\n{label}\nComment:\n\n' for n, label in labels.items())
    scores = score_file(tmp_path, capsys, gold, "answers.txt", "9\tOther\r\n7\tCause-Effect(e2,e1)\r\n")
    assert (scores["precision"], scores["recall"]) == (1, 0.5)
    with pytest.raises(SystemExit, match="line 2: the id 9 has an answer already"):
        score_file(tmp_path, capsys, gold, "answers.txt", "9\tOther\n9\tOther\n")
