"""What the models of both families share: the encoder, and a saved folder that holds everything."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

from huggingface_hub import CommitInfo
from torch import distributed
from transformers import AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import cached_file

from .card_text import CARD_NAME, card_for_repository, plain_card
from .hub import HubRepository
from .onnx_files import SavedExport, find_export

_SOURCE_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")
_PUSH_OPTIONS = ("private", "token", "revision", "create_pr", "commit_message", "commit_description", "tags")


class RelexPreTrainedModel(PreTrainedModel):
    """A model that carries its tokenizer and its card, and saves, pushes and loads them with the weights."""

    base_model_prefix = "relex"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    accepts_loss_kwargs = False

    # Naming the pipeline here also makes every save copy its file.
    pipeline_class: ClassVar[type]
    tokenizer: PreTrainedTokenizerBase | None = None
    card: str | None = None  # the text of README.md
    saved_export: SavedExport | None = None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Self:
        source = {name: kwargs[name] for name in _SOURCE_OPTIONS if kwargs.get(name) is not None}
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if getattr(model.config, "has_tokenizer", False):
            model.tokenizer = load_tokenizer(pretrained_model_name_or_path, config=model.config, **source)
        if pretrained_model_name_or_path is not None:
            model.card = _load_card(pretrained_model_name_or_path, **source)
            model.saved_export = find_export(pretrained_model_name_or_path, **source)
        return loaded

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | os.PathLike, is_main_process: bool = True, push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        """Write weights, config, tokenizer, code, card and any export. `repo_id` defaults to the folder's name."""
        folder = Path(save_directory)
        repo_id = kwargs.pop("repo_id", None) or folder.resolve().name
        push_options = {name: kwargs.pop(name) for name in _PUSH_OPTIONS if name in kwargs}
        self.config.has_tokenizer = self.tokenizer is not None
        super().save_pretrained(folder, is_main_process, **kwargs)
        if not (is_main_process and _is_first_process()):
            return
        if self.tokenizer is not None:
            _save_tokenizer(self.tokenizer, folder)
        if self.card is not None:
            (folder / CARD_NAME).write_text(self.card, "utf-8")
        if self.saved_export is not None and self.saved_export.fits(self):
            self.saved_export.copy_to(folder)
        if push_to_hub:
            self.push_to_hub(repo_id, **push_options)

    def push_to_hub(  # type: ignore[override]
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: str | bool | None = None,
        revision: str | None = None,
        create_pr: bool = False,
        commit_message: str | None = None,
        commit_description: str | None = None,
        tags: str | Sequence[str] | None = None,
        max_shard_size: int | str = "50GB",
    ) -> CommitInfo | None:
        """Upload what `save_pretrained` writes, in one commit. See `HubRepository` for the options.

        A new repository is private unless `private=False`. Of many processes only the first pushes.
        """
        if not _is_first_process():
            return None
        repository = HubRepository(repo_id, private, token, revision, create_pr).prepare()
        tags = [*(self.model_tags or []), *([tags] if isinstance(tags, str) else tags or [])]
        card = card_for_repository(self.card or plain_card(self.config.task), repository.repo_id, revision, tags)
        with TemporaryDirectory() as scratch:
            self.save_pretrained(scratch, max_shard_size=max_shard_size)
            Path(scratch, CARD_NAME).write_text(card, "utf-8")
            return repository.upload(Path(scratch), commit_message or "Upload the model", commit_description)


def load_tokenizer(name_or_path: str | os.PathLike, **kwargs: Any) -> PreTrainedTokenizerBase:
    """A tokenizer, without running remote code."""
    return AutoTokenizer.from_pretrained(name_or_path, trust_remote_code=False, **kwargs)


def build_encoder(config: PreTrainedConfig, pretrained: PreTrainedModel | None = None) -> PreTrainedModel:
    """The given encoder, or a new one, without its pooler: a part that gets no gradient breaks distributed training."""
    encoder = AutoModel.from_config(config, trust_remote_code=False) if pretrained is None else pretrained
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder


def _save_tokenizer(tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    """A tokenizer saves every option that it was loaded with, and those say where its files were."""
    tokenizer.save_pretrained(folder)
    path = folder / "tokenizer_config.json"
    settings = {
        name: value
        for name, value in json.loads(path.read_text("utf-8")).items()
        if name not in (*_SOURCE_OPTIONS, "is_local") and not name.endswith(("_file", "_path"))
    }
    path.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", "utf-8")


def _load_card(name_or_path: str | os.PathLike, **source: Any) -> str | None:
    try:
        return Path(str(cached_file(name_or_path, CARD_NAME, **source))).read_text("utf-8", errors="replace")
    except OSError:  # the model has none, and works without
        return None


def _is_first_process() -> bool:
    return not (distributed.is_available() and distributed.is_initialized()) or distributed.get_rank() == 0
