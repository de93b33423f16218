"""Opening a trained model as its pipeline."""

import json
import logging
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from transformers import AutoConfig, AutoModel, PreTrainedConfig

from hf_relex.models.configuration_base import RelexConfig
from hf_relex.models.errors import InputError

logger = logging.getLogger(__name__)

RESULTS_NAME = "results.json"
UNFINISHED_NAME = "unfinished.json"

_SECONDS_TO_ANSWER = 10
_WHAT_TO_COPY = "copy the model's config.json, model.safetensors and tokenizer files into a folder, and name that"


def reachable_options(name: str, **hub_options: Any) -> dict[str, Any]:
    """The options for loading `name`, kept to the cache if the Hub does not answer: the client retries every file."""
    if Path(name).exists() or "local_files_only" in hub_options:
        return hub_options
    try:
        url = hf_hub_url(name, "config.json", revision=hub_options.get("revision"))
        get_hf_file_metadata(url, token=hub_options.get("token"), timeout=_SECONDS_TO_ANSWER)
    except HfHubHTTPError, HFValidationError:
        pass  # it answered, or was not asked; loading will say what is wrong
    except OfflineModeIsEnabled:
        return hub_options | {"local_files_only": True}
    except Exception as error:  # the HTTP library, and so its errors, differ between versions of the client
        logger.info("The Hub at %s does not answer (%s): looking for %s in the cache.", constants.ENDPOINT, error, name)
        return hub_options | {"local_files_only": True}
    return hub_options | {"local_files_only": False}


def load_config(name: str, **hub_options: Any) -> PreTrainedConfig:
    """The config of an encoder, or of a trained model."""
    if Path(name).exists() and not Path(name, "config.json").is_file():
        if Path(name, UNFINISHED_NAME).exists():
            raise InputError(f"{name} holds an unfinished run: repeat its training command to finish it")
        raise InputError(f"{name} is not a model's folder, as it has no config.json: {_WHAT_TO_COPY}")
    hub_options = reachable_options(name, **hub_options)
    try:
        return AutoConfig.from_pretrained(name, trust_remote_code=False, **hub_options)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        if Path(name).exists():
            raise InputError(f"{Path(name, 'config.json')} cannot be used: {error}") from error
        if hub_options["local_files_only"]:
            raise InputError(
                f"{name} is not a folder or in the cache, and the Hub cannot be reached. On a machine that reaches "
                f"it, run `hf download {name} --local-dir DIR`; then {_WHAT_TO_COPY}. Or set HF_ENDPOINT to a mirror"
            ) from error
        raise InputError(
            f"{name} is not a model's folder, and the Hub did not give it. Check the name, the revision and your "
            f"token; or {_WHAT_TO_COPY}. ({error})"
        ) from error


def load_pipeline(
    name: str,
    task: str | None = None,
    *,
    revision: str | None = None,
    cache_dir: str | None = None,
    token: str | None = None,
    dtype: str | None = None,
    backend: str = "torch",
    **pipeline_options: Any,
) -> Any:
    """The pipeline of a model that hf_relex trained, for `task` if one is given."""
    hub_options = reachable_options(name, revision=revision, cache_dir=cache_dir, token=token)
    config = load_config(name, **hub_options)
    if not isinstance(config, RelexConfig):
        raise InputError(f"{name} is a plain {config.model_type} model: train on it first, with --model_name_or_path")
    if task not in (None, config.task):
        raise InputError(f"{name} is a model for {config.task}, and this command needs one for {task}")
    if config.task == "triple-extraction":
        pipeline_options["backend"] = backend
    elif backend != "torch":
        raise InputError(f"only the tagger has the {backend} backend")
    model = AutoModel.from_pretrained(name, trust_remote_code=False, dtype=dtype or "auto", **hub_options)
    return model.pipeline_class(model, dtype=dtype, **pipeline_options)


def training_history(name: str) -> list[dict[str, Any]]:
    """The trainer's log, which only the folder of a run holds."""
    path = Path(name, RESULTS_NAME)
    return json.loads(path.read_text("utf-8")).get("history", []) if path.is_file() else []
