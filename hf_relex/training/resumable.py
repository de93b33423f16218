"""The half of the trainer that checkpoints, resumes and keeps the best weights. It knows nothing of relations."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_model
from transformers import Trainer, TrainerState, TrainingArguments
from transformers.trainer import OPTIMIZER_NAME, SCHEDULER_NAME, TRAINER_STATE_NAME
from transformers.trainer_callback import ExportableState
from transformers.trainer_utils import TrainOutput

from hf_relex.inference.processes import on_every_process, on_first_process, take_first_weights
from hf_relex.models.errors import InputError
from hf_relex.training.run_folder import RunFolder

logger = logging.getLogger(__name__)

_UNSUPPORTED = {
    "fsdp": "each process needs the whole model",
    "deepspeed": "each process needs the whole model",
    "auto_find_batch_size": "the batches are planned before training",
    "save_on_each_node": "only the first process writes",
    "save_only_model": "a run could not be resumed",
    "ignore_data_skip": "a resumed run would repeat examples",
    "enable_jit_checkpoint": "a terminated run would count as finished",
}


def check_resumable(args: TrainingArguments) -> None:
    for name, reason in _UNSUPPORTED.items():
        if getattr(args, name, None):
            raise InputError(f"--{name} cannot be used, since {reason}: leave it out")


class ResumableTrainer(Trainer):
    """A `Trainer` whose run, killed at any moment and started again, ends with the weights it would have had.

    A subclass gives `decisive_settings` and `finish_run`, and a `Schedule` that saves after every validation.
    """

    model: Any

    def __init__(self, folder: RunFolder, args: TrainingArguments, **kwargs: Any) -> None:
        self.folder = folder
        self._checkpoints_kept, args.save_total_limit = args.save_total_limit or 1, None
        args.load_best_model_at_end = args.greater_is_better = args.restore_callback_states_from_checkpoint = True
        super().__init__(args=args, **kwargs)

    def decisive_settings(self) -> dict[str, Any]:
        """All that must be the same for a run to be resumed."""
        raise NotImplementedError

    def finish_run(self) -> None:
        """Called on every process, with the best weights loaded. Must end with `folder.finish` on the first."""
        raise NotImplementedError

    def train(self, resume_from_checkpoint: str | Path | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        """Train, or resume the unfinished run in `output_dir`; then finish the run with its best weights."""
        asked = self.args.resume_from_checkpoint if resume_from_checkpoint is None else resume_from_checkpoint
        try:
            checkpoint = self._begin(asked)
            if checkpoint and (state := _final_state(checkpoint)):
                self.state = state
                output = TrainOutput(state.global_step, float("nan"), {})
            else:
                output = super().train(str(checkpoint) if checkpoint else None, *args, **kwargs)
            on_first_process(self.args, self._read_best_weights)
            take_first_weights(self.model)
            self.finish_run()
        except KeyboardInterrupt:
            if self.is_world_process_zero() and not self.folder.is_finished():
                start = self.folder.last_checkpoint() or "the first step, as there is no checkpoint yet"
                logger.warning("To resume, repeat the command: it goes on from %s.", start)
            raise
        finally:
            self.folder.release()
        return output

    def _begin(self, asked: str | Path | bool | None) -> Path | None:
        resume = {"none": True, "true": True, "false": False}.get(str(asked).lower(), Path(str(asked)))
        settings = self.decisive_settings()
        # A checkpoint holds the state of these callbacks, and replaces their arguments with its own.
        if stateful := [
            callback for callback in self.callback_handler.callbacks if isinstance(callback, ExportableState)
        ]:
            settings["callbacks"] = {type(callback).__name__: callback.state().get("args") for callback in stateful}

        def begin() -> Path | None:
            if self.state.global_step and not (resume and self.folder.last_checkpoint()):
                raise InputError("this trainer's model has been trained on, and has no checkpoint: make a new trainer")
            return self.folder.begin(settings, resume)

        if (checkpoint := on_first_process(self.args, begin)) is None:
            return None
        own = "rng_state.pth" if self.args.world_size == 1 else f"rng_state_{self.args.process_index}.pth"
        needed = (checkpoint / TRAINER_STATE_NAME, checkpoint / own)
        if not all(on_every_process(self.args, lambda: all(map(Path.exists, needed)))):
            raise InputError(
                f"not every process can read all of {checkpoint}: to resume, --output_dir must be on a disk that the "
                "machines share. To start again, add --resume_from_checkpoint false"
            )
        logger.warning("Resuming from %s.", checkpoint)
        return checkpoint

    def _read_best_weights(self) -> None:
        if step := self.state.best_global_step:
            logger.info("The best weights are those of step %s of %s.", step, self.state.global_step)
            load_model(self.model, self.folder.checkpoint(step) / "model.safetensors")

    def _load_best_model(self) -> None:
        """`train` does it, since `Trainer` would under some save strategies only, and from every process's disk."""

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        """Of equal scores the later wins: a small validation set is soon solved, and the model still improves."""
        score = metrics["eval_" + str(self.args.metric_for_best_model).removeprefix("eval_")]
        is_best = self.state.best_metric is None or score >= self.state.best_metric
        if is_best:
            self.state.best_metric, self.state.best_global_step = score, self.state.global_step
        self.control.should_save = True
        return True if self.args.save_strategy == "best" else is_best

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        step = self.state.global_step
        if self.folder.checkpoint(step) == on_first_process(self.args, self.folder.last_checkpoint):
            return  # a callback stopped the run just after a save, which a second one would put at risk
        on_first_process(self.args, lambda: self._save(str(self.folder.checkpoint(step))))
        on_every_process(self.args, partial(super()._save_checkpoint, model, trial))
        on_first_process(self.args, lambda: self.folder.complete_checkpoint(step, self._checkpoints_kept))

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """A checkpoint's model is saved beforehand: a failure here would leave the other processes at a barrier."""
        if not _internal_call:
            super().save_model(output_dir)

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        """The model alone, under the names that it has in memory: `Trainer` would add its arguments as a pickle."""
        folder = output_dir or self.args.output_dir
        self.model.save_pretrained(folder, self.args.should_save, state_dict=state_dict, save_original_format=False)

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        """transformers 5.17 maps the files to a CPU process's device, `cpu:0`, which `torch.load` does not know."""
        parts: dict[str, Any] = {OPTIMIZER_NAME: self.optimizer, SCHEDULER_NAME: self.lr_scheduler}
        for name, part in parts.items() if checkpoint else ():
            part.load_state_dict(torch.load(Path(str(checkpoint), name), map_location="cpu", weights_only=True))


def _final_state(checkpoint: Path) -> TrainerState | None:
    """The state, if training stopped here. `Trainer` would go on from an early stop, or from the last step."""
    state = TrainerState.load_from_json(str(checkpoint / TRAINER_STATE_NAME))
    callbacks: Any = state.stateful_callbacks
    return state if callbacks["TrainerControl"]["args"]["should_training_stop"] else None
