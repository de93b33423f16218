"""The window of tokens that holds two entities, and padding such windows into tensors."""

import reprlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch

from .configuration_acnn import AcnnConfig
from .errors import InputError
from .tokens import TextTokenizer, Tokens
from .windows import Window, pad_windows, sentence_edges

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class PairWindow:
    window: Window
    token_spans: tuple[Span, Span]  # of e1 and e2, among the whole text's tokens

    def __len__(self) -> int:
        return len(self.window)


class PairCutter:
    """Cuts the windows of one text's pairs. An entity is all the tokens that its characters touch."""

    def __init__(self, text: str, tokens: Tokens, config: AcnnConfig) -> None:
        self.text, self.tokens = text, tokens
        self.max_size = config.max_window_size
        self.max_whole = min(config.max_whole_tokens, self.max_size)

    def token_span(self, char_span: Span) -> Span:
        """Empty if the tokenizer drops all of these characters."""
        start, end = char_span
        return int(self.tokens.char_ends.searchsorted(start, "right")), int(self.tokens.char_starts.searchsorted(end))

    def cut(self, e1: Span, e2: Span) -> PairWindow:
        """The window for two character spans: a short text whole, or else the sentences from one to the other."""
        spans = self.token_span(e1), self.token_span(e2)
        for name, (start, end), char_span in zip(("e1", "e2"), spans, (e1, e2), strict=True):
            if start >= end:
                raise InputError(f"{name} ({self._quote(char_span)}) has no visible character")
        start, end = 0, len(self.tokens)
        if end > self.max_whole:
            first, last = min(spans[0][0], spans[1][0]), max(spans[0][1], spans[1][1])
            if last - first > self.max_size:
                raise InputError(
                    f"the entities {self._quote(e1)} and {self._quote(e2)} are too far apart: they span "
                    f"{last - first:,} tokens, and this model reads at most {self.max_size:,}"
                )
            context = min(self.max_whole, self.max_size - (last - first)) // 2
            start = max(self._edges[bisect_right(self._edges, first) - 1], first - context)
            end = min(self._edges[bisect_left(self._edges, last)], last + context)
        return PairWindow(Window(self.tokens, start, end, start, end), spans)

    @cached_property
    def _edges(self) -> list[int]:
        return sentence_edges(self.text, self.tokens)

    def _quote(self, char_span: Span) -> str:
        return reprlib.repr(self.text[slice(*char_span)])


def pad_pairs(pairs: Sequence[PairWindow], tokenizer: TextTokenizer) -> dict[str, torch.Tensor]:
    """The model's inputs."""
    padded = pad_windows([pair.window for pair in pairs], tokenizer)
    shifts = torch.tensor([len(tokenizer.prefix) - pair.window.start for pair in pairs])
    spans = torch.tensor([pair.token_spans for pair in pairs]) + shifts[:, None, None]
    return {"input_ids": padded["input_ids"], "attention_mask": padded["attention_mask"], "entity_spans": spans}
