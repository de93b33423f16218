"""Other ways to train the tagger, to compare with the default. Each changes a trainer before it starts."""

import re
from collections import Counter

import torch
from torch.nn import functional
from transformers import TrainerCallback

from hf_relex.training.sampling import class_aware_weights


def _scale_gradients(head, weights_of):
    """Weighs each cell's loss, by weighing its gradient. `weights_of(logits, labels)` broadcasts against the logits."""
    loss = head.loss

    def weighted_loss(hidden, mentions, spans, labels, token_mask):
        def weigh(module, inputs, logits):
            weights = weights_of(logits, labels).to(logits.dtype)
            logits.register_hook(lambda gradient: gradient * weights)

        with head.classifier.register_forward_hook(weigh):
            return loss(hidden, mentions, spans, labels, token_mask)

    head.loss = weighted_loss


def one_subject(trainer):
    """At each step the head learns from one random subject of each text. The others are left out, not called false."""

    def chosen(logits, labels):
        weights = torch.zeros(logits.shape[:2])
        for window in labels[:, 0].unique():
            subjects = labels[labels[:, 0] == window, 1].unique()
            weights[window, subjects[torch.randint(len(subjects), ())]] = 1
        return weights[..., None, None]

    _scale_gradients(trainer.model.head, chosen)


def weighted_loss(trainer):
    """A true triple weighs what class-aware sampling would give a text with its predicate."""
    predicates = [pair[2] for example in trainer.family.examples for pair in example.pairs]
    by_name = Counter(dict(zip(predicates, class_aware_weights([{name} for name in predicates]), strict=True)))
    by_index = torch.tensor([by_name[name] for name in trainer.model.config.labels], dtype=torch.float32)

    def weights_of(logits, labels):
        return torch.ones(logits.shape).index_put(labels.unbind(1)[:4], by_index[labels[:, 3]])

    _scale_gradients(trainer.model.head, weights_of)


def forgiving_loss(trainer):
    """The surer the model is of a triple that has no label, the less it is corrected: the label may be missing."""

    def weights_of(logits, labels):
        return (-logits.detach().float()).sigmoid().index_put(labels.unbind(1)[:4], torch.tensor(1.0))

    _scale_gradients(trainer.model.head, weights_of)


@torch.no_grad()
def names(trainer):
    """Each predicate's weights start in the direction of its name's mean word embedding."""
    model = trainer.model
    table, weights = model.get_input_embeddings().weight, model.head.classifier.weight
    words = [re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name) for name in model.config.labels]
    vectors = torch.stack([table[ids].mean(0) for ids in model.tokenizer(words, add_special_tokens=False).input_ids])
    rotation = torch.nn.init.orthogonal_(torch.empty(table.shape[1], weights.shape[1]))
    weights.copy_(functional.normalize((vectors - vectors.mean(0)) @ rotation) * weights.norm(dim=1, keepdim=True))


def learned_loss_weights(trainer):
    """The head's loss and the mentions' each have a learned uncertainty (Kendall et al., 2018)."""
    model, loss, last = trainer.model, trainer.model.head.loss, {}
    model.log_variances = torch.nn.Parameter(torch.zeros(2))

    def head_loss(hidden, *inputs):
        last["head"] = loss(hidden, *inputs) / len(hidden)
        return last["head"] * len(hidden)

    def reweigh(module, inputs, output):
        if output.loss is not None:
            losses = torch.stack([last["head"], output.loss - last["head"]])
            output["loss"] = (losses * (-model.log_variances).exp() + model.log_variances).sum()

    model.head.loss = head_loss
    model.register_forward_hook(reweigh)


def layer_wise_rates(trainer):
    """The encoder's learning rate rises by a factor of four from its embeddings to its top layer, about the default."""
    model, groups = trainer.model, trainer._parameter_groups()
    layers = model.encoder.encoder.layer
    depths = dict.fromkeys(model.encoder.parameters(), 0)
    depths |= {weights: (n + 1) / len(layers) for n, layer in enumerate(layers) for weights in layer.parameters()}
    trainer._parameter_groups = lambda: [
        group | {"params": [weights], "lr": group["lr"] * 4 ** (depths.get(weights, 0.5) - 0.5)}
        for group in groups
        for weights in group["params"]
    ]


def weight_averaging(trainer):
    """The run ends with a moving average of its weights, over about the last tenth of its steps."""
    averages = [weights.detach().clone() for weights in trainer.model.parameters()]

    class Averaging(TrainerCallback):
        @torch.no_grad()
        def on_step_end(self, args, state, control, model, **_):
            for average, weights in zip(averages, model.parameters(), strict=True):
                average.lerp_(weights, 10 / state.max_steps)
                if state.global_step == state.max_steps:
                    weights.copy_(average)

    trainer.add_callback(Averaging())
