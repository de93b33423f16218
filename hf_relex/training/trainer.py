"""The one trainer of both model families."""

import copy
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import CommitInfo
from transformers import TrainerCallback, set_seed
from transformers.trainer_utils import TrainOutput

from hf_relex.corpora.loading import load_one_split
from hf_relex.corpora.sources import Source
from hf_relex.inference.loading import RESULTS_NAME
from hf_relex.inference.processes import check_joined, on_first_process, share_out
from hf_relex.models.errors import InputError
from hf_relex.models.hub import HubRepository
from hf_relex.models.records import Record
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.card import write_card
from hf_relex.training.cpu_tuning import tune_for_cpu
from hf_relex.training.data import load_training_data
from hf_relex.training.families import FAMILIES
from hf_relex.training.publishing import push_trained, run_repository
from hf_relex.training.results import describe_data, describe_settings
from hf_relex.training.resumable import ResumableTrainer, check_resumable
from hf_relex.training.run_folder import RunFolder
from hf_relex.training.sampling import LengthSampler
from hf_relex.training.schedule import Schedule

_BEST_MODEL_SCORES = ("precision", "recall", "f1", "macro_f1")
_UNCHOSEN = (None, "loss")  # `load_best_model_at_end` fills in the loss, which validation does not compute
_LOGGED_SCORES = (*_BEST_MODEL_SCORES, "threshold")


class RelexTrainer(ResumableTrainer):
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
        folder = RunFolder(str(args.output_dir), args.overwrite_output_dir)
        on_first_process(args, folder.check_free)
        if args.push_to_hub:
            args.hub_model_id = on_first_process(args, lambda: run_repository(args).prepare().repo_id)
        self.data = load_training_data(args, train_dataset, eval_dataset, test_dataset)
        self._data_description = describe_data(args, self.data, train_dataset, eval_dataset, test_dataset)
        set_seed(args.seed)
        self.family = family = FAMILIES[task](args, self.data)
        # With DDP's own default, a part that one process's batch leaves unused would stall the others.
        for name, value in {**family.defaults(), "ddp_find_unused_parameters": True}.items():
            if getattr(args, name) is None:
                setattr(args, name, value)
        if args.metric_for_best_model in _UNCHOSEN:
            args.metric_for_best_model = family.main_metric
        self.results: dict[str, dict[str, Any]] = {}
        family.model.card = None  # that of a model to go on from

        family.model.get_input_embeddings().requires_grad_(not args.freeze_word_embeddings)
        if args.device.type == "cpu":
            tune_for_cpu(family.model)
        global_batch = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        self._sampler = LengthSampler(list(map(len, family.examples)), global_batch, args.seed, family.weights)
        super().__init__(
            folder,
            args,
            model=family.model,
            data_collator=family.collate,
            train_dataset=[*family.examples, None],  # the last is the sampler's filler
            eval_dataset=self.data.splits["validation"],
            callbacks=[Schedule(self._sampler), *(callbacks or [])],
            **kwargs,
        )
        vars(self.model.config).pop("use_cache", None)  # `Trainer` adds it, for models that generate

    def train(self, resume_from_checkpoint: str | Path | bool | None = None, *args: Any, **kwargs: Any) -> TrainOutput:
        """Train, or resume an unfinished run; then calibrate, score and save the best model, and push it if asked."""
        output = super().train(resume_from_checkpoint, *args, **kwargs)
        if self.args.push_to_hub:
            self.push_to_hub()
        return output

    def decisive_settings(self) -> dict[str, Any]:
        return self.args.decisive_settings() | {"task": self.model.config.task, "data": self.data.digest()}

    def finish_run(self) -> None:
        self.results = {"validation": self._score(self.data.splits["validation"], calibrate=True)}
        if self.args.do_predict and "test" in self.data.splits:
            self.results["test"] = self._score(self.data.splits["test"])
        on_first_process(self.args, lambda: self.folder.finish(self._write_run))

    def push_to_hub(  # type: ignore[override]
        self, commit_message: str | None = "End of training", *, repo_id: str | None = None, **options: Any
    ) -> CommitInfo | None:
        """Push the model and its card. `repo_id` and `model.push_to_hub`'s options default to the `hub_` arguments."""
        if not self.is_world_process_zero():
            return None
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        given = {name: options.pop(name, None) for name in ("private", "token", "revision", "create_pr")}
        chosen = {name: value for name, value in {"repo_id": repo_id, **given}.items() if value is not None}
        repository: HubRepository = replace(run_repository(self.args), **chosen)
        saved_in = self.folder.path if self.results and self.folder.is_finished() else None
        return push_trained(self.model, repository, saved_in, commit_message=commit_message, **options)

    def init_hf_repo(self, *args: Any, **kwargs: Any) -> None:
        """The repository was made before the data was read."""
        self.hub_model_id: Any = self.args.hub_model_id

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """`train` writes the card, which `Trainer`'s own would replace."""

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

    def _score(self, records: list[Record], calibrate: bool = False) -> dict[str, Any]:
        """Scores through the pipeline. The processes share the predicting, and all get the same scores."""
        dtype = "auto" if self.accelerator.mixed_precision != "no" else torch.float32
        pipeline = self.model.pipeline_class(self.model, device=self.args.device, dtype=dtype)

        def predict(share: Sequence[Record]) -> list[Any]:
            return self.family.predict(pipeline, share)

        predictions = share_out(self.args, self.args.world_size, predict, records)
        if calibrate:
            self.family.calibrate(predictions, records)
        return self.family.score(predictions, records)

    def _write_run(self, path: Path) -> None:
        self.model.save_pretrained(path)
        run = {
            "scores": self.results,
            "data": self._data_description,
            "settings": describe_settings(self.args),
            "steps": {"trained": self.state.global_step, "best": self.state.best_global_step},
            "history": self.state.log_history,
        }
        (path / RESULTS_NAME).write_text(json.dumps(run, indent=2, ensure_ascii=False), "utf-8")
        self.model.card = write_card(path)

    def _get_train_sampler(self, *args: Any, **kwargs: Any) -> LengthSampler:
        return self._sampler

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """Checkpoints stay on the disk."""


def _check_setup(args: RelexTrainingArguments, task: str) -> None:
    if not isinstance(args, RelexTrainingArguments):
        raise InputError(f"args must be RelexTrainingArguments, not {type(args).__name__}")
    if task not in FAMILIES:
        raise InputError(f"the task must be {' or '.join(FAMILIES)}, not {task!r}")
    for other, family in FAMILIES.items():
        if other != task and (given := [name for name in family.own_options if getattr(args, name)]):
            raise InputError(f"--{given[0]} is for {family.name}: leave it out")
    metric = args.metric_for_best_model
    if metric not in _UNCHOSEN and str(metric).removeprefix("eval_") not in _BEST_MODEL_SCORES:
        raise InputError(f"--metric_for_best_model must be one of {', '.join(_BEST_MODEL_SCORES)}, not {metric}")
    check_resumable(args)
    check_joined(args.world_size)
