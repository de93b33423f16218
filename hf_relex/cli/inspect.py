"""Show what is in labelled data, what is wrong with it, and what training would make of it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console, Group

from hf_relex.cli.options import command_parser, read_options
from hf_relex.corpora.catalog import CORPORA
from hf_relex.corpora.loading import load_given_splits
from hf_relex.inference.output import Output
from hf_relex.reports.inspection import inspect_splits
from hf_relex.reports.inspection_page import inspection_page
from hf_relex.reports.inspection_tables import inspection_tables
from hf_relex.reports.pages import check_page_path

logger = logging.getLogger(__name__)


def run(argv: Sequence[str]) -> None:
    parser = command_parser("inspect", __doc__)
    parser.add_argument("data", help="A labelled file or folder, a known corpus's name, or a Hub dataset's.")
    parser.add_argument("--validation_file", help="In place of the data's own validation split.")
    parser.add_argument("--test_file", help="In place of the data's own test split.")
    parser.add_argument("--data_dir", help="The folder of a known corpus's files.")
    parser.add_argument(
        "--model_name_or_path",
        help="The encoder to check against; no weights are loaded. Default: training's choice, if it is downloaded.",
    )
    parser.add_argument("--json", action="store_true", help="Print JSON, with every case, in place of the tables.")
    parser.add_argument("--html_report", help="Also write one self-contained page with charts to this file.")
    args = parser.parse_args(argv)

    if args.html_report:
        check_page_path(args.html_report)
    splits, repairs = load_given_splits(
        args.data, args.validation_file, args.test_file, read_options(args), args.data_dir, args.cache_dir
    )
    corpus = CORPORA.get(args.data)
    published_test = corpus is not None and args.test_file is None
    inspection = inspect_splits(splits, repairs, corpus, published_test, args.model_name_or_path, args.cache_dir)

    if args.html_report:
        with Output(args.html_report, args.data, overwrite=True).open() as file:
            file.write(inspection_page(inspection, Path(args.data).absolute().name))
        logger.info("The page is in %s", args.html_report)
    with Output(None, args.data, overwrite=False).open() as file:
        if args.json:
            print(json.dumps(asdict(inspection), indent=2, ensure_ascii=False), file=file)
        else:
            Console(file=file).print(Group(*inspection_tables(inspection)))
