"""The `pointer` head: start and end tags find subjects, then each subject's objects for each predicate."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .mentions import PairEmbedder, is_real, take


class PointerHead(nn.Module):
    """Tags tokens, conditioned on each subject's vector and on their distance to it.

    Tags alone cannot say which start belongs to which end when entities nest, so they are read at the edges of the
    window's mentions. A triple's logit is the least of its four tags.
    """

    def __init__(self, hidden_size: int, size: int, predicates: int) -> None:
        super().__init__()
        self.subject_tagger = nn.Linear(hidden_size, 2)
        self.token = nn.Sequential(nn.Linear(hidden_size, size), nn.LayerNorm(size))
        self.pairs = PairEmbedder(hidden_size, size)
        self.project = nn.Sequential(nn.Linear(size, size), nn.LayerNorm(size), nn.GELU())
        self.classifier = nn.Linear(size, 2 * predicates)

    def forward(self, hidden: Tensor, mentions: Tensor, spans: Tensor) -> Tensor:
        """Logits, `(batch, subjects, objects, predicates)`."""
        first, last = spans[..., 0], (spans[..., 1] - 1).clamp(min=0)
        subject_tags = self.subject_tagger(hidden).float()
        subject = torch.minimum(subject_tags[..., 0].gather(1, first), subject_tags[..., 1].gather(1, last))
        starts = self._object_tags(hidden, mentions, spans, first)[..., 0]
        ends = self._object_tags(hidden, mentions, spans, last)[..., 1]
        return torch.minimum(starts, ends).minimum(subject[:, :, None, None])

    def loss(self, hidden: Tensor, mentions: Tensor, spans: Tensor, labels: Tensor, token_mask: Tensor) -> Tensor:
        """The summed loss over every token's tags. `labels` rows are `(window, subject, object, predicate, triple)`."""
        positions = torch.arange(hidden.shape[1], device=hidden.device).expand(len(hidden), -1)
        subject_tags = self.subject_tagger(hidden).float()
        object_tags = self._object_tags(hidden, mentions, spans, positions)

        window, subject, object_, predicate, _ = labels.unbind(1)
        subject_gold, object_gold = torch.zeros_like(subject_tags), torch.zeros_like(object_tags)
        for edge in (0, 1):
            subject_gold[window, spans[window, subject, edge] - edge, edge] = 1
            object_gold[window, subject, spans[window, object_, edge] - edge, predicate, edge] = 1

        subject_weight = token_mask[..., None].float()
        object_weight = (is_real(spans)[:, :, None] & token_mask[:, None])[..., None, None].float()
        cross_entropy = functional.binary_cross_entropy_with_logits
        return (
            cross_entropy(subject_tags, subject_gold, subject_weight, reduction="sum")
            + cross_entropy(object_tags, object_gold, object_weight, reduction="sum")
        ) / 2

    def _object_tags(self, hidden: Tensor, mentions: Tensor, spans: Tensor, positions: Tensor) -> Tensor:
        """Logits, `(batch, subjects, positions, predicates, start or end)`."""
        tokens, token_spans = self.token(take(hidden, positions)), torch.stack([positions, positions + 1], -1)
        table = self.project(self.pairs(hidden, mentions, spans, tokens, token_spans))
        return self.classifier(table).float().unflatten(-1, (-1, 2))
