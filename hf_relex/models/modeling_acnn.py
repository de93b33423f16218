"""ACNN: the relation between two given entities, from static word vectors or an encoder."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .acnn_layers import (
    AttentionPooling,
    Convolution,
    DirectedOutputs,
    InputAttention,
    WordWindows,
    max_pool,
    with_markers,
)
from .configuration_acnn import AcnnConfig
from .errors import InputError
from .mentions import span_means, take
from .modeling_base import RelexPreTrainedModel, build_encoder
from .pipeline_acnn import RelationClassificationPipeline
from .relation_labels import parse_label

NO_LABEL = -100

_LOGITS_PER_DISTANCE = 10.0
_MARGIN = 1.0


@dataclass
class AcnnOutput(ModelOutput):
    """An attention is `None` where the config leaves it out. Words are counted from the first that is not padding."""

    loss: Tensor | None = None
    logits: Tensor | None = None  # (batch, labels): a multiple of the negated distances
    input_attention: Tensor | None = None  # (batch, 2, words): from e1 and from e2
    pooling_attention: Tensor | None = None  # (batch, labels, words)


class AcnnForRelationClassification(RelexPreTrainedModel):
    """A convolutional network with attention on its input and in its pooling. The nearest relation embedding wins.

    The entities are always read in text order, and the labels mirrored to suit: naming them the other way round changes
    the direction of the answer and nothing else.
    """

    config: AcnnConfig
    config_class = AcnnConfig
    pipeline_class = RelationClassificationPipeline

    def __init__(self, config: AcnnConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        encoder_config: Any = config.encoder_config
        self.encoder = None if encoder_config is None else build_encoder(encoder_config, encoder)
        if encoder_config is not None:
            word_size = encoder_config.hidden_size
        elif config.vocab_size and config.word_size:
            word_size = config.word_size
            self.word_vectors = nn.Embedding(config.vocab_size, word_size)
        else:
            raise InputError("AcnnConfig needs an encoder_config, or the vocab_size and word_size of static vectors")
        relation_size = config.relation_size if config.segment_pooling else config.num_filters

        self.input_dropout, self.output_dropout = nn.Dropout(config.input_dropout), nn.Dropout(config.output_dropout)
        narrowed = min(config.projection_size or word_size, word_size)
        self.projection = nn.Linear(word_size, narrowed, bias=False) if narrowed < word_size else nn.Identity()
        self.windows = WordWindows(config, narrowed)
        self.input_attention = None if config.input_attention == "none" else InputAttention(config)
        self.convolution = Convolution(config, self.windows.size)
        self.pooling = AttentionPooling(config.num_filters, relation_size) if config.attention_pooling else None
        if config.segment_pooling:
            self.output = DirectedOutputs(config, word_size)
        self.relations = nn.Embedding(len(config.labels), relation_size)
        self.mirrored_labels = config.mirrored_labels
        self.backward_shares = [float(p[1]) if p else 0.5 for p in map(parse_label, config.labels)]
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.word_vectors if self.encoder is None else self.encoder.get_input_embeddings()

    def forward(
        self,
        input_ids: Tensor,
        entity_spans: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        token_type_ids: Tensor | None = None,
    ) -> AcnnOutput:
        """Score a batch of entity pairs.

        Args:
            entity_spans: `(batch, 2, 2)`: the start and exclusive end of e1 and of e2, as places in `input_ids`.
            attention_mask: Padding may be on either side.
            labels: `(batch,)`. They decide the loss alone, a mean in which a row labelled -100 counts as zero.
            token_type_ids: Ignored, so that a tokenizer's output can be passed as it is.
        """
        mask = torch.ones_like(input_ids, dtype=torch.bool) if attention_mask is None else attention_mask.bool()
        input_ids, mask, spans = _padded_on_the_right(input_ids, mask, entity_spans)
        order = spans[..., 0] * (input_ids.shape[1] + 1) + spans[..., 1]
        swapped = (order[:, 1] < order[:, 0])[:, None, None]
        spans = torch.where(swapped, spans.flip(1), spans)

        distances, input_attention, pooling_attention = self.measure(self.embed(input_ids, mask, spans), mask, spans)

        distances = torch.where(swapped[..., 0], distances[:, self.mirrored_labels], distances)
        if input_attention is not None:
            input_attention = torch.where(swapped, input_attention.flip(1), input_attention)
        if pooling_attention is not None:
            pooling_attention = torch.where(swapped, pooling_attention[:, self.mirrored_labels], pooling_attention)
        loss = None if labels is None else self._loss(distances, labels)
        return AcnnOutput(loss, -_LOGITS_PER_DISTANCE * distances, input_attention, pooling_attention)

    def embed(self, input_ids: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """Word vectors, `(batch, words, size)`."""
        if self.encoder is None:
            words = self.word_vectors(input_ids)
        elif self.config.marker_ids:
            marked_ids, marked_mask, places = with_markers(input_ids, mask, spans, self.config.marker_ids)
            words = take(self.encoder(input_ids=marked_ids, attention_mask=marked_mask.long())[0], places)
        else:
            words = self.encoder(input_ids=input_ids, attention_mask=mask.long())[0]
        if torch.is_autocast_enabled(device := words.device.type):
            words = words.to(torch.get_autocast_dtype(device))
        if self.training and self.config.word_dropout:
            words = words * (torch.rand(*mask.shape, 1, device=words.device) >= self.config.word_dropout)
        return self.input_dropout(words)

    def measure(self, words: Tensor, mask: Tensor, spans: Tensor) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """The distance to each relation `(batch, labels)` and both attentions, for entities in text order."""
        entities = span_means(words, spans[..., 0], spans[..., 1])
        input_attention = factors = pooling_attention = None
        if self.input_attention is not None:
            input_attention, factors = self.input_attention(words, entities, mask)
        features = self.convolution(self.windows(self.projection(words), mask, spans), factors)

        if self.pooling is None:
            pooled = max_pool(features, mask)
        else:
            pooling_attention, pooled = self.pooling(features, self.relations.weight, mask)
        if self.config.segment_pooling:
            places = torch.arange(mask.shape[1], device=mask.device)
            between = max_pool(features, (spans[:, 0, 1:] <= places) & (places < spans[:, 1, :1]))
            at_entities = span_means(features, spans[..., 0], spans[..., 1]).flatten(1)
            outputs = self.output(torch.cat([pooled, between, at_entities], 1), entities)
            forward, backward = self._distances(outputs).unbind(1)
            # Both directions of a predicate are measured against one embedding, and the negative class both ways.
            distances = forward.lerp(backward[:, self.mirrored_labels], forward.new_tensor(self.backward_shares))
        else:
            distances = self._distances(self.output_dropout(pooled))
        return distances, input_attention, pooling_attention

    def _distances(self, outputs: Tensor) -> Tensor:
        differences = functional.normalize(outputs.float(), dim=-1)[..., None, :] - self.relations.weight.float()
        return differences.norm(dim=-1)

    def _loss(self, distances: Tensor, labels: Tensor) -> Tensor:
        gold = labels.clamp(min=0)
        if self.config.loss == "distance":
            nearest_wrong = distances.scatter(1, gold[:, None], torch.inf).amin(1)
            losses = distances.gather(1, gold[:, None])[:, 0] + _MARGIN - nearest_wrong
        else:
            losses = functional.cross_entropy(
                -_LOGITS_PER_DISTANCE * distances, gold, reduction="none", label_smoothing=self.config.label_smoothing
            )
        return (losses * (labels != NO_LABEL)).mean()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.5 * module.in_features**-0.5)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=module.embedding_dim**-0.5 if module is self.relations else 1.0)
        elif isinstance(module, Convolution):
            init.zeros_(module.bias)
        elif isinstance(module, InputAttention) and module.sharpness is not None:
            init.ones_(module.sharpness)


def _padded_on_the_right(input_ids: Tensor, mask: Tensor, spans: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row turned until it starts with a word, since most encoders count positions from the left edge."""
    leading = mask.int().argmax(1, keepdim=True)
    places = (torch.arange(mask.shape[1], device=mask.device) + leading) % mask.shape[1]
    return input_ids.gather(1, places), mask.gather(1, places), spans - leading[..., None]
