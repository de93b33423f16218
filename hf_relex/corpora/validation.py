"""The checks that every record passes, whatever format it came in."""

import reprlib
import sys
from typing import Any, cast

from hf_relex.corpora.fields import (
    Row,
    as_integer,
    as_string,
    integer_of,
    is_missing,
    list_of,
    optional_string,
    string_of,
)
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError
from hf_relex.models.records import MAX_TEXT_CHARS, Entity, Record, Triple, comparable

SIDE_FIELDS = [(side, f"{side}_start", f"{side}_end", f"{side}_type") for side in ("subject", "object")]


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARS:,}: split it")
    return text


def checked_record(raw: Row, notices: Notices) -> Record | None:
    """A record with only the known fields, of the right types, whose offsets fit its text. None for a blank one."""
    text = whole_characters(checked_text(string_of(raw, "text")))
    triples = [checked_triple(triple, text, notices) for triple in list_of(raw, "triples")]
    if not text.strip():
        if triples:
            raise InputError("the text is empty, but there are triples: fill it in or remove the record")
        notices.add("records with an empty text, left out")
        return None
    record: Record = {"text": text, "triples": triples, "source": notices.where}
    if not is_missing(name := raw.get("id")):
        record["id"] = as_string(name, "id") if isinstance(name, float) else str(name).strip()
    if entities := list_of(raw, "entities"):
        record["entities"] = [found for entity in entities if (found := checked_entity(entity, text, notices))]
    return record


def checked_entity(raw: Any, text: str, notices: Notices) -> Entity | None:
    """An entity whose offsets are stale moves to the nearest place where its string occurs."""
    start = integer_of(raw, "start", "an entity")
    if raw.get("text") is None:
        name = cut(text, start, integer_of(raw, "end", "an entity"))
    else:
        name = string_of(raw, "text", "an entity")
    if (span := _matching_span(text, name, start, raw.get("end"))) is None:
        name = name.strip()
        places = [at for at in (text.rfind(name, 0, max(start, 0) + len(name)), text.find(name, start)) if at >= 0]
        if not name or not places:
            notices.add("entities that are not in their text, left out")
            return None
        notices.add("entities whose offsets do not match their string, moved to its nearest occurrence")
        start = min(places, key=lambda at: abs(at - start))
        span = start, start + len(name)
    entity: Entity = {"text": text[span[0] : span[1]], "start": span[0], "end": span[1]}
    if kind := optional_string(raw, "type"):
        entity["type"] = sys.intern(kind)
    return entity


def cut(text: str, start: int, end: int) -> str:
    if not 0 <= start <= end <= len(text):
        raise InputError(f"the span {start} to {end} does not lie in the text of {len(text)} characters: correct it")
    return text[start:end]


def checked_triple(raw: Any, text: str | None, notices: Notices) -> Triple:
    """Without the text, offsets are taken as they are."""
    triple: Row = {
        "subject": _name(raw, "subject"),
        "predicate": sys.intern(_name(raw, "predicate")),
        "object": _name(raw, "object"),
    }
    for side, start_key, end_key, type_key in SIDE_FIELDS:
        if kind := optional_string(raw, type_key):
            triple[type_key] = sys.intern(kind)
        if (start := raw.get(start_key)) is None or is_missing(start):
            continue
        if text is None:
            triple[start_key], triple[end_key] = as_integer(start, start_key), integer_of(raw, end_key, "a triple")
        elif span := _matching_span(
            text, string_of(raw, side), as_integer(start, start_key), raw.get(end_key), end_key
        ):
            triple[start_key], triple[end_key] = span
        else:
            notices.add("offsets that do not match their string, dropped in favour of the string")
    if "score" in raw and (score := optional_string(raw, "score")):
        try:
            triple["score"] = float(score.replace(",", "."))
        except ValueError:
            raise InputError(f'"score" must be a number, not {reprlib.repr(score)}') from None
    return cast(Triple, triple)


def _name(triple: Any, key: str) -> str:
    if not (name := string_of(triple, key, "a triple").strip()):
        raise InputError(f'a triple has an empty "{key}": fill it in or remove the triple')
    return whole_characters(name)


def _matching_span(text: str, name: str, start: int, end: Any, end_key: str = "end") -> tuple[int, int] | None:
    """The span without its outer spaces, if it holds the name."""
    end = start + len(name) if is_missing(end) else as_integer(end, end_key)
    found = text[start:end]
    if not (0 <= start < end <= len(text) and found.strip() and comparable(found) == comparable(name)):
        return None
    return end - len(found.lstrip()), start + len(found.rstrip())


def whole_characters(string: str) -> str:
    try:
        string.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{string[error.start]!a} at offset {error.start} is half of a character, such as an emoji that was "
            "cut in two: remove it"
        ) from None
    return string
