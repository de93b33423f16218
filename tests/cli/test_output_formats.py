"""What `hf-relex extract` writes in each format is training data."""

import json

import pytest

from hf_relex.cli.main import main
from hf_relex.corpora.loading import load_splits
from hf_relex.corpora.writers import WRITERS

EXPECTED = {
    "Ada Vance works for Northwind near Oslo.": {("Ada Vance", "works for", "Northwind")},
    "Bo Lind was born in Lima.": {("Bo Lind", "born in", "Lima")},
    "Tessel Labs, based in San Remo, hired Cyrus Hale.": {
        ("Tessel Labs", "based in", "San Remo"),
        ("Cyrus Hale", "works for", "Tessel Labs"),
    },
    "Dina Roth has never seen Cork.": set(),
}
AWKWARD = ['😀 Eli Stone was born in Turin, "they" say;\nreally.', "=Fay Moss was born in Oslo.", "NA", "007"]


@pytest.fixture(scope="module")
def written(tagger_dir, tmp_path_factory):
    """The output file of each format."""
    folder = tmp_path_factory.mktemp("formats")
    rows = [json.dumps({"id": f"t{number}", "text": text}) for number, text in enumerate([*EXPECTED, *AWKWARD])]
    (source := folder / "texts.jsonl").write_text("\n".join(rows))
    for name in WRITERS:
        output = ["--output", str(folder / name), "--output_format", name]
        main(["extract", "--model", tagger_dir, "--dtype", "float32", str(source), *output])
    return {name: folder / name for name in WRITERS}


def facts(records, *keys):
    keys = ("subject", "predicate", "object", *keys)
    return {record["text"]: {tuple(triple[key] for key in keys) for triple in record["triples"]} for record in records}


@pytest.mark.parametrize("name", WRITERS)
def test_the_output_reads_back_unchanged(written, name, caplog):
    records = load_splits(written[name])["train"]
    assert not caplog.records
    assert [record["text"] for record in records] == [*EXPECTED, *AWKWARD]
    assert facts(records[: len(EXPECTED)]) == EXPECTED

    extracted = list(map(json.loads, written["jsonl"].read_text("utf-8").splitlines()))
    kept = ["subject_type", "object_type"]
    if not name.startswith("duie"):
        kept += ["subject_start", "subject_end", "object_start", "object_end"]
        assert [record["id"] for record in records] == [row["id"] for row in extracted]
    assert facts(records, *kept) == facts(extracted, *kept)


@pytest.mark.parametrize("name", WRITERS)
def test_the_output_trains_a_model(written, name, tiny_encoder, tmp_path):
    data = ["--train_file", str(written[name]), "--model_name_or_path", tiny_encoder, "--output_dir", str(tmp_path)]
    main(["train-spo", *data, "--max_steps", "1", "--use_cpu", "--bf16", "false"])
    config = json.loads((tmp_path / "config.json").read_text("utf-8"))
    assert {"born in", "works for"} <= set(config["id2label"].values())
