"""Layers that find mentions: every span gets a score, a bounded number are kept, and those get vectors.

A span is `(start, end)` in positions of the encoder's input, end exclusive. `(0, 0)` is padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

EXCLUDED = -1e4  # a logit that no score reaches, and that float16 can hold
# The span head compares a window's candidates, and learns how many are false. So there must be as many doubtful ones in
# use as in training: with fewer, it takes true mentions for the false ones, and the longer it trains the more so.
DOUBTFUL_MENTIONS = 3

_ROTARY_SIZE = 64
_HOPELESS_LOGIT = -8.0
_DISTANCE_BUCKETS = 20


class SpanScorer(nn.Module):
    """A start-end dot product under rotary positions, plus a score for the start and one for the end."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.ends = nn.Linear(hidden_size, 2 * _ROTARY_SIZE)
        self.edges = nn.Linear(hidden_size, 2)

    def forward(self, hidden: Tensor, start_mask: Tensor, end_mask: Tensor) -> Tensor:
        """Logits, `(batch, first position, last position)`."""
        vectors, edges = self.ends(hidden).float(), self.edges(hidden).float()
        positions = torch.arange(hidden.shape[1], device=hidden.device)
        with torch.autocast(hidden.device.type, enabled=False):
            first, last = (_rotate(half, positions) for half in vectors.chunk(2, -1))
            logits = first @ last.mT / _ROTARY_SIZE**0.5 + edges[:, :, None, 0] + edges[:, None, :, 1]
        allowed = start_mask[:, :, None] & end_mask[:, None, :] & (positions[:, None] <= positions)
        return logits.masked_fill(~allowed, EXCLUDED)


class MentionEmbedder(nn.Module):
    """A mention's vector, from its first token, last token, mean and width."""

    def __init__(self, hidden_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Linear(3 * hidden_size, size)
        self.width = nn.Embedding(_DISTANCE_BUCKETS, size)
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, hidden: Tensor, spans: Tensor) -> Tensor:
        """Vectors, `(batch, mentions, size)`."""
        start, end = spans.unbind(-1)
        mean = span_means(hidden, start, end).to(hidden.dtype)
        parts = torch.cat([take(hidden, start), take(hidden, (end - 1).clamp(min=0)), mean], -1)
        return self.dropout(self.norm(self.project(parts) + self.width(distance_bucket(end - start))))


class PairEmbedder(nn.Module):
    """A vector for each subject and object, from their sum, product, distance and the tokens between them."""

    def __init__(self, hidden_size: int, size: int) -> None:
        super().__init__()
        self.subject = nn.Linear(size, 2 * size)
        self.object = nn.Linear(size, 2 * size)
        self.between = nn.Linear(hidden_size, size, bias=False)
        self.distance = nn.Embedding(2 * _DISTANCE_BUCKETS + 2, size)

    def forward(
        self, hidden: Tensor, subjects: Tensor, subject_spans: Tensor, objects: Tensor, object_spans: Tensor
    ) -> Tensor:
        """Vectors, `(batch, subjects, objects, size)`."""
        subject_term, subject_factor = self.subject(subjects)[:, :, None].chunk(2, -1)
        object_term, object_factor = self.object(objects)[:, None].chunk(2, -1)
        subject_start, subject_end = subject_spans[:, :, None].unbind(-1)
        object_start, object_end = object_spans[:, None].unbind(-1)

        gap_start, gap_end = torch.minimum(subject_end, object_end), torch.maximum(subject_start, object_start)
        between = span_means(self.between(hidden), gap_start.flatten(1), gap_end.flatten(1))
        bucket = distance_bucket((gap_end - gap_start).clamp(min=0)) + _DISTANCE_BUCKETS * (
            object_start < subject_start
        )
        same = (subject_start == object_start) & (subject_end == object_end)
        bucket = torch.where(gap_end < gap_start, 2 * _DISTANCE_BUCKETS + same, bucket)

        place = between.unflatten(1, bucket.shape[1:]) + self.distance(bucket).to(between.dtype)
        return functional.gelu(subject_term + object_term + subject_factor * object_factor + place)


def select_mentions(span_logits: Tensor, max_mentions: int) -> tuple[Tensor, Tensor]:
    """Each window's confident spans and a few doubtful ones, best first, and how many confident ones did not fit.

    A window keeps at most one mention for each token that can start one, plus the doubtful few. What it keeps does not
    depend on the other windows. Shapes: `(batch, mentions, 2)` and `(batch,)`.
    """
    flat = span_logits.flatten(1)
    confident = (flat > 0).sum(1)
    bound = ((span_logits.amax(2) > EXCLUDED).sum(1) + DOUBTFUL_MENTIONS).clamp(max=max_mentions)
    counts = (confident + DOUBTFUL_MENTIONS).minimum(bound) * (flat.amax(1) > _HOPELESS_LOGIT)
    spans = best_spans(span_logits, max(int(counts.max()), 1))
    kept = torch.arange(spans.shape[1], device=spans.device) < counts[:, None]
    return spans * kept[..., None], (confident - counts).clamp(min=0)


def best_spans(span_logits: Tensor, count: int) -> Tensor:
    """The `count` best spans of each window, padded where it has fewer."""
    length = span_logits.shape[-1]
    logits, cells = span_logits.flatten(1).topk(min(count, length * length))
    return torch.stack([cells // length, cells % length + 1], -1) * (logits > EXCLUDED)[..., None]


def span_cells(spans: Tensor, length: int) -> Tensor:
    """Where each span's logit stands in a flattened `(length, length)` table."""
    return spans[..., 0] * length + (spans[..., 1] - 1).clamp(min=0)


def is_real(spans: Tensor) -> Tensor:
    """False for padding."""
    return spans[..., 1] > 0


def take(vectors: Tensor, indices: Tensor) -> Tensor:
    """Rows `indices` `(batch, n)` of `vectors` `(batch, rows, size)`."""
    return vectors.gather(1, indices[..., None].expand(-1, -1, vectors.shape[-1]))


def span_means(vectors: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """The mean vector of each span `(batch, n)`; zero for an empty one."""
    positions = torch.arange(vectors.shape[1], device=vectors.device)
    inside = (start[..., None] <= positions) & (positions < end[..., None])
    return (inside / (end - start).clamp(min=1)[..., None]).to(vectors.dtype) @ vectors


def distance_bucket(distance: Tensor) -> Tensor:
    """Short distances one by one, then two buckets for each doubling."""
    coarse = (2 * torch.log2(distance.clamp(min=1) + 0.5)).long() + 2
    return torch.where(distance < 8, distance, coarse).clamp(max=_DISTANCE_BUCKETS - 1)


def _rotate(vectors: Tensor, positions: Tensor) -> Tensor:
    half = vectors.shape[-1] // 2
    angles = positions[:, None] * 10000.0 ** (-torch.arange(half, device=vectors.device) / half)
    real, imaginary = vectors.chunk(2, -1)
    return torch.cat(
        [real * angles.cos() - imaginary * angles.sin(), real * angles.sin() + imaginary * angles.cos()], -1
    )
