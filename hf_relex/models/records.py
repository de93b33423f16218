"""The one record shape: builders produce it, pipelines write it, training reads it.

An optional key may be missing or `None`, which mean the same. Offsets count characters of the Python string, and ends
are exclusive.
"""

from typing import NotRequired, TypedDict

MAX_TEXT_CHARS = 10_000_000


class Triple(TypedDict):
    subject: str
    predicate: str
    object: str
    score: NotRequired[float | None]
    subject_start: NotRequired[int | None]
    subject_end: NotRequired[int | None]
    object_start: NotRequired[int | None]
    object_end: NotRequired[int | None]
    subject_type: NotRequired[str | None]
    object_type: NotRequired[str | None]


class Entity(TypedDict):
    text: str
    start: int
    end: int
    type: NotRequired[str | None]


class Record(TypedDict):
    text: str
    triples: list[Triple]
    id: NotRequired[str | None]
    entities: NotRequired[list[Entity] | None]
    source: NotRequired[str | None]  # where it was read, for messages: "train.jsonl, line 41"


# Each predicate with its (subject type, object type) pairs; the list is empty where the data has no types.
Schema = dict[str, list[list[str]]]


def comparable(name: str) -> str:
    """The form in which two entity names count as the same: letter case and outer spaces are ignored."""
    return name.strip().casefold()
