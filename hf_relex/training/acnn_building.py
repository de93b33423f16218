"""The ACNN that a run starts from: on static vectors, on an encoder, or a trained one."""

import copy
import logging
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from transformers import PreTrainedTokenizerBase

from hf_relex.inference.loading import load_config
from hf_relex.models.configuration_acnn import AcnnConfig
from hf_relex.models.configuration_base import RelexConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_acnn import AcnnForRelationClassification
from hf_relex.models.relation_labels import format_label
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import TrainingData
from hf_relex.training.encoders import check_vocabulary, hub_options, load_encoder, max_window_size
from hf_relex.training.family import config_overrides
from hf_relex.training.word_vectors import choose_word_vectors, load_word_vectors

logger = logging.getLogger(__name__)

_MARKERS = "@ #"
# An encoder has its own dropout, and has seen each word's neighbours.
_ON_AN_ENCODER = {"word_dropout": 0.0, "input_dropout": 0.1, "output_dropout": 0.1, "num_filters": 256}


def build_acnn(args: RelexTrainingArguments, data: TrainingData) -> AcnnForRelationClassification:
    """The model with its tokenizer. Fills in `args.word_vectors` if they were left to be chosen."""
    if args.head:
        raise InputError("--head is for the tagger: ACNN's parts are chosen with --config_overrides")
    overrides = config_overrides(args, AcnnConfig)
    if not (name := args.model_name_or_path):
        return _on_static_vectors(args, data, overrides)
    if args.word_vectors:
        raise InputError("give --word_vectors or --model_name_or_path, not both")
    config = load_config(name, **hub_options(args))
    if isinstance(config, AcnnConfig):
        return _from_trained(name, args, data, overrides)
    if isinstance(config, RelexConfig):
        raise InputError(f"{name} is a model for {config.task}: name an encoder or a trained ACNN")
    return _on_encoder(name, args, data, overrides)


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
    model = AcnnForRelationClassification(_config({"schema": data.schema} | shape | overrides))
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
    config = _config(settings | {"encoder_config": copy.deepcopy(encoder.config)})
    if config.max_window_size > limit:
        raise InputError(f"max_window_size must be at most {limit} for {name}, not {config.max_window_size}")
    model = AcnnForRelationClassification(config, encoder)
    model.tokenizer = tokenizer
    return model


def _from_trained(
    name: str, args: RelexTrainingArguments, data: TrainingData, overrides: dict[str, Any]
) -> AcnnForRelationClassification:
    """All of its weights, with new relations after the old ones."""
    if args.encoder_layers is not None:
        raise InputError(f"--encoder_layers cannot cut {name}, which is trained already")
    old: Any = AcnnForRelationClassification.from_pretrained(name, dtype=torch.float32, **hub_options(args))
    if old.tokenizer is None:
        raise InputError(f"{name} was saved without a tokenizer")
    check_vocabulary(name, old.tokenizer, data)
    added = [predicate for predicate in data.schema if predicate not in old.config.predicates]
    labels = old.config.labels + [format_label(predicate, reverse) for predicate in added for reverse in (False, True)]
    schema = copy.deepcopy(old.config.schema or {})
    for predicate, type_pairs in data.schema.items():
        known = schema.setdefault(predicate, [])
        known += [pair for pair in type_pairs if pair not in known]
    settings = old.config.to_dict() | {"schema": schema, "id2label": dict(enumerate(labels)), "label2id": None}
    model = AcnnForRelationClassification(_config(settings | overrides))

    weights, fresh = old.state_dict(), model.state_dict()
    shapes, fresh_shapes = ({key: value.shape for key, value in state.items()} for state in (weights, fresh))
    if shapes | {"relations.weight": (len(labels), old.relations.embedding_dim)} != fresh_shapes:
        raise InputError(f"--config_overrides changes the layers of {name}, which is trained already: {overrides}")
    relations = torch.cat([weights["relations.weight"], fresh["relations.weight"][old.config.num_labels :]])
    model.load_state_dict(weights | {"relations.weight": relations})
    model.tokenizer = old.tokenizer
    logger.info("Going on from %s. New predicates: %s.", name, ", ".join(added) or "none")
    return model


def _config(settings: dict[str, Any]) -> AcnnConfig:
    try:
        return AcnnConfig(**settings)
    except StrictDataclassError as error:
        raise InputError(f"--config_overrides: {error.__cause__ or error}") from None


def _marker_ids(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """Signs that the encoder knows from pretraining, as they stand after a space."""
    return [int(tokens.ids[-1]) for tokens in TextTokenizer(tokenizer)([f"a {sign}" for sign in _MARKERS.split()])]
