"""The `span` head: a score for every subject, object and predicate among a window's mentions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .mentions import EXCLUDED, PairEmbedder, is_real

_ATTENTION_HEADS = 4


class SpanHead(nn.Module):
    """Pairs of mentions, which attend to the pairs that share their subject and to those that share their object."""

    def __init__(self, hidden_size: int, size: int, predicates: int) -> None:
        super().__init__()
        self.pairs = PairEmbedder(hidden_size, size)
        self.project = nn.Linear(size, size)
        self.attention_norm = nn.LayerNorm(size)
        self.attention_input = nn.Linear(size, 3 * size)
        self.attention_output = nn.Linear(2 * size, size)
        self.norm = nn.LayerNorm(size)
        self.classifier = nn.Linear(size, predicates)

    def forward(self, hidden: Tensor, mentions: Tensor, spans: Tensor) -> Tensor:
        """Logits, `(batch, subjects, objects, predicates)`."""
        table = self.project(self.pairs(hidden, mentions, spans, mentions, spans))
        projected, real = self.attention_input(self.attention_norm(table)), is_real(spans)
        rows, columns = _attend(projected, real), _attend(projected.transpose(1, 2), real).transpose(1, 2)
        table = table + self.attention_output(torch.cat([rows, columns], -1))
        return self.classifier(functional.gelu(self.norm(table))).float()

    def loss(self, hidden: Tensor, mentions: Tensor, spans: Tensor, labels: Tensor, token_mask: Tensor) -> Tensor:
        """The summed loss. `labels` rows are `(window, subject, object, predicate, triple)`.

        A triple's logit is the log-sum-exp over its mention pairs, so the model chooses which mentions state it.
        A related pair's predicates must also outrank its false ones: else rare predicates are slow to be told apart.
        """
        logits, real = self(hidden, mentions, spans), is_real(spans)
        *cells, triple = labels.unbind(1)
        negative = (real[:, :, None] & real[:, None])[..., None].expand_as(logits).clone()
        negative[tuple(cells)] = False

        gold = logits[tuple(cells)]
        triples, member = torch.unique(cells[0] * (len(labels) + 1) + triple, return_inverse=True)
        peak = gold.new_full(triples.shape, EXCLUDED).scatter_reduce(0, member, gold.detach(), "amax")
        pooled = peak + torch.zeros_like(peak).index_add(0, member, (gold - peak[member]).exp()).log()
        pair = tuple(cells[:3])
        rivals = logits[pair].masked_fill(~negative[pair], EXCLUDED).logsumexp(-1)
        wrong = functional.softplus(logits) * negative
        return wrong.sum() + functional.softplus(-pooled).sum() + functional.softplus(rivals - gold).sum()


def _attend(projected: Tensor, real: Tensor) -> Tensor:
    """Attention along the third axis of `(batch, mentions, mentions, 3 * size)`."""
    query, key, value = projected.unflatten(-1, (3, _ATTENTION_HEADS, -1)).permute(3, 0, 1, 4, 2, 5)
    scores = (query @ key.mT / query.shape[-1] ** 0.5).masked_fill(~real[:, None, None, None], EXCLUDED)
    return (scores.softmax(-1).to(value.dtype) @ value).transpose(2, 3).flatten(3)
