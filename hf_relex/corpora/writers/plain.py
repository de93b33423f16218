"""Our own shape as JSON lines, and one triple a row as CSV."""

import csv
import json
from collections.abc import Iterable, Sequence
from typing import TextIO

from hf_relex.corpora.columns import TRIPLE_COLUMNS
from hf_relex.corpora.fields import Row
from hf_relex.corpora.files.delimited import defuse


def as_json(row: Row) -> str:
    """Fields passed on from Parquet may be dates or decimals, which are written as strings."""
    return json.dumps(row, ensure_ascii=False, default=str)


def write_jsonl(records: Iterable[Row], file: TextIO, predicates: Sequence[str] = ()) -> None:
    for record in records:
        file.write(as_json(record) + "\n")


def write_csv(records: Iterable[Row], file: TextIO, predicates: Sequence[str] = ()) -> None:
    """A text without triples has a row of its own, so that it reads back as a negative example."""
    file.write("\ufeff")  # without it, Excel does not take the file for UTF-8
    writer = csv.writer(file)
    writer.writerow(["id", "text", *TRIPLE_COLUMNS])
    for record in records:
        for triple in record["triples"] or [{}]:
            cells = [record.get("id"), record["text"], *map(triple.get, TRIPLE_COLUMNS)]
            writer.writerow([defuse(cell) if isinstance(cell, str) else cell for cell in cells])
