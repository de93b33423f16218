"""The layers of Wang et al., "Relation Classification via Multi-Level Attention CNNs" (ACL 2016).

`mask` is `(batch, words)`, false for padding. `spans` is `(batch, 2, 2)`: each entity's start and exclusive end.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_acnn import AcnnConfig

_EXCLUDED = -1e4  # within the range of float16


class WordWindows(nn.Module):
    """Each word with its distances to both entities, joined with its neighbours."""

    def __init__(self, config: AcnnConfig, word_size: int) -> None:
        super().__init__()
        self.max_distance, self.width = config.max_distance, config.word_window
        self.distances = nn.ModuleList(nn.Embedding(2 * self.max_distance + 1, config.position_size) for _ in range(2))
        self.size = self.width * (word_size + 2 * config.position_size)

    def forward(self, words: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """`(batch, words, size)`."""
        length = words.shape[1]
        places = torch.arange(length, device=words.device)
        distance = (places - spans[..., :1]).clamp(max=0) + (places - spans[..., 1:] + 1).clamp(min=0)
        rows = distance.clamp(-self.max_distance, self.max_distance) + self.max_distance  # (batch, 2, words)
        embedded = [table(rows[:, entity]).to(words.dtype) for entity, table in enumerate(self.distances)]
        joined = torch.cat([words, *embedded], -1) * mask[..., None]
        padded = functional.pad(joined, (0, 0, (self.width - 1) // 2, self.width // 2))
        return torch.cat([padded[:, shift : shift + length] for shift in range(self.width)], -1)


class InputAttention(nn.Module):
    """How much each word has to do with each entity, by the inner product of their vectors."""

    def __init__(self, config: AcnnConfig) -> None:
        super().__init__()
        self.combination = config.input_attention
        self.sharpness = nn.Parameter(torch.ones(())) if config.rescale_attention else None

    def forward(self, words: Tensor, entities: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The attention `(batch, 2, words)`, and the one or two factors of each word `(batch, words, factors)`."""
        products = (entities @ words.mT).float()
        if self.sharpness is not None:
            products = products * (self.sharpness / words.shape[-1])
        attention = products.masked_fill(~mask[:, None], -torch.inf).softmax(-1)
        factors = attention.mT if self.sharpness is None else attention.mT * mask.sum(1)[:, None, None]
        if self.combination == "mean":
            factors = factors.mean(-1, keepdim=True)
        elif self.combination == "difference":
            factors = (factors[..., :1] - factors[..., 1:]) / 2
        return attention, factors


class Convolution(nn.Module):
    """Filters over word windows, each scaled by its input attention."""

    def __init__(self, config: AcnnConfig, window_size: int) -> None:
        super().__init__()
        self.copies = 2 if config.input_attention == "concatenation" else 1
        self.filters = nn.Linear(window_size, self.copies * config.num_filters, bias=False)
        self.bias = nn.Parameter(torch.zeros(config.num_filters))
        self.activation = nn.Tanh() if config.activation == "tanh" else nn.ReLU()

    def forward(self, windows: Tensor, factors: Tensor | None) -> Tensor:
        """`(batch, words, filters)`. The product is scaled in place of the window, which is the same and smaller."""
        products = self.filters(windows)
        if factors is not None:
            copies = zip(products.chunk(self.copies, -1), factors.to(products.dtype).split(1, -1), strict=True)
            first, *others = (copy * factor for copy, factor in copies)
            products = sum(others, first)
        return self.activation(products + self.bias.to(products.dtype))


class AttentionPooling(nn.Module):
    """Pools the words once for every relation, and keeps each filter's greatest result."""

    def __init__(self, num_filters: int, relation_size: int) -> None:
        super().__init__()
        self.correlation = nn.Linear(relation_size, num_filters, bias=False)

    def forward(self, features: Tensor, relations: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The attention `(batch, relations, words)` and the pooled features `(batch, filters)`."""
        correlations = functional.linear(features, self.correlation(relations)).mT.float()
        attention = correlations.masked_fill(~mask[:, None], -torch.inf).softmax(-1)
        return attention, (attention.to(features.dtype) @ features).max(1).values


class DirectedOutputs(nn.Module):
    """An output for each entity as the subject, so that what a word says of its role is learned for both orders."""

    def __init__(self, config: AcnnConfig, word_size: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.output_dropout)
        self.context = nn.Linear(4 * config.num_filters, 2 * config.relation_size)
        self.pair = nn.Linear(2 * word_size, config.num_filters)
        self.roles = nn.Linear(2 * word_size + config.num_filters, config.relation_size)

    def forward(self, pooled: Tensor, entities: Tensor) -> Tensor:
        """`(batch, 2, size)`, from `(batch, 4 * filters)` and `(batch, 2, word size)`."""
        pairs = torch.cat([entities, entities.flip(1)], -1)
        roles = self.roles(self.dropout(torch.cat([pairs, self.pair(pairs).relu()], -1)))
        return self.context(self.dropout(pooled)).unflatten(1, (2, -1)) + roles


def max_pool(features: Tensor, mask: Tensor) -> Tensor:
    """Each filter's greatest value among the words of `mask`, `(batch, filters)`; zero where there are none."""
    lowered = features + (~mask * _EXCLUDED).to(features.dtype)[..., None]
    return lowered.max(1).values * mask.any(1, keepdim=True)


def with_markers(
    input_ids: Tensor, mask: Tensor, spans: Tensor, marker_ids: list[int]
) -> tuple[Tensor, Tensor, Tensor]:
    """Ids and mask with a marker on both sides of each entity, and the new place of each old token."""
    places = torch.arange(input_ids.shape[1], device=input_ids.device)
    edges = spans.flip(-1).mT.flatten(1)  # both ends, then both starts: at one place, an entity closes before one opens
    moved = places + (edges[..., None] <= places).sum(1)
    marker_places = edges + (edges * 4 + torch.arange(4, device=edges.device)).argsort(1).argsort(1)
    markers = input_ids.new_tensor(marker_ids * 2).expand_as(edges)
    ids = functional.pad(input_ids, (0, 4)).scatter(1, moved, input_ids).scatter(1, marker_places, markers)
    return ids, functional.pad(mask, (4, 0), value=True), moved
