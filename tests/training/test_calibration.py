import json

import numpy as np
import pytest
from transformers import pipeline

from hf_relex import SpoTaggerConfig
from hf_relex.cli.main import main
from hf_relex.metrics.triples import calibration_error
from hf_relex.models.errors import InputError
from hf_relex.training.calibration import calibrate


def scored(scores_and_truths):
    triples = [{"subject": "s", "predicate": "p", "object": "o", "score": score} for score, _ in scores_and_truths]
    return [[t] for t in triples], [
        [t] if true else [] for t, (_, true) in zip(triples, scores_and_truths, strict=True)
    ]


@pytest.fixture(scope="module")
def overconfident():
    """Chances are uniform on [0, 1], and a score's logit is twice its chance's, plus 1."""
    random = np.random.default_rng(0)
    chances = random.random(20_000)
    scores = 1 / (1 + np.exp(-1) * (1 / chances - 1) ** 2)
    return calibrate(*scored(list(zip(scores, random.random(len(chances)) < chances, strict=True))))


def test_scaling_recovers_the_chances(overconfident):
    assert (overconfident.scaling.slope, overconfident.scaling.shift) == pytest.approx((0.5, -0.5), abs=0.03)
    assert overconfident.scaling.inverse()(overconfident.scaling(0.3)) == pytest.approx(0.3)


def test_the_threshold_is_where_f1_peaks(overconfident):
    assert overconfident.threshold == pytest.approx((3 - 5**0.5) / 2, abs=0.02)


@pytest.mark.parametrize("precision", [0.6, 0.83, 0.95])
def test_a_precision_gives_its_threshold(overconfident, precision):
    config = SpoTaggerConfig(precisions=overconfident.precisions)
    assert config.threshold_at(precision) == pytest.approx(2 * precision - 1, abs=0.02)


def test_a_low_precision_does_not_let_in_what_validation_never_scored(overconfident):
    assert SpoTaggerConfig(precisions=overconfident.precisions).threshold_at(0.2) > 0.05


def test_the_threshold_separates_true_from_false():
    for false, true in ((0.1, 0.4), (0.8, 0.95)):
        fit = calibrate(*scored([(false, False), (true, True)] * 50))
        assert fit.scaling(false) < fit.threshold < fit.scaling(true)


def test_without_evidence_it_is_near_one_half():
    assert calibrate(*scored([(0.999, True)] * 9)).threshold == pytest.approx(0.5, abs=0.01)
    assert calibrate(*scored([(0.3, False)])).threshold == 0.5


def test_calibration_error_weighs_each_bin_by_its_triples():
    assert calibration_error([0.9, 0.9, 0.9, 0.2], [True, True, False, False]) == pytest.approx((0.7 + 0.2) / 4)


def test_the_saved_model_scores_as_training_reported(make_trainer, toy_records, tmp_path, capsys):
    trainer = make_trainer(toy_records[:60], toy_records[60:], num_train_epochs=4, config_overrides={"head_size": 32})
    trainer.train()
    (tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, toy_records[60:])))

    def evaluate(*flags):
        capsys.readouterr()
        model = ["--model", trainer.args.output_dir, "--dtype", "float32"]
        main(["evaluate", *model, str(tmp_path / "dev.jsonl"), "--json", *flags])
        return json.loads(capsys.readouterr().out)

    scores = evaluate()
    assert 0 < scores["f1"] == trainer.results["validation"]["f1"] < 1
    assert scores["calibration_error"] == pytest.approx(trainer.results["validation"]["calibration_error"], abs=1e-4)
    assert evaluate("--precision", "0.99")["predicted"] < scores["predicted"]


def test_a_precision_needs_a_calibrated_model_and_no_threshold(tagger_dir):
    extract = pipeline("triple-extraction", model=tagger_dir)
    assert extract("Bo Lind was born in Lima.", precision=0.7)
    with pytest.raises(InputError, match="not both"):
        extract("a", precision=0.9, threshold=0.5)
    with pytest.raises(InputError, match="precision must be a number from 0 to 1"):
        extract("a", precision=90)
    extract.model.config.precisions = None
    with pytest.raises(InputError, match="not calibrated"):
        extract("a", precision=0.9)
