"""Changes that make training faster and leaner on a CPU, and leave the saved model as it was."""

import ctypes
import platform

import torch
from torch import Tensor, nn

from hf_relex.models.hardware import limit_kernel_cache

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from malloc.h


class ByteDropout(nn.Dropout):
    """Dropout from one random byte for each value, so in steps of 1/256. Torch's own draws eight times the bits."""

    def forward(self, values: Tensor) -> Tensor:
        dropped = round(self.p * 256)
        if not self.training or not 0 < dropped < 256 or values.device.type != "cpu":
            return super().forward(values)
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = words.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
        return values * (kept.view(torch.uint8).to(values.dtype) * (256 / (256 - dropped)))


def keep_freed_memory() -> None:
    """glibc gives a step's activations back to the kernel, which must then map and zero them for the next step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, -1)
        mallopt(_M_MMAP_MAX, 0)


def tune_for_cpu(model: nn.Module) -> None:
    limit_kernel_cache()
    keep_freed_memory()
    for module in model.modules():
        if type(module) is nn.Dropout:
            module.__class__ = ByteDropout
    if (encoder := getattr(model, "encoder", None)) is not None:
        encoder.config._attn_implementation = "eager"  # on a CPU, the fused kernel's backward pass is the slower
