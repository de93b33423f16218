"""What both pipelines share: the kinds of input, batching by length, and precision."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

import torch
from transformers import Pipeline

from .errors import InputError
from .hardware import has_native_bfloat16, limit_kernel_cache
from .records import MAX_TEXT_CHARS
from .tokens import TextTokenizer

_INPUTS_PER_BLOCK = 1024
_CHARS_PER_BLOCK = 1_000_000
_TOKENS_PER_BATCH = {"cpu": 1024}
_TOKENS_PER_ACCELERATOR_BATCH = 16384


class RelexPipeline(Pipeline):
    """A pipeline whose three steps each take a block of inputs, so that it can batch them by length.

    One input gives a list, a list or tuple gives a list of those, and any other iterable gives a stream, in order.
    A float32 model runs in bfloat16 where the hardware has it, unless a `dtype` is given.
    """

    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False
    _load_tokenizer = None

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        tokenizer = model.tokenizer if tokenizer is None else tokenizer
        if tokenizer is None:
            raise InputError("this model was saved without a tokenizer: pass tokenizer=")
        if model.tokenizer is None:
            model.tokenizer = tokenizer
        dtype = kwargs.get("dtype") or "auto"
        self.text_tokenizer = TextTokenizer(tokenizer)
        super().__init__(model, tokenizer, **{"task": model.config.task, **kwargs})
        self.mixed_precision = dtype == "auto" and model.dtype == torch.float32 and has_native_bfloat16(self.device)
        if self.device.type == "cpu":
            limit_kernel_cache()

    def __call__(self, inputs: Any, *, batch_size: int | None = None, num_workers: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        defaults = self._preprocess_params, self._forward_params, self._postprocess_params
        steps = [default | given for default, given in zip(defaults, self._sanitize_parameters(**kwargs), strict=True)]
        steps[1]["batch_size"] = batch_size or self._batch_size
        if isinstance(inputs, str | bytes | Mapping) or not _is_iterable(inputs):
            return self.run_single([self._check(inputs, "the input")], *steps)[0]
        if hasattr(inputs, "columns") and hasattr(inputs, "to_dict"):  # a data frame iterates over its column names
            inputs = inputs.to_dict("records")
        stream = (result for block in self._blocks(inputs) for result in self.run_single(block, *steps))
        return list(stream) if isinstance(inputs, list | tuple) else stream

    def forward(self, model_inputs: Any, **forward_params: Any) -> Any:
        self.model.eval()
        autocast = torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed_precision)
        with self.device_placement(), torch.no_grad(), autocast:
            return self._forward(model_inputs, **forward_params)

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Save the model, whose folder holds all that this pipeline needs."""
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        """Push the model, whose repository holds all that this pipeline needs."""
        return self.model.push_to_hub(repo_id, **kwargs)

    def read_input(self, row: Mapping[str, Any]) -> Any:
        """What `preprocess` is given for a row: a string, or an object with `text`. May raise `InputError`."""
        return row["text"]

    def batches(self, lengths: Sequence[int], batch_size: int | None) -> Iterator[list[int]]:
        """Indices in batches of like length: `batch_size` to a batch, or as many as suit the device."""
        if batch_size:
            order = sorted(range(len(lengths)), key=lengths.__getitem__)
            return map(list, batched(order, batch_size, strict=False))
        return batches_within(lengths, self.tokens_per_batch())

    def tokens_per_batch(self) -> int:
        return _TOKENS_PER_BATCH.get(self.device.type, _TOKENS_PER_ACCELERATOR_BATCH)

    def describe_backend(self) -> str:
        precision = "mixed bfloat16" if self.mixed_precision else str(self.model.dtype).removeprefix("torch.")
        return f"torch, {precision}, on {self.device.type}"

    def _blocks(self, inputs: Iterable[Any]) -> Iterator[list[Any]]:
        checked = (self._check(item, f"input {index}") for index, item in enumerate(inputs))
        return in_blocks(checked, lambda item: len(item if isinstance(item, str) else item.text))

    def _check(self, item: Any, name: str) -> Any:
        row = item if isinstance(item, Mapping) else {"text": item}
        if "text" not in row:
            raise InputError(f'{name} has no "text" (found: {", ".join(map(str, row))})')
        if not isinstance(row["text"], str):
            found = "None" if row["text"] is None else type(row["text"]).__name__
            raise InputError(f'{name} must be a string, or a row whose "text" is one, not {found}')
        if len(row["text"]) > MAX_TEXT_CHARS:
            raise InputError(f"{name} has {len(row['text']):,} characters, over {MAX_TEXT_CHARS:,}: split it")
        try:
            return self.read_input(row)
        except InputError as error:
            raise InputError(f"{row.get('source') or name}: {error}") from None


def in_blocks(items: Iterable[Any], chars_of: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Enough inputs at a time to batch them by length, and few enough to keep memory flat."""
    block, chars = [], 0
    for item in items:
        block.append(item)
        chars += chars_of(item)
        if len(block) == _INPUTS_PER_BLOCK or chars >= _CHARS_PER_BLOCK:
            yield block
            block, chars = [], 0
    if block:
        yield block


def batches_within(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in batches of like size, each within `budget` once padded, or else alone."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and sizes[index] * (len(batch) + 1) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _is_iterable(value: Any) -> bool:
    return isinstance(value, Iterable) or (hasattr(value, "__getitem__") and hasattr(value, "__len__"))
