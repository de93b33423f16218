"""Sentences a second of a trained ACNN's pipeline, against a BERT-base classifier batched by length, in one run.

Both include tokenising. The classifier's output layer is untrained, which costs the same.
"""

import argparse
import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from hf_relex.corpora.loading import load_one_split
from hf_relex.models.hardware import has_native_bfloat16

_PEER = "google-bert/bert-base-uncased"
_BATCH_SIZE = 32


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model", help="a trained ACNN")
    parser.add_argument("--data_dir", help="the folder of SemEval's files")
    args = parser.parse_args()
    records = load_one_split("semeval", "validation", data_dir=args.data_dir)
    tokenizer = AutoTokenizer.from_pretrained(_PEER)
    peer = AutoModelForSequenceClassification.from_pretrained(_PEER, num_labels=19)
    peer.to(torch.bfloat16 if has_native_bfloat16(peer.device) else torch.float32)

    @torch.inference_mode()
    def run_peer(rows):
        ids = sorted(tokenizer([row["text"] for row in rows])["input_ids"], key=len)
        for first in range(0, len(ids), _BATCH_SIZE):
            batch = tokenizer.pad({"input_ids": ids[first : first + _BATCH_SIZE]}, return_tensors="pt")
            peer(**batch).logits.argmax(1).tolist()

    rates = {}
    for name, run in (("BERT-base", run_peer), ("ACNN", pipeline("relation-classification", args.model, device="cpu"))):
        run(records[:64])
        start = time.perf_counter()
        run(records)
        rates[name] = len(records) / (time.perf_counter() - start)
        print(f"{name}: {rates[name]:,.0f} sentences a second, on {torch.get_num_threads()} threads")
    print(f"ratio: {rates['ACNN'] / rates['BERT-base']:.1f}")


if __name__ == "__main__":
    main()
