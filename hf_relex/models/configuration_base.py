"""What the configs of both model families share."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .errors import InputError

FORMAT_VERSION = 1


class RelexConfig(PreTrainedConfig):
    """A config that names its pipeline in `config.json`, and may hold an encoder's config."""

    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}
    task: ClassVar[str]
    pipeline_impl: ClassVar[str]  # "module.Class", in the saved folder

    format_version: int = FORMAT_VERSION
    encoder_config: dict | PreTrainedConfig | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"this model has format version {self.format_version}, and this hf_relex reads up to "
                f"{FORMAT_VERSION}: upgrade hf_relex"
            )
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        # With this attribute, pipeline() insists on remote code, which the installed package has no need of.
        if not type(self).__module__.startswith("transformers_modules."):
            kwargs.pop("custom_pipelines", None)
        super().__post_init__(**kwargs)

    def to_dict(self) -> dict[str, Any]:
        output = super().to_dict()
        output["custom_pipelines"] = {self.task: {"impl": self.pipeline_impl, "pt": ["AutoModel"]}}
        if output.get("encoder_config"):
            output["encoder_config"].pop("_name_or_path", None)  # may be a path on the author's machine
        return output

    @property
    def labels(self) -> list[str]:
        """The label names, in the order of the logits."""
        names: Any = self.id2label
        return [names[index] for index in range(len(names))]
