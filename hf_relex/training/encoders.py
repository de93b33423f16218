"""Choosing, checking and loading the encoder."""

import copy
import logging
import math
from typing import Any

import torch
from transformers import AutoModel, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import logging as transformers_logging

from hf_relex.corpora.languages import ENCODERS, LANGUAGE_NAMES, unknown_rate
from hf_relex.inference.loading import load_config
from hf_relex.models.configuration_base import RelexConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_base import load_tokenizer
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import DEFAULT_CORPUS, TrainingData

logger = logging.getLogger(__name__)

_DEMO_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_UNKNOWN_WARNED, _UNKNOWN_REFUSED = 0.05, 0.3
_MAX_POSITIONS = 512  # the table of spans grows with the square of this
_OFFSET_POSITIONS = 2  # RoBERTa and its kin number their positions from 2


def choose_encoder(data: TrainingData) -> str:
    name = _DEMO_ENCODER if data.corpus and data.corpus.name == DEFAULT_CORPUS else ENCODERS[data.language]
    logger.warning("The texts are %s, so the encoder is %s.", LANGUAGE_NAMES[data.language], name)
    return name


def load_encoder(name: str, args: RelexTrainingArguments, data: TrainingData) -> tuple[Any, PreTrainedTokenizerBase]:
    """The encoder in float32, cut to `--encoder_layers`, and its tokenizer, which can read the data."""
    config, tokenizer = load_config(name, **hub_options(args)), load_tokenizer(name, **hub_options(args))
    check_vocabulary(name, tokenizer, data)
    if args.encoder_layers is not None:
        _cut_layers(config, args.encoder_layers, name)

    # The library would list every weight of the pretraining heads and of the layers that were cut.
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        encoder, report = AutoModel.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
            **hub_options(args),
        )
    finally:
        transformers_logging.set_verbosity(verbosity)
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        logger.warning("%s lacks %d weights, which start at random (first: %s).", name, len(missing), missing[0])
    return encoder, tokenizer


def student_encoder(teacher: Any, args: RelexTrainingArguments) -> Any:
    """A copy of the teacher's first `--encoder_layers` layers, by default a quarter of them."""
    config = copy.deepcopy(teacher.config)
    if args.encoder_layers is None:
        args.encoder_layers = math.ceil(config.num_hidden_layers / 4)
    _cut_layers(config, args.encoder_layers, str(args.teacher_model))
    student = AutoModel.from_config(config, trust_remote_code=False)
    student.load_state_dict(teacher.state_dict(), strict=False)
    return student


def _cut_layers(config: Any, layers: int, name: str) -> None:
    if not 1 <= layers <= config.num_hidden_layers:
        raise InputError(f"--encoder_layers must be from 1 to {config.num_hidden_layers} for {name}, not {layers}")
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
    config.num_hidden_layers = layers


def load_trained(name: str, model_class: Any, args: RelexTrainingArguments, data: TrainingData) -> Any:
    """The trained model to go on from, in float32; or None if `name` is a plain encoder."""
    config = load_config(name, **hub_options(args))
    if not isinstance(config, RelexConfig):
        return None
    if not isinstance(config, model_class.config_class):
        raise InputError(
            f"{name} is a model for {config.task}, so training for {model_class.config_class.task} cannot go on from it"
        )
    if args.encoder_layers is not None and name != args.teacher_model:
        raise InputError(f"{name} is a trained model, whose layers cannot be cut: use `hf-relex distill`")
    model = model_class.from_pretrained(name, dtype=torch.float32, **hub_options(args))
    if model.tokenizer is None:
        raise InputError(f"{name} was saved without a tokenizer")
    logger.info("Going on from the trained model %s.", name)
    check_vocabulary(name, model.tokenizer, data)
    return model


def check_vocabulary(name: str, tokenizer: PreTrainedTokenizerBase, data: TrainingData) -> None:
    rate = unknown_rate(data.splits["train"], TextTokenizer(tokenizer))
    finding = f"{name} does not know {rate:.0%} of the characters in the training texts"
    if rate > _UNKNOWN_REFUSED:
        raise InputError(f"{finding}, which are {LANGUAGE_NAMES[data.language]}: use {ENCODERS[data.language]}")
    if rate > _UNKNOWN_WARNED:
        logger.warning("%s.", finding)


def max_window_size(encoder: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """The most tokens to give the encoder at once, special ones not counted."""
    positions = getattr(encoder.config, "max_position_embeddings", _MAX_POSITIONS)
    if hasattr(getattr(encoder, "embeddings", None), "padding_idx"):
        positions -= _OFFSET_POSITIONS
    return min(positions, _MAX_POSITIONS) - tokenizer.num_special_tokens_to_add()


def hub_options(args: RelexTrainingArguments) -> dict[str, Any]:
    return {"cache_dir": args.cache_dir, "token": args.hub_token}
