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
