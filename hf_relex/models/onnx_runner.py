"""The tagger's tensor stages, run by ONNX Runtime."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from .errors import InputError
from .hardware import safe_weight_bits

STAGES = ("score_spans", "score_pairs")

_SLOW_FUSIONS = ["SkipLayerNormFusion"]  # on a CPU, four times slower than the two steps that it replaces


class OnnxStages:
    """Stands in for the model's `score_spans` and `score_pairs`, on the CPU."""

    def __init__(self, folder: Path, threads: int, weight_bits: int) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise InputError("the onnx backend needs ONNX Runtime: pip install onnxruntime") from None
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # The two sessions and torch each have their own threads, so idle ones must give up their cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if weight_bits > safe_weight_bits():
            options.add_session_config_entry("session.x64quantprecision", "1")  # slower products that cannot overflow
        self._sessions = {
            stage: onnxruntime.InferenceSession(
                folder / graph_name(stage), options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
            )
            for stage in STAGES
        }

    def score_spans(self, **inputs: Tensor) -> list[Tensor]:
        return self._run("score_spans", inputs)

    def score_pairs(self, hidden: Tensor, span_logits: Tensor, spans: Tensor) -> list[Tensor]:
        return self._run("score_pairs", {"hidden": hidden, "span_logits": span_logits, "spans": spans})

    def _run(self, stage: str, inputs: dict[str, Tensor]) -> list[Tensor]:
        session = self._sessions[stage]
        outputs = session.run(None, {given.name: inputs[given.name].numpy() for given in session.get_inputs()})
        return [torch.from_numpy(output) for output in outputs]


class OnnxRunner:
    """Gives each core its own batches, which keeps them busier than sharing each product does; unless there are few."""

    tokens_per_batch = 384

    def __init__(self, folder: Path, weight_bits: int) -> None:
        self._threads = torch.get_num_threads()
        self._one_core = OnnxStages(folder, 1, weight_bits)
        self._all_cores = OnnxStages(folder, self._threads, weight_bits) if self._threads > 1 else self._one_core

    def map(self, work: Callable[[OnnxStages, Any], Any], batches: Sequence[Any]) -> list[Any]:
        """`work(stages, batch)` for each batch, in order."""
        if self._threads == 1 or len(batches) <= self._threads // 2:
            return [work(self._all_cores, batch) for batch in batches]
        torch_threads = torch.get_num_threads()
        try:
            with ThreadPoolExecutor(self._threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
                return list(pool.map(partial(work, self._one_core), batches))
        finally:
            torch.set_num_threads(torch_threads)  # else threads that start later would have one too


def exported_runner(model: Any) -> OnnxRunner:
    """The runner of the export that was saved with the model, if it is one of these very weights."""
    remedy = "run `hf-relex export --model FOLDER --validation_file FILE`"
    if model.saved_export is None:
        raise InputError(f"this model has no ONNX export: {remedy}")
    if model.dtype != torch.float32:
        raise InputError("the onnx backend has its own precision: leave out dtype")
    if not model.saved_export.fits(model):
        raise InputError(f"this model's ONNX export was made from other weights: {remedy}")
    folder = model.saved_export.files()[graph_name(STAGES[0])].parent
    return OnnxRunner(folder, model.saved_export.manifest.get("weight_bits", 8))


def graph_name(stage: str) -> str:
    return f"{stage}.onnx"
