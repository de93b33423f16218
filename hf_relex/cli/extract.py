"""Extract triples from texts. Each row keeps its fields and gains `triples`. Repeat the command to resume it."""

import sys
from collections.abc import Sequence
from pathlib import Path

from hf_relex.cli.options import (
    add_model_options,
    add_output_options,
    add_threshold_options,
    command_parser,
    pipeline_from,
    read_options,
)
from hf_relex.corpora.notices import counted
from hf_relex.corpora.writers import WRITERS
from hf_relex.inference.bulk_input import BulkInput
from hf_relex.inference.extraction import Extraction
from hf_relex.inference.output import Output
from hf_relex.inference.processes import join_processes


def run(argv: Sequence[str]) -> None:
    parser = command_parser("extract", __doc__)
    add_model_options(parser)
    parser.add_argument("input", help="JSON lines, a table, one text a line, a folder of .txt files, or - for stdin.")
    add_output_options(parser)
    parser.add_argument("--output_format", choices=WRITERS, help="Default: jsonl, or csv for an output named so.")
    add_threshold_options(parser)
    parser.add_argument("--all_mentions", action="store_true", help="Every mention pair, not only each triple's best.")
    parser.add_argument("--predicates", nargs="+", help="Only these predicates.")
    parser.add_argument("--subjects", nargs="+", help="Only facts about these.")
    args = parser.parse_args(argv)

    output_format = args.output_format or ("csv" if ".csv" in Path(args.output or "").suffixes[-2:] else "jsonl")
    options = {name: getattr(args, name) for name in ("threshold", "precision", "predicates", "subjects")}
    options["all_mentions"] = args.all_mentions or WRITERS[output_format].all_mentions
    source, output = BulkInput(args.input, read_options(args)), Output(args.output, args.input, args.overwrite)
    processes = join_processes(on_cpu=args.backend == "onnx" or args.device == "cpu")
    if processes.num_processes > 1:
        args.device = processes.device
    Extraction(pipeline_from(args, "triple-extraction"), options, source, output, output_format, processes).run()
    processes.destroy_process_group()
    if source.bad_records and processes.is_main_process:
        sys.exit(f"hf-relex extract: the output is complete but for {counted(source.bad_records, 'bad record')}, above")
