"""`hf-relex COMMAND`. Each command is a module with `run(argv)`, imported only when it is asked for."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from transformers.utils import logging as transformers_logging

from hf_relex.models.errors import InputError

COMMANDS = {
    "inspect": "show what is in labelled data, and what is wrong with it",
    "train-spo": "train the SPO tagger",
    "train-acnn": "train ACNN, the classifier of given entity pairs",
    "extract": "extract triples from texts",
    "classify": "classify the relation between given entities",
    "evaluate": "score a model on labelled data",
    "export": "export a tagger to ONNX, for speed on a CPU",
    "distill": "have a tagger label texts, and teach a smaller one",
    "graph": "merge extracted triples into a knowledge graph",
    "serve": "try a model on a web page, or over HTTP",
}

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser("hf-relex", description="Relation extraction.", allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, description in COMMANDS.items():
        commands.add_parser(name, help=description)
    command = parser.parse_args(argv[:1]).command

    # Standard output is for results alone, and of many processes only the first reports.
    logger, handler = logging.getLogger("hf_relex"), logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    transformers_logging.disable_progress_bar()
    try:
        import_module(f"hf_relex.cli.{command.replace('-', '_')}").run(argv[1:])
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"hf-relex {command}: {error}")
    except KeyboardInterrupt:
        logger.warning("Interrupted.")
        sys.exit(_INTERRUPTED)
    finally:
        logger.removeHandler(handler)
