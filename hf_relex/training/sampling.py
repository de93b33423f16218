"""The order in which examples are trained on."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from torch.utils.data import Sampler

FILLER = -1
_BATCHES_SORTED_TOGETHER = 32


class LengthSampler(Sampler[int]):
    """Shuffled batches of like length, which depend only on the seed, the epoch and the global batch size.

    The short batch is made up with `FILLER`, so that no example is repeated or lost however many processes share it.
    """

    def __init__(self, lengths: Sequence[int], batch_size: int, seed: int) -> None:
        self.lengths, self.batch_size, self.seed = np.asarray(lengths), batch_size, seed
        self.epoch = 0

    def __len__(self) -> int:
        return math.ceil(len(self.lengths) / self.batch_size) * self.batch_size

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch])
        order = random.permutation(len(self.lengths))
        groups = np.arange(len(order)) // (_BATCHES_SORTED_TOGETHER * self.batch_size)
        order = order[np.lexsort((self.lengths[order], groups))]
        batches = np.pad(order, (0, len(self) - len(order)), constant_values=FILLER).reshape(-1, self.batch_size)
        return iter(random.permutation(batches).ravel().tolist())
