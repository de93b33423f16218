"""What the models of both families share: the encoder, and a saved folder that holds everything."""

import os
from typing import Any, ClassVar, Self

from transformers import AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

_SOURCE_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


class RelexPreTrainedModel(PreTrainedModel):
    """A model that carries its tokenizer, and saves and loads it with the weights."""

    base_model_prefix = "relex"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    accepts_loss_kwargs = False

    # Naming the pipeline here also makes every save copy its file.
    pipeline_class: ClassVar[type]
    tokenizer: PreTrainedTokenizerBase | None = None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Self:  # type: ignore[override]
        source = {name: kwargs[name] for name in _SOURCE_OPTIONS if kwargs.get(name) is not None}
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if getattr(model.config, "has_tokenizer", False):
            model.tokenizer = load_tokenizer(pretrained_model_name_or_path, config=model.config, **source)
        return loaded

    def save_pretrained(self, save_directory: str | os.PathLike, is_main_process: bool = True, **kwargs: Any) -> None:  # type: ignore[override]
        self.config.has_tokenizer = self.tokenizer is not None
        if self.tokenizer is not None and is_main_process:
            self.tokenizer.save_pretrained(save_directory)
        super().save_pretrained(save_directory, is_main_process, **kwargs)


def load_tokenizer(name_or_path: str | os.PathLike, **kwargs: Any) -> PreTrainedTokenizerBase:
    """A tokenizer, without running remote code."""
    return AutoTokenizer.from_pretrained(name_or_path, trust_remote_code=False, **kwargs)


def build_encoder(config: PreTrainedConfig, pretrained: PreTrainedModel | None = None) -> PreTrainedModel:
    """The given encoder, or a new one, without its pooler: a part that gets no gradient breaks distributed training."""
    encoder = AutoModel.from_config(config, trust_remote_code=False) if pretrained is None else pretrained
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder
