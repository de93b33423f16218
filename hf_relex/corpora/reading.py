"""From rows in any format to checked records."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NotRequired, cast

from hf_relex.corpora.columns import check_present, parse_columns, with_field_names
from hf_relex.corpora.fields import Located, Row, listed
from hf_relex.corpora.files.rows import file_rows
from hf_relex.corpora.formats.registry import Format, format_of
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.validation import checked_record
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, Triple

_NOT_LABELS = {"entities", "postag", "tokens", "token", "sents", "vertexset"}


class UnlabelledError(InputError):
    """A file of texts in which nothing is labelled, so that none of them is known to be a negative example."""


class _MergedRecord(Record):
    triple_sources: NotRequired[list[str | None]]  # the row of each triple, for a text that has several rows


def source_of(record: Record, triple: Triple) -> str | None:
    """Where one of a record's triples was read."""
    sources = cast(_MergedRecord, record).get("triple_sources")
    return sources[record["triples"].index(triple)] if sources else record.get("source")


def read_file(path: Path, options: ReadOptions, notices: Notices) -> list[Record]:
    return read_rows(file_rows(path, options, notices), path.name, options, notices)


def read_rows(rows: Iterable[Located], name: str, options: ReadOptions, notices: Notices) -> list[Record]:
    records: list[Record] = []
    groups: dict[str, list[Record]] = {}
    for record, row_format in stream_records(rows, name, options, notices):
        if row_format.grouped:
            group = groups.setdefault(record["text"], [])
            group.append(record)
            if len(group) > 1:
                continue
        records.append(record)
    for group in groups.values():
        _merge_into_first(group, notices)
    if not records:
        raise InputError(f"{name}: no record is left to read. {'. '.join(notices.summary())}")
    return records


def stream_records(
    rows: Iterable[Located], name: str, options: ReadOptions, notices: Notices
) -> Iterator[tuple[Record, Format]]:
    """A record for each row, though several rows of a table may have one text."""
    first_row: Row | None = None
    any_labelled = False
    lacks_label = ""
    for notices.where, given in rows:
        try:
            first_row = first_row or given
            row, row_format = recognise(given, options)
            labelled = row_format.is_labelled(row)
            raw = row_format.read(row, notices) if labelled else _as_negative(row, row_format)
            record = raw and checked_record(raw if raw.get("id") is not None else raw | {"id": row.get("id")}, notices)
        except InputError as error:
            raise located(notices.where, error) from None
        any_labelled |= labelled
        if not labelled and not row_format.has_plain_text:
            lacks_label = lacks_label or f"{notices.where}: the record has no label (found: {listed(given)})"
        if record:
            yield record, row_format

    if first_row is None:
        raise InputError(f"{name}: there are no records in it")
    if not any_labelled:
        raise UnlabelledError(
            f'{name}: it has texts but no labels (found: {listed(first_row)}). Give each record "triples", or name a '
            "table's columns with --columns subject=HEADER,predicate=HEADER,object=HEADER"
        )
    if lacks_label:
        raise InputError(f"{lacks_label}, though others have: label it or remove it")


def recognise(given: Row, options: ReadOptions) -> tuple[Row, Format]:
    """The row under the field names that formats look for, and its format."""
    row = with_field_names(given, options.columns)
    if header := parse_columns(options.columns).get("text"):
        if "text" not in row and isinstance(row.get("data"), dict):  # where Label Studio keeps the text
            check_present([header], row["data"])
            row["data"] = with_field_names(row["data"], options.columns)
        else:
            check_present([header], given)
    row_format = format_of(row, options.input_format)
    if "text" not in row and row_format.has_plain_text:
        raise InputError(
            f'the record has no "text" (found: {listed(given)}). If another key holds it, add --columns text=KEY'
        )
    return row, row_format


def located(where: str, error: InputError) -> InputError:
    """An error may name a line of its own, as in a brat file, which is one row."""
    return InputError(f"{where}{', ' if str(error).startswith('line ') else ': '}{error}")


def _as_negative(row: Row, row_format: Format) -> Row:
    """A misspelt key must not turn a labelled text into a negative example."""
    for key, value in row.items():
        if key not in _NOT_LABELS and isinstance(value, list) and value and isinstance(value[0], dict | list):
            raise InputError(
                f'the record has no "triples" (found: {listed(row)}). If "{key}" holds them, add '
                f'--columns triples={key}; if the text has none, add "triples": []'
            )
    return {"entities": row.get("entities") if row_format.has_plain_text else None} | row_format.unlabelled(row)


def _merge_into_first(group: list[Record], notices: Notices) -> None:
    first = group[0]
    triples = [triple for record in group for triple in record["triples"]]
    sources = {tuple(triple.items()): record["source"] for record in reversed(group) for triple in record["triples"]}
    first["triples"] = _distinct(triples)
    if len(group) > 1:
        cast(_MergedRecord, first)["triple_sources"] = [sources[tuple(triple.items())] for triple in first["triples"]]
    for _ in range(len(triples) - len(first["triples"])):
        notices.add("triples repeated for one text, kept once", first["source"])
    if entities := [entity for record in group for entity in record.get("entities") or []]:
        first["entities"] = _distinct(entities)
        if len(group) > 1:
            notices.add("texts with several annotations, read as their union", first["source"])


def _distinct(items: Sequence[Any]) -> list[Any]:
    return list({tuple(item.items()): item for item in items}.values())
