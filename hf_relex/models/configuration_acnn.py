"""ACNN's config."""

from typing import Any, ClassVar

from huggingface_hub.dataclasses import strict

from .configuration_base import RelexConfig
from .errors import InputError
from .relation_labels import NEGATIVE_LABEL, directed_labels, format_label, parse_label

_CHOICES = {
    "input_attention": ("mean", "concatenation", "difference", "none"),
    "activation": ("tanh", "relu"),
    "loss": ("cross_entropy", "distance"),
}
_SIZES = (
    "projection_size",
    "position_size",
    "max_distance",
    "word_window",
    "num_filters",
    "relation_size",
    "max_window_size",
)


@strict
class AcnnConfig(RelexConfig):
    """Settings of `AcnnForRelationClassification`. `id2label` holds `Other`, and each predicate in both directions.

    Args:
        encoder_config: The config of the encoder underneath, or `None` for static vectors.
        schema: Each predicate's `[subject type, object type]` pairs. It gives `id2label` its default.
        vocab_size: The number of static vectors.
        word_size: Their width.
        marker_ids: The two tokens that an encoder sees around the first and the second entity; `None` for no markers.
        projection_size: The width to which word vectors are narrowed for the convolution; `None` leaves them whole.
        position_size: The width of each of a word's two distance embeddings.
        max_distance: Longer distances to an entity count as this one.
        word_window: How many words the convolution sees at once.
        num_filters: The convolution's filters.
        activation: The convolution's non-linearity: `tanh` or `relu`.
        input_attention: How the two entities' attention is combined: `mean`, `concatenation`, `difference` or `none`.
        rescale_attention: Input attention has a learned temperature, and a mean of 1 in place of a sum of 1.
        attention_pooling: Pool by attention against all relations; if not, by the maximum.
        segment_pooling: Also pool each entity and the words between them, and have an output for each direction.
        relation_size: With `segment_pooling`, the width of the output and of the relation embeddings.
        loss: `cross_entropy` over the distances, or the paper's `distance` loss.
        label_smoothing: Of the cross-entropy.
        word_dropout: The share of words whose vectors are hidden in training.
        input_dropout: Dropout on the word vectors.
        output_dropout: Dropout on what was pooled.
        max_whole_tokens: A text of up to this many tokens is read whole; of a longer one, the entities' sentences.
        max_window_size: The most tokens that are read, special ones and markers not counted.
    """

    model_type = "acnn"
    task: ClassVar[str] = "relation-classification"
    pipeline_impl: ClassVar[str] = "pipeline_acnn.RelationClassificationPipeline"

    schema: dict[str, list[list[str]]] | None = None
    vocab_size: int | None = None
    word_size: int | None = None
    marker_ids: list[int] | None = None
    projection_size: int | None = 256
    position_size: int = 25
    max_distance: int = 32
    word_window: int = 3
    num_filters: int = 256
    activation: str = "relu"
    input_attention: str = "mean"
    rescale_attention: bool = True
    attention_pooling: bool = True
    segment_pooling: bool = True
    relation_size: int = 128
    loss: str = "cross_entropy"
    label_smoothing: float | int = 0.0
    word_dropout: float | int = 0.1
    input_dropout: float | int = 0.4
    output_dropout: float | int = 0.4
    max_whole_tokens: int = 128
    max_window_size: int = 506

    def __post_init__(self, **kwargs: Any) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in _SIZES:
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise InputError(f"{name} must be at least 1, not {getattr(self, name)}")
        for name in ("label_smoothing", "word_dropout", "input_dropout", "output_dropout"):
            if not 0 <= getattr(self, name) < 1:
                raise InputError(f"{name} must be at least 0 and below 1, not {getattr(self, name)}")
        if self.id2label is None and self.schema:
            self.id2label = dict(enumerate([NEGATIVE_LABEL, *directed_labels(self.schema)]))
        super().__post_init__(**kwargs)
        self.label2id = {label: index for index, label in enumerate(self.labels)}

    @property
    def predicates(self) -> list[str]:
        return list(dict.fromkeys(parsed[0] for parsed in map(parse_label, self.labels) if parsed))

    @property
    def mirrored_labels(self) -> list[int]:
        """For each label, the index of the one that says the same once e1 and e2 have changed places."""
        indices = {label: index for index, label in enumerate(self.labels)}
        mirrors = [format_label(p[0], not p[1]) if (p := parse_label(label)) else label for label in indices]
        if missing := [label for label in mirrors if label not in indices]:
            raise InputError(f"id2label lacks {', '.join(missing)}: give every predicate in both directions")
        return [indices[label] for label in mirrors]
