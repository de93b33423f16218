"""Score a model on labelled data."""

import json
from collections.abc import Sequence

from rich.console import Console

from hf_relex.cli.options import add_model_options, command_parser, pipeline_from, read_options
from hf_relex.corpora.loading import load_one_split
from hf_relex.inference.acnn_evaluation import predict_labels, score_classification
from hf_relex.inference.spo_evaluation import predict_triples, score_extraction
from hf_relex.models.errors import InputError
from hf_relex.reports.tables import breakdown_tables, summary_table


def run(argv: Sequence[str]) -> None:
    parser = command_parser("evaluate", __doc__)
    add_model_options(parser)
    parser.add_argument("data", help="A labelled file, a known corpus's name, or a Hub dataset's.")
    parser.add_argument("--data_dir", help="The folder of a known corpus's files.")
    parser.add_argument("--split", choices=["train", "validation", "test"], default="test", help="Default: test.")
    parser.add_argument("--threshold", type=float, help="The least score. Default: the model's calibrated one.")
    parser.add_argument("--case_sensitive", action="store_true", help="Letter case and outer spaces must match too.")
    parser.add_argument("--json", action="store_true", help="Print the scores as JSON, in fractions from 0 to 1.")
    args = parser.parse_args(argv)

    records = load_one_split(args.data, args.split, read_options(args), args.data_dir, args.cache_dir)
    pipeline = pipeline_from(args)
    if pipeline.task == "triple-extraction":
        scores = score_extraction(predict_triples(pipeline, records, args.threshold), records, args.case_sensitive)
    elif args.threshold is not None or args.case_sensitive:
        raise InputError(f"--threshold and --case_sensitive are for the tagger, and {args.model} is an ACNN")
    else:
        scores = score_classification(predict_labels(pipeline, records))
    if args.json:
        print(json.dumps(scores, indent=2, ensure_ascii=False))
    else:
        Console().print(*breakdown_tables(scores), summary_table({"all": scores}))
