"""Opening a trained model as its pipeline."""

from typing import Any

from transformers import AutoConfig, AutoModel, PreTrainedConfig

from hf_relex.models.configuration_base import RelexConfig
from hf_relex.models.errors import InputError


def load_config(name: str, **hub_options: Any) -> PreTrainedConfig:
    """The config of an encoder, or of a trained model."""
    try:
        return AutoConfig.from_pretrained(name, trust_remote_code=False, **hub_options)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} is not a model's folder, and the Hub did not give it. Check the name; without a network, copy the "
            f"model's config.json, model.safetensors and tokenizer files into a folder, and name that. ({error})"
        ) from error


def load_pipeline(
    name: str,
    task: str | None = None,
    *,
    revision: str | None = None,
    cache_dir: str | None = None,
    dtype: str | None = None,
    **pipeline_options: Any,
) -> Any:
    """The pipeline of a model that hf_relex trained, for `task` if one is given."""
    hub_options = {"revision": revision, "cache_dir": cache_dir}
    config = load_config(name, **hub_options)
    if not isinstance(config, RelexConfig):
        raise InputError(f"{name} is a plain {config.model_type} model: train on it first, with --model_name_or_path")
    if task not in (None, config.task):
        raise InputError(f"{name} is a model for {config.task}, and this command needs one for {task}")
    model = AutoModel.from_pretrained(name, trust_remote_code=False, dtype=dtype or "auto", **hub_options)
    return model.pipeline_class(model, dtype=dtype, **pipeline_options)
