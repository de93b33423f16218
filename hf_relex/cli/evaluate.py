"""Score a trained model, or any tool's predictions, on labelled data."""

import argparse
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from hf_relex.cli.options import add_model_options, add_threshold_options, command_parser, pipeline_from, read_options
from hf_relex.corpora.loading import load_one_split
from hf_relex.inference.acnn_evaluation import predict_labels, score_classification
from hf_relex.inference.given_predictions import is_answer_file, read_answers, read_predicted_triples
from hf_relex.inference.loading import training_history
from hf_relex.inference.output import Output
from hf_relex.inference.spo_evaluation import LEAST_THRESHOLD, above_thresholds, predict_triples, score_extraction
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record
from hf_relex.reports.evaluation_page import Evaluation, labels_page, triples_page
from hf_relex.reports.pages import check_page_path
from hf_relex.reports.tables import breakdown_sections, summary_section, terminal_table

logger = logging.getLogger(__name__)

Scored = tuple[dict[str, Any], Callable[[Evaluation], str]]  # the scores, and what writes their page


def run(argv: Sequence[str]) -> None:
    parser = command_parser("evaluate", __doc__)
    add_model_options(parser, required=False)
    parser.add_argument("data", help="A labelled file, or a known corpus's name.")
    parser.add_argument("--predictions", type=Path, help="In place of --model: texts with triples, or SemEval answers.")
    parser.add_argument("--data_dir", help="The folder of a known corpus's files.")
    parser.add_argument("--split", choices=["train", "validation", "test"], default="test", help="Of a corpus.")
    add_threshold_options(parser)
    parser.add_argument("--case_sensitive", action="store_true", help="Letter case and outer spaces must match too.")
    parser.add_argument("--json", action="store_true", help="Print JSON, with scores as fractions.")
    parser.add_argument("--html_report", help="Also write one self-contained page of scores and errors to this file.")
    args = parser.parse_args(argv)
    if (args.model is None) == (args.predictions is None):
        parser.error("give either --model or --predictions")
    if args.precision is not None and args.model is None:
        parser.error("--precision needs --model: for --predictions, give --threshold")
    if args.html_report:
        check_page_path(args.html_report)

    records = load_one_split(args.data, args.split, read_options(args), args.data_dir, args.cache_dir)
    pipeline = args.model and pipeline_from(args)
    has_labels = pipeline.task != "triple-extraction" if pipeline else is_answer_file(args.predictions, args.encoding)
    scores, page = (_score_labels if has_labels else _score_triples)(args, records, pipeline)
    name = Path(args.data).name
    if args.html_report:
        with Output(args.html_report, args.data, overwrite=True).open() as file:
            file.write(page(Evaluation(name, records, scores, training_history(args.model) if args.model else ())))
        logger.info("The page is in %s", args.html_report)
    if args.json:
        print(json.dumps(scores, indent=2, ensure_ascii=False))
    else:
        Console().print(*map(terminal_table, [*breakdown_sections(scores), summary_section({name: scores})]))
        if "calibration_error" in scores:
            print(f"Calibration error: {100 * scores['calibration_error']:.2f}")


def _score_triples(args: argparse.Namespace, records: Sequence[Record], pipeline: Any) -> Scored:
    if args.precision is not None:
        args.threshold = pipeline.model.config.threshold_at(args.precision)

    def least(predicate: str) -> float:
        if pipeline and args.threshold is None:
            return pipeline.model.config.threshold_for(predicate)
        return args.threshold or 0.0

    thresholds = sorted(set(map(least, pipeline.model.config.labels if pipeline else [""])))
    if pipeline:
        candidates = predict_triples(pipeline, records, min(LEAST_THRESHOLD, thresholds[0]))
    else:
        candidates = read_predicted_triples(args.predictions, records, args.encoding)
    predictions = above_thresholds(candidates, least)
    mark = f"threshold {thresholds[0]:g}" if len(thresholds) == 1 else "the model's thresholds"
    return (
        score_extraction(predictions, records, args.case_sensitive),
        lambda evaluation: triples_page(evaluation, predictions, candidates, mark, args.case_sensitive),
    )


def _score_labels(args: argparse.Namespace, records: Sequence[Record], pipeline: Any) -> Scored:
    if args.threshold is not None or args.precision is not None or args.case_sensitive:
        raise InputError("--threshold, --precision and --case_sensitive are for triples, not for given pairs' labels")
    answers = predict_labels(pipeline, records) if pipeline else read_answers(args.predictions, records, args.encoding)
    return score_classification(answers), lambda evaluation: labels_page(evaluation, answers, pipeline)
