"""Triples as flat rows, from a file or from Python."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow

from hf_relex.corpora.files.rows import file_rows
from hf_relex.corpora.notices import Notices, report
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.reading import located, stream_records
from hf_relex.corpora.validation import SIDE_FIELDS, checked_triple
from hf_relex.graph.names import normalised
from hf_relex.graph.options import GraphOptions
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record

GraphSource = str | Path | Iterable[Any]

SIDES = ("subject", "object")
_MENTION = {"key": "string", "name": "string", "type": "string", "start": "int32", "end": "int32"}
STATEMENT = pyarrow.schema(
    {"position": "int64", "record": "string", "predicate": "string", "score": "float64"}
    | {f"{side}_{name}": kind for side in SIDES for name, kind in _MENTION.items()}
)


def read_statements(
    source: GraphSource, reading: ReadOptions, options: GraphOptions, aliases: Mapping[str, str]
) -> Iterator[tuple]:
    """A row of `STATEMENT` for each triple that passes the filters. A missing type is the empty string."""
    wanted, seen = set(options.predicates), set()
    position, label, previous_text = 0, "", None
    for record in _records(source, reading):
        if record.get("id") or record["text"] != previous_text:  # a table has a row for each triple of a text
            label, previous_text = record.get("id") or record["source"] or "", record["text"]
        triple: Any
        for triple in record["triples"]:
            seen.add(predicate := triple["predicate"])
            if (wanted and predicate not in wanted) or triple.get("score", 1) < options.min_score:
                continue
            position += 1
            row: tuple = position, label, predicate, triple.get("score")
            for side, start, end, kind in SIDE_FIELDS:
                key = normalised(name := triple[side])
                if key in aliases:
                    key = normalised(name := aliases[key])
                row += key, name, triple.get(kind, ""), triple.get(start), triple.get(end)
            yield row
    if unknown := wanted - seen:
        raise InputError(f"no triple has the predicate {', '.join(sorted(unknown))} (found: {', '.join(sorted(seen))})")


def _records(source: GraphSource, reading: ReadOptions) -> Iterator[Record]:
    notices = Notices()
    if isinstance(source, str | Path):
        rows = file_rows(Path(source), reading, notices)
        yield from (record for record, _ in stream_records(rows, Path(source).name, reading, notices))
    else:
        yield from _memory_records([source] if isinstance(source, Mapping) else source, reading, notices)
    report(notices.summary())


def _memory_records(items: Iterable[Any], reading: ReadOptions, notices: Notices) -> Iterator[Record]:
    """Records, or a pipeline's results for many texts or for one. Without an id, each is known by its index."""
    for index, item in enumerate(items):
        where, label = f"input {index}", str(index)
        if isinstance(item, Mapping) and "text" in item:
            for record, _ in stream_records([(where, dict(item))], where, reading, notices):
                yield record | {"id": record.get("id") or label}
            continue
        if isinstance(item, Mapping) and "triples" in item:
            label, item = str(label if item.get("id") is None else item["id"]), item["triples"]
        elif isinstance(item, Mapping):
            label, item = "0", [item]
        try:
            triples = [result.get("triple", result) for result in item]  # ACNN's results hold theirs, or None
        except AttributeError, TypeError:
            raise InputError(f"{where} must be a record, a triple or a list of triples") from None
        try:
            yield {"text": "", "id": label, "triples": [checked_triple(t, None, notices) for t in triples if t]}
        except InputError as error:
            raise located(where, error) from None
