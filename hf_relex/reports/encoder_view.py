"""As much of an encoder as an inspection needs: its tokenizer and its reach, but no weights."""

from dataclasses import dataclass

import torch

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
    source = {"cache_dir": cache_dir, "local_files_only": not named}
    try:
        config, tokenizer = load_config(name, **source), load_tokenizer(name, **source)
        # With a config but no tokenizer files, transformers gives a tokenizer of nothing but special tokens.
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise InputError(f"{name} has no tokenizer: add its tokenizer.json or vocab.txt")
    except (OSError, ValueError) as error:
        if named:
            raise InputError(str(error)) from error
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
