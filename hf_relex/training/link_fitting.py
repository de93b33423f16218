"""Learning from the training texts which sentences go on from the one before."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hf_relex.corpora.alignment import AlignedRecord
from hf_relex.corpora.examples import sample_of
from hf_relex.models.sentence_links import link_features
from hf_relex.models.windows import sentence_edges

_PRIOR_PRECISION = 3.0
_MAX_STEPS = 100
_STRANGERS = 2  # over one, since a false link does more harm than a missed one


def fit_links(records: Sequence[AlignedRecord], prior: Tensor) -> Tensor:
    """The weights of a logistic regression, which stay near `prior` where the texts say little."""
    features, linked = zip(*_examples(records), strict=True)
    used, columns = torch.from_numpy(np.concatenate(features)).unique(return_inverse=True)
    rows = torch.repeat_interleave(torch.tensor(list(map(len, features))))
    targets, weights = torch.tensor(linked, dtype=torch.float64), prior.to("cpu", torch.float64)
    change = torch.zeros(len(used), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([change], max_iter=_MAX_STEPS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = torch.zeros_like(targets).index_add(0, rows, (weights[used] + change).index_select(0, columns))
        total = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        total = total + _PRIOR_PRECISION * change.square().sum() / 2
        total.backward()
        return total.detach()

    optimizer.step(loss)
    return weights.index_add(0, used, change.detach()).to(prior)


def _examples(records: Sequence[AlignedRecord]) -> Iterator[tuple[np.ndarray, bool]]:
    """A text's neighbouring sentences are linked. Its first is not linked to the last of others, taken at random."""
    texts = [
        np.split(aligned.tokens.ids, sentence_edges(aligned.record["text"], aligned.tokens)[1:-1])
        for aligned in sample_of(records)
    ]
    random = np.random.default_rng(0)
    for sentences in texts:
        for other in random.integers(len(texts), size=_STRANGERS):
            yield link_features(texts[other][-1], sentences[0]), False
        for before, sentence in pairwise(sentences):
            yield link_features(before, sentence), True
