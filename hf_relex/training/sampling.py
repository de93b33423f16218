"""The order in which examples are trained on."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Set

import numpy as np
from torch.utils.data import Sampler

FILLER = -1
_BATCHES_SORTED_TOGETHER = 32


class LengthSampler(Sampler[int]):
    """Shuffled batches of like length, which depend only on the seed, the epoch and the global batch size.

    The short batch is made up with `FILLER`, so that no example is repeated or lost however many processes share it.
    With `weights`, an epoch is as long, and holds each example in proportion to its weight.
    """

    def __init__(self, lengths: Sequence[int], batch_size: int, seed: int, weights: np.ndarray | None = None) -> None:
        self.lengths, self.batch_size, self.seed, self.weights = np.asarray(lengths), batch_size, seed, weights
        self.epoch = 0

    def __len__(self) -> int:
        return math.ceil(len(self.lengths) / self.batch_size) * self.batch_size

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch])
        order = random.permutation(len(self.lengths))
        if self.weights is not None:
            ends = self.weights[order].cumsum()
            draws = (random.permutation(len(order)) + random.random()) / len(order) * ends[-1]
            order = order[np.searchsorted(ends, draws)]
        groups = np.arange(len(order)) // (_BATCHES_SORTED_TOGETHER * self.batch_size)
        order = order[np.lexsort((self.lengths[order], groups))]
        batches = np.pad(order, (0, len(self) - len(order)), constant_values=FILLER).reshape(-1, self.batch_size)
        return iter(random.permutation(batches).ravel().tolist())


def class_aware_weights(classes: Sequence[Set[str]]) -> np.ndarray:
    """For each example, the square root of how much rarer than the mean its rarest class is (Gupta et al., 2019)."""
    counts = Counter(name for names in classes for name in names)
    mean = counts.total() / len(counts)
    return np.sqrt([max([1, *(mean / counts[name] for name in names)]) for names in classes])
