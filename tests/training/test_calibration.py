import random

from hf_relex.training.calibration import best_threshold


def scored(scores_and_truths):
    triples = [{"subject": "s", "predicate": "p", "object": "o", "score": score} for score, _ in scores_and_truths]
    return [[t] for t in triples], [
        [t] if true else [] for t, (_, true) in zip(triples, scores_and_truths, strict=True)
    ]


def test_the_threshold_separates_true_from_false():
    assert 0.1 < best_threshold(*scored([(0.1, False), (0.25, True)] * 50)) <= 0.25
    assert 0.8 < best_threshold(*scored([(0.8, False), (0.95, True)] * 50)) <= 0.95


def test_without_evidence_it_is_one_half():
    assert best_threshold(*scored([(0.999, True)] * 9)) == 0.5
    assert best_threshold(*scored([(0.3, False)])) == 0.5


def test_for_calibrated_scores_it_is_near_half_the_best_f1():
    # With scores uniform on [0, 1] and true with that probability, F1 peaks at (3 - √5) / 2.
    random_ = random.Random(0)
    scores = [random_.random() for _ in range(20_000)]
    assert abs(best_threshold(*scored([(s, random_.random() < s) for s in scores])) - 0.382) < 0.05
