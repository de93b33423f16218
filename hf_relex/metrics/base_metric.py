"""What the `evaluate` modules share: checking each input and giving it the fixed shape that `evaluate` stores."""

from collections.abc import Iterable, Mapping
from typing import Any

import evaluate

from hf_relex.metrics.counts import check_same_length
from hf_relex.models.errors import InputError


class CheckedMetric(evaluate.Metric):
    # `evaluate` appends to the docstrings of `add` and `add_batch`, so both must have one.

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add one prediction and one reference for each of several texts."""
        predictions, references = as_list(predictions, "predictions"), as_list(references, "references")
        check_same_length(predictions, references)
        super().add_batch(
            predictions=[self._prediction(item, f"predictions[{index}]") for index, item in enumerate(predictions)],
            references=[self._reference(item, f"references[{index}]") for index, item in enumerate(references)],
            **kwargs,
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add the prediction and the reference for one text."""
        self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def _reference(self, item: Any, where: str) -> Any:
        """One text's reference in the shape of the module's features, or an `InputError` that starts with `where`."""
        raise NotImplementedError

    def _prediction(self, item: Any, where: str) -> Any:
        return self._reference(item, where)


def as_list(items: Any, where: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"{where}: expected a list, got {items!r:.80}")
    return list(items)
