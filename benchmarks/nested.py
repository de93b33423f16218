"""Speed, and recall with and without nested entities, of models that questions.py trained on a sample of a corpus."""

import argparse
import time

import numpy as np
from experiments import corpus_part

from hf_relex.inference.loading import load_pipeline
from hf_relex.metrics.triples import distinct_triples


def nested_names(triples):
    """The entities that are part of another one, or that hold one."""
    names = {name for subject, _, object_ in triples for name in (subject, object_)}
    return {name for inner in names for outer in names - {inner} if inner in outer for name in (inner, outer)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--texts", type=int, required=True, help="the size of the sample")
    args = parser.parse_args()
    records = corpus_part(args.corpus, args.texts)["spare"]
    for model in args.models:
        extract, start = load_pipeline(model), time.process_time()
        predictions = extract(records)
        rate, hits = len(records) / (time.process_time() - start), {"nested": [], "others": []}
        for triples, record in zip(predictions, records, strict=True):
            found, gold = distinct_triples(triples), distinct_triples(record["triples"])
            nested = nested_names(gold)
            for key in gold:
                hits["nested" if nested & {key[0], key[2]} else "others"].append(key in found)
        recalls = ", ".join(f"{name} {100 * np.mean(own):.1f} of {len(own)}" for name, own in hits.items())
        print(f"{model}: {rate:.0f} texts a processor second; recall: {recalls}")


if __name__ == "__main__":
    main()
