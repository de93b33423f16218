"""How triples become a graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hf_relex.models.errors import InputError


@dataclass(frozen=True)
class GraphOptions:
    """The keywords of `build_graph`, and the flags of `hf-relex graph`.

    Args:
        aliases: Each alias with the name that it stands for, or a table with the columns `alias` and `name`.
        same_types: Types that are related, whatever the data shows.
        per_document_types: Entities of these types merge only within a document.
        min_score: Leave out triples that score less. One without a score stays.
        predicates: Only these predicates.
        around: Only the neighbourhood of the entities with these names.
        hops: How many edges, in either direction, the neighbourhood reaches.
        max_evidence: How many of its triples an edge lists as evidence, the best first.
    """

    aliases: Mapping[str, str] | str | Path | None = None
    same_types: Sequence[str] = ()
    per_document_types: Sequence[str] = ()
    min_score: float = 0.0
    predicates: Sequence[str] = ()
    around: Sequence[str] = ()
    hops: int = 1
    max_evidence: int = 1000

    def __post_init__(self) -> None:
        for name in ("same_types", "per_document_types", "predicates", "around"):
            names = getattr(self, name)
            object.__setattr__(self, name, [names] if isinstance(names, str) else list(names or ()))
        if not 0 <= self.min_score <= 1:
            raise InputError(f"min_score must be from 0 to 1, not {self.min_score}")
        if self.hops < 1 or self.max_evidence < 0:
            raise InputError("hops must be at least 1, and max_evidence at least 0")
