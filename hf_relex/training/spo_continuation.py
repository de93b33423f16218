"""Going on from a trained tagger, with new data that may add predicates and may never label some of the old ones.

Trained as usual, a predicate that the data never labels is learned to be false everywhere, within an epoch. So the
trained model labels it (`with_own_labels`), and its scores are held in place (`Retention`).
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from hf_relex.corpora.schema import merge_schemas
from hf_relex.metrics.triples import triple_key
from hf_relex.models.configuration_spo import SpoTaggerConfig
from hf_relex.models.errors import InputError
from hf_relex.models.mentions import is_real, select_mentions, take
from hf_relex.models.records import Record

_LAYERS = ("head", "head_size", "embeds_capitals")
_WINDOW_SIZES = ("window_size", "window_overlap", "looks_back", "joins_sentences", "max_whole_tokens")
_WINDOW_INPUTS = ("input_ids", "attention_mask", "start_mask", "end_mask", "capitals")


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
    if trained.sentence_links is not None and model.sentence_links is not None:
        model.sentence_links.copy_(trained.sentence_links)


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


class Retention:
    """Adds to a model's loss how far its head's logits for `predicates` have moved from the trained model's.

    This is Learning without Forgetting (Li and Hoiem, 2016): the old training data is not at hand, but its model is.
    """

    def __init__(self, trained: Any, predicates: Sequence[str]) -> None:
        self.trained = trained.eval().requires_grad_(False)
        self.columns = [trained.config.label2id[predicate] for predicate in predicates]

    def attach(self, model: Any) -> None:
        model.span_scorer.register_forward_pre_hook(self._keep_hidden)
        model.register_forward_hook(self._add_loss, with_kwargs=True)

    def _keep_hidden(self, module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        self.hidden, device = inputs[0], inputs[0].device.type
        # Accelerate's autocast ends before the model's own hooks run.
        self.autocast = torch.autocast(device, torch.get_autocast_dtype(device), torch.is_autocast_enabled(device))

    def _add_loss(self, model: Any, args: tuple, inputs: dict[str, Tensor], output: Any) -> None:
        if output.loss is None:
            return
        with self.autocast:
            old_hidden, span_logits = self.trained.score_spans(**{name: inputs[name] for name in _WINDOW_INPUTS})
            spans, _ = select_mentions(span_logits, model.config.max_mentions)
            old, new = (
                tagger.head(hidden, tagger.mention_embedder(hidden, spans), spans)[..., self.columns]
                for tagger, hidden in ((self.trained, old_hidden), (model, self.hidden))
            )
        real = is_real(spans)
        pairs = real[:, :, None] & real[:, None] & ~self._newly_labelled(spans, inputs["gold_spans"], inputs["labels"])
        drift = ((new - old).square().mean(-1) * pairs).sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)
        output["loss"] = output.loss + drift.mean()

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
