"""A validation split for data that has none."""

import random
from collections.abc import Sequence

from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, comparable

VALIDATION_SHARE = 0.1
MAX_VALIDATION_TEXTS = 2_000


def split_off_validation(records: Sequence[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """Training and validation records, in their given order. No text is cut, and none is on both sides."""
    keys = [comparable(record["text"]) for record in records]
    texts = sorted(set(keys))
    if len(texts) < 2:
        raise InputError(
            f"a validation split needs at least two distinct texts, and there {'is one' if texts else 'are none'}: "
            "add texts, or give a --validation_file"
        )
    random.Random(seed).shuffle(texts)
    labelled = {key for key, record in zip(keys, records, strict=True) if record["triples"]}
    # Training has the first claim on a text with triples, and validation the second.
    claims = [text for text in texts if text in labelled][:2]
    candidates = claims[1:] + [text for text in texts if text not in claims]
    held_out = set(candidates[: min(max(round(len(texts) * VALIDATION_SHARE), 1), MAX_VALIDATION_TEXTS)])
    return (
        [record for key, record in zip(keys, records, strict=True) if key not in held_out],
        [record for key, record in zip(keys, records, strict=True) if key in held_out],
    )
