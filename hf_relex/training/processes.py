"""Sharing work between the processes of a run. With one process, each of these is a plain call."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import torch
from accelerate.utils import broadcast, gather_object
from transformers import TrainingArguments

from hf_relex.models.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def check_joined(args: TrainingArguments) -> None:
    """Processes that Accelerate has not joined would each train a model of their own, in the same folder."""
    if (launched := int(os.environ.get("WORLD_SIZE", 1))) != args.world_size:
        raise InputError(
            f"{launched} processes were launched, but Accelerate joined {args.world_size}: check its config"
        )


def on_every_process(args: TrainingArguments, work: Callable[[], Result]) -> list[Result]:
    """Each process does the work and waits for the others. All get every result, or all fail."""
    try:
        result = work()
    except Exception as error:
        gather_object([(None, f"process {args.process_index} failed: {type(error).__name__}: {error}")])
        raise
    results, failures = zip(*gather_object([(result, None)]), strict=True)
    if any(failures):
        raise InputError(next(filter(None, failures)))
    return list(results)


def on_first_process(args: TrainingArguments, work: Callable[[], Result]) -> Result:
    """The first process does the work while the others wait. All get its result, or all fail."""
    return cast(Result, on_every_process(args, lambda: work() if args.process_index == 0 else None)[0])


def share_out(
    args: TrainingArguments, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Each process works on its share of the items, and all get one result for each item, in order."""
    count = args.world_size
    shares = on_every_process(args, lambda: work(items[args.process_index :: count]))
    return [shares[index % count][index // count] for index in range(len(items))]


def take_first_weights(model: torch.nn.Module) -> None:
    """Give every process the first one's weights."""
    broadcast(list(model.state_dict().values()))
