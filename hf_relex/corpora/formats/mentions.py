"""Entities and triples from positions in a text or in a list of tokens."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import regex

from hf_relex.corpora.fields import Row, as_string
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.validation import cut
from hf_relex.models.errors import InputError
from hf_relex.models.records import Entity

UNTYPED = "ENTITY"  # the label of a span in tools that demand one

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def entity_at(text: str, start: int, end: int, kind: str | None = None) -> Entity:
    return {"text": cut(text, start, end), "start": start, "end": end, "type": None if kind == UNTYPED else kind}


def triple_between(subject: Entity, predicate: str, object_: Entity) -> Row:
    triple: Row = {"predicate": predicate}
    for side, entity in (("subject", subject), ("object", object_)):
        triple[side], triple[f"{side}_type"] = entity["text"], entity.get("type")
        triple[f"{side}_start"], triple[f"{side}_end"] = entity["start"], entity["end"]
    return triple


def annotated(
    text: str, entities: Mapping[str, Entity], relations: Iterable[tuple[Entity, str, Entity]], notices: Notices
) -> Row:
    """A record from a labelling tool, where a slip of the mouse can leave a blank span."""
    triples, kept = [], []
    for subject, predicate, object_ in relations:
        if subject["text"].strip() and object_["text"].strip():
            triples.append(triple_between(subject, predicate, object_))
        else:
            notices.add("relations to a blank span, left out")
    for entity in entities.values():
        if entity["text"].strip():
            kept.append(entity)
        else:
            notices.add("blank spans, left out")
    return {"text": text, "triples": triples, "entities": kept}


class Tokens:
    """Tokens joined into a text: by one space, or by none beside Chinese and Japanese characters."""

    def __init__(self, tokens: Sequence[Any]) -> None:
        self._tokens = [as_string(token, "token") for token in tokens]
        pieces = self._tokens[:1]
        for before, token in zip(self._tokens, self._tokens[1:], strict=False):
            edges = before[-1:] + token[:1]
            pieces.append(token if not edges.isascii() and _UNSPACED.search(edges) else f" {token}")
        self.text = "".join(pieces)
        self._char_ends = list(accumulate(map(len, pieces)))

    def entity(self, token_start: int, token_end: int, kind: str | None = None) -> Entity:
        if not 0 <= token_start < token_end <= len(self._tokens):
            raise InputError(
                f"an entity spans tokens {token_start} up to {token_end}, which is not a span among "
                f"{len(self._tokens)} tokens: correct it"
            )
        start = self._char_ends[token_start] - len(self._tokens[token_start])
        return entity_at(self.text, start, self._char_ends[token_end - 1], kind)


def to_utf16(text: str) -> Callable[[int], int]:
    """A converter to offsets as JavaScript counts them, where an emoji or a rare Han character takes two units."""
    wide = [match.start() for match in _ASTRAL.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def from_utf16(text: str) -> Callable[[int], int]:
    wide = [match.start() + before for before, match in enumerate(_ASTRAL.finditer(text))]
    return lambda units: units - bisect_left(wide, units)
