"""From the tagger's logits to triples with character offsets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .configuration_spo import SpoTaggerConfig
from .mentions import is_real
from .records import Triple
from .windows import Window


class MentionPair(NamedTuple):
    """A predicate between two mentions. Offsets count characters."""

    subject_start: int
    subject_end: int
    object_start: int
    object_end: int
    predicate: str
    score: float
    subject_type: str | None
    object_type: str | None


class TripleDecoder:
    """Keeps the cells of the logits that reach their predicate's threshold, and gives each its best type pair."""

    def __init__(self, config: SpoTaggerConfig, thresholds: Sequence[float], device: torch.device) -> None:
        self.predicates, self.slope, self.shift = config.labels, config.score_slope, config.score_shift
        self.thresholds = torch.tensor(thresholds, device=device)
        self.type_pairs = [(config.schema or {}).get(predicate) or [["", ""]] for predicate in self.predicates]
        # A missing type has the index after the last, where the scores are padded so that it comes last.
        index = {name: number for number, name in enumerate([*config.entity_types, ""])}
        width = max(map(len, self.type_pairs))
        padded = [pairs + pairs[:1] * (width - len(pairs)) for pairs in self.type_pairs]
        self.type_indices = torch.tensor(
            [[[index[name] for name in p] for p in pairs] for pairs in padded], device=device
        )

    def __call__(
        self, logits: Tensor, type_logits: Tensor, spans: Tensor, windows: Sequence[Window], first_position: int
    ) -> Iterator[tuple[int, MentionPair]]:
        """Every mention pair that is kept, with its window's index. A window's first token is at `first_position`."""
        real = is_real(spans)
        scores = (self.slope * logits + self.shift).sigmoid()
        kept = (scores >= self.thresholds) & (real[:, :, None] & real[:, None])[..., None]
        row, subject, object_, predicate = cells = kept.nonzero(as_tuple=True)

        type_scores = torch.nn.functional.pad(type_logits.log_softmax(-1), (0, 1), value=-30.0)
        allowed = self.type_indices[predicate]  # (triples, type pairs, 2)
        fit = type_scores[row, subject].gather(1, allowed[..., 0]) + type_scores[row, object_].gather(
            1, allowed[..., 1]
        )
        edges = torch.cat([spans[row, subject], spans[row, object_]], 1) - first_position

        columns = (column.tolist() for column in (row, edges, predicate, fit.argmax(1), scores[cells]))
        for index, (s_start, s_end, o_start, o_end), label, pair, score in zip(*columns, strict=True):
            window = windows[index]
            starts, ends = window.tokens.char_starts[window.start :], window.tokens.char_ends[window.start :]
            offsets = starts.item(s_start), ends.item(s_end - 1), starts.item(o_start), ends.item(o_end - 1)
            subject_type, object_type = self.type_pairs[label][pair]
            yield index, MentionPair(*offsets, self.predicates[label], score, subject_type or None, object_type or None)


def to_triples(text: str, pairs: Iterable[MentionPair], all_mentions: bool) -> list[Triple]:
    """Triples in text order: each distinct one at its best mentions, or each distinct mention pair."""
    best: dict[tuple, MentionPair] = {}
    for pair in sorted(pairs):
        names = text[pair.subject_start : pair.subject_end], text[pair.object_start : pair.object_end]
        key = pair[:5] if all_mentions else (*names, pair.predicate)
        if key not in best or pair.score > best[key].score:
            best[key] = pair
    return [
        {
            "subject": text[pair.subject_start : pair.subject_end],
            "predicate": pair.predicate,
            "object": text[pair.object_start : pair.object_end],
            "score": pair.score,
            "subject_start": pair.subject_start,
            "subject_end": pair.subject_end,
            "object_start": pair.object_start,
            "object_end": pair.object_end,
            "subject_type": pair.subject_type,
            "object_type": pair.object_type,
        }
        for pair in sorted(best.values())
    ]
