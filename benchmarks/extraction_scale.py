"""How extraction scales: with the number of texts, with a document's length, and through each interface.

Corpora are read from $HF_RELEX_CORPORA.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import regex
from datasets import load_dataset
from measured import run_measured

from hf_relex.cli.main import main as run_command
from hf_relex.corpora.loading import load_splits
from hf_relex.inference.loading import load_pipeline
from hf_relex.inference.spo_evaluation import score_extraction

TEXTS_PER_DOCUMENT = 50
CPU_CONFIG = Path(__file__).parents[1] / "train_scripts" / "accelerate" / "cpu.yaml"


def write_texts(path, texts):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    return path


def extract_flags(args, source, output):
    return ["extract", "--model", args.model, "--backend", args.backend, str(source), "--overwrite", "--output", output]


def many_texts(args, splits, folder):
    for count in (1, 10_000, 100_000):
        source = write_texts(folder / "texts.jsonl", islice(cycle(r["text"] for r in splits["train"]), count))
        print(f"{count:,} texts: {run_measured(*extract_flags(args, source, folder / 'out.jsonl'))}", flush=True)


def long_document(args, splits, folder):
    punctuated = args.joiner.join(record["text"] for record in splits["train"])
    for kind, text in {"with": punctuated, "without": regex.sub(r"\p{P}", "", punctuated)}.items():
        for chars in (100_000, 1_000_000):
            source = write_texts(folder / "texts.jsonl", ["".join(islice(cycle(text), chars))])
            measured = run_measured(*extract_flags(args, source, folder / "out.jsonl"))
            print(f"{chars:,} characters {kind} punctuation: {measured}", flush=True)


def interfaces(args, splits, folder):
    """Each loads the model, and none pays for the imports."""
    texts = list(islice(cycle(record["text"] for record in splits["train"]), args.texts))
    source = write_texts(folder / "texts.jsonl", texts)
    stream = load_dataset("json", data_files=str(source), split="train", streaming=True)
    ways = {
        "warm-up": lambda: load_pipeline(args.model, backend=args.backend)(texts[:100]),
        "list": lambda: load_pipeline(args.model, backend=args.backend)(texts),
        "streamed dataset": lambda: sum(map(len, load_pipeline(args.model, backend=args.backend)(stream))),
        "command": lambda: run_command(extract_flags(args, source, str(folder / "out.jsonl"))),
    }
    for name, work in ways.items():
        start = time.perf_counter()
        work()
        if name != "warm-up":
            print(f"{name}: {len(texts) / (time.perf_counter() - start):,.0f} texts a second", flush=True)


def two_processes(args, splits, folder):
    source = write_texts(folder / "texts.jsonl", islice(cycle(r["text"] for r in splits["train"]), args.texts))
    launch = ["-m", "accelerate.commands.launch", "--config_file", CPU_CONFIG, "--main_process_port", "0"]
    for name, launcher in {"one": [], "two": launch}.items():
        flags = extract_flags(args, source, folder / name)
        subprocess.run([sys.executable, *launcher, "-m", "hf_relex", *flags], check=True, capture_output=True)
    print("Two processes write the same file as one:", (folder / "one").read_bytes() == (folder / "two").read_bytes())


def joined_texts(args, splits, folder):
    """Both are scored against each document's union of labelled triples."""
    extract, records = load_pipeline(args.model, backend=args.backend), splits[args.split]
    groups = [records[first : first + TEXTS_PER_DOCUMENT] for first in range(0, len(records), TEXTS_PER_DOCUMENT)]
    documents = [
        {"text": args.joiner.join(r["text"] for r in group), "triples": [t for r in group for t in r["triples"]]}
        for group in groups
    ]
    singly = iter(extract(records))
    one_by_one = [[triple for triples in islice(singly, len(group)) for triple in triples] for group in groups]
    for name, predictions in {"one by one": one_by_one, "as documents": extract(documents)}.items():
        scores = score_extraction(predictions, documents)
        print(f"{name}:", ", ".join(f"{key} {100 * scores[key]:.1f}" for key in ("precision", "recall", "f1")))


PARTS = {part.__name__: part for part in (many_texts, long_document, interfaces, two_processes, joined_texts)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--backend", default="torch")
    parser.add_argument("--joiner", default=" ", help="what stands between a document's texts")
    parser.add_argument("--split", default="test", help="for joined_texts")
    parser.add_argument("--texts", type=int, default=10_000, help="for interfaces and two_processes")
    args = parser.parse_args()
    splits = load_splits(args.corpus)
    with TemporaryDirectory() as folder:
        for part in args.parts:
            PARTS[part](args, splits, Path(folder))


if __name__ == "__main__":
    main()
