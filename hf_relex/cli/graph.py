"""Merge extracted or labelled triples into a knowledge graph."""

import argparse
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from hf_relex.cli.options import command_parser, needs_extra, read_options
from hf_relex.graph.options import GraphOptions
from hf_relex.inference.output import Output
from hf_relex.models.errors import InputError

logger = logging.getLogger(__name__)

_FORMATS = {".html": "html", ".graphml": "graphml", ".ttl": "turtle", ".csv": "csv"}


def run(argv: Sequence[str]) -> None:
    args = _parse(argv)
    with needs_extra("graph"):
        from hf_relex.graph import writers
        from hf_relex.graph.store import open_graph
        from hf_relex.reports.graph_page import graph_page

    options = GraphOptions(**{field.name: getattr(args, field.name) for field in fields(GraphOptions)})
    is_neo4j = args.output_format == "neo4j"
    if is_neo4j and Path(args.output).is_file():
        raise InputError(f"{args.output} is a file, and Neo4j's two files need a folder")
    names = [str(Path(args.output, name)) for name in writers.NEO4J_FILES] if is_neo4j else [args.output]
    outputs = [Output(name, args.input, args.overwrite) for name in names]
    with open_graph(args.input, read_options(args), options) as store, ExitStack() as files:
        logger.info("The graph has {:,} entities and {:,} edges.".format(*store.size()))
        opened = [files.enter_context(output.open()) for output in outputs]
        if args.output_format == "html":
            opened[0].write(graph_page(store, Path(args.input).name))
        else:
            getattr(writers, f"write_{args.output_format}")(store, *opened)
    if is_neo4j:
        print(f"With the database stopped and empty, import it with:\n{writers.neo4j_command(Path(args.output))}")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = command_parser("graph", __doc__)
    parser.add_argument("input", help="The output of extract or classify, or any labelled file.")
    parser.add_argument("--output", required=True, help="A file; for neo4j, a folder.")
    parser.add_argument("--output_format", choices=[*_FORMATS.values(), "neo4j"], help="Default: by the output's name.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the output if it exists.")
    merging = parser.add_argument_group("merging")
    merging.add_argument("--aliases", help="A table with the columns alias and name.")
    merging.add_argument("--same_types", nargs="+", help="Namesakes of these types are one entity.")
    merging.add_argument("--per_document_types", nargs="+", help="These types merge only within a document.")
    merging.add_argument("--max_evidence", type=int, default=GraphOptions.max_evidence, help="Triples listed an edge.")
    filters = parser.add_argument_group("filters")
    filters.add_argument("--min_score", type=float, default=GraphOptions.min_score, help="The least score.")
    filters.add_argument("--predicates", nargs="+", help="Only these predicates.")
    filters.add_argument("--around", nargs="+", help="Only the neighbourhood of these entities.")
    filters.add_argument("--hops", type=int, default=GraphOptions.hops, help="How far it reaches. Default: 1.")
    args = parser.parse_args(argv)
    suffixes = [suffix.lower() for suffix in Path(args.output).suffixes[-2:]]
    args.output_format = args.output_format or next(filter(None, map(_FORMATS.get, suffixes)), None)
    if args.output_format is None:
        parser.error(f"give --output_format, or end the output's name with one of {', '.join(_FORMATS)}")
    return args
