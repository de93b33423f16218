"""The tagger's tensor stages as ONNX graphs, in float32 and with an int8 encoder."""

import logging
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from hf_relex.models.onnx_runner import STAGES, graph_name

_OPSET = 20  # the first with Gelu
_MAX_FILE_BYTES = 2**31 - 2**26  # protobuf's limit, less room for the graph


class _Stage(nn.Module):
    def __init__(self, model: nn.Module, stage: str) -> None:
        super().__init__()
        self.model, self.stage = model, stage

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        return getattr(self.model, self.stage)(*inputs)


@torch.no_grad()
def write_float_graphs(model: Any, folder: Path) -> None:
    """Attention is left as plain products: onnxscript's fusion of it loses the padding mask, and is no faster."""
    model.encoder.set_attn_implementation("eager")
    # No two free axes have the same size, and there is padding, or the exporter would take either for a rule.
    mask = torch.arange(11) < torch.tensor([11, 9, 7])[:, None]
    window = {"input_ids": mask + 4, "attention_mask": mask.long(), "start_mask": mask, "end_mask": mask.clone()}
    window["capitals"] = mask.clone()
    hidden, span_logits = model.score_spans(**window)
    spans = (torch.arange(5)[:, None] + torch.tensor([0, 2])).repeat(3, 1, 1)
    examples = {"score_spans": window, "score_pairs": {"hidden": hidden, "span_logits": span_logits, "spans": spans}}

    folder.mkdir()
    for stage, inputs in examples.items():
        axes = [dict.fromkeys(range(3 if name == "span_logits" else 2), torch.export.Dim.DYNAMIC) for name in inputs]
        with _quietly():
            program: Any = torch.onnx.export(
                _Stage(model, stage).eval(),
                tuple(inputs.values()),
                input_names=list(inputs),
                dynamic_shapes=(tuple(axes),),
                opset_version=_OPSET,
                verbose=False,
            )
        ClearMetadataAndDocStringPass()(program.model)  # it holds stack traces, with local paths
        program.save(folder / graph_name(stage))


def write_int8_graphs(float_folder: Path, folder: Path, weight_bits: int, spare_narrowing: bool) -> None:
    """`spare_narrowing` leaves each feed-forward block's second product in float32: its inputs have the outliers."""
    folder.mkdir()
    encoder_graph, head_graph = map(graph_name, STAGES)
    shutil.copyfile(float_folder / head_graph, folder / head_graph)
    graph = onnx.load(float_folder / encoder_graph)
    del graph.graph.value_info[:]  # the quantiser transposes some weights, and would find their old shapes here
    shapes = {weights.name: weights.dims for weights in graph.graph.initializer}
    products = [node for node in graph.graph.node if node.op_type == "MatMul" and node.input[1] in shapes]
    narrowing = [node.name for node in products if shapes[node.input[1]][0] > shapes[node.input[1]][-1]]
    with _quietly():
        quantize_dynamic(
            graph,
            folder / encoder_graph,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=weight_bits == 7,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=narrowing if spare_narrowing else [],
            use_external_data_format=sum(file.stat().st_size for file in float_folder.iterdir()) > _MAX_FILE_BYTES,
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantiser give advice on their own internals."""
    level = logging.root.manager.disable
    handlers = list(logging.root.handlers)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
        logging.root.handlers = handlers  # the quantiser adds one, which would repeat every later message
