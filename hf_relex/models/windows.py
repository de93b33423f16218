"""Cutting a text's tokens into windows that an encoder can read, and padding windows into tensors."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
import torch

from .tokens import TextTokenizer, Tokens

_SENTENCE_END = regex.compile(
    r"""(?: [\p{Sentence_Terminal}--.]++ (?![^《》]{0,30}》|,|\s\p{Ll})   # not inside a title, or "Yahoo! is"
          | (?<!\b\p{Lu}\p{L}{0,2}) \. (?=[\p{Pe}\p{Pf}"']{0,3}\s) (?!\s\p{Ll})   # not "St. John" or "approx. two"
          | \n[^\S\n]*+\n
        ) [\p{Pe}\p{Pf}"']*+""",
    regex.VERBOSE | regex.VERSION1,
)
_CLAUSE_END = regex.compile(r"\p{Terminal_Punctuation}.")


@dataclass(frozen=True)
class WindowSettings:
    """Lengths in tokens, special ones not counted."""

    size: int  # sentences are gathered into windows of this length
    overlap: int  # a window starts at least this far before the end of the one before
    max_whole: int  # a text up to this length is one window
    max_size: int  # what the encoder can read; a sentence up to this length is not cut
    looks_back: bool = False  # a window without a triple is read again, after the one before it
    joins_sentences: bool = False  # a sentence that goes on from the one before shares its window


@dataclass(frozen=True, slots=True)
class Window:
    """Tokens `start` to `end` of a text. Mentions keep away from a cut inside a sentence, which may have split one."""

    tokens: Tokens
    start: int
    end: int
    mention_start: int
    mention_end: int

    def __len__(self) -> int:
        return self.end - self.start

    @property
    def ids(self) -> np.ndarray:
        return self.tokens.ids[self.start : self.end]


def sentence_edges(text: str, tokens: Tokens) -> list[int]:
    """The token at which each sentence starts, and the token count."""
    inner = np.searchsorted(tokens.char_starts, np.array([m.end() for m in _SENTENCE_END.finditer(text)], np.int32))
    return sorted({0, *inner.tolist(), len(tokens)})


def make_windows(text: str, tokens: Tokens, settings: WindowSettings) -> list[Window]:
    """Windows that cover the whole text, and follow its sentences where it has any."""
    count = len(tokens)
    if count <= settings.max_whole:
        return [Window(tokens, 0, count, 0, count)] if count else []

    edges = sentence_edges(text, tokens)
    is_edge = set(edges)
    margin = settings.max_whole // 16

    def last_edge(limit: int) -> int:
        return edges[max(bisect_right(edges, limit) - 1, 0)]

    def is_readable_sentence(start: int, end: int) -> bool:
        # A long stretch without so much as a comma is unpunctuated text, and is better read in pieces.
        return end - start <= settings.max_whole or (
            end - start <= settings.max_size
            and _CLAUSE_END.search(text, tokens.char_starts[start], tokens.char_ends[end - 1]) is not None
        )

    windows: list[Window] = []
    start = reached = 0
    while reached < count:
        end = last_edge(start + settings.size)
        if end <= reached:
            end = edges[bisect_right(edges, reached)]
            if not is_readable_sentence(start, end):
                if start < reached and reached in is_edge and is_readable_sentence(reached, end):
                    start = max(start, end - settings.max_size)
                else:
                    end = min(end, max(start + settings.max_whole, reached + 1))
        left, right = (0 if edge in is_edge else margin for edge in (start, end))
        mention_start = min(start + left, windows[-1].mention_end) if windows else 0
        windows.append(Window(tokens, start, end, mention_start, end - right))

        latest = end - (settings.overlap if end in is_edge else max(settings.overlap, settings.max_whole // 2))
        sentence_start = last_edge(latest)
        start = sentence_start if sentence_start > max(start, end - settings.size) else max(latest, start + 1)
        reached = end
    return windows


def joined(first: Window, second: Window) -> Window:
    return Window(first.tokens, first.start, second.end, first.mention_start, second.mention_end)


def pad_windows(windows: Sequence[Window], tokenizer: TextTokenizer) -> dict[str, torch.Tensor]:
    """Model inputs, each `(windows, positions)`. A window's first token stands at `len(tokenizer.prefix)`."""
    before, after = len(tokenizer.prefix), len(tokenizer.suffix)
    shape = len(windows), max(before + max(map(len, windows)) + after, 1)
    input_ids = np.full(shape, tokenizer.pad_id, np.int64)
    attention_mask = np.zeros(shape, np.int64)
    start_mask, end_mask, capitals = np.zeros((3, *shape), bool)
    for row, window in enumerate(windows):
        ids = [*tokenizer.prefix, *window.ids.tolist(), *tokenizer.suffix]
        input_ids[row, : len(ids)] = ids
        attention_mask[row, : max(len(ids), 1)] = 1
        capitals[row, before : before + len(window)] = window.tokens.capitals[window.start : window.end]
        allowed = slice(window.mention_start, window.mention_end)
        positions = slice(allowed.start - window.start + before, allowed.stop - window.start + before)
        start_mask[row, positions] = window.tokens.can_start[allowed]
        end_mask[row, positions] = window.tokens.can_end[allowed]
    arrays = {"input_ids": input_ids, "attention_mask": attention_mask, "start_mask": start_mask, "end_mask": end_mask}
    return {name: torch.from_numpy(array) for name, array in (arrays | {"capitals": capitals}).items()}
