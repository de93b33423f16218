"""Every setting of a training run."""

import os
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import TrainingArguments

from hf_relex.corpora.options import ReadOptions
from hf_relex.inference.processes import runs_on_cpu
from hf_relex.models.hardware import has_native_bfloat16


def _option(default: Any, description: str, **metadata: Any) -> Any:
    return field(default=default, metadata={"help": description, **metadata})


@dataclass(repr=False)
class RelexTrainingArguments(ReadOptions, TrainingArguments):
    """`TrainingArguments`, plus the data and the model. What is left at `None` is chosen from corpus and hardware."""

    dataset_name: str | None = _option(None, "A known corpus such as duie, or a Hub dataset. Default: starter_en.")
    data_dir: str | None = _option(None, "The folder of a known corpus's files.")
    train_file: str | None = _option(None, "Labelled texts, in any format that hf_relex reads.")
    validation_file: str | None = _option(None, "Default: a tenth of the training texts, at most 2,000.")
    test_file: str | None = _option(None, "Scored once, after training.")
    irrelevant_file: str | None = _option(None, "Texts that state no triple, to train and calibrate the tagger with.")
    text_file: str | None = _option(None, "Texts for --teacher_model to label.")
    schema: str | None = _option(None, "A file of predicates and their types. Default: the corpus's own, or learned.")
    cache_dir: str | None = _option(None, "Where downloads are kept.")

    model_name_or_path: str | None = _option(None, "An encoder, or a trained model to go on from.")
    teacher_model: str | None = _option(None, "A trained tagger to distill. Its first layers become the student.")
    encoder_layers: int | None = _option(None, "Keep only the encoder's first N layers.")
    head: str | None = _option(None, "The tagger's head. Default: span.", choices=["span", "pointer"])
    word_vectors: str | None = _option(None, "ACNN's static vectors: a GloVe or word2vec text file, or a Hub model.")
    config_overrides: dict | str | None = _option(
        None, "Fields of the model's config, as JSON: '{\"head_size\": 128}'."
    )
    freeze_word_embeddings: bool = _option(True, "Leave the word embeddings as they are, which is faster.")
    class_aware_sampling: bool | None = _option(None, "Draw rare predicates more often. Default: for the tagger.")
    head_learning_rate: float = _option(1e-3, "The learning rate of all that is not the encoder.")
    overwrite_output_dir: bool = _option(False, "Replace a finished run, or an unfinished one with other settings.")

    num_train_epochs: float | None = _option(None, "Default: more for a small corpus than for a large one.")  # type: ignore[assignment]
    learning_rate: float | None = _option(None, "The encoder's learning rate. Default: by its depth.")  # type: ignore[assignment]
    per_device_train_batch_size: int | None = _option(None, "Default: by the size of the corpus.")  # type: ignore[assignment]
    bf16: bool | None = _option(None, "Mixed precision. Default: where the hardware has bfloat16 natively.")  # type: ignore[assignment]
    warmup_steps: float = _option(0.1, "Steps of warm-up, or below 1, their share of all steps.")
    weight_decay: float = _option(0.01, "AdamW's weight decay.")
    eval_strategy: str = _option("epoch", "When to validate, besides the last step.", choices=["no", "steps", "epoch"])
    do_predict: bool = _option(True, "Score the test split, if there is one, after training.")
    logging_steps: float = _option(200, "Log the loss every so many steps.")

    _VALID_DICT_FIELDS = [*TrainingArguments._VALID_DICT_FIELDS, "config_overrides"]  # noqa: RUF012

    def __post_init__(self) -> None:
        self.use_cpu = self.use_cpu or runs_on_cpu()
        if self.bf16 is None:
            chosen = self.fp16 or os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no"
            device = "cpu" if self.use_cpu else str(torch.accelerator.current_accelerator())
            self.bf16 = not chosen and has_native_bfloat16(torch.device(device))
        self.remove_unused_columns = False
        super().__post_init__()

    def decisive_settings(self) -> dict[str, Any]:
        """The settings that decide which weights a run ends with, its data aside."""
        values = self.to_dict() | {"processes": self.world_size}
        return {name: values[name] for name in _DECISIVE if values[name] is not None}


_DECISIVE = (
    "model_name_or_path",
    "teacher_model",
    "encoder_layers",
    "head",
    "word_vectors",
    "config_overrides",
    "freeze_word_embeddings",
    "class_aware_sampling",
    "num_train_epochs",
    "max_steps",
    "learning_rate",
    "head_learning_rate",
    "lr_scheduler_type",
    "warmup_steps",
    "weight_decay",
    "max_grad_norm",
    "optim",
    "per_device_train_batch_size",
    "gradient_accumulation_steps",
    "processes",
    "seed",
)
