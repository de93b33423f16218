"""Pre-annotations for doccano and Label Studio."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TextIO

from hf_relex.corpora.fields import Row
from hf_relex.corpora.formats.doccano import ID_KEY
from hf_relex.corpora.formats.mentions import UNTYPED, to_utf16
from hf_relex.corpora.writers.plain import as_json, write_jsonl
from hf_relex.models.errors import InputError

Span = tuple[int, int, str]  # start, end, label


def write_doccano(records: Iterable[Row], file: TextIO, predicates: Sequence[str] = ()) -> None:
    write_jsonl(map(_doccano_row, records), file)


def write_label_studio(records: Iterable[Row], file: TextIO, predicates: Sequence[str] = ()) -> None:
    file.write("[")
    for position, record in enumerate(records):
        file.write(f"{',' if position else ''}\n{as_json(_label_studio_task(record))}")
    file.write("\n]\n")


def _doccano_row(record: Row) -> Row:
    spans, links = _spans_and_links(record)
    units = to_utf16(record["text"])
    return {
        **({} if record.get("id") is None else {ID_KEY: record["id"]}),
        "text": record["text"],
        "entities": [
            {"id": number, "label": label, "start_offset": units(start), "end_offset": units(end)}
            for number, (start, end, label) in enumerate(spans)
        ],
        "relations": [
            {"from_id": subject, "to_id": object_, "type": predicate}
            for (subject, object_), predicates in links.items()
            for predicate in predicates
        ],
    }


def _label_studio_task(record: Row) -> Row:
    spans, links = _spans_and_links(record)
    text = record["text"]
    result: list[Row] = [
        {
            "id": f"e{number}",
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]},
        }
        for number, (start, end, label) in enumerate(spans)
    ]
    # Label Studio loads one relation for each pair of spans, so that one carries all the pair's predicates.
    result += [
        {"type": "relation", "from_id": f"e{subject}", "to_id": f"e{object_}", "direction": "right", "labels": labels}
        for (subject, object_), labels in links.items()
    ]
    data = {"text": text} | ({} if record.get("id") is None else {"id": record["id"]})
    return {"data": data, "predictions": [{"model_version": "hf_relex", "result": result}]}


def _spans_and_links(record: Row) -> tuple[list[Span], dict[tuple[int, int], list[str]]]:
    """The distinct spans, and the predicates between each pair of positions in that list."""
    numbers: dict[Span, int] = {}
    links: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for triple in record["triples"]:
        subject, object_ = (numbers.setdefault(_span(triple, side), len(numbers)) for side in ("subject", "object"))
        if triple["predicate"] not in links[subject, object_]:
            links[subject, object_].append(triple["predicate"])
    return list(numbers), links


def _span(triple: Row, side: str) -> Span:
    if triple.get(f"{side}_start") is None:
        raise InputError(f'the {side} "{triple[side]}" has no offsets, which labelling tools need: write jsonl or csv')
    return triple[f"{side}_start"], triple[f"{side}_end"], triple.get(f"{side}_type") or UNTYPED
