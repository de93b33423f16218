"""`pipeline("triple-extraction")`."""

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any

import torch

from .decoding_spo import MentionPair, TripleDecoder, to_triples
from .errors import InputError
from .mentions import is_real, select_mentions
from .onnx_runner import exported_runner
from .pipeline_base import RelexPipeline, batches_within
from .records import Triple, comparable
from .sentence_links import join_linked
from .windows import Window, joined, make_windows, pad_windows

_PAIRS_PER_BATCH = {"cpu": 1024}
_PAIRS_PER_ACCELERATOR_BATCH = 131072


@dataclass
class _Text:
    text: str
    windows: list[Window]
    pairs: list[MentionPair]


_Reading = tuple[_Text, Window, list[MentionPair]]


class TripleExtractionPipeline(RelexPipeline):
    """Extracts triples from texts of any length.

    Options, when the pipeline is made or called:
        threshold: The least score of a returned triple, in place of the model's calibrated thresholds.
        precision: In place of a threshold, the share of returned triples that should be right.
        all_mentions: Return every mention pair, not each distinct triple once at its best mentions.
        predicates: Return only triples with these predicates.
        subjects: Return only triples about these subjects, letter case and outer spaces aside.
        batch_size: Windows to a batch. By default batches are sized by tokens.

    Only when it is made:
        backend: `torch`, or `onnx` for the model's export, which runs on the CPU.
    """

    def __init__(self, model: Any, tokenizer: Any = None, backend: str = "torch", **kwargs: Any) -> None:
        if backend not in ("torch", "onnx"):
            raise InputError(f'the backend must be "torch" or "onnx", not {backend!r}')
        self.onnx = exported_runner(model) if backend == "onnx" else None
        if backend == "onnx":
            if str(kwargs.get("device")) not in ("None", "cpu", "-1"):
                raise InputError(f"the onnx backend runs on the CPU, not on device {kwargs['device']}")
            kwargs |= {"device": "cpu", "dtype": torch.float32}
        self._links = None if model.sentence_links is None else model.sentence_links.float().numpy(force=True)
        super().__init__(model, tokenizer, **kwargs)

    def describe_backend(self) -> str:
        if self.onnx is None:
            return super().describe_backend()
        model: Any = self.model
        return f"onnx, {model.saved_export.manifest['precision']}, on cpu"

    def tokens_per_batch(self) -> int:
        return super().tokens_per_batch() if self.onnx is None else self.onnx.tokens_per_batch

    def _sanitize_parameters(  # type: ignore[override]
        self,
        threshold: float | None = None,
        precision: float | None = None,
        all_mentions: bool | None = None,
        predicates: str | Iterable[str] | None = None,
        subjects: str | Iterable[str] | None = None,
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        forward: dict[str, Any] = {}
        postprocess: dict[str, Any] = {}
        if threshold is not None and precision is not None:
            raise InputError("give a threshold or a precision, not both")
        if threshold is not None:
            forward["threshold"] = _share("threshold", threshold)
        if precision is not None:
            forward["threshold"] = self.model.config.threshold_at(_share("precision", precision))
        if predicates is not None:
            forward["predicates"], known = _names(predicates), self.model.config.labels
            if unknown := forward["predicates"].difference(known):
                raise InputError(
                    f"this model has no predicate {', '.join(sorted(unknown))}. It has: {', '.join(known)}"
                )
        if subjects is not None:
            postprocess["subjects"] = set(map(comparable, _names(subjects)))
        if all_mentions is not None:
            postprocess["all_mentions"] = all_mentions
        return {}, forward, postprocess

    def preprocess(self, texts: list[str]) -> list[_Text]:  # type: ignore[override]
        settings = self.model.config.windows
        tokenized = zip(texts, self.text_tokenizer(texts), strict=True)
        cut = [_Text(text, make_windows(text, tokens, settings), []) for text, tokens in tokenized]
        if settings.joins_sentences and self._links is not None:
            for text in cut:
                text.windows = join_linked(text.windows, self._links, settings.max_whole)
        return cut

    def _forward(  # type: ignore[override]
        self,
        texts: list[_Text],
        batch_size: int | None = None,
        threshold: float | None = None,
        predicates: set[str] | None = None,
    ) -> list[_Text]:
        config: Any = self.model.config
        looks_back = config.windows.looks_back

        def least_score(predicate: str) -> float:
            if predicates is not None and predicate not in predicates:
                return math.inf
            return config.threshold_for(predicate) if threshold is None else threshold

        least = {predicate: least_score(predicate) for predicate in config.labels}
        # The model's own thresholds decide where to look back, so that options only ever filter the same findings.
        decoded = [min(least[name], config.threshold_for(name) if looks_back else math.inf) for name in least]
        decoder = TripleDecoder(config, decoded, self.device)
        windows = [(text, window) for text in texts for window in text.windows]
        found = self._read([window for _, window in windows], decoder, batch_size)
        readings = [(text, window, pairs) for (text, window), pairs in zip(windows, found, strict=True)]
        if looks_back:
            readings += self._look_back(readings, decoder, batch_size)
        for text, _, pairs in readings:
            text.pairs.extend(pair for pair in pairs if pair.score >= least[pair.predicate])
        return texts

    def postprocess(  # type: ignore[override]
        self, texts: list[_Text], all_mentions: bool = False, subjects: set[str] | None = None
    ) -> list[list[Triple]]:
        results = [to_triples(text.text, text.pairs, all_mentions) for text in texts]
        if subjects is None:
            return results
        return [[triple for triple in triples if comparable(triple["subject"]) in subjects] for triples in results]

    def _read(self, windows: list[Window], decoder: TripleDecoder, batch_size: int | None) -> list[list[MentionPair]]:
        batches = list(self.batches([len(window) for window in windows], batch_size))

        def find(stages: Any, batch: list[int]) -> list[tuple[int, MentionPair]]:
            return list(self._find_pairs(stages, [windows[index] for index in batch], decoder))

        found = self.onnx.map(find, batches) if self.onnx else [find(self.model, batch) for batch in batches]
        by_window: list[list[MentionPair]] = [[] for _ in windows]
        for batch, pairs in zip(batches, found, strict=True):
            for row, pair in pairs:
                by_window[batch[row]].append(pair)
        return by_window

    def _look_back(self, readings: list[_Reading], decoder: TripleDecoder, batch_size: int | None) -> list[_Reading]:
        """For each window that states nothing alone, the pairs of its objects with subjects in the window before."""
        config: Any = self.model.config
        longest = config.windows.max_whole
        again = [
            (text, joined(before, window), window.tokens.char_starts[window.start])
            for (earlier, before, _), (text, window, pairs) in pairwise(readings)
            if earlier is text
            and window.end - before.start <= longest
            and not any(pair.score >= config.threshold_for(pair.predicate) for pair in pairs)
        ]
        found = self._read([window for _, window, _ in again], decoder, batch_size)
        return [
            (text, window, [pair for pair in pairs if pair.subject_end <= cut <= pair.object_start])
            for (text, window, cut), pairs in zip(again, found, strict=True)
        ]

    def _find_pairs(
        self, stages: Any, windows: list[Window], decoder: TripleDecoder
    ) -> Iterator[tuple[int, MentionPair]]:
        model: Any = self.model
        inputs = self.ensure_tensor_on_device(**pad_windows(windows, self.text_tokenizer))
        hidden, span_logits = stages.score_spans(**inputs)
        spans, dropped = select_mentions(span_logits, model.config.max_mentions)
        if dropped.any():
            warnings.warn(
                "A window has more confident mentions than it has tokens, or than config.max_mentions "
                f"({model.config.max_mentions}) allows; the least confident were left out. "
                "The model may be undertrained.",
                stacklevel=2,
            )
        # One crowded window must not pad the pair tables of all the others.
        counts = is_real(spans).sum(1).tolist()
        budget = _PAIRS_PER_BATCH.get(self.device.type, _PAIRS_PER_ACCELERATOR_BATCH)
        for rows in batches_within([count**2 for count in counts], budget):
            if rows := [row for row in rows if counts[row]]:
                kept = spans[rows, : counts[rows[-1]]]
                logits, type_logits = stages.score_pairs(hidden[rows], span_logits[rows], kept)
                group = [windows[row] for row in rows]
                for index, pair in decoder(logits, type_logits, kept, group, len(self.text_tokenizer.prefix)):
                    yield rows[index], pair


def _share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def _names(names: str | Iterable[str]) -> set[str]:
    return {names} if isinstance(names, str) else set(names)
