"""Preparing an encoder for int8, in which all the channels of a layer's input share one scale.

A few channels are twenty times the size of the rest, and would leave those only a few steps. So each channel is scaled
down and its weights up, by the square root of its excess (SmoothQuant, Xiao et al., 2023). The large channels then
magnify their weights' rounding, but they hardly vary, so the bias can make up for it (Nagel et al., 2019).
"""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from hf_relex.models.windows import pad_windows

_SAMPLED_WINDOWS = 64
_WEIGHT_STEPS = {8: 127, 7: 64}  # by bits, as ONNX Runtime's quantiser takes them


@torch.no_grad()
def smoothed_copy(pipeline: Any, texts: Sequence[str], weight_bits: int) -> Any:
    """The pipeline's model, with the layers of `score_spans` fitted to the inputs that these texts give them."""
    model = copy.deepcopy(pipeline.model).eval()
    peaks: dict[nn.Linear, list[Tensor]] = {}
    means: dict[nn.Linear, list[Tensor]] = {}

    def watch(layer: Any, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].flatten(0, -2)
        peaks.setdefault(layer, []).append(rows.abs().amax(0))
        means.setdefault(layer, []).append(rows.mean(0))

    hooks = [layer.register_forward_pre_hook(watch) for layer in model.modules() if type(layer) is nn.Linear]
    windows = [window for text in pipeline.preprocess(_spread(texts)) for window in text.windows]
    for window in _spread(windows):
        model.score_spans(**pad_windows([window], pipeline.text_tokenizer))
    for hook in hooks:
        hook.remove()
    for layer in peaks:
        _smooth(layer, torch.stack(peaks[layer]).amax(0), torch.stack(means[layer]).mean(0), _WEIGHT_STEPS[weight_bits])
    return model


def _smooth(layer: nn.Linear, peak: Tensor, mean: Tensor, steps: int) -> None:
    """The scales depend on the input alone, so layers that share an input go on sharing its int8 form."""
    scale = (peak / peak.mean().clamp(min=1e-6)).clamp(min=1).sqrt()
    weight = layer.weight * scale
    step = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / steps
    layer.weight = nn.Parameter((weight / step).round() * step)
    correction = (weight - layer.weight) @ (mean / scale)
    layer.bias = nn.Parameter(correction if layer.bias is None else layer.bias + correction)
    layer.register_buffer("input_scale", 1 / scale)
    layer.register_forward_pre_hook(lambda layer, inputs: inputs[0] * layer.input_scale)


def _spread(items: Sequence[Any]) -> list[Any]:
    return list(items[:: len(items) // _SAMPLED_WINDOWS + 1])
