"""The two ways to load labelled data: as plain records, or as a `DatasetDict`."""

from pathlib import Path
from typing import TYPE_CHECKING

from hf_relex.corpora.notices import Notices, report
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.sources import Source, locate, read_origin
from hf_relex.corpora.splits import in_split_order
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record

if TYPE_CHECKING:
    from datasets import DatasetDict


def load_splits(
    source: Source,
    options: ReadOptions | None = None,
    *,
    data_dir: str | Path | None = None,
    cache_dir: str | Path | None = None,
) -> dict[str, list[Record]]:
    """The checked records of each split that exists. `source` is anything that `load_corpus` takes."""
    notices = Notices()
    splits = read_origin(locate(source, data_dir, cache_dir), options or ReadOptions(), notices)
    report(notices.summary())
    return splits


def load_one_split(
    source: Source,
    split: str,
    options: ReadOptions | None = None,
    data_dir: str | Path | None = None,
    cache_dir: str | Path | None = None,
) -> list[Record]:
    """The named split of a corpus, or all the records of a source that is not split."""
    return _one_split(load_splits(source, options, data_dir=data_dir, cache_dir=cache_dir), split)


def load_given_splits(
    train: Source | None,
    validation: Source | None,
    test: Source | None,
    options: ReadOptions,
    data_dir: str | Path | None = None,
    cache_dir: str | Path | None = None,
) -> tuple[dict[str, list[Record]], list[str]]:
    """The splits of `train`, with the other two sources in place of its own, and what reading left out or repaired."""
    notices = Notices()
    splits = {} if train is None else read_origin(locate(train, data_dir, cache_dir), options, notices)
    if train is not None and "train" not in splits:
        raise InputError(f"the data has no train split (found: {', '.join(splits)})")
    for split, source in (("validation", validation), ("test", test)):
        if source is not None:
            splits[split] = _one_split(read_origin(locate(source, data_dir, cache_dir), options, notices), split)
    return in_split_order(splits), notices.summary()


def _one_split(splits: dict[str, list[Record]], split: str) -> list[Record]:
    if split in splits:
        return splits[split]
    if list(splits) != ["train"]:
        raise InputError(f"the data has no labelled {split} split (found: {', '.join(splits)})")
    return splits["train"]


def load_corpus(
    source: Source,
    *,
    data_dir: str | Path | None = None,
    cache_dir: str | Path | None = None,
    input_format: str | None = None,
    columns: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> DatasetDict:
    """Labelled data in the one record shape.

    `source` is a known corpus's name (its files are in `data_dir` or `$HF_RELEX_CORPORA/<name>`), a file or a brat
    folder (the `train` split), a folder of files named after splits, a Hub dataset's name, a `Dataset`, a `DatasetDict`
    or a list of dicts. Whatever was left out or repaired is logged as a warning.
    """
    from hf_relex.corpora.builder import build_dataset  # importing `datasets` takes seconds

    options = ReadOptions(input_format=input_format, columns=columns, sheet=sheet, encoding=encoding)
    dataset, summary = build_dataset(locate(source, data_dir, cache_dir), options, cache_dir)
    report(summary)
    return dataset
