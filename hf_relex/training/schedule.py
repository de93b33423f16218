"""When the trainer validates and saves."""

from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from hf_relex.training.sampling import LengthSampler


class Schedule(TrainerCallback):
    """Validates within an epoch's last step and saves right after, so that no resumed run skips a validation."""

    def __init__(self, sampler: LengthSampler) -> None:
        self.sampler = sampler
        self.validated_step = 0

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.sampler.epoch = int(state.epoch or 0)

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        ends_epoch = float(state.epoch).is_integer()
        control.should_evaluate |= state.global_step >= state.max_steps or (
            ends_epoch and args.eval_strategy == "epoch"
        )
        control.should_save |= control.should_evaluate or ends_epoch

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.validated_step = state.global_step

    def on_epoch_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        """If a callback stopped the run between validations, its last weights may yet be its best."""
        unvalidated = control.should_training_stop and self.validated_step != state.global_step
        control.should_evaluate = control.should_save = unvalidated
