"""What a run does with what its folder already holds, and with callbacks."""

import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import EarlyStoppingCallback, TrainerCallback
from transformers.integrations import integration_utils

from hf_relex.models.errors import InputError


class AtStep(TrainerCallback):
    def __init__(self, step, action):
        self.step, self.action = step, action

    def on_step_end(self, args, state, control, **_):
        if state.global_step == self.step:
            self.step = None
            self.action(control)


def interrupt(*_):
    raise KeyboardInterrupt


def weights(trainer):
    return Path(trainer.args.output_dir, "model.safetensors").read_bytes()


@pytest.fixture
def make(make_trainer, toy_records, tmp_path):
    """Trainers of three steps an epoch, by default all in one folder."""

    def make(train=toy_records[:24], **settings):
        defaults = {"output_dir": str(tmp_path), "num_train_epochs": 2, "config_overrides": {"head_size": 16}}
        return make_trainer(train, toy_records[24:28], **defaults | settings)

    return make


def interrupted(make, step=5, callbacks=(), **settings):
    trainer = make(callbacks=[*callbacks, AtStep(step, interrupt)], **settings)
    with pytest.raises(KeyboardInterrupt):
        trainer.train()
    return trainer


def scoring(trainer, by_step):
    """Has validation give these scores, whatever the model does."""
    score = trainer.family.score
    trainer.family.score = lambda *args: score(*args) | {"f1": by_step[trainer.state.global_step]}
    return trainer


def test_an_interrupted_trainer_resumes_when_it_is_called_again(make, tmp_path):
    whole = make(output_dir=str(tmp_path / "whole"))
    whole.train()
    trainer = interrupted(make)
    trainer.train()
    assert weights(trainer) == weights(whole)
    assert not list(tmp_path.glob("checkpoint-*"))


def test_a_trainer_interrupted_before_any_checkpoint_does_not_start_from_half_trained_weights(make):
    with pytest.raises(InputError, match="make a new trainer"):
        interrupted(make, step=2).train()


def test_other_data_or_settings_are_refused_unless_asked_to_start_again(make, toy_records):
    interrupted(make)
    with pytest.raises(InputError, match="differs in data"):
        make(toy_records[:23]).train()
    with pytest.raises(InputError, match="differs in learning_rate"):
        make(learning_rate=1e-3).train()
    with pytest.raises(InputError, match="differs in callbacks"):
        make(callbacks=[EarlyStoppingCallback()]).train()
    trainer = make(max_steps=1, overwrite_output_dir=True)
    assert trainer.train().global_step == 1


def test_a_finished_run_stays_until_the_one_asked_to_replace_it_is_whole(make):
    first = make(max_steps=1)
    first.train()
    before = weights(first)
    with pytest.raises(InputError, match="--overwrite_output_dir"):
        make()
    interrupted(make, step=1, overwrite_output_dir=True)
    with pytest.raises(InputError, match="differs in seed"):
        make(seed=1).train()
    assert weights(first) == before
    make(overwrite_output_dir=True).train()
    assert weights(first) != before


def test_a_second_run_may_not_write_to_the_folder_of_one_that_is_going(make):
    second, refusals = make(overwrite_output_dir=True), []

    def start_second(_):
        with pytest.raises(InputError) as refusal:
            second.train()
        refusals.append(refusal)

    make(max_steps=2, callbacks=[AtStep(1, start_second)]).train()
    assert refusals[0].match("another run is writing")


def test_a_named_checkpoint_must_be_a_whole_one_of_this_run(make, tmp_path):
    settings = {"save_steps": 1, "save_total_limit": 3}
    whole = make(output_dir=str(tmp_path / "whole"), **settings)
    whole.train()
    interrupted(make, **settings)
    with pytest.raises(InputError, match="not a whole checkpoint"):
        make(**settings).train(tmp_path / "whole")
    with pytest.raises(InputError, match="differs in seed"):
        make(seed=1, overwrite_output_dir=True, **settings).train(tmp_path / "checkpoint-2")
    steps = []
    trainer = make(
        callbacks=[AtStep(3, steps.append)], resume_from_checkpoint=str(tmp_path / "checkpoint-2"), **settings
    )
    trainer.train()
    assert steps
    assert weights(trainer) == weights(whole)


@pytest.mark.parametrize("save_strategy", ["steps", "no", "best"])
def test_the_best_epoch_is_kept_across_a_resume(make, tmp_path, save_strategy):
    scores, best = {3: 0.9, 6: 0.5, 9: 0.7}, {}
    settings = {"num_train_epochs": 3, "save_strategy": save_strategy}
    keep = AtStep(3, lambda _: best.update({name: value.clone() for name, value in first.model.state_dict().items()}))
    first = scoring(make(callbacks=[keep, AtStep(8, interrupt)], **settings), scores)
    with pytest.raises(KeyboardInterrupt):
        first.train()
    scoring(make(**settings), scores).train()
    torch.testing.assert_close(load_file(tmp_path / "model.safetensors"), best, rtol=0, atol=0)
    assert json.loads((tmp_path / "results.json").read_text())["steps"] == {"trained": 9, "best": 3}


def test_early_stopping_keeps_its_count_and_its_decision_across_resumes(make):
    def trainer(*callbacks):
        usual = {"load_best_model_at_end": True, "save_strategy": "epoch"}
        built = make(callbacks=[EarlyStoppingCallback(2), *callbacks], num_train_epochs=5, **usual)
        return scoring(built, {3: 0.9, 6: 0.5, 9: 0.5})

    with pytest.raises(KeyboardInterrupt):
        trainer(AtStep(8, interrupt)).train()
    stopped = trainer()
    stopped.finish_run = interrupt
    with pytest.raises(KeyboardInterrupt):
        stopped.train()
    assert trainer().train().global_step == 9


def test_the_weights_at_which_a_callback_stops_the_run_are_validated(make):
    stop = AtStep(5, lambda control: setattr(control, "should_training_stop", True))
    trainer = scoring(make(callbacks=[stop]), {3: 0.1, 5: 0.2})
    trainer.train()
    assert trainer.state.best_global_step == 5


def test_report_to_gets_the_loss_and_the_scores_but_no_token(make, monkeypatch):
    logged = {}

    class Tracker(TrainerCallback):
        def on_log(self, args, state, control, logs, **_):
            logged.update(logs, settings=args.to_json_string())

    monkeypatch.setitem(integration_utils.INTEGRATION_TO_CALLBACK, "tensorboard", Tracker)
    make(report_to="tensorboard", max_steps=1, logging_steps=1, hub_token="hf_dummy").train()
    assert {"loss", "eval_f1"} <= logged.keys()
    assert "hf_dummy" not in logged["settings"]


@pytest.mark.parametrize("setting", [{"save_only_model": True}, {"metric_for_best_model": "bleu"}])
def test_a_setting_that_cannot_be_honoured_is_refused(make, setting):
    with pytest.raises(InputError, match=f"--{next(iter(setting))}"):
        make(**setting)
