"""The one trainer of both model families."""

import copy
import json
import logging
import os
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from safetensors.torch import load_file
from transformers import Trainer, TrainerCallback, set_seed
from transformers.trainer_utils import TrainOutput

from hf_relex.corpora.loading import load_one_split
from hf_relex.corpora.sources import Source
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.cpu_tuning import tune_for_cpu
from hf_relex.training.data import load_training_data
from hf_relex.training.families import FAMILIES
from hf_relex.training.run_folder import RunFolder
from hf_relex.training.sampling import LengthSampler
from hf_relex.training.schedule import Schedule

logger = logging.getLogger(__name__)

_LOGGED_SCORES = ("precision", "recall", "f1", "macro_f1", "threshold")


class RelexTrainer(Trainer):
    """Builds the model for a task from its data and trains it. `train()` leaves the best one in `args.output_dir`.

    Args:
        args: The settings. The trainer works on a copy, in which the defaults are filled in.
        train_dataset: Anything that `load_corpus` takes. Default: what `args` names.
        eval_dataset: Validation data. Default: what `args` names, the corpus's own, or a part of the training data.
        test_dataset: Scored once, after training.
        task: `triple-extraction` trains the SPO tagger, and `relation-classification` trains ACNN.
        callbacks: As for `Trainer`, like any further keyword.
    """

    args: RelexTrainingArguments
    model: Any

    def __init__(
        self,
        args: RelexTrainingArguments | None = None,
        train_dataset: Source | None = None,
        eval_dataset: Source | None = None,
        test_dataset: Source | None = None,
        task: str = "triple-extraction",
        callbacks: list[TrainerCallback] | None = None,
        **kwargs: Any,
    ) -> None:
        args = RelexTrainingArguments() if args is None else copy.copy(args)
        _check_setup(args, task)
        self.folder = RunFolder(str(args.output_dir), args.overwrite_output_dir)
        self.folder.check_free()
        self.data = load_training_data(args, train_dataset, eval_dataset, test_dataset)
        set_seed(args.seed)
        self.family = family = FAMILIES[task](args, self.data)
        for name, value in {**family.defaults(), "metric_for_best_model": family.main_metric}.items():
            if getattr(args, name) is None:
                setattr(args, name, value)
        args.greater_is_better, args.load_best_model_at_end = True, False
        self._checkpoints_kept, args.save_total_limit = args.save_total_limit or 1, None
        self.results: dict[str, dict[str, Any]] = {}

        family.model.get_input_embeddings().requires_grad_(not args.freeze_word_embeddings)
        if args.device.type == "cpu":
            tune_for_cpu(family.model)
        global_batch = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        self._sampler = LengthSampler(list(map(len, family.examples)), global_batch, args.seed)
        super().__init__(
            model=family.model,
            args=args,
            data_collator=family.collate,
            train_dataset=[*family.examples, None],  # the last is the sampler's filler
            eval_dataset=self.data.splits["validation"],
            callbacks=[Schedule(self._sampler), *(callbacks or [])],
            **kwargs,
        )

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        """Train, or resume an unfinished run; then calibrate, score and save the best model."""
        settings = self.args.decisive_settings() | {"task": self.model.config.task, "data": self.data.digest()}
        checkpoint = self._starting_point(resume_from_checkpoint, settings)
        self.accelerator.wait_for_everyone()
        if self.args.should_save:
            self.folder.begin(settings, resuming=checkpoint is not None)
        self.accelerator.wait_for_everyone()
        output = super().train(checkpoint, *args, **kwargs)

        if (best_step := self.state.best_global_step) not in (None, self.state.global_step):
            logger.info("The best weights are those of step %s.", best_step)
            best = self.folder.checkpoint(best_step)
            best = best if best.exists() else Path(str(checkpoint)).with_name(best.name)
            self.model.load_state_dict(load_file(best / "model.safetensors"))
        self.results = {"validation": self._score(self.data.splits["validation"], calibrate=True)}
        if self.args.do_predict and "test" in self.data.splits:
            self.results["test"] = self._score(self.data.splits["test"])
        if self.args.should_save:
            self.folder.finish(self._write_run)
        self.accelerator.wait_for_everyone()
        return output

    def evaluate(  # type: ignore[override]
        self, eval_dataset: Source | None = None, ignore_keys: Any = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """Score other data; or by default the validation split, to which the threshold is then fitted."""
        if eval_dataset is None:
            scores = self._score(self.data.splits["validation"], calibrate=True)
        else:
            scores = self._score(
                load_one_split(eval_dataset, "test", self.args, self.args.data_dir, self.args.cache_dir)
            )
        metrics = {f"{metric_key_prefix}_{name}": scores[name] for name in _LOGGED_SCORES if name in scores}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def create_optimizer(self, *args: Any, **kwargs: Any) -> Any:
        if self.optimizer is None:
            optimizer_class, options = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(self.args)
            self.optimizer_cls_and_kwargs = optimizer_class, {"params": self._parameter_groups(), **options}
        return super().create_optimizer(*args, **kwargs)

    def _parameter_groups(self) -> list[dict[str, Any]]:
        groups: dict[tuple[Any, float], list[torch.nn.Parameter]] = {}
        for name, parameter in self.model.named_parameters():
            if parameter.requires_grad:
                rate = self.args.learning_rate if name.startswith("encoder.") else self.args.head_learning_rate
                groups.setdefault((rate, self.args.weight_decay if parameter.ndim > 1 else 0.0), []).append(parameter)
        return [{"params": members, "lr": rate, "weight_decay": decay} for (rate, decay), members in groups.items()]

    def _starting_point(self, asked: str | bool | None, settings: dict[str, Any]) -> str | None:
        asked = self.args.resume_from_checkpoint if asked is None else asked
        if isinstance(asked, str | os.PathLike) and str(asked).lower() not in ("true", "false"):
            if not Path(asked, "trainer_state.json").exists():
                raise InputError(f"{asked} is not a checkpoint. To resume, repeat the command without it")
            return str(asked)
        checkpoint = self.folder.resumable(settings)
        if checkpoint is None or str(asked).lower() == "false":
            return None
        logger.warning("Resuming from %s.", checkpoint)
        return str(checkpoint)

    def _score(self, records: list[Record], calibrate: bool = False) -> dict[str, Any]:
        """Scores through the pipeline. The processes share the predicting, and all get the same scores."""
        dtype = "auto" if self.accelerator.mixed_precision != "no" else torch.float32
        pipeline = self.model.pipeline_class(self.model, device=self.args.device, dtype=dtype)
        count = self.args.world_size
        shares = gather_object([self.family.predict(pipeline, records[self.args.process_index :: count])])
        predictions = [shares[index % count][index // count] for index in range(len(records))]
        if calibrate:
            self.family.calibrate(predictions, records)
        return self.family.score(predictions, records)

    def _write_run(self, path: Path) -> None:
        self.model.save_pretrained(path)
        run = {"scores": self.results, "settings": self.args.decisive_settings(), "history": self.state.log_history}
        (path / "results.json").write_text(json.dumps(run, indent=2, ensure_ascii=False), "utf-8")

    def _get_train_sampler(self, *args: Any, **kwargs: Any) -> LengthSampler:
        return self._sampler

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        """Of equal scores the later wins: a small validation set is soon solved, and the model still improves."""
        score = metrics["eval_" + str(self.args.metric_for_best_model).removeprefix("eval_")]
        is_best = self.state.best_metric is None or score >= self.state.best_metric
        if is_best:
            self.state.best_metric, self.state.best_global_step = score, self.state.global_step
        self.control.should_save = True
        return True if self.args.save_strategy == "best" else is_best

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        super()._save_checkpoint(model, trial)
        self.accelerator.wait_for_everyone()
        if self.args.should_save:
            self.folder.complete_checkpoint(self.state.global_step, self._checkpoints_kept, self.state.best_global_step)

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        """The model alone: `Trainer` would add its arguments as a pickle."""
        if self.args.should_save:
            self.model.save_pretrained(output_dir or self.args.output_dir, state_dict=state_dict)


def _check_setup(args: RelexTrainingArguments, task: str) -> None:
    if not isinstance(args, RelexTrainingArguments):
        raise InputError(f"args must be RelexTrainingArguments, not {type(args).__name__}")
    if task not in FAMILIES:
        raise InputError(f"the task must be {' or '.join(FAMILIES)}, not {task!r}")
    if (launched := int(os.environ.get("WORLD_SIZE", 1))) != args.world_size:
        raise InputError(
            f"{launched} processes were launched, but Accelerate joined {args.world_size}: check its config"
        )
