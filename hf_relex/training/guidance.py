"""Losses that hold a tagger in training close to a trained one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from hf_relex.models.mentions import is_real, select_mentions, take

_WINDOW_INPUTS = ("input_ids", "attention_mask", "start_mask", "end_mask", "capitals")


class Guidance(ABC):
    """Runs the trained model on each training batch, and adds `distance` to the loss."""

    def __init__(self, trained: Any) -> None:
        self.trained = trained.eval().requires_grad_(False)

    def attach(self, model: Any) -> None:
        model.dropout.register_forward_pre_hook(self._keep_hidden)
        model.register_forward_hook(self._add_loss, with_kwargs=True)

    @abstractmethod
    def distance(self, model: Any, inputs: dict[str, Tensor], old_hidden: Tensor, old_span_logits: Tensor) -> Tensor:
        """For each window, `(batch,)`. The token vectors of `model` are in `self.hidden`."""

    def _keep_hidden(self, module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        self.hidden, device = inputs[0], inputs[0].device.type
        # Accelerate's autocast ends before the model's own hooks run.
        self.autocast = torch.autocast(device, torch.get_autocast_dtype(device), torch.is_autocast_enabled(device))

    def _add_loss(self, model: Any, args: tuple, inputs: dict[str, Tensor], output: Any) -> None:
        if output.loss is not None:
            with self.autocast:
                old = self.trained.score_spans(**{name: inputs[name] for name in _WINDOW_INPUTS})
                output["loss"] = output.loss + self.distance(model, inputs, *old).mean()


class Imitation(Guidance):
    """How far a student's token vectors are from its teacher's. They say much more of a text than its triples do."""

    def distance(self, model: Any, inputs: dict[str, Tensor], old_hidden: Tensor, old_span_logits: Tensor) -> Tensor:
        return ((self.hidden.float() - old_hidden).square().mean(-1) * inputs["start_mask"]).sum(1)


class Retention(Guidance):
    """How far the head's logits for `predicates` have moved from the trained model's.

    This is Learning without Forgetting (Li and Hoiem, 2016): the old training data is not at hand, but its model is.
    """

    def __init__(self, trained: Any, predicates: Sequence[str]) -> None:
        super().__init__(trained)
        self.columns = [trained.config.label2id[predicate] for predicate in predicates]

    def distance(self, model: Any, inputs: dict[str, Tensor], old_hidden: Tensor, old_span_logits: Tensor) -> Tensor:
        spans, _ = select_mentions(old_span_logits, model.config.max_mentions)
        old, new = (
            tagger.head(hidden, tagger.mention_embedder(hidden, spans), spans)[..., self.columns]
            for tagger, hidden in ((self.trained, old_hidden), (model, self.hidden))
        )
        real = is_real(spans)
        pairs = real[:, :, None] & real[:, None] & ~self._newly_labelled(spans, inputs["gold_spans"], inputs["labels"])
        return ((new - old).square().mean(-1) * pairs).sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)

    def _newly_labelled(self, spans: Tensor, gold_spans: Tensor, labels: Tensor) -> Tensor:
        """The pairs `(batch, mentions, mentions)` on which the new data has the last word."""
        predicates = labels[..., 2]
        is_new = (predicates >= 0) & ~torch.isin(predicates, predicates.new_tensor(self.columns))
        subjects, objects = (
            ((spans[:, :, None] == take(gold_spans, labels[..., side].clamp(min=0))[:, None]).all(-1) & is_new[:, None])
            for side in (0, 1)
        )
        pairs = subjects.float() @ objects.float().mT > 0
        return pairs | pairs.mT
