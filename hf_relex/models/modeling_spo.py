"""The SPO tagger: an encoder, then mentions, then each subject's objects for each predicate."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .configuration_spo import SpoTaggerConfig
from .errors import InputError
from .mentions import (
    DOUBTFUL_MENTIONS,
    EXCLUDED,
    MentionEmbedder,
    SpanScorer,
    best_spans,
    is_real,
    select_mentions,
    span_cells,
)
from .modeling_base import RelexPreTrainedModel, build_encoder
from .pipeline_spo import TripleExtractionPipeline
from .pointer_head import PointerHead
from .sentence_links import LINK_WEIGHTS
from .span_head import SpanHead

_TYPE_LOSS_WEIGHT = 0.5
_EDGE_PRIOR_LOGIT = -2.5


@dataclass
class SpoTaggerOutput(ModelOutput):
    """With labels, `loss` alone, as a mean over windows. Without, the rest."""

    loss: Tensor | None = None
    logits: Tensor | None = None  # (batch, subjects, objects, predicates)
    spans: Tensor | None = None  # (batch, mentions, 2): positions, end exclusive; (0, 0) is padding
    type_logits: Tensor | None = None  # (batch, mentions, types)


class SpoTaggerForTripleExtraction(RelexPreTrainedModel):
    """Finds (subject, predicate, object) triples in one encoder pass.

    The tensor stages are `score_spans` and `score_pairs`. Mentions are chosen between them, and triples after.
    """

    config: SpoTaggerConfig
    config_class = SpoTaggerConfig
    pipeline_class = TripleExtractionPipeline

    def __init__(self, config: SpoTaggerConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        encoder_config: Any = config.encoder_config
        if encoder_config is None:
            raise InputError("SpoTaggerConfig needs an encoder_config")
        hidden_size = encoder_config.hidden_size
        self.encoder = build_encoder(encoder_config, encoder)
        word_size = self.get_input_embeddings().weight.shape[1]
        self.capital = nn.Parameter(torch.zeros(word_size)) if config.embeds_capitals else None
        self.dropout = nn.Dropout(config.head_dropout)
        self.span_scorer = SpanScorer(hidden_size)
        self.mention_embedder = MentionEmbedder(hidden_size, config.head_size, config.head_dropout)
        self.head = (SpanHead if config.head == "span" else PointerHead)(
            hidden_size, config.head_size, len(config.labels)
        )
        self.typer = nn.Linear(config.head_size, len(config.entity_types)) if config.entity_types else None
        self.sentence_links = nn.Buffer(torch.zeros(LINK_WEIGHTS)) if config.joins_sentences else None
        self.post_init()

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def score_spans(
        self, input_ids: Tensor, attention_mask: Tensor, start_mask: Tensor, end_mask: Tensor, capitals: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Token vectors `(batch, positions, hidden)` and span logits `(batch, first position, last position)`."""
        words = {"input_ids": input_ids}
        if self.capital is not None:
            words = {"inputs_embeds": self.get_input_embeddings()(input_ids) + capitals[..., None] * self.capital}
        hidden = self.dropout(self.encoder(**words, attention_mask=attention_mask)[0])
        return hidden, self.span_scorer(hidden, start_mask, end_mask)

    def score_pairs(self, hidden: Tensor, span_logits: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Triple logits `(batch, subjects, objects, predicates)` and type logits `(batch, mentions, types)`."""
        mentions, real = self.mention_embedder(hidden, spans), is_real(spans)
        own = span_logits.flatten(1).gather(1, span_cells(spans, hidden.shape[1])).masked_fill(~real, EXCLUDED)
        # A triple's score is the product of its subject's, its object's and the head's.
        own, related = functional.logsigmoid(own), functional.logsigmoid(self.head(hidden, mentions, spans))
        log_scores = related + own[:, :, None, None] + own[:, None, :, None]
        logits = log_scores - (-log_scores.expm1()).clamp(min=1e-9).log()
        return logits, (self.typer(mentions) if self.typer else mentions[..., :0]).float()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        start_mask: Tensor | None = None,
        end_mask: Tensor | None = None,
        capitals: Tensor | None = None,
        gold_spans: Tensor | None = None,
        labels: Tensor | None = None,
        type_labels: Tensor | None = None,
        token_type_ids: Tensor | None = None,
    ) -> SpoTaggerOutput:
        """Score a batch of windows, or with `labels`, compute its loss.

        Args:
            start_mask: Where a mention may start, `(batch, positions)`; by default, anywhere but padding.
            end_mask: Where one may end.
            capitals: Which tokens start with a capital letter in the text; by default, none.
            gold_spans: The labelled mentions, `(batch, mentions, 2)`.
            labels: `(batch, n, 4)`: subject and object (indices of `gold_spans`), predicate, and the number that the
                mention pairs of one triple share. Padded with -1.
            type_labels: `(batch, n, 2)`: mention and type. Padded with -1.
            token_type_ids: Ignored, so that a tokenizer's output can be passed as it is.
        """
        attention_mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        start_mask, end_mask = (attention_mask.bool() if mask is None else mask for mask in (start_mask, end_mask))
        capitals = torch.zeros_like(start_mask) if capitals is None else capitals
        hidden, span_logits = self.score_spans(input_ids, attention_mask, start_mask, end_mask, capitals)
        if labels is None or gold_spans is None:
            spans, _ = select_mentions(span_logits, self.config.max_mentions)
            logits, type_logits = self.score_pairs(hidden, span_logits, spans)
            return SpoTaggerOutput(logits=logits, spans=spans, type_logits=type_logits)

        cells, real = span_cells(gold_spans, hidden.shape[1]), is_real(gold_spans)
        flat = span_logits.flatten(1)
        is_gold = torch.zeros_like(flat).scatter_add(1, cells, real.float()) > 0
        others = flat.masked_fill(is_gold, EXCLUDED)
        loss = _log_one_plus_sum_exp(others) + _log_one_plus_sum_exp(
            (-flat.gather(1, cells)).masked_fill(~real, EXCLUDED)
        )

        # The head also sees the model's own likeliest mistakes, as it will in use.
        spans = torch.cat([gold_spans, best_spans(others.detach().view_as(span_logits), DOUBTFUL_MENTIONS)], 1)
        mentions = self.mention_embedder(hidden, spans)
        loss = loss + self.head.loss(hidden, mentions, spans, _unpad(labels), start_mask | end_mask)
        if self.typer is not None and type_labels is not None:
            window, mention, entity_type = _unpad(type_labels).unbind(1)
            type_logits = self.typer(mentions[window, mention]).float()
            loss = loss + _TYPE_LOSS_WEIGHT * functional.cross_entropy(type_logits, entity_type, reduction="sum")
        return SpoTaggerOutput(loss=loss / len(input_ids))

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):
            # Predicates that start far apart need few steps each, and a rare one gets only a few.
            length = 2.0 if module is self.head.classifier and self.config.head == "span" else 0.5
            init.normal_(module.weight, std=length * module.in_features**-0.5)
        elif module is self:
            for weights in (self.capital, self.sentence_links):
                if weights is not None:
                    init.zeros_(weights)
        # Outputs start at about the share of labels that are true, so that the first epochs go to learning which.
        if module is self.head.classifier:
            init.constant_(self.head.classifier.bias, -math.log(20 * len(self.config.labels)))
        elif module is self.span_scorer.edges or module is getattr(self.head, "subject_tagger", None):
            init.constant_(module.bias, _EDGE_PRIOR_LOGIT)


def _log_one_plus_sum_exp(logits: Tensor) -> Tensor:
    """Half of the multi-label loss of Su et al. (ZLPR), which a few true spans among thousands do not unbalance."""
    return functional.softplus(logits.logsumexp(1)).sum()


def _unpad(labels: Tensor) -> Tensor:
    """The real rows of `(batch, n, k)`, each led by its window's index: `(rows, 1 + k)`."""
    window, row = (labels[..., 0] >= 0).nonzero(as_tuple=True)
    return torch.cat([window[:, None], labels[window, row]], 1)
