"""Tagged windows to the tagger's input tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from hf_relex.corpora.examples import TaggedWindow
from hf_relex.models.configuration_spo import SpoTaggerConfig
from hf_relex.models.tokens import TextTokenizer
from hf_relex.models.windows import Window, pad_windows


class SpoCollator:
    def __init__(self, config: SpoTaggerConfig, tokenizer: TextTokenizer) -> None:
        self.tokenizer = tokenizer
        self.predicates = {name: index for index, name in enumerate(config.labels)}
        self.types = {name: index for index, name in enumerate(config.entity_types)}
        self.empty = TaggedWindow(Window(next(tokenizer([""])), 0, 0, 0, 0), [], [], [])

    def __call__(self, examples: Sequence[TaggedWindow | None]) -> dict[str, Tensor]:
        tagged = [self.empty if example is None else example for example in examples]
        spans, labels, types = [], [], []
        for example in tagged:
            shift = len(self.tokenizer.prefix) - example.window.start
            spans.append([(start + shift, end + shift) for start, end in example.mentions])
            labels.append([(s, o, self.predicates[predicate], triple) for s, o, predicate, triple in example.pairs])
            types.append([(mention, self.types[name]) for mention, name in example.types if name in self.types])
        return pad_windows([example.window for example in tagged], self.tokenizer) | {
            "gold_spans": _pad(spans, 2, 0),
            "labels": _pad(labels, 4, -1),
            "type_labels": _pad(types, 2, -1),
        }


def _pad(tables: Sequence[Sequence[tuple[int, ...]]], width: int, value: int) -> Tensor:
    padded = np.full((len(tables), max(1, *map(len, tables)), width), value, np.int64)
    for index, rows in enumerate(tables):
        if rows:
            padded[index, : len(rows)] = rows
    return torch.from_numpy(padded)
