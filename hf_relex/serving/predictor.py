"""Either pipeline behind one call, which any number of threads may make."""

from threading import Lock
from typing import Any

from hf_relex.corpora.validation import whole_characters
from hf_relex.models.errors import InputError
from hf_relex.models.pair_inputs import read_pair

MAX_CHARS = 50_000


class Predictor:
    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self._lock = pipeline, Lock()
        self.extracts = pipeline.task == "triple-extraction"

    def default_threshold(self) -> float:
        config = self.pipeline.model.config
        return min(map(config.threshold_for, config.labels)) if self.extracts else 0.0

    def __call__(self, row: dict[str, Any], threshold: float | None = None) -> dict[str, Any]:
        """A record. ACNN's also has its `entities`, and its best labels as `predictions`."""
        if len(row["text"]) > MAX_CHARS:
            raise InputError(f"the text has over {MAX_CHARS:,} characters: use `hf-relex extract` or `classify`")
        whole_characters(row["text"])
        with self._lock:  # torch's threads already use every core
            results = self.pipeline(row, **{"threshold": threshold} if self.extracts else {"top_k": 5})
        if self.extracts:
            return {"text": row["text"], "triples": results}
        pair, best = read_pair(row), results[0]
        return {
            "text": pair.text,
            "triples": [best["triple"]] if best["triple"] and best["score"] >= (threshold or 0) else [],
            "entities": [pair.e1, pair.e2],
            "predictions": [{"label": result["label"], "score": result["score"]} for result in results],
        }
