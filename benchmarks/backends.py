"""Texts a second and F1 of an exported tagger under each backend, in one run, tokenising and decoding included."""

import argparse
import time

import torch
from transformers import pipeline

from hf_relex.corpora.loading import load_one_split
from hf_relex.inference.spo_evaluation import score_extraction


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model", help="a tagger's folder, after `hf-relex export`")
    parser.add_argument("data", help="a labelled file, or a known corpus, whose validation split is used")
    parser.add_argument("--data_dir")
    args = parser.parse_args()
    records = load_one_split(args.data, "validation", data_dir=args.data_dir)
    for backend in ("torch", "onnx"):
        extract = pipeline("triple-extraction", model=args.model, backend=backend, device="cpu")
        extract(records[:16])
        start = time.perf_counter()
        predictions = extract(records)
        rate, f1 = len(records) / (time.perf_counter() - start), score_extraction(predictions, records)["f1"]
        threads = torch.get_num_threads()
        print(f"{extract.describe_backend()}, {threads} threads: {rate:.1f} a second, F1 {100 * f1:.1f}")


if __name__ == "__main__":
    main()
