"""Which language a corpus is in, which encoder fits it, and how much of it an encoder can read."""

from collections import Counter
from collections.abc import Sequence

import regex

from hf_relex.models.records import Record
from hf_relex.models.tokens import TextTokenizer

ENCODERS = {
    "en": "FacebookAI/roberta-base",
    "zh": "google-bert/bert-base-chinese",
    "multilingual": "FacebookAI/xlm-roberta-base",
}
LANGUAGE_NAMES = {"en": "English", "zh": "Chinese", "multilingual": "in several languages, or in another"}

_SAMPLED_TEXTS = 2_000
_SAMPLED_CHARS = 1_000
_DOMINANT_SHARE = 0.9
_LETTERS_PER_HAN = 5  # Chinese text quotes Latin names far more than English text quotes Chinese ones
_HAN, _ASCII, _OTHER = map(regex.compile, (r"\p{Han}", r"[A-Za-z]", r"(?V1)[\p{L}--[A-Za-z\p{Han}]]"))


def detect_language(records: Sequence[Record]) -> str:
    """A key of `ENCODERS`, judged by script alone."""
    votes: Counter[str] = Counter()
    for text in _sample(records):
        han, ascii_, other = (len(pattern.findall(text)) for pattern in (_HAN, _ASCII, _OTHER))
        weights = {"en": ascii_, "zh": han * _LETTERS_PER_HAN, "multilingual": other * _LETTERS_PER_HAN}
        if any(weights.values()):
            votes[max(weights, key=weights.__getitem__)] += 1
    language, count = votes.most_common(1)[0] if votes else ("en", 0)
    return language if count >= _DOMINANT_SHARE * votes.total() else "multilingual"


def unknown_rate(records: Sequence[Record], tokenizer: TextTokenizer) -> float:
    """The share of characters, blanks aside, that become the unknown token or fall apart into bytes."""
    unknown = total = 0
    for tokens in tokenizer(_sample(records)):
        chars = (tokens.char_ends - tokens.char_starts) * tokens.can_start
        unknown += int(chars[(tokens.ids == tokenizer.unknown_id) | ~tokens.can_end].sum())
        total += int(chars.sum())
    return unknown / max(total, 1)


def _sample(records: Sequence[Record]) -> list[str]:
    return [record["text"][:_SAMPLED_CHARS] for record in records[:: len(records) // _SAMPLED_TEXTS + 1]]
