"""Running the tagger over a stream of rows."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from tqdm.auto import tqdm

from hf_relex.corpora.fields import Row

_KEPT_PREFIX = "input_"


def extract_rows(pipeline: Any, rows: Iterable[Row], **options: Any) -> Iterator[Row]:
    """Each row, in order, with its `triples`."""
    rows, copies = tee(rows)
    results = pipeline((row["text"] for row in copies), **options)
    for row, triples in tqdm(zip(rows, results, strict=True), "Extracting", unit=" texts", disable=None):
        yield with_results(row, {"triples": triples})


def with_results(row: Row, results: Row) -> Row:
    """A row's own field of the same name as a result is kept, as `input_triples` for instance."""
    merged = dict(row)
    for name in results.keys() & row.keys():
        kept = name
        while kept in merged:
            kept = _KEPT_PREFIX + kept
        merged[kept] = merged.pop(name)
    return merged | results
