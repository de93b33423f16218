"""Going on from a trained ACNN, with new data that may add predicates and may never label some of the old ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from hf_relex.corpora.schema import merge_schemas
from hf_relex.models.configuration_acnn import AcnnConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_acnn import AcnnForRelationClassification
from hf_relex.models.pipeline_base import batches_within
from hf_relex.models.records import Schema
from hf_relex.models.relation_labels import NEGATIVE_LABEL, directed_labels
from hf_relex.training.acnn_examples import PairExample
from hf_relex.training.family import build_config

_TOKENS_PER_BATCH = 4096
_TEMPERATURE = 2.0


def extended(trained: Any, schema: Schema, overrides: dict[str, Any]) -> AcnnForRelationClassification:
    """A model with all of the trained one's weights, and new relations after the old ones."""
    old = trained.config
    added = [predicate for predicate in schema if predicate not in old.predicates]
    labels = old.labels + directed_labels(added)
    grown = {"schema": merge_schemas(old.schema or {}, schema), "id2label": dict(enumerate(labels)), "label2id": None}
    model = AcnnForRelationClassification(build_config(AcnnConfig, old.to_dict() | grown | overrides))

    weights, fresh = trained.state_dict(), model.state_dict()
    shapes, fresh_shapes = ({key: value.shape for key, value in state.items()} for state in (weights, fresh))
    if shapes | {"relations.weight": (len(labels), trained.relations.embedding_dim)} != fresh_shapes:
        raise InputError(f"--config_overrides changes the layers of a model that is trained already: {overrides}")
    relations = torch.cat([weights["relations.weight"], fresh["relations.weight"][old.num_labels :]])
    model.load_state_dict(weights | {"relations.weight": relations})
    model.tokenizer = trained.tokenizer
    return model


@torch.no_grad()
def with_own_labels(
    trained: Any, examples: Sequence[PairExample], predicates: Sequence[str], collate: Callable[..., dict[str, Tensor]]
) -> list[PairExample]:
    """An unrelated pair takes the trained model's answer, if that is one of `predicates`."""
    allowed = set(directed_labels(predicates))
    labelled, labels = list(examples), trained.config.labels
    unrelated = [index for index, example in enumerate(examples) if example.label == NEGATIVE_LABEL]
    for batch in batches_within([len(examples[index]) for index in unrelated], _TOKENS_PER_BATCH):
        indices = [unrelated[position] for position in batch]
        inputs = {name: value.to(trained.device) for name, value in collate([examples[i] for i in indices]).items()}
        for index, answer in zip(indices, trained(**inputs).logits.argmax(1).tolist(), strict=True):
            if labels[answer] in allowed:
                labelled[index] = replace(examples[index], label=labels[answer])
    return labelled


def retain(trained: Any, model: Any, predicates: Sequence[str]) -> None:
    """Add to the model's loss how far its odds of `predicates` against the negative class have moved."""
    names = [NEGATIVE_LABEL, *directed_labels(predicates)]
    columns = [trained.config.label2id[name] for name in names]
    trained.eval().requires_grad_(False)

    def add_loss(module: Any, args: tuple, inputs: dict[str, Tensor], output: Any) -> None:
        if output.loss is not None:
            old_logits = trained(**inputs | {"labels": None}).logits
            old, new = ((logits[:, columns] / _TEMPERATURE).log_softmax(1) for logits in (old_logits, output.logits))
            output["loss"] = output.loss + _TEMPERATURE**2 * (old.exp() * (old - new)).sum(1).mean()

    model.register_forward_hook(add_loss, with_kwargs=True)
