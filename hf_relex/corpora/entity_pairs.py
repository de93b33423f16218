"""A labelled record as pairs of mentions, each with its relation labels. Spans count characters."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hf_relex.corpora.alignment import NOT_IN_TEXT, MentionFinder, Span, Unplaced
from hf_relex.corpora.examples import TOO_FAR_APART
from hf_relex.models.pair_windows import PairCutter
from hf_relex.models.records import Record, comparable
from hf_relex.models.relation_labels import format_label

Pair = tuple[Span, Span]  # in text order


@dataclass(frozen=True, slots=True)
class RecordPairs:
    related: dict[Pair, list[str]] = field(default_factory=dict)  # with their labels
    unrelated: list[Pair] = field(default_factory=list)
    unplaced: list[Unplaced] = field(default_factory=list)


def labelled_pairs(record: Record, cutter: PairCutter) -> RecordPairs:
    """Each triple at its offsets or its closest mentions, and every other pair of entities that one window holds."""
    text, pairs = record["text"], RecordPairs()
    finder = MentionFinder(text)
    listed: defaultdict[str, list[Span]] = defaultdict(list)
    for entity in record.get("entities") or []:
        listed[comparable(entity["text"])].append((entity["start"], entity["end"]))

    def places(name: str, start: int | None, end: int | None) -> list[Span]:
        spans = listed.get(comparable(name)) if start is None else None
        return _visible(spans or next(finder.candidates(name, start, end), []), cutter)

    mentions = {span for spans in listed.values() for span in spans}
    ambiguous = set()  # a triple without offsets may hold at any of its mentions, so none of them is a negative
    for triple in record["triples"]:
        subjects = places(triple["subject"], triple.get("subject_start"), triple.get("subject_end"))
        objects = places(triple["object"], triple.get("object_start"), triple.get("object_end"))
        if not subjects or not objects:
            pairs.unplaced.append(Unplaced(record, triple, NOT_IN_TEXT))
            continue
        subject, object_ = closest_mentions(subjects, objects)
        mentions |= {subject, object_}
        if len(subjects) + len(objects) > 2:
            ambiguous.add(_names(text, (subject, object_)))
        pair = min(subject, object_), max(subject, object_)
        if not _fits(cutter.token_span(pair[0]), cutter.token_span(pair[1]), cutter):
            pairs.unplaced.append(Unplaced(record, triple, TOO_FAR_APART))
        elif (label := format_label(triple["predicate"], object_ < subject)) not in pairs.related.setdefault(pair, []):
            pairs.related[pair].append(label)
    for pair in pairs_in_reach(mentions, cutter):
        if pair not in pairs.related and not (ambiguous and _names(text, pair) in ambiguous):
            pairs.unrelated.append(pair)
    return pairs


def pairs_in_reach(mentions: Iterable[Span], cutter: PairCutter) -> Iterator[Pair]:
    """Every two mentions that one window holds, so that their number grows only in step with a long text's length."""
    spans = _visible(mentions, cutter)
    token_spans = list(map(cutter.token_span, spans))
    for first, tokens in enumerate(token_spans):
        for second in range(first + 1, bisect_left(token_spans, (tokens[0] + cutter.max_size,))):
            if _fits(tokens, token_spans[second], cutter):
                yield spans[first], spans[second]


def closest_mentions(subjects: list[Span], objects: list[Span]) -> tuple[Span, Span]:
    """The subject and object mentions with the least between them; overlapping ones only if there are no others."""

    def remoteness(pair: tuple[Span, Span]) -> tuple[bool, int]:
        gap = max(pair[0][0], pair[1][0]) - min(pair[0][1], pair[1][1])
        return gap < 0, abs(gap)

    afters = ((subject, bisect_left(objects, subject)) for subject in subjects)
    return min(((s, o) for s, after in afters for o in objects[max(after - 2, 0) : after + 2]), key=remoteness)


def _visible(spans: Iterable[Span], cutter: PairCutter) -> list[Span]:
    return sorted({span for span in spans if range(*cutter.token_span(span))})


def _fits(first: Span, second: Span, cutter: PairCutter) -> bool:
    return max(first[1], second[1]) - first[0] <= cutter.max_size


def _names(text: str, pair: Pair) -> frozenset[str]:
    return frozenset(comparable(text[start:end]) for start, end in pair)
