"""Ways to choose a threshold, and what scores mean, for a model of `questions.py`, on texts that it has not seen."""

import argparse
import random
from statistics import fmean

import numpy as np
from experiments import corpus_part

from hf_relex.inference.loading import load_pipeline
from hf_relex.inference.spo_evaluation import LEAST_THRESHOLD, above_thresholds, predict_triples, score_extraction
from hf_relex.metrics.triples import scored_predictions
from hf_relex.training.calibration import calibrate

SAMPLES = 10


def peak(predictions, references):
    """The threshold at which F1 is highest."""
    scores, is_correct, gold_count = scored_predictions(predictions, references)
    if not any(is_correct):
        return 0.5
    order = np.argsort(scores)[::-1]
    return scores[order[np.argmax(np.array(is_correct)[order].cumsum() / (np.arange(len(order)) + 1 + gold_count))]]


def fixed(predictions, references):
    return lambda predicate: 0.5


def one_peak(predictions, references):
    threshold = peak(predictions, references)
    return lambda predicate: threshold


def peak_by_predicate(predictions, references, least_triples=1):
    def only(texts, predicate):
        return [[triple for triple in triples if triple["predicate"] == predicate] for triples in texts]

    labelled = [triple["predicate"] for triples in references for triple in triples]
    own = [predicate for predicate in set(labelled) if labelled.count(predicate) >= least_triples]
    peaks = {predicate: peak(only(predictions, predicate), only(references, predicate)) for predicate in own}
    shared = default(predictions, references)
    return lambda predicate: peaks.get(predicate) or shared(predicate)


def peak_by_frequent_predicate(predictions, references):
    return peak_by_predicate(predictions, references, least_triples=20)


def default(predictions, references):
    fit = calibrate(predictions, references)
    threshold = float(fit.scaling.inverse()(fit.threshold))
    return lambda predicate: threshold


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--texts", type=int, required=True, help="how many it was trained on")
    args = parser.parse_args()
    splits, extract = corpus_part(args.corpus, args.texts), load_pipeline(args.model)
    config, spare = extract.model.config, splits["spare"]
    scaled = predict_triples(extract, spare, LEAST_THRESHOLD)
    for precision in (0.8, 0.9, 0.95):
        kept = above_thresholds(scaled, lambda _, precision=precision: config.threshold_at(precision))
        scores = score_extraction(kept, spare)
        print(f"precision={precision}: precision {100 * scores['precision']:.1f}, recall {100 * scores['recall']:.1f}")
    error = score_extraction(above_thresholds(scaled, config.threshold_for), spare)["calibration_error"]

    config.score_slope, config.score_shift = 1.0, 0.0
    unscaled, found = (predict_triples(extract, splits[split], LEAST_THRESHOLD) for split in ("spare", "validation"))
    pairs = [(triples, record["triples"]) for triples, record in zip(found, splits["validation"], strict=True)]
    before = score_extraction(above_thresholds(unscaled, default(*zip(*pairs, strict=True))), spare)
    print(f"Calibration error: {100 * before['calibration_error']:.1f} unscaled, {100 * error:.1f} scaled")
    for choose in (fixed, one_peak, peak_by_predicate, peak_by_frequent_predicate, default):

        def f1(sample, choose=choose):
            return 100 * score_extraction(above_thresholds(unscaled, choose(*zip(*sample, strict=True))), spare)["f1"]

        small = [f1(random.Random(seed).sample(pairs, 30)) for seed in range(SAMPLES)]
        print(f"{choose.__name__}: {f1(pairs):.1f}; on 30 texts, mean {fmean(small):.1f}, worst {min(small):.1f}")


if __name__ == "__main__":
    main()
