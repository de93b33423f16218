"""`pipeline("relation-classification")`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from .errors import InputError
from .pair_inputs import MarkedPair, read_pair
from .pair_windows import PairCutter, PairWindow, pad_pairs
from .pipeline_base import RelexPipeline
from .records import Entity, Triple
from .relation_labels import parse_label
from .word_attention import word_attention

_NOT_GIVEN: Any = object()


@dataclass
class _Item:
    pair: MarkedPair
    window: PairWindow
    ranking: list[tuple[int, float]] = field(default_factory=list)  # label and score, the best first
    input_attention: np.ndarray | None = None  # (2, tokens)
    pooling_attention: np.ndarray | None = None  # (labels, tokens)


class RelationClassificationPipeline(RelexPipeline):
    """Classifies the relation between two entities, marked by tags, by `e1_start` and the like, or as `entities`.

    Offsets in results index the text without its tags. Options, when the pipeline is made or called:
        top_k: How many labels to return, the best first. Default: 1. `None` returns all.
        return_attention: Give each result `attention`: every word that was read, with its offsets and weights.
        batch_size: Pairs to a batch. By default batches are sized by tokens.
    """

    def _sanitize_parameters(  # type: ignore[override]
        self, top_k: int | None = _NOT_GIVEN, return_attention: bool | None = None
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        attention = {} if return_attention is None else {"return_attention": return_attention}
        if top_k is _NOT_GIVEN:
            return {}, dict(attention), attention
        if top_k is not None and (not isinstance(top_k, Integral) or top_k < 1):
            raise InputError(f"top_k must be a whole number from 1 up, or None for all labels, not {top_k!r}")
        return {}, {"top_k": top_k, **attention}, attention

    def read_input(self, row: Mapping[str, Any]) -> MarkedPair:
        return read_pair(row)

    def preprocess(self, pairs: list[MarkedPair]) -> list[_Item]:  # type: ignore[override]
        texts = list(dict.fromkeys(pair.text for pair in pairs))
        config: Any = self.model.config
        cutters = {
            t: PairCutter(t, tokens, config) for t, tokens in zip(texts, self.text_tokenizer(texts), strict=True)
        }
        items = []
        for pair in pairs:
            try:
                window = cutters[pair.text].cut(*((entity["start"], entity["end"]) for entity in (pair.e1, pair.e2)))
            except InputError as error:
                raise InputError(f"{pair.source}: {error}" if pair.source else str(error)) from None
            items.append(_Item(pair, window))
        return items

    def _forward(  # type: ignore[override]
        self, items: list[_Item], batch_size: int | None = None, top_k: int | None = 1, return_attention: bool = False
    ) -> list[_Item]:
        first = len(self.text_tokenizer.prefix)
        for indices in self.batches([len(item.window) for item in items], batch_size):
            batch = [items[index] for index in indices]
            inputs = pad_pairs([item.window for item in batch], self.text_tokenizer)
            output = self.model(**self.ensure_tensor_on_device(**inputs))
            scores, labels = output.logits.softmax(-1).sort(descending=True, stable=True)
            for item, *ranking in zip(batch, labels[:, :top_k].tolist(), scores[:, :top_k].tolist(), strict=True):
                item.ranking = list(zip(*ranking, strict=True))
            for name in ("input_attention", "pooling_attention"):
                if return_attention and name in output:
                    for item, attention in zip(batch, output[name].cpu().numpy(), strict=True):
                        setattr(item, name, attention[:, first : first + len(item.window)])
        return items

    def postprocess(self, items: list[_Item], return_attention: bool = False) -> list[list[dict[str, Any]]]:  # type: ignore[override]
        labels, schema = self.model.config.labels, self.model.config.schema or {}

        def result(item: _Item, label: int, score: float) -> dict[str, Any]:
            found = {"label": labels[label], "score": score, "triple": None}
            if parsed := parse_label(labels[label]):
                predicate, reverse = parsed
                subject, object_ = (item.pair.e2, item.pair.e1) if reverse else (item.pair.e1, item.pair.e2)
                found["triple"] = _triple(subject, predicate, object_, score, schema.get(predicate, []))
            if return_attention:
                e1, e2 = (None, None) if item.input_attention is None else item.input_attention
                pooling = None if item.pooling_attention is None else item.pooling_attention[label]
                weights = {"e1": e1, "e2": e2, "pooling": pooling}
                found["attention"] = word_attention(item.pair.text, item.window.window, weights)
            return found

        return [[result(item, label, score) for label, score in item.ranking] for item in items]


def _triple(subject: Entity, predicate: str, object_: Entity, score: float, type_pairs: list[list[str]]) -> Triple:
    """An entity's type is the caller's, or else the only one that the predicate takes."""
    subject_types, object_types = ({pair[side] for pair in type_pairs} for side in (0, 1))
    return {
        "subject": subject["text"],
        "predicate": predicate,
        "object": object_["text"],
        "score": score,
        "subject_start": subject["start"],
        "subject_end": subject["end"],
        "object_start": object_["start"],
        "object_end": object_["end"],
        "subject_type": subject.get("type") or (subject_types.pop() if len(subject_types) == 1 else None),
        "object_type": object_.get("type") or (object_types.pop() if len(object_types) == 1 else None),
    }
