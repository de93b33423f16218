"""Which sentences go on from the one before, judged by their tokens alone, so that they can be read with it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .windows import Window, joined

_TOKEN_SLOTS = 2**15  # the tokens of a larger vocabulary share them
_ROLES = 4
LINK_WEIGHTS = _ROLES * _TOKEN_SLOTS + 1


def link_features(before: np.ndarray, sentence: np.ndarray) -> np.ndarray:
    """Indices of weights: for the sentence's first token, its tokens, those before, those of both, and the bias."""
    own, earlier = np.unique(sentence), np.unique(before)
    roles = sentence[:1], own, earlier, np.intersect1d(own, earlier, assume_unique=True)
    slots = [ids % _TOKEN_SLOTS + role * _TOKEN_SLOTS for role, ids in enumerate(roles)]
    return np.concatenate([*slots, [LINK_WEIGHTS - 1]])


def join_linked(windows: Sequence[Window], weights: np.ndarray, longest: int) -> list[Window]:
    """Windows of one sentence each, with each run of linked ones made one, of up to `longest` tokens."""
    runs = list(windows[:1])
    for before, window in pairwise(windows):
        fits = before.end == window.start and window.end - runs[-1].start <= longest
        if fits and weights[link_features(before.ids, window.ids)].sum() > 0:
            runs[-1] = joined(runs[-1], window)
        else:
            runs.append(window)
    return runs
