"""Sharing work between the processes of a run. With one process, each of these is a plain call."""

import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Protocol, cast

import torch
from accelerate import PartialState
from accelerate.utils import broadcast, gather_object

from hf_relex.models.errors import InputError

_LONGEST_WAIT = timedelta(days=30)  # for a slower process to finish its share


class Process(Protocol):
    """Such as `TrainingArguments`, or Accelerate's state."""

    @property
    def process_index(self) -> int: ...


def runs_on_cpu() -> bool:
    """Accelerate joins CPU processes, and allows them bfloat16, only when it is told that they are on the CPU."""
    has_none = torch.accelerator.current_accelerator(check_available=True) is None
    return has_none or os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"


def join_processes(on_cpu: bool) -> PartialState:
    processes = PartialState(cpu=on_cpu or runs_on_cpu(), timeout=_LONGEST_WAIT)
    check_joined(processes.num_processes)
    return processes


def check_joined(joined: int) -> None:
    """Processes that Accelerate has not joined would each do all the work, in the same place."""
    if (launched := int(os.environ.get("WORLD_SIZE", 1))) != joined:
        raise InputError(f"{launched} processes were launched, but Accelerate joined {joined}: check its config")


def on_every_process[Result](process: Process, work: Callable[[], Result]) -> list[Result]:
    """Each process does the work and waits for the others. All get every result, or all fail."""
    try:
        result = work()
    except Exception as error:
        gather_object([(None, f"process {process.process_index} failed: {type(error).__name__}: {error}")])
        raise
    results, failures = zip(*gather_object([(result, None)]), strict=True)
    if any(failures):
        raise InputError(next(filter(None, failures)))
    return list(results)


def on_first_process[Result](process: Process, work: Callable[[], Result]) -> Result:
    """The first process does the work while the others wait. All get its result, or all fail."""
    return cast(Result, on_every_process(process, lambda: work() if process.process_index == 0 else None)[0])


def share_out[Item, Result](
    process: Process, count: int, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Each of `count` processes works on its share of the items, and all get one result for each item, in order."""
    shares = on_every_process(process, lambda: work(items[process.process_index :: count]))
    return [shares[index % count][index // count] for index in range(len(items))]


def take_first_weights(model: torch.nn.Module) -> None:
    """Give every process the first one's weights."""
    broadcast(list(model.state_dict().values()))
