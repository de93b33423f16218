"""Texts a second of the tagger and of GPLinker in one run, on the same encoder, texts and threads.

Tokenising and decoding are included. A GPU is used if there is one. Corpora are read from $HF_RELEX_CORPORA.
"""

import argparse
import json
import re
import statistics
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from experiments import Clock, build_trainer, corpus_part, predicates_of
from gplinker import AS_SHIPPED, DEVICE, TUNED, GPLinker, train_epochs

from hf_relex.inference.loading import load_pipeline
from hf_relex.inference.spo_evaluation import score_extraction
from hf_relex.training.cpu_tuning import tune_for_cpu

PEERS = {"GPLinker as shipped": AS_SHIPPED, "GPLinker tuned": TUNED}
BATCH_SIZE = 16  # the default from 2,000 windows
TRAINED_TEXTS = 512  # as many as the sampler sorts together, so that padding is as in a whole epoch
SHIPPED_BATCH_SIZE, SHIPPED_TEXTS = 32, 96


def seconds_of(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def row(name, rate, rates):
    rates[name] = rate
    ratios = ", ".join(f"{rate / rates[peer]:.1f}x {peer.removeprefix('GPLinker ')}" for peer in PEERS if peer in rates)
    return f"  {name}: {rate:.1f} texts a second ({ratios})"


def time_extraction(extractors, records):
    texts, rates, single_rates = [record["text"] for record in records], {}, {}
    print(f"Extraction from {len(texts)} test texts")
    for name, extract in extractors.items():
        extract(texts[:4] if DEVICE.type == "cpu" else texts)  # a GPU loads a kernel when it first meets its shapes
        seconds, predictions = seconds_of(partial(extract, texts))
        f1 = score_extraction(predictions, records)["f1"]
        print(f"{row(name, len(texts) / seconds, rates)}, F1 {100 * f1:.1f}", flush=True)
    short = sorted(texts, key=len)[len(texts) // 10 :][:30]
    print(f"One text of about {len(short[-1])} characters a call")
    for name, extract in extractors.items():
        median = statistics.median(seconds_of(partial(extract, [text]))[0] for text in short)
        print(row(name, 1 / median, single_rates), flush=True)


def time_training(splits, encoder, layers):
    records, rates = splits["train"][:TRAINED_TEXTS], {}
    print("Training")
    for name, setup in PEERS.items():
        model = GPLinker(encoder, predicates_of(splits), layers)
        if setup.is_tuned and DEVICE.type == "cpu":
            tune_for_cpu(model)
        part, batch_size = (records, BATCH_SIZE) if setup.is_tuned else (records[:SHIPPED_TEXTS], SHIPPED_BATCH_SIZE)
        seconds, _ = seconds_of(train_epochs(model, part, setup, 1, 5e-5, batch_size).__next__)
        print(row(name, len(part) / seconds, rates), flush=True)
    with TemporaryDirectory() as folder:
        Path(folder, "schema.json").write_text(json.dumps({predicate: [] for predicate in predicates_of(splits)}))
        settings = {"model_name_or_path": encoder, "encoder_layers": layers, "schema": f"{folder}/schema.json"}
        settings |= {"num_train_epochs": 1, "per_device_train_batch_size": BATCH_SIZE}
        data = {"train": records, "validation": splits["validation"][:1]}
        trainer = build_trainer(Path(folder, "run"), data, **settings)
        trainer.add_callback(clock := Clock(time.perf_counter))
        trainer.train()
    print(row("hf_relex", len(records) / clock.seconds, rates))


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus")
    parser.add_argument("--peer", required=True, help="a .safetensors file of peer_accuracy.py")
    parser.add_argument("--models", nargs="+", required=True, help="taggers' folders; exports in them are timed too")
    parser.add_argument("--texts", type=int, help="extract from only this many")
    parser.add_argument("--parts", nargs="+", choices=["extraction", "training"], default=["extraction", "training"])
    args = parser.parse_args()
    cpu = torch.cpu.get_capabilities()
    flags = ", ".join(flag for flag, present in cpu.items() if present and re.search("bf16|vnni|amx", flag))
    print(f"{cpu['cpu_name']} ({flags}), {torch.get_num_threads()} threads")
    if DEVICE.type == "cuda":
        print(torch.cuda.get_device_name())

    splits, peer = corpus_part(args.corpus, texts=10**9), GPLinker.load(args.peer)
    if "extraction" in args.parts:
        extractors = {name: partial(peer.extract, setup=setup) for name, setup in PEERS.items()}
        for model in args.models:
            for backend in ("torch", "onnx") if Path(model, "onnx").is_dir() else ("torch",):
                extract = load_pipeline(model, backend=backend)
                extractors[f"{Path(model).name}, {extract.describe_backend()}"] = extract
        time_extraction(extractors, splits["test"][: args.texts])
    if "training" in args.parts:
        encoder, _, layers = json.loads(peer.settings)
        time_training(splits, encoder, layers)


if __name__ == "__main__":
    main()
