"""Going on from a trained tagger, with new data that may add predicates and may never label some of the old ones.

Trained as usual, a predicate that the data never labels is learned to be false everywhere, within an epoch. So the
trained model labels it (`with_own_labels`), and its scores are held in place (`Retention`).
"""

from collections.abc import Sequence
from typing import Any

import torch

from hf_relex.corpora.schema import merge_schemas
from hf_relex.metrics.triples import triple_key
from hf_relex.models.configuration_spo import SpoTaggerConfig
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record

_LAYERS = ("head", "head_size", "embeds_capitals")
_WINDOW_SIZES = ("window_size", "window_overlap", "max_whole_tokens")


def continued_settings(old: SpoTaggerConfig, settings: dict[str, Any]) -> dict[str, Any]:
    """The trained model's layers, with a schema and windows that suit both its data and the new."""
    kept = {name: getattr(old, name) for name in (*_LAYERS, "head_dropout", "max_mentions")}
    sizes = {name: max(settings[name], getattr(old, name)) for name in _WINDOW_SIZES}
    schema = {predicate: (old.schema or {}).get(predicate, []) for predicate in old.labels}
    return settings | kept | sizes | {"schema": merge_schemas(schema, settings["schema"])}


@torch.no_grad()
def copy_head(trained: Any, model: Any) -> None:
    """Give `model` all of `trained` but the encoder. Outputs for new predicates and types stay as they were made."""
    if changed := [name for name in _LAYERS if getattr(model.config, name) != getattr(trained.config, name)]:
        raise InputError(f"a trained model keeps its {changed[0]}: leave out the flag that changes it")
    parameters = dict(model.named_parameters())
    type_rows = [model.config.entity_types.index(name) for name in trained.config.entity_types]
    for name, weights in trained.named_parameters():
        if name.startswith("typer."):
            parameters[name][type_rows] = weights.cpu()
        elif not name.startswith("encoder."):
            parameters[name][: len(weights)] = weights


def with_own_labels(trained: Any, records: Sequence[Record], predicates: Sequence[str]) -> list[Record]:
    """The records, plus what the model finds in them for `predicates`. A pair that a record labels is left as it is."""
    pipeline = trained.pipeline_class(trained, device=trained.device, dtype=torch.float32)
    found = pipeline([record["text"] for record in records], predicates=predicates)
    labelled: list[Record] = []
    for record, triples in zip(records, found, strict=True):
        taken = {frozenset(triple_key(triple)[::2]) for triple in record["triples"]}
        added = [triple for triple in triples if frozenset(triple_key(triple)[::2]) not in taken]
        labelled.append({**record, "triples": [*record["triples"], *added]})
    return labelled
