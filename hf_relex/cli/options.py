"""Options that several commands share."""

import argparse
from dataclasses import fields
from typing import Any

from hf_relex.corpora.options import ReadOptions
from hf_relex.inference.loading import load_pipeline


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


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument("--model", required=True, help="A trained model's folder, or its name on the Hub.")
    group.add_argument("--revision", help="A branch, tag or commit on the Hub.")
    group.add_argument("--device", help="Such as cpu or cuda:1. Default: the first accelerator, if there is one.")
    group.add_argument(
        "--dtype", choices=["float32", "bfloat16", "float16"], help="Default: bfloat16 where the hardware has it."
    )
    group.add_argument("--batch_size", type=int, help="Default: batches sized by tokens.")


def pipeline_from(args: argparse.Namespace, task: str | None = None) -> Any:
    options = {name: getattr(args, name) for name in ("revision", "cache_dir", "device", "dtype", "batch_size")}
    return load_pipeline(args.model, task, **options)
