"""Exporting a tagger in the fastest precision that keeps its score."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hf_relex.export.graphs import write_float_graphs, write_int8_graphs
from hf_relex.export.smoothing import smoothed_copy
from hf_relex.inference.loading import load_pipeline
from hf_relex.inference.spo_evaluation import predict_triples, score_extraction
from hf_relex.models.errors import InputError
from hf_relex.models.hardware import safe_weight_bits
from hf_relex.models.onnx_files import EXPORT_FOLDER, MANIFEST_NAME, weights_digest, write_manifest
from hf_relex.models.onnx_runner import OnnxRunner
from hf_relex.models.records import Record

logger = logging.getLogger(__name__)

MAX_LOSS = 0.005  # of F1


def export_tagger(folder: Path, records: Sequence[Record]) -> dict[str, Any]:
    """Write the export into the model's folder, and give its manifest. An earlier one stays until this passes."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. For a Hub model, first run `hf download NAME --local-dir DIR`")
    pipeline = load_pipeline(str(folder), "triple-extraction", dtype="float32", device="cpu")

    def f1() -> float:
        return score_extraction(predict_triples(pipeline, records), records)["f1"]

    if not (float_f1 := f1()):
        raise InputError("the model finds none of the validation file's triples, so an export cannot be checked on it")
    texts, weight_bits = [record["text"] for record in records], safe_weight_bits()
    with TemporaryDirectory(dir=folder, prefix=".exporting-") as scratch:
        for precision, graphs in _candidates(pipeline, texts, weight_bits, Path(scratch)):
            pipeline.onnx = OnnxRunner(graphs, weight_bits)
            score = f1()
            logger.info("%s: F1 %.2f, against the model's %.2f.", precision, 100 * score, 100 * float_f1)
            if score >= float_f1 - MAX_LOSS:
                manifest = {
                    "precision": precision,
                    "weight_bits": weight_bits,
                    "f1": score,
                    "float_f1": float_f1,
                    "validation_texts": len(records),
                    "weights": weights_digest(pipeline.model),
                    "files": sorted(file.name for file in graphs.iterdir()),
                }
                _move_in(graphs, folder / EXPORT_FOLDER, manifest)
                return manifest
    raise InputError(f"every export loses over {100 * MAX_LOSS} F1, so none was kept")


def _candidates(pipeline: Any, texts: Sequence[str], weight_bits: int, scratch: Path) -> Iterator[tuple[str, Path]]:
    """The fastest first."""
    write_float_graphs(smoothed_copy(pipeline, texts, weight_bits), scratch / "smoothed")
    for precision, spare_narrowing in (("int8", False), ("partly int8", True)):
        write_int8_graphs(scratch / "smoothed", scratch / precision, weight_bits, spare_narrowing)
        yield precision, scratch / precision
    write_float_graphs(pipeline.model, scratch / "float32")
    yield "float32", scratch / "float32"


def _move_in(graphs: Path, folder: Path, manifest: dict[str, Any]) -> None:
    """The manifest goes first and comes last, so that graphs of two exports are never taken for one."""
    write_manifest(graphs, manifest)
    folder.mkdir(exist_ok=True)
    (folder / MANIFEST_NAME).unlink(missing_ok=True)
    for name in (*manifest["files"], MANIFEST_NAME):
        (graphs / name).replace(folder / name)
