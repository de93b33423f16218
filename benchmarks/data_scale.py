"""Time and memory of `hf-relex inspect` and of training up to its first step, as the data grows.

    python benchmarks/data_scale.py --data_dir corpora --texts 17300 173000

The data is DuIE's training split, repeated with altered texts. Each command runs in a process of its own, on one
thread. Its CPU time is measured, imports included, so other work on the machine changes the figures little.
"""

import argparse
import json
import os
import subprocess
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measured import run_python

from hf_relex.corpora.catalog import CORPORA, corpus_files

ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
FIRST_STEP = """
import os, sys
from transformers import TrainerCallback
from hf_relex import RelexTrainer, RelexTrainingArguments

class Stop(TrainerCallback):
    def on_step_end(self, *args, **kwargs):
        os._exit(0)

file, encoder, folder = sys.argv[1:]
args = RelexTrainingArguments(train_file=file, model_name_or_path=encoder, output_dir=folder, use_cpu=True)
RelexTrainer(args, callbacks=[Stop()]).train()
"""


def write_repeated(source: Path, count: int, path: Path) -> None:
    rows = [json.loads(line) for line in source.read_text("utf-8").splitlines() if line.strip()]
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(islice(cycle(rows), count)):
            print(json.dumps(row | {"text": f"{row['text']}（{number}）"}, ensure_ascii=False), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data_dir", help="The folder of DuIE's files. Default: $HF_RELEX_CORPORA/duie.")
    parser.add_argument("--texts", type=int, nargs="+", default=[100, 17_300, 173_000])
    parser.add_argument("--model_name_or_path", default="google-bert/bert-base-chinese")
    parser.add_argument("--commands", nargs="+", choices=["inspect", "train"], default=["inspect", "train"])
    args = parser.parse_args()

    source, encoder = corpus_files(CORPORA["duie"], args.data_dir)["train"], args.model_name_or_path
    print("| Command | Texts | CPU seconds | Peak memory, MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for count in args.texts:
            write_repeated(source, count, file := Path(folder, "data.jsonl"))
            commands = {
                "inspect": ["-m", "hf_relex", "inspect", str(file), "--model_name_or_path", encoder],
                "train": ["-c", FIRST_STEP, str(file), encoder, f"{folder}/run-{count}"],
            }
            for name in args.commands:
                _, seconds, megabytes = run_python(
                    *commands[name], env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL
                )
                print(f"| {name} | {count:,} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
