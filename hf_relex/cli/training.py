"""What the training commands share. Flags override a recipe, which overrides defaults."""

import gc
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml
from rich.console import Console
from transformers import HfArgumentParser

from hf_relex.models.errors import InputError
from hf_relex.reports.tables import summary_section, terminal_table
from hf_relex.training.arguments import RelexTrainingArguments


def run_training(args: RelexTrainingArguments, task: str) -> None:
    _train(args, task)
    # The model's DDP wrapper must go before the process group. Were it the group's last owner, it would wait for gloo's
    # threads while it holds the GIL, which one of them may need, and the process would never end.
    gc.collect()
    if args.distributed_state is not None:
        args.distributed_state.destroy_process_group()


def _train(args: RelexTrainingArguments, task: str) -> None:
    from hf_relex.training.trainer import RelexTrainer  # takes seconds, which --help need not wait for

    trainer = RelexTrainer(args, task=task)
    try:
        trainer.train()
    finally:  # the scores are worth having even if the push fails
        if trainer.is_world_process_zero() and trainer.results and trainer.folder.is_finished():
            Console().print(terminal_table(summary_section(trainer.results)))
            print(f"The model is in {trainer.args.output_dir}")
    if trainer.is_world_process_zero() and args.push_to_hub:
        print(f"It is on the Hub as {trainer.hub_model_id}")


def parse_arguments(argv: Sequence[str], command: str, output_dir: str) -> RelexTrainingArguments:
    parser = HfArgumentParser(RelexTrainingArguments, prog=f"hf-relex {command}", allow_abbrev=False)  # type: ignore[arg-type]
    parser.usage = "%(prog)s [RECIPE.yaml] [options]"
    parser.add_argument("recipe", nargs="?", help="A YAML file of any of the options.")
    parser.set_defaults(output_dir=output_dir)
    flags = parser.parse_args(argv)
    if flags.recipe:
        recipe = read_recipe(Path(flags.recipe))
        if flags.train_file or flags.dataset_name:  # either flag replaces the recipe's data
            recipe |= {"train_file": None, "dataset_name": None}
        if "config_overrides" in recipe and flags.config_overrides:
            recipe["config_overrides"] |= yaml.safe_load(flags.config_overrides)
        parser.set_defaults(**recipe)
        flags = parser.parse_args(argv)
        flags.config_overrides = recipe.get("config_overrides", flags.config_overrides)
    try:
        return RelexTrainingArguments(**{key: value for key, value in vars(flags).items() if key != "recipe"})
    except ValueError as error:
        raise InputError(str(error)) from error


def read_recipe(path: Path) -> dict[str, Any]:
    if path.suffix not in (".yaml", ".yml", ".json"):
        raise InputError(f"{path} is not a YAML recipe. To train on a file, put --train_file before it")
    try:
        recipe = yaml.safe_load(path.read_text("utf-8"))
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(recipe, dict):
        raise InputError(f"{path}: a recipe has lines such as `num_train_epochs: 4`")
    if unknown := recipe.keys() - {field.name for field in fields(RelexTrainingArguments)}:
        raise InputError(f"{path}: there is no option {', '.join(sorted(map(str, unknown)))}")
    return recipe
