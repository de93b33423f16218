"""What a model family gives the one trainer."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
from huggingface_hub.errors import StrictDataclassError
from torch import Tensor

from hf_relex.models.configuration_base import RelexConfig
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import TrainingData

logger = logging.getLogger(__name__)

_SMALL_CORPUS = 2_000


class Family(ABC):
    """Builds a model and its examples from the data, and fills in the arguments that say which model it built.

    `model` is a `RelexPreTrainedModel` with its tokenizer; its parameters under `encoder.` take the encoder's learning
    rate. Each of `examples` has a `len`, by which they are batched. `collate` makes the model's inputs of some. A
    `None` among them fills up an epoch's last batch: it adds no loss, but counts in the mean.
    """

    name: ClassVar[str]
    own_options: ClassVar[tuple[str, ...]]  # the arguments that no other family takes
    main_metric: ClassVar[str]
    model: Any
    examples: Sequence[Any]
    collate: Callable[[Sequence[Any]], dict[str, Tensor]]  # is pickled for a data loader's workers, so holds no model
    weights: np.ndarray | None = None  # how often to draw each example, if not once an epoch

    @abstractmethod
    def __init__(self, args: RelexTrainingArguments, data: TrainingData) -> None: ...

    @abstractmethod
    def predict(self, pipeline: Any, records: Sequence[Record]) -> list[Any]:
        """One prediction for each record, from which `calibrate` and `score` can work."""

    def calibrate(self, predictions: Sequence[Any], records: Sequence[Record]) -> None:  # noqa: B027
        """Fit what the config holds about decisions, such as thresholds, to validation data."""

    @abstractmethod
    def score(self, predictions: Sequence[Any], records: Sequence[Record]) -> dict[str, Any]:
        """Scores as the metric functions give them."""

    def defaults(self) -> dict[str, Any]:
        """Values for the arguments that were left at `None`."""
        count = len(self.examples)
        layers = getattr(self.model.config.encoder_config, "num_hidden_layers", 0)
        return {
            "num_train_epochs": min(max(round(400 / count**0.5), 2), 30),
            "learning_rate": 1.5e-4 if layers <= 6 else 5e-5 if layers <= 12 else 2e-5,
            "per_device_train_batch_size": 8 if count < _SMALL_CORPUS else 16,
        }


def config_overrides(args: RelexTrainingArguments, config_class: type[RelexConfig]) -> dict[str, Any]:
    """`--config_overrides`, once each name is seen to be a field of this family's own config."""
    overrides = args.config_overrides or {}
    known = [field.name for field in fields(config_class) if field.name in config_class.__annotations__]
    if not isinstance(overrides, dict) or not overrides.keys() <= set(known):
        raise InputError(f"--config_overrides must be a JSON object with keys among {', '.join(known)}: {overrides}")
    return overrides


def build_config(config_class: type[RelexConfig], settings: dict[str, Any]) -> Any:
    try:
        return config_class(**settings)
    except StrictDataclassError as error:
        raise InputError(f"--config_overrides: {error.__cause__ or error}") from None


def retained_predicates(known: Sequence[str], records: Sequence[Record]) -> list[str]:
    """Those of a trained model's predicates that the records never label, and that it must not unlearn from them."""
    labelled = {triple["predicate"] for record in records for triple in record["triples"]}
    if retained := [predicate for predicate in known if predicate not in labelled]:
        logger.warning("The data never labels these, so the model keeps what it knows: %s.", ", ".join(retained))
    return retained
