"""The predicates and their type pairs: read from a schema file, or learned from records."""

import csv
import reprlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from hf_relex.corpora.columns import with_field_names
from hf_relex.corpora.fields import Row, as_string, optional_string, string_of
from hf_relex.corpora.files.json_values import json_values
from hf_relex.corpora.files.lines import read_lines
from hf_relex.corpora.files.rows import JSON_SUFFIXES
from hf_relex.corpora.formats.triple_lists import MAIN_SLOT, slot_predicate
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, Schema

Entry = tuple[str, str | None, str | None]  # predicate, subject type, object type


def learn_schema(records: Iterable[Record]) -> Schema:
    """Predicates in alphabetical order, each with its type pairs, the most frequent first."""
    counts: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for record in records:
        for triple in record["triples"]:
            pairs = counts[triple["predicate"]]
            if (subject_type := triple.get("subject_type")) and (object_type := triple.get("object_type")):
                pairs[subject_type, object_type] += 1
    return {
        predicate: [list(pair) for pair, _ in sorted(pairs.items(), key=lambda item: (-item[1], item[0]))]
        for predicate, pairs in sorted(counts.items())
    }


def merge_schemas(old: Schema, new: Schema) -> Schema:
    """The old predicates and type pairs in their places, then the new ones."""
    merged = {predicate: list(pairs) for predicate, pairs in old.items()}
    for predicate, pairs in new.items():
        known = merged.setdefault(predicate, [])
        known += [pair for pair in pairs if pair not in known]
    return merged


def read_schema(path: str | Path, encoding: str | None = None) -> Schema:
    """Predicates and type pairs in the file's order."""
    path, schema = Path(path), Schema()
    for where, value in _values(list(read_lines(path, encoding)), path.name):
        try:
            for predicate, subject_type, object_type in _entries(value):
                if not predicate.strip():
                    raise InputError("a predicate's name is empty: fill it in or remove it")
                pairs = schema.setdefault(predicate.strip(), [])
                if subject_type and object_type and [subject_type, object_type] not in pairs:
                    pairs.append([subject_type, object_type])
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    if not schema:
        raise InputError(f"{path.name}: the schema names no predicate: list them, one a line")
    return schema


def _values(lines: list[str], name: str) -> Iterator[tuple[str, Any]]:
    if name.endswith(JSON_SUFFIXES) or "".join(lines).lstrip().startswith(("{", "[")):
        yield from json_values(iter(lines), name)
        return
    for (skipped, line), delimiter in product(enumerate(lines), ",;\t"):
        header = next(csv.reader([line], delimiter=delimiter), [])
        if "predicate" in with_field_names(dict.fromkeys(header), None) and (len(header) > 1 or name.endswith(".csv")):
            below = csv.reader(lines[skipped + 1 :], delimiter=delimiter)
            for cells in below:
                if any(map(str.strip, cells)):
                    row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
                    yield f"{name}, line {skipped + 1 + below.line_num}", with_field_names(row, None)
            return
    yield from ((f"{name}, line {number}", line) for number, line in enumerate(lines, start=1) if line.strip())


def _entries(value: Any) -> list[Entry]:
    if isinstance(value, list) and len(value) == 3:  # [subject type, predicate, object type]
        return [(as_string(value[1], "predicate"), as_string(value[0], "type"), as_string(value[2], "type"))]
    if not isinstance(value, dict):
        return [(as_string(value, "predicate"), None, None)]
    if isinstance(value.get("predicate"), str):
        return _typed_entries(value)
    if isinstance(value.get("relations"), dict):  # SpERT
        return [(name, None, None) for name in value["relations"]]
    return [entry for key, item in value.items() for entry in _mapped_entries(key, item)]


def _typed_entries(row: Row) -> list[Entry]:
    """A line of DuIE's or CMeIE's schema, or of DeepKE's table, whose negative class is no predicate."""
    predicate, slots = string_of(row, "predicate"), row.get("object_type")
    if not isinstance(slots, dict):
        slots = {MAIN_SLOT: slots}
    subject_type = optional_string(row, "subject_type")
    entries = [(slot_predicate(predicate, slot), subject_type, optional_string(slots, slot)) for slot in slots]
    return [] if predicate.strip() == "None" else entries


def _mapped_entries(key: str, item: Any) -> list[Entry]:
    if isinstance(item, int):  # name to number
        return [(key, None, None)]
    if isinstance(item, str) and key.isdecimal():  # number to name
        return [(item, None, None)]
    if isinstance(item, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in item):
        return [(key, None, None), *((key, as_string(pair[0], key), as_string(pair[1], key)) for pair in item)]
    raise InputError(f'"{key}" must map to a list of [subject type, object type] pairs, not {reprlib.repr(item)}')
