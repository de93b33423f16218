from collections import Counter

import numpy as np
import pytest

from hf_relex.training.sampling import FILLER, LengthSampler, class_aware_weights


def test_an_example_weighs_by_its_rarest_class():
    classes = [{"common"}] * 30 + [{"common", "rare"}, set()]  # the mean count is 16
    assert class_aware_weights(classes).tolist() == [1] * 30 + [4, 1]


@pytest.mark.parametrize("seed", range(20))
def test_an_epoch_holds_each_example_in_proportion_to_its_weight(seed):
    weights = np.random.default_rng(seed).uniform(1, 9, 50)
    drawn = Counter(LengthSampler(range(50), 8, seed, weights))
    assert drawn.pop(FILLER) == 6
    assert all(abs(drawn[index] - 50 * weight / weights.sum()) < 1 for index, weight in enumerate(weights))


def test_a_rare_predicates_texts_are_drawn_more_often_unless_it_is_turned_off(make_trainer, toy_records):
    common = [record for record in toy_records[4:] if "born" not in record["text"]]

    def draws(**settings):
        trainer = make_trainer([toy_records[1], *common], toy_records[2:3], **settings)
        rare = trainer.model.config.label2id["born in"]
        return sum((batch["labels"][..., 2] == rare).sum() for batch in trainer.get_train_dataloader())

    assert draws() >= 4
    assert draws(class_aware_sampling=False) == 1
