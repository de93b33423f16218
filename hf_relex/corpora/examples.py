"""The tagger's training examples: windows sized from the corpus, each with the labels that fall inside it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from hf_relex.corpora.alignment import AlignedRecord, PlacedTriple, Span, Unplaced
from hf_relex.models.windows import Window, WindowSettings, make_windows, sentence_edges

TOO_FAR_APART = "subject and object are too far apart for one window"

_REACH_QUANTILE = 0.99
_CROSSING_SHARE = 0.02  # where fewer relations than this cross a sentence end, windows neither overlap nor look back
_SEVERAL_SENTENCES_SHARE = 0.1  # where fewer texts than this have several sentences, a window is one sentence
_EXCERPT_SENTENCES = 3
_MAX_TYPICAL_SIZE = 128
_SAMPLED_TEXTS = 20_000


@dataclass(frozen=True, slots=True)
class TaggedWindow:
    """A window's targets. Mentions are token spans of the whole text; the rest refer to them by index."""

    window: Window
    mentions: list[Span]
    pairs: list[tuple[int, int, str, int]]  # subject, object, predicate, and a number that one triple's pairs share
    types: list[tuple[int, str]]

    def __len__(self) -> int:
        return len(self.window)


def sample_of(records: Sequence[AlignedRecord]) -> Sequence[AlignedRecord]:
    """Enough of a corpus to learn its habits from."""
    return records[:: len(records) // _SAMPLED_TEXTS + 1]


def choose_windows(records: Sequence[AlignedRecord], max_size: int) -> WindowSettings:
    """Windows like the corpus's own texts, which overlap as far as its relations reach; or else sentences."""
    reaches, crossings, sentences = [], [], []
    for aligned in sample_of(records):
        edges = sentence_edges(aligned.record["text"], aligned.tokens)
        sentences.append(len(edges) - 1)
        for start, end in map(_closest_extent, aligned.triples):
            reaches.append(end - start)
            crossings.append(bisect_right(edges, start) < bisect_left(edges, end))
    lengths = np.array([len(aligned.tokens) for aligned in records])
    typical = int(np.clip(np.median(lengths), 1, _MAX_TYPICAL_SIZE))
    size, overlap, crosses = 1, 0, bool(reaches and np.mean(crossings) > _CROSSING_SHARE)
    # Short excerpts never change their topic, so their model would join the entities of unrelated sentences.
    if lengths.max() > max_size or np.median(sentences) > _EXCERPT_SENTENCES:
        if crosses:
            overlap = min(int(np.quantile(reaches, _REACH_QUANTILE, method="higher")), max_size // 2)
        several = np.mean(np.array(sentences) > 1) >= _SEVERAL_SENTENCES_SHARE
        size = min(max(2 * overlap, typical if several else 1), max_size)
    max_whole = min(int(lengths[lengths <= max_size].max(initial=max(size, typical))), max_size)
    links = crosses and not overlap
    return WindowSettings(size, overlap, max_whole, max_size, looks_back=links, joins_sentences=links)


def tag_windows(aligned: AlignedRecord, settings: WindowSettings) -> tuple[list[TaggedWindow], list[Unplaced]]:
    """A record's training windows, and all its triples that are a target in none of them."""
    windows = make_windows(aligned.record["text"], aligned.tokens, settings)
    firsts, lasts = [window.start for window in windows], [window.end for window in windows]
    tagged = [TaggedWindow(window, [], [], []) for window in windows]
    indices: list[dict[Span, int]] = [{} for _ in windows]

    def add(spans: list[Span], entity_type: str | None) -> dict[int, list[int]]:
        """Make these spans mentions of the windows that hold them, and give their indices by window."""
        added: dict[int, list[int]] = {}
        for start, end in spans:
            for number in range(bisect_left(lasts, end), bisect_right(firsts, start)):
                if windows[number].mention_start <= start and end <= windows[number].mention_end:
                    index = indices[number].setdefault((start, end), len(indices[number]))
                    added.setdefault(number, []).append(index)
                    if entity_type and (index, entity_type) not in tagged[number].types:
                        tagged[number].types.append((index, entity_type))
        return added

    unplaced, seen = list(aligned.unplaced), set()
    for placed in aligned.triples:
        triple = placed.triple
        subjects = add(placed.subjects, triple.get("subject_type"))
        objects = add(placed.objects, triple.get("object_type"))
        shared = subjects.keys() & objects.keys()
        if not shared:
            unplaced.append(Unplaced(aligned.record, triple, TOO_FAR_APART))
        key = tuple(placed.subjects), triple["predicate"], tuple(placed.objects)
        if key not in seen:
            seen.add(key)
            for number in shared:
                pairs = tagged[number].pairs
                first = len(pairs)
                pairs.extend((s, o, triple["predicate"], first) for s, o in product(subjects[number], objects[number]))
    for span, entity_type in aligned.entities:
        add([span], entity_type)
    for window, mentions in zip(tagged, indices, strict=True):
        window.mentions.extend(mentions)
    return tagged, unplaced


def _closest_extent(placed: PlacedTriple) -> Span:
    """The shortest stretch of tokens that holds a subject mention and an object mention."""
    extents = []
    for subject in placed.subjects:
        after = bisect_left(placed.objects, subject)
        for object_ in placed.objects[max(after - 1, 0) : after + 1]:
            extents.append((min(subject[0], object_[0]), max(subject[1], object_[1])))
    return min(extents, key=lambda extent: extent[1] - extent[0])
