"""`hf-relex train-acnn`."""

from collections.abc import Sequence

from hf_relex.cli.training import parse_arguments, run_training


def run(argv: Sequence[str]) -> None:
    run_training(parse_arguments(argv, "train-acnn", "runs/acnn"), "relation-classification")
