"""What a run learns about its data before it starts."""

import json


def test_findings_are_logged_as_warnings(make_trainer, toy_records, caplog):
    positive = [record for record in toy_records if record["triples"]]
    slip = {"text": "Bo Lind, born in Oslo.", "triples": [["Bo Lind", "Born_In", "Oslo"]]}
    make_trainer([*positive, positive[0], slip])
    warnings = "\n".join(record.getMessage() for record in caplog.records if record.levelname == "WARNING")
    assert "The train split repeats 1 text." in warnings
    assert '"born in" (30) and "Born_In" (1' in warnings
    assert "Every training text has a triple" in warnings


def test_no_validation_text_is_trained_on(make_trainer, toy_records, caplog):
    splits = make_trainer(toy_records, toy_records[:8]).data.splits
    assert [record["text"] for record in splits["train"]] == [record["text"] for record in toy_records[8:]]
    assert len(splits["validation"]) == 8
    assert "leaves out 8 texts" in caplog.text


def test_long_documents_are_split_whole_and_trained_in_windows(make_trainer, tmp_path, caplog):
    texts = [f"Ada Vance works for Quillon. {'Bo Lind has never seen Oslo. ' * 700}Cork {n}." for n in range(4)]
    with (path := tmp_path / "all.jsonl").open("w") as file:
        for number, text in enumerate(texts):
            spans = [(0, 9), (20, 27), (text.index("Cork"), text.index("Cork") + 4)]
            entities = [{"id": n, "label": "X", "start_offset": s, "end_offset": e} for n, (s, e) in enumerate(spans)]
            relations = [{"from_id": 0, "to_id": 1, "type": "works for"}, {"from_id": 0, "to_id": 2, "type": "born in"}]
            print(json.dumps({"id": number, "text": text, "entities": entities, "relations": relations}), file=file)

    trainer = make_trainer(str(path))
    splits, examples = trainer.data.splits, trainer.family.examples
    assert sorted(record["text"] for record in splits["train"] + splits["validation"]) == texts
    assert max(map(len, examples)) <= 510 < len(texts[0].split())
    assert [pair[2] for example in examples for pair in example.pairs] == ["works for"] * 3
    assert "3 of 6 labelled triples cannot be placed" in caplog.text
    assert "too far apart for one window: 3" in caplog.text
