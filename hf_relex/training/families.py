"""The family that trains each task."""

from hf_relex.training.acnn_family import AcnnFamily
from hf_relex.training.family import Family
from hf_relex.training.spo_family import SpoFamily

FAMILIES: dict[str, type[Family]] = {"triple-extraction": SpoFamily, "relation-classification": AcnnFamily}
