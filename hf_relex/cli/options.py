"""Options that several commands share."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from hf_relex.corpora.options import ReadOptions
from hf_relex.inference.loading import load_pipeline
from hf_relex.models.errors import InputError

logger = logging.getLogger(__name__)


def command_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    """A parser with the options for reading files."""
    parser = argparse.ArgumentParser(f"hf-relex {command}", description=description, allow_abbrev=False)
    group = parser.add_argument_group("reading files")
    for field in fields(ReadOptions):
        group.add_argument(f"--{field.name}", help=field.metadata["help"])
    parser.add_argument("--cache_dir", help="Where downloads are kept.")
    return parser


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{field.name: getattr(args, field.name) for field in fields(ReadOptions)})


def add_model_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument("--model", required=required, help="A trained model's folder, or its name on the Hub.")
    group.add_argument("--revision", help="A branch, tag or commit on the Hub.")
    group.add_argument("--device", help="Such as cpu or cuda:1. Default: the first accelerator, if there is one.")
    group.add_argument(
        "--dtype", choices=["float32", "bfloat16", "float16"], help="Default: bfloat16 where the hardware has it."
    )
    group.add_argument("--batch_size", type=int, help="Default: batches sized by tokens.")
    group.add_argument("--backend", choices=["torch", "onnx"], default="torch", help="onnx needs `hf-relex export`.")


def add_threshold_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--threshold", type=share, help="The least score. Default: the model's calibrated one.")
    group.add_argument("--precision", type=share, help="In its place, the share of triples that should be right.")


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be from 0 to 1")
    return float(text)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", help="Default: standard output.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the output if it exists.")


def pipeline_from(args: argparse.Namespace, task: str | None = None) -> Any:
    names = ("revision", "cache_dir", "device", "dtype", "batch_size", "backend")
    pipeline = load_pipeline(args.model, task, **{name: getattr(args, name) for name in names})
    logger.info("Backend: %s.", pipeline.describe_backend())
    return pipeline


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around imports that only an optional part of the package brings."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}: in the clone of hf_relex, run pip install ".[{extra}]"') from None
