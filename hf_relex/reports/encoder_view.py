"""As much of an encoder as an inspection needs: its tokenizer and its reach, but no weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import CONFIG_NAME, PreTrainedTokenizerBase

from hf_relex.corpora.findings import Finding
from hf_relex.inference.loading import load_config
from hf_relex.models.configuration_base import RelexConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_base import build_encoder, load_tokenizer
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.data import TrainingData
from hf_relex.training.encoders import check_vocabulary, choose_encoder, max_window_size


@dataclass(frozen=True)
class EncoderView:
    name: str
    tokenizer: TextTokenizer
    max_window_size: int


def view_encoder(
    named: str | None, data: TrainingData, cache_dir: str | None
) -> tuple[EncoderView | None, list[Finding]]:
    """The named encoder, or else the one that training would choose. Only a named one is downloaded."""
    name = named or choose_encoder(data)
    try:
        config, tokenizer = _load(named or _downloaded_folder(name, cache_dir), cache_dir)
    except InputError:
        if named:
            raise
        message = (
            f"Training would use {name}, which is not downloaded, so unknown tokens, token edges and windows are not "
            f"checked. To fetch its tokenizer, add --model_name_or_path {name}"
        )
        return None, [Finding("no_encoder", message)]

    if isinstance(config, RelexConfig):
        if config.encoder_config is None:
            raise InputError(f"{name} has no encoder: name one, or a trained tagger")
        config = config.encoder_config
    with torch.device("meta"):
        view = EncoderView(name, TextTokenizer(tokenizer), max_window_size(build_encoder(config), tokenizer))
    try:
        check_vocabulary(name, tokenizer, data)
    except InputError as refusal:
        return view, [Finding("refused", f"Training would stop: {refusal}")]
    return view, []


def _downloaded_folder(name: str, cache_dir: str | None) -> str:
    """Loading by name would ask the network, even with `local_files_only`."""
    if not isinstance(config_file := try_to_load_from_cache(name, CONFIG_NAME, cache_dir), str):
        raise InputError(f"{name} is not downloaded")
    return str(Path(config_file).parent)


def _load(name: str, cache_dir: str | None) -> tuple[Any, PreTrainedTokenizerBase]:
    config = load_config(name, cache_dir=cache_dir)
    try:
        tokenizer = load_tokenizer(name, cache_dir=cache_dir)
    except (OSError, ValueError) as error:
        raise InputError(f"the tokenizer of {name} cannot be loaded ({error})") from error
    # Where its files are missing, transformers gives a tokenizer of nothing but special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise InputError(f"{name} has no tokenizer: add its tokenizer.json or vocab.txt")
    return config, tokenizer
