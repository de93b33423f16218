"""`hf-relex train-acnn`."""

from collections.abc import Sequence

from hf_relex.cli.training import run_training


def run(argv: Sequence[str]) -> None:
    run_training(argv, "relation-classification", "acnn")
