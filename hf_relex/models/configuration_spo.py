"""The SPO tagger's config."""

from typing import Any, ClassVar

import numpy as np
from huggingface_hub.dataclasses import strict

from .configuration_base import RelexConfig
from .errors import InputError
from .windows import WindowSettings

DEFAULT_THRESHOLD = 0.5


@strict
class SpoTaggerConfig(RelexConfig):
    """Settings of `SpoTaggerForTripleExtraction`. `id2label` holds the predicates.

    Args:
        encoder_config: The config of any encoder.
        head: `span` scores pairs of whole mentions; `pointer` tags the starts and ends of each subject's objects.
        schema: Each predicate's `[subject type, object type]` pairs.
        thresholds: The least score at which a triple is returned, by predicate; 0.5 for one that is not listed.
        score_slope: A triple's score is the sigmoid of its logit times this,
        score_shift: plus this. Training fits both to validation data.
        precisions: The precision on validation data at evenly spaced thresholds from 0 to 1.
        embeds_capitals: Tell the encoder which tokens start with a capital, for a tokenizer that lower-cases.
        head_size: The width of the vectors of mentions and pairs.
        head_dropout: Dropout on the encoder's output and on mention vectors.
        max_mentions: The most mentions that are paired in one window. A warning says when confident ones exceed it.
        window_size: In a long text, sentences are gathered into windows of this many tokens.
        window_overlap: The least number of tokens that a window shares with the one before.
        looks_back: If windows do not overlap, read one that yields no triple again, after the one before it.
        joins_sentences: If windows are sentences, read each with those that it has been learned to go on from.
        max_whole_tokens: A text of up to this many tokens is one window.
        max_window_size: The most tokens that the encoder reads, special ones not counted.
    """

    model_type = "spo_tagger"
    task: ClassVar[str] = "triple-extraction"
    pipeline_impl: ClassVar[str] = "pipeline_spo.TripleExtractionPipeline"

    head: str = "span"
    schema: dict[str, list[list[str]]] | None = None
    thresholds: dict[str, float | int] | None = None
    score_slope: float | int = 1.0
    score_shift: float | int = 0.0
    precisions: list[float | int] | None = None
    embeds_capitals: bool = False
    head_size: int = 256
    head_dropout: float | int = 0.1
    max_mentions: int = 256
    window_size: int = 128
    window_overlap: int = 32
    looks_back: bool = False
    joins_sentences: bool = False
    max_whole_tokens: int = 256
    max_window_size: int = 510

    def __post_init__(self, **kwargs: Any) -> None:
        if self.head not in ("span", "pointer"):
            raise InputError(f'the head must be "span" or "pointer", not {self.head!r}')
        if self.id2label is None and self.schema:
            self.id2label = dict(enumerate(self.schema))
        super().__post_init__(**kwargs)
        self.label2id = {predicate: index for index, predicate in enumerate(self.labels)}

    @property
    def entity_types(self) -> list[str]:
        """The schema's types, in the order of the type logits."""
        return sorted({name for pairs in (self.schema or {}).values() for pair in pairs for name in pair if name})

    @property
    def windows(self) -> WindowSettings:
        limit = self.max_window_size
        size = min(self.window_size, limit)
        whole = min(max(self.max_whole_tokens, size), limit)
        overlap = min(self.window_overlap, size // 2)
        looks_back, joins = self.looks_back and not overlap, self.joins_sentences and size == 1
        return WindowSettings(size, overlap, whole, limit, looks_back, joins)

    def threshold_for(self, predicate: str) -> float:
        return (self.thresholds or {}).get(predicate, DEFAULT_THRESHOLD)

    def threshold_at(self, precision: float) -> float:
        """The threshold at which that share of the validation data's triples was right."""
        if not self.precisions:
            raise InputError("this model was not calibrated on validation data: give a threshold, not a precision")
        return float(np.interp(precision, self.precisions, np.linspace(0, 1, len(self.precisions))))
