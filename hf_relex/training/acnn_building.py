"""The ACNN that a run starts from: on static vectors, on an encoder, or a trained one."""

import copy
from typing import Any

from transformers import PreTrainedTokenizerBase

from hf_relex.models.configuration_acnn import AcnnConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_acnn import AcnnForRelationClassification
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.acnn_continuation import extended
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import TrainingData
from hf_relex.training.encoders import load_encoder, load_trained, max_window_size
from hf_relex.training.family import build_config, config_overrides
from hf_relex.training.word_vectors import choose_word_vectors, load_word_vectors

_MARKERS = "@ #"
# An encoder has its own dropout, and has seen each word's neighbours.
_ON_AN_ENCODER = {"word_dropout": 0.0, "input_dropout": 0.1, "output_dropout": 0.1}


def build_acnn(args: RelexTrainingArguments, data: TrainingData) -> tuple[AcnnForRelationClassification, Any]:
    """The model with its tokenizer, and the trained one that it goes on from, if any. Fills in `args.word_vectors`."""
    overrides = config_overrides(args, AcnnConfig)
    if not (name := args.model_name_or_path):
        return _on_static_vectors(args, data, overrides), None
    if args.word_vectors:
        raise InputError("give --word_vectors or --model_name_or_path, not both")
    if (trained := load_trained(name, AcnnForRelationClassification, args, data)) is not None:
        return extended(trained, data.schema, overrides), trained
    return _on_encoder(name, args, data, overrides), None


def _on_static_vectors(
    args: RelexTrainingArguments, data: TrainingData, overrides: dict[str, Any]
) -> AcnnForRelationClassification:
    if args.encoder_layers is not None:
        raise InputError("static vectors have no --encoder_layers: name an encoder with --model_name_or_path")
    args.word_vectors = args.word_vectors or choose_word_vectors(data)
    vectors, tokenizer = load_word_vectors(args.word_vectors, args, data)
    shape = {"vocab_size": len(vectors), "word_size": vectors.shape[1]}
    if fixed := shape.keys() & overrides.keys():
        raise InputError(f"--config_overrides cannot set {' or '.join(sorted(fixed))}, which the vectors decide")
    model = AcnnForRelationClassification(build_config(AcnnConfig, {"schema": data.schema} | shape | overrides))
    model.word_vectors.weight.data = vectors
    model.tokenizer = tokenizer
    return model


def _on_encoder(
    name: str, args: RelexTrainingArguments, data: TrainingData, overrides: dict[str, Any]
) -> AcnnForRelationClassification:
    encoder, tokenizer = load_encoder(name, args, data)
    markers = _marker_ids(tokenizer)
    limit = max_window_size(encoder, tokenizer) - 2 * len(markers)
    settings = {"schema": data.schema, "marker_ids": markers, "max_window_size": limit, **_ON_AN_ENCODER} | overrides
    config = build_config(AcnnConfig, settings | {"encoder_config": copy.deepcopy(encoder.config)})
    if config.max_window_size > limit:
        raise InputError(f"max_window_size must be at most {limit} for {name}, not {config.max_window_size}")
    model = AcnnForRelationClassification(config, encoder)
    model.tokenizer = tokenizer
    return model


def _marker_ids(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """Signs that the encoder knows from pretraining, as they stand after a space."""
    return [int(tokens.ids[-1]) for tokens in TextTokenizer(tokenizer)([f"a {sign}" for sign in _MARKERS.split()])]
