"""The ways in which a caller marks two entities in a text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from .entity_tags import strip_entity_tags
from .errors import InputError
from .records import Entity, comparable

OFFSET_KEYS = ("e1_start", "e1_end", "e2_start", "e2_end")


@dataclass(frozen=True, slots=True)
class MarkedPair:
    text: str  # without tags
    e1: Entity
    e2: Entity
    source: str | None  # where it was read, for messages


def read_pair(row: Mapping[str, Any]) -> MarkedPair:
    """The pair that a row marks: by `e1_start` and the like, by two `entities`, or by tags in its text."""
    text, entities = row["text"], row.get("entities")
    given: Any
    if any(row.get(key) is not None for key in OFFSET_KEYS):
        given = [{key: row.get(f"{name}_{key}") for key in ("start", "end", "type")} for name in ("e1", "e2")]
    elif entities is not None:
        given = entities.tolist() if hasattr(entities, "tolist") else entities
        if not isinstance(given, Sequence) or len(given) != 2 or not all(isinstance(e, Mapping) for e in given):
            raise InputError('"entities" must be a list of exactly two, each with a "start" and an "end"')
    else:
        text, *spans = strip_entity_tags(text)
        given = [{"start": start, "end": end} for start, end in (spans[0], spans[1])]
    return MarkedPair(text, read_entity(text, "e1", given[0]), read_entity(text, "e2", given[1]), row.get("source"))


def read_entity(text: str, name: str, given: Mapping[str, Any]) -> Entity:
    """The entity without its outer spaces."""
    start, end = (_offset(f"{name}_{key}", given.get(key)) for key in ("start", "end"))
    if start >= end:
        raise InputError(f"{name} starts at {start} and ends at {end}: the end is exclusive, and must be the greater")
    if start < 0 or end > len(text):
        raise InputError(f"{name} ({start} to {end}) is out of range: the text has {len(text)} characters")
    found = text[start:end]
    if not found.strip():
        raise InputError(f"{name} ({start} to {end}) is blank")
    if isinstance(given.get("text"), str) and comparable(given["text"]) != comparable(found):
        raise InputError(f"{name} is {given['text']!r}, but characters {start} to {end} are {found!r}")
    return {
        "text": found.strip(),
        "start": end - len(found.lstrip()),
        "end": start + len(found.rstrip()),
        "type": given["type"] if isinstance(given.get("type"), str) else None,
    }


def _offset(key: str, value: Any) -> int:
    if value is None:
        raise InputError(f"{key} is missing: give the start and end of both entities")
    if isinstance(value, bool) or not (
        isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    ):
        raise InputError(f"{key} must be a whole number, not {value!r}")
    return int(value)
