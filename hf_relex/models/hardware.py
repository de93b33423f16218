"""Which precision a device computes fastest in, and what that needs."""

import os

import torch


def has_native_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu":
        flags = torch.cpu.get_capabilities()
        return bool(flags.get("avx512_bf16") or flags.get("amx_bf16"))
    return False


def safe_weight_bits() -> int:
    """How wide a weight may be in this processor's fastest int8 products. On x86 without VNNI, eight bits overflow."""
    flags = torch.cpu.get_capabilities()
    return 7 if flags["architecture"] == "x86_64" and not (flags.get("avx512_vnni") or flags.get("avx_vnni")) else 8


def limit_kernel_cache() -> None:
    """oneDNN keeps a kernel for each of the last 1,024 shapes, and batches differ in shape.

    In bfloat16 that grows to gigabytes. In float32 the kernels are small, but they fragment the heap.
    """
    for variable in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "32")
