"""Relation extraction as a native Hugging Face task. Importing this package registers its models and pipelines."""

from importlib import import_module
from typing import Any

from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .models.configuration_acnn import AcnnConfig
from .models.configuration_spo import SpoTaggerConfig
from .models.modeling_acnn import AcnnForRelationClassification
from .models.modeling_spo import SpoTaggerForTripleExtraction
from .models.pipeline_acnn import RelationClassificationPipeline
from .models.pipeline_spo import TripleExtractionPipeline

__all__ = [
    "AcnnConfig",
    "AcnnForRelationClassification",
    "RelationClassificationPipeline",
    "RelexTrainer",
    "RelexTrainingArguments",
    "SemEvalMetric",
    "SpoTaggerConfig",
    "SpoTaggerForTripleExtraction",
    "TripleExtractionPipeline",
    "TripleMetric",
    "build_graph",
    "highlight",
    "load_corpus",
]

_LOADED_ON_FIRST_USE = {
    "RelexTrainer": ".training.trainer",
    "RelexTrainingArguments": ".training.arguments",
    "SemEvalMetric": ".metrics.semeval_metric",
    "TripleMetric": ".metrics.triple_metric",
    "build_graph": ".graph.building",
    "highlight": ".reports.highlighting",
    "load_corpus": ".corpora.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LOADED_ON_FIRST_USE[name], __name__), name)


def _register(model_class: Any) -> None:
    config_class = model_class.config_class
    AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
    AutoModel.register(config_class, model_class, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(config_class.task, model_class.pipeline_class, AutoModel, type="text")
    # These two make every save include the code, for those who load it without this package.
    config_class.register_for_auto_class()
    model_class.register_for_auto_class("AutoModel")


_register(SpoTaggerForTripleExtraction)
_register(AcnnForRelationClassification)
