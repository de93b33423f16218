"""The splits that training uses: a validation split for data that has none, and no held-out text trained on."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hf_relex.corpora.notices import counted
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, comparable

VALIDATION_SHARE = 0.1
MAX_VALIDATION_TEXTS = 2_000
VALIDATION_SEED = 42  # also the default seed of training

Splits = Mapping[str, list[Record]]


@dataclass(frozen=True)
class TrainingSplits:
    splits: dict[str, list[Record]]  # train, validation, and perhaps test
    notes: list[str]  # what was left out of training, and what leaks all the same


def in_split_order(splits: Splits) -> dict[str, list[Record]]:
    return {split: splits[split] for split in ("train", "validation", "test") if split in splits}


def training_splits(given: Splits, seed: int, published_test: bool) -> TrainingSplits:
    """Held-out splits stay as they are given, and training gives up the texts that it shares with them.

    Texts shared with a `published_test` split stay, since every published score on that corpus was trained on them.
    """
    splits, notes = dict(given), []
    for split in ("validation", "test"):
        held_out = {comparable(record["text"]) for record in given.get(split, [])}
        kept = [record for record in splits["train"] if comparable(record["text"]) not in held_out]
        if not (shared := len(splits["train"]) - len(kept)):
            continue
        texts = f"{counted(shared, 'text')} that the {split} split also has"
        if split == "test" and published_test:
            notes.append(f"Training keeps {texts}, as the corpus was published that way.")
        elif not kept:
            notes.append(
                f"Every training text is in the {split} split, so its scores measure only how well the model "
                f"remembers them. For a true score, give other texts, or no --{split}_file."
            )
        else:
            notes.append(f"Training leaves out {texts}, so that its scores are not inflated.")
            splits["train"] = kept
    if "validation" not in splits:
        splits["train"], splits["validation"] = split_off_validation(splits["train"], seed)
    for split in ("train", "validation"):
        if not any(record["triples"] for record in splits[split]):
            raise InputError(" ".join([f"the {split} split has no triple: label more texts.", *notes]))
    return TrainingSplits(in_split_order(splits), notes)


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
