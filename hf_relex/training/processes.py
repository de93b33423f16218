"""Sharing work between the processes of a run. With one process, each of these is a plain call."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from accelerate.utils import broadcast, broadcast_object_list, gather_object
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


def on_first_process(args: TrainingArguments, work: Callable[[], Result]) -> Result:
    """The first process does the work while the others wait. All get its result, or all fail."""
    if args.process_index > 0:
        result, failure = broadcast_object_list([None, None])
        if failure:
            raise InputError(f"the first process failed: {failure}")
        return result
    try:
        result = work()
    except Exception as error:
        broadcast_object_list([None, str(error) or type(error).__name__])
        raise
    broadcast_object_list([result, None])
    return result


def share_out(
    args: TrainingArguments, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Each process works on its share of the items, and all get one result for each item, in order."""
    count = args.world_size
    shares = gather_object([work(items[args.process_index :: count])])
    return [shares[index % count][index // count] for index in range(len(items))]


def take_first_weights(model: torch.nn.Module) -> None:
    """Give every process the first one's weights."""
    broadcast(list(model.state_dict().values()))
