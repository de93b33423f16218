"""Classify the relation between given entities. Each row keeps its fields and gains `entities` and `triples`."""

from collections.abc import Sequence

from hf_relex.cli.options import add_model_options, add_output_options, command_parser, pipeline_from, read_options
from hf_relex.corpora.notices import Notices, report
from hf_relex.corpora.texts import read_texts
from hf_relex.corpora.writers import WRITERS, write_records
from hf_relex.inference.classification import classify_rows, write_answers
from hf_relex.inference.output import Output

_ANSWER_FILE = "semeval"


def run(argv: Sequence[str]) -> None:
    parser = command_parser("classify", __doc__)
    add_model_options(parser)
    parser.add_argument("input", help="Texts with <e1> and <e2> tags, or rows that give entities; - is standard input.")
    add_output_options(parser)
    parser.add_argument(
        "--output_format",
        choices=[*WRITERS, _ANSWER_FILE],
        default="jsonl",
        help="semeval is the official answer file.",
    )
    parser.add_argument("--top_k", type=int, default=1, help="How many labels a pair lists under predictions.")
    parser.add_argument("--return_attention", action="store_true", help="Give predictions each word's attention.")
    args = parser.parse_args(argv)

    notices = Notices()
    with Output(args.output, args.input, args.overwrite).open() as file:
        pipeline, options = pipeline_from(args, "relation-classification"), read_options(args)
        rows = read_texts(args.input, options, notices)
        results = classify_rows(pipeline, rows, options, top_k=args.top_k, return_attention=args.return_attention)
        if args.output_format == _ANSWER_FILE:
            write_answers(results, file)
        else:
            write_records((row for _, row in results), file, args.output_format, pipeline.model.config.predicates)
    report(notices.summary())
