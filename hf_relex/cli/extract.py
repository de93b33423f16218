"""Extract triples from texts. Each row keeps its fields and gains `triples`."""

from collections.abc import Sequence

from hf_relex.cli.options import add_model_options, command_parser, pipeline_from, read_options
from hf_relex.corpora.texts import read_texts
from hf_relex.corpora.writers import WRITERS, write_records
from hf_relex.inference.extraction import extract_rows
from hf_relex.inference.output import open_output


def run(argv: Sequence[str]) -> None:
    parser = command_parser("extract", __doc__)
    add_model_options(parser)
    parser.add_argument("input", help="JSON lines, a table, or one text a line; - is standard input.")
    parser.add_argument("--output", help="Default: standard output.")
    parser.add_argument("--output_format", choices=WRITERS, default="jsonl")
    parser.add_argument("--overwrite", action="store_true", help="Replace the output file if it exists.")
    parser.add_argument("--threshold", type=float, help="The least score. Default: the model's calibrated one.")
    parser.add_argument("--all_mentions", action="store_true", help="Every mention pair, not only each triple's best.")
    parser.add_argument("--predicates", nargs="+", help="Only these predicates.")
    parser.add_argument("--subjects", nargs="+", help="Only facts about these.")
    args = parser.parse_args(argv)

    with open_output(args.output, args.input, args.overwrite) as file:
        pipeline = pipeline_from(args, "triple-extraction")
        rows = extract_rows(
            pipeline,
            read_texts(args.input, read_options(args)),
            threshold=args.threshold,
            all_mentions=args.all_mentions or WRITERS[args.output_format].all_mentions,
            predicates=args.predicates,
            subjects=args.subjects,
        )
        write_records(rows, file, args.output_format, pipeline.model.config.labels)
