"""Training ACNN."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from hf_relex.inference.acnn_evaluation import Answer, predict_labels, score_classification
from hf_relex.models.modeling_acnn import NO_LABEL
from hf_relex.models.pair_windows import pad_pairs
from hf_relex.models.records import Record
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.acnn_building import build_acnn
from hf_relex.training.acnn_continuation import retain, with_own_labels
from hf_relex.training.acnn_examples import PairExample, pair_examples
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import TrainingData
from hf_relex.training.family import Family, retained_predicates

_SMALL_CORPUS = 2_000


class AcnnFamily(Family):
    name = "ACNN"
    own_options = ("word_vectors",)
    main_metric = "macro_f1"

    def __init__(self, args: RelexTrainingArguments, data: TrainingData) -> None:
        self.model, trained = build_acnn(args, data)
        tokenizer = TextTokenizer(self.model.tokenizer)
        self.examples = pair_examples(data.splits["train"], tokenizer, self.model.config, args.seed)
        self.collate = partial(_collate, tokenizer, self.model.config.label2id, min(self.examples, key=len))
        if trained is not None and (retained := retained_predicates(trained.config.predicates, data.splits["train"])):
            self.examples = with_own_labels(trained.to(args.device), self.examples, retained, self.collate)
            retain(trained, self.model, retained)

    def predict(self, pipeline: Any, records: Sequence[Record]) -> list[list[Answer]]:
        return predict_labels(pipeline, records)

    def score(self, predictions: Sequence[list[Answer]], records: Sequence[Record]) -> dict[str, Any]:
        return score_classification(predictions)

    def defaults(self) -> dict[str, Any]:
        if self.model.encoder is not None:
            return super().defaults()
        count = len(self.examples)
        return super().defaults() | {
            "num_train_epochs": min(max(round(850 / count**0.5), 3), 30),
            "per_device_train_batch_size": 16 if count < _SMALL_CORPUS else 32,
        }


def _collate(
    tokenizer: TextTokenizer, ids: dict[str, int], filler: PairExample, examples: Sequence[PairExample | None]
) -> dict[str, Tensor]:
    windows = [(filler if example is None else example).window for example in examples]
    labels = [NO_LABEL if example is None else ids[example.label] for example in examples]
    return pad_pairs(windows, tokenizer) | {"labels": torch.tensor(labels)}
