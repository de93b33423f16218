"""Text to tokens, each with the characters it covers."""

import copy
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerBase

from .errors import InputError

# An entity may begin or end at any of these, so no token may reach across one. "▁" is SentencePiece's space.
_STANDS_ALONE = r"[ ▁]?(?!▁|'\p{L})[\p{Han}\p{P}\p{S}]"
_SURROGATE = regex.compile(r"\p{Cs}")
_TEXTS_PER_CALL = 1024


@dataclass(frozen=True, slots=True)
class Tokens:
    """A whole text's tokens, without special ones. Every array is `(tokens,)`."""

    ids: np.ndarray
    char_starts: np.ndarray  # without outer blanks; never decreasing
    char_ends: np.ndarray  # with trailing combining marks; never decreasing
    can_start: np.ndarray  # false for a blank, and for the later bytes of a character
    can_end: np.ndarray
    capitals: np.ndarray  # true where the text has a capital letter, which the id may not show

    def __len__(self) -> int:
        return len(self.ids)


class TextTokenizer:
    """An encoder's tokenizer, set up so that entity edges fall between tokens and special-token text stays text."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(f"{type(tokenizer).__name__} gives no character offsets: choose a fast tokenizer")
        self.pad_id: int = tokenizer.pad_token_id or 0
        self.unknown_id: int | None = tokenizer.unk_token_id
        self._backend = backend = copy.deepcopy(tokenizer.backend_tokenizer)
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True

        probe = backend.encode("a")
        inner = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.prefix: list[int] = probe.ids[: inner[0]]
        self.suffix: list[int] = probe.ids[inner[-1] + 1 :]
        backend.post_processor = None

        _split_at_entity_edges(backend)
        # bert-base-chinese has a lower-case vocabulary, but does not lower-case.
        if self.unknown_id in backend.encode("A").ids and self.unknown_id not in backend.encode("a").ids:
            lower = normalizers.BertNormalizer(clean_text=False, handle_chinese_chars=False, lowercase=True)
            backend.normalizer = normalizers.Sequence([step for step in (backend.normalizer, lower) if step])
        self.loses_case: bool = backend.encode("A").ids == backend.encode("a").ids

    def __call__(self, texts: Sequence[str]) -> Iterator[Tokens]:
        for first in range(0, len(texts), _TEXTS_PER_CALL):
            yield from self._tokenize([_SURROGATE.sub("\ufffd", t) for t in texts[first : first + _TEXTS_PER_CALL]])

    def _tokenize(self, texts: list[str]) -> Iterator[Tokens]:
        encodings = self._backend.encode_batch(texts, add_special_tokens=False)
        counts = [len(encoding) for encoding in encodings]
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int32)
        offsets = np.fromiter(chain.from_iterable(chain.from_iterable(e.offsets for e in encodings)), np.int32)

        # All texts are handled as one string, so that numpy is called a few times in all, not a few times a text.
        origins = np.repeat(np.cumsum([0] + [len(text) + 1 for text in texts[:-1]], dtype=np.int32), counts)
        starts, ends, *flags = _tidy("\n".join(texts), offsets[::2] + origins, offsets[1::2] + origins)
        columns = ids, np.maximum(starts - origins, 0), np.maximum(ends - origins, 0), *flags
        first = 0
        for count in counts:
            yield Tokens(*(column[first : first + count] for column in columns))
            first += count


def is_blank(char: str) -> bool:
    """Whether a character is a space or invisible."""
    return char.isspace() or unicodedata.category(char) in ("Cc", "Cf")


def is_mark(char: str) -> bool:
    """Whether a character combines with the one before it."""
    return unicodedata.category(char)[0] == "M"


def _split_at_entity_edges(backend: Tokenizer) -> None:
    own = backend.pre_tokenizer
    steps = list(own) if isinstance(own, pre_tokenizers.Sequence) else [own] if own else []  # type: ignore[call-overload]
    byte_level = [step for step in steps if isinstance(step, pre_tokenizers.ByteLevel)]
    for step in byte_level:
        step.add_prefix_space = False  # it would go before every piece
    split = pre_tokenizers.Split(Regex(_STANDS_ALONE), "isolated")
    # After ByteLevel there are only bytes to see; before Metaspace, every piece would gain a space.
    backend.pre_tokenizer = pre_tokenizers.Sequence([split, *steps] if byte_level else [*steps, split])


def _tidy(text: str, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
    """Offsets without outer blanks and with trailing marks, and the other arrays of `Tokens`."""
    codes, kinds = np.unique(np.frombuffer(f"{text}\n".encode("utf-32-le"), np.uint32), return_inverse=True)
    blank = np.array([is_blank(chr(code)) for code in codes.tolist()])[kinds]
    mark = np.array([is_mark(chr(code)) for code in codes.tolist()])[kinds]
    capital = np.array([chr(code).isupper() for code in codes.tolist()])[kinds]
    last = len(text)
    places = np.arange(last + 1, dtype=np.int32)

    starts = _least_from_here(np.where(blank, last, places))[starts]
    ends = _greatest_before(np.where(blank, 0, places + 1))[ends]
    solid = starts < ends
    ends = np.where(solid, _least_from_here(np.where(mark, last, places))[ends], 0)

    covered = _greatest_before(ends)
    upcoming = np.concatenate([_least_from_here(np.where(solid, starts, last))[1:], [last]])[: len(starts)]
    can_start, can_end = solid & (starts >= covered), solid & (ends <= upcoming)
    tidy_starts = np.maximum.accumulate(np.where(solid, starts, 0))
    return tidy_starts, np.maximum(ends, covered), can_start, can_end, can_start & capital[starts]


def _least_from_here(values: np.ndarray) -> np.ndarray:
    return np.minimum.accumulate(values[::-1])[::-1]


def _greatest_before(values: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(np.insert(values, 0, 0))[:-1]
