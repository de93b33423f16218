"""From a file's own headers or keys to the field names that the formats look for."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from hf_relex.corpora.fields import Row, listed
from hf_relex.models.errors import InputError

TRIPLE_COLUMNS = (
    *("subject", "predicate", "object", "subject_type", "object_type"),
    *("subject_start", "subject_end", "object_start", "object_end", "score"),
)
KNOWN_FIELDS = ("id", "text", *TRIPLE_COLUMNS, "triples", "entities", "head_offset", "tail_offset")

# Tried in order, for a field that no header names exactly.
_SYNONYMS = {
    "text": ("sentence", "senttext", "文本", "句子"),
    "subject": ("head", "主体", "主语", "头实体"),
    "predicate": ("relation", "关系", "谓语"),
    "object": ("tail", "客体", "宾语", "尾实体"),
    "subject_type": ("head_type", "主体类型"),
    "object_type": ("tail_type", "客体类型"),
}


def plain_name(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(header).strip().casefold())


@lru_cache
def parse_columns(columns: str | None) -> dict[str, str]:
    """`text=Sentence,subject=Head` as a map from field to header. A header may hold commas."""
    headers = {}
    for part in re.split(r",(?=[^,]*=)", columns) if columns else []:
        field, _, header = part.partition("=")
        if plain_name(field) not in KNOWN_FIELDS or not header.strip():
            raise InputError(f'--columns: "{part}" is not FIELD=HEADER with a field among {listed(KNOWN_FIELDS)}')
        headers[plain_name(field)] = header.strip()
    return headers


@lru_cache(maxsize=1024)
def field_names(headers: tuple[str, ...], columns: str | None) -> dict[str, str]:
    """Each field with the header that holds it. Other headers appear under their plain names."""
    fields = {plain_name(header): header for header in headers}
    fields.update((header, header) for header in headers if header in fields)  # "text" wins over "Text"
    chosen = {
        field: fields[plain_name(header)]
        for field, header in parse_columns(columns).items()
        if plain_name(header) in fields
    }
    fields = {field: header for field, header in fields.items() if header not in chosen.values()} | chosen
    for field, synonyms in _SYNONYMS.items():
        for synonym in synonyms:
            if field not in fields and synonym in fields:
                fields[field] = fields.pop(synonym)
    return fields


def check_present(wanted: Iterable[str], headers: Collection[str]) -> None:
    present = {plain_name(header) for header in headers}
    if absent := [header for header in wanted if plain_name(header) not in present]:
        raise InputError(f"--columns names {listed(absent)}, which is not there (found: {listed(headers)})")


def with_field_names(row: Row, columns: str | None) -> Row:
    return {field: row[header] for field, header in field_names(tuple(row), columns).items()}
