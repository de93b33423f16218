import json

import pytest

from hf_relex.corpora.loading import load_splits
from hf_relex.corpora.options import ReadOptions


@pytest.fixture
def save(tmp_path):
    """Writes bytes, a string, or a list of rows as JSON lines, and gives the path."""

    def save(content, name="data.jsonl"):
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """The records of a file with this content, without their places."""

    def read(content, name="data.jsonl", **options):
        records = load_splits(save(content, name), ReadOptions(**options))["train"]
        return [
            {key: value for key, value in record.items() if key not in ("source", "triple_sources")}
            for record in records
        ]

    return read


@pytest.fixture
def facts():
    """A record's triples as tuples of strings, once its offsets are seen to fit."""

    def facts(record):
        for triple in record["triples"]:
            for side in ("subject", "object"):
                if triple.get(f"{side}_start") is not None:
                    assert record["text"][triple[f"{side}_start"] : triple[f"{side}_end"]] == triple[side]
        return [(triple["subject"], triple["predicate"], triple["object"]) for triple in record["triples"]]

    return facts
