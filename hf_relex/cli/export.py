"""Export a trained tagger to ONNX, in int8 if that keeps its score, into the folder onnx/ of the model."""

from collections.abc import Sequence
from pathlib import Path

from hf_relex.cli.options import command_parser, needs_extra, read_options
from hf_relex.corpora.loading import load_one_split


def run(argv: Sequence[str]) -> None:
    parser = command_parser("export", __doc__)
    parser.add_argument("--model", required=True, type=Path, help="A trained tagger's folder.")
    parser.add_argument("--validation_file", required=True, help="Labelled texts, or a known corpus's name.")
    parser.add_argument("--data_dir", help="The folder of a known corpus's files.")
    args = parser.parse_args(argv)

    with needs_extra("onnx"):
        from hf_relex.export.checked_export import export_tagger
    records = load_one_split(args.validation_file, "validation", read_options(args), args.data_dir, args.cache_dir)
    export = export_tagger(args.model, records)
    print(
        f"Exported in {export['precision']}: F1 {100 * export['f1']:.2f}, against {100 * export['float_f1']:.2f} "
        'in float32. Use it with --backend onnx, or backend="onnx".'
    )
    if export["precision"] == "float32":
        print("Int8 lost too much F1. In float32 the export may be slower than the default backend: time both.")
