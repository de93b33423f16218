"""`hf-relex distill`."""

from collections.abc import Sequence

from hf_relex.cli.training import parse_arguments, run_training
from hf_relex.models.errors import InputError


def run(argv: Sequence[str]) -> None:
    args = parse_arguments(argv, "distill", "runs/student")
    if not (args.teacher_model and args.text_file):
        raise InputError("give a trained tagger as --teacher_model, and texts for it to label as --text_file")
    run_training(args, "triple-extraction")
