"""Try a model on a web page, or call it over HTTP."""

import argparse
from collections.abc import Sequence

from hf_relex.cli.options import add_model_options, needs_extra, pipeline_from


def run(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("hf-relex serve", description=__doc__, allow_abbrev=False)
    add_model_options(parser)
    parser.add_argument("--cache_dir", help="Where downloads are kept.")
    parser.add_argument("--host", default="127.0.0.1", help="Default: only this machine. There is no login.")
    parser.add_argument("--port", type=int, default=7860, help="Default: 7860. With 0, any that is free.")
    args = parser.parse_args(argv)

    with needs_extra("serve"):
        from hf_relex.serving.server import serve
    serve(pipeline_from(args), args.host, args.port)
