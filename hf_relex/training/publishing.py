"""Pushing what a run has trained."""

from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo

from hf_relex.models.hub import HubError, HubRepository
from hf_relex.training.arguments import RelexTrainingArguments


def run_repository(args: RelexTrainingArguments) -> HubRepository:
    """The repository that the arguments name: by default, one named as the output folder is."""
    name = args.hub_model_id or Path(str(args.output_dir)).resolve().name
    return HubRepository(name, args.hub_private_repo, args.hub_token, args.hub_revision)


def push_trained(model: Any, repository: HubRepository, saved_in: Path | None, **options: Any) -> CommitInfo | None:
    """Push the model. If that fails, the error says how to push its saved copy without training again."""
    place = {"private": repository.private, "revision": repository.revision, "create_pr": repository.create_pr or None}
    place = {name: value for name, value in place.items() if value is not None}
    try:
        return model.push_to_hub(repository.repo_id, token=repository.token, **place, **options)
    except HubError as error:
        if saved_in is None:
            raise
        arguments = ", ".join([repr(repository.repo_id), *(f"{name}={value!r}" for name, value in place.items())])
        raise HubError(
            f"{error}. The model is whole in {saved_in}. To retry, log in or set HF_TOKEN, and run in Python:\n"
            f"import hf_relex; hf_relex.{type(model).__name__}.from_pretrained({str(saved_in)!r})"
            f".push_to_hub({arguments})"
        ) from error
