"""Attention over a window's tokens, as attention over its words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import regex

from .windows import Window

# Scripts that are written without spaces have no word edges to respect.
_INSIDE_WORD = regex.compile(r"(?V1)(?<=([\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]))(?1)")


def word_attention(text: str, window: Window, weights: Mapping[str, np.ndarray | None]) -> list[dict[str, Any]]:
    """Each word with its offsets, and its share of each of `weights`, which are `(tokens,)`."""
    starts, ends, can_start = (
        column[window.start : window.end].tolist()
        for column in (window.tokens.char_starts, window.tokens.char_ends, window.tokens.can_start)
    )
    firsts = [index for index, start in enumerate(starts) if can_start[index] and not _INSIDE_WORD.match(text, start)]
    if not firsts or (starts[firsts[0]] > starts[0] and can_start[0]):  # the window starts within a word
        firsts.insert(0, 0)
    words: list[dict[str, Any]] = [
        {"word": text[starts[first] : ends[after - 1]], "start": starts[first], "end": ends[after - 1]}
        for first, after in zip(firsts, [*firsts[1:], len(starts)], strict=True)
    ]
    for name, token_weights in weights.items():
        shares: list[Any] = [None] * len(words)
        if token_weights is not None:
            sums = np.add.reduceat(token_weights.astype(np.float64), firsts)
            shares = (sums / (sums.sum() or 1)).tolist()
        for word, share in zip(words, shares, strict=True):
            word[name] = share
    return words
