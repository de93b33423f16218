"""Placing a record's labels on its tokens, by character offsets."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import regex

from hf_relex.corpora.notices import Notices
from hf_relex.corpora.reading import source_of
from hf_relex.models.records import Record, Triple
from hf_relex.models.tokens import Tokens, is_blank, is_mark

Span = tuple[int, int]

NOT_IN_TEXT = "an entity is not in the text"
INSIDE_TOKEN = "an entity starts or ends inside a token"

# Scripts that are written without spaces have no word edges to respect.
_INSIDE_WORD = regex.compile(
    r"(?<=[\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]])[\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]",
    regex.VERSION1,
)


@dataclass(frozen=True, slots=True)
class PlacedTriple:
    """A triple, with the token spans of every mention that may be its subject and its object, in text order."""

    triple: Triple
    subjects: list[Span]
    objects: list[Span]


@dataclass(frozen=True, slots=True)
class Unplaced:
    """A labelled triple that cannot be a training target. It still counts as a miss in every score."""

    record: Record
    triple: Triple
    reason: str


@dataclass(frozen=True, slots=True)
class AlignedRecord:
    record: Record
    tokens: Tokens
    triples: list[PlacedTriple]
    entities: list[tuple[Span, str | None]]  # the record's own entities, with their types
    unplaced: list[Unplaced]


def align(record: Record, tokens: Tokens) -> AlignedRecord:
    """Place each triple at its given offsets, or else wherever its strings occur."""
    finder = MentionFinder(record["text"])
    starts, ends = np.flatnonzero(tokens.can_start), np.flatnonzero(tokens.can_end)
    token_starts = dict(zip(tokens.char_starts[starts].tolist(), starts.tolist(), strict=True))
    token_ends = dict(zip(tokens.char_ends[ends].tolist(), (ends + 1).tolist(), strict=True))
    known: dict[tuple, list[Span] | str] = {}

    def place(name: str, start: int | None, end: int | None) -> list[Span] | str:
        """Token spans, or the reason that there are none."""
        if (name, start, end) not in known:
            found: list[Span] | str = NOT_IN_TEXT
            for char_spans in finder.candidates(name, start, end):
                on_edges = [
                    (token_starts[s], token_ends[e]) for s, e in char_spans if s in token_starts and e in token_ends
                ]
                found = on_edges or INSIDE_TOKEN
                if on_edges:
                    break
            known[name, start, end] = found
        return known[name, start, end]

    aligned = AlignedRecord(record, tokens, [], [], [])
    for triple in record["triples"]:
        subjects = place(triple["subject"], triple.get("subject_start"), triple.get("subject_end"))
        objects = place(triple["object"], triple.get("object_start"), triple.get("object_end"))
        if isinstance(subjects, str) or isinstance(objects, str):
            reason = NOT_IN_TEXT if NOT_IN_TEXT in (subjects, objects) else INSIDE_TOKEN
            aligned.unplaced.append(Unplaced(record, triple, reason))
        else:
            aligned.triples.append(PlacedTriple(triple, subjects, objects))
    for entity in record.get("entities") or []:
        if not isinstance(spans := place(entity["text"], entity["start"], entity["end"]), str):
            aligned.entities.append((spans[0], entity.get("type")))
    return aligned


def describe_unplaced(unplaced: Sequence[Unplaced], total: int) -> str:
    """How many of `total` labelled triples cannot be trained on, with each reason and its first places."""
    if not unplaced:
        return f"All {total:,} labelled triples are placed in their texts."
    notices = Notices()
    for triple in unplaced:
        notices.add(triple.reason, source_of(triple.record, triple.triple))
    headline = f"{len(unplaced):,} of {total:,} labelled triples cannot be placed; in scores, such triples are misses:"
    return "\n  ".join([headline, *notices.summary()])


class MentionFinder:
    """Finds where a name stands in a text, as character spans."""

    def __init__(self, text: str) -> None:
        self.text = text

    def candidates(self, name: str, start: int | None = None, end: int | None = None) -> Iterator[list[Span]]:
        """Sets of spans, the most trustworthy first; none is empty.

        Given offsets are the only candidate. Otherwise whole words come before parts of words, and within each the
        exact spelling comes first, then another letter case, then other accents, widths and spaces.
        """
        if start is not None and end is not None:
            start, end = self._tidy(start, end)
            if start < end:
                yield [(start, end)]
            return
        inside_words = []
        for spans in self._occurrences(name.strip()):
            if words := [span for span in spans if not any(_INSIDE_WORD.match(self.text, edge) for edge in span)]:
                yield words
            if len(words) < len(spans):
                inside_words.append(spans)
        yield from inside_words

    def _occurrences(self, name: str) -> Iterator[list[Span]]:
        yield self._find(name, self.text, range(len(self.text)))
        yield self._find(name.casefold(), *self._caseless)
        yield self._find("".join(map(_bare, name)), *self._bare)

    @cached_property
    def _caseless(self) -> tuple[str, list[int]]:
        return self._fold(str.casefold)

    @cached_property
    def _bare(self) -> tuple[str, list[int]]:
        return self._fold(_bare)

    def _fold(self, fold: Callable[[str], str]) -> tuple[str, list[int]]:
        """The folded text, and for each of its characters the offset of the one it came from."""
        pieces = list(map(fold, self.text))
        return "".join(pieces), [offset for offset, piece in enumerate(pieces) for _ in piece]

    def _find(self, name: str, folded: str, origins: list[int] | range) -> list[Span]:
        spans = []
        at = folded.find(name) if name else -1
        while at >= 0:
            spans.append(self._tidy(origins[at], origins[at + len(name) - 1] + 1))
            at = folded.find(name, at + 1)
        return spans

    def _tidy(self, start: int, end: int) -> Span:
        """Without outer blanks and with trailing marks, as tokens' offsets are."""
        while start < end and is_blank(self.text[start]):
            start += 1
        while start < end and is_blank(self.text[end - 1]):
            end -= 1
        while start < end < len(self.text) and is_mark(self.text[end]):
            end += 1
        return start, end


@cache
def _bare(char: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
    return "".join(part for part in parts if not is_mark(part) and not is_blank(part))
