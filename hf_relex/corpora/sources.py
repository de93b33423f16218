"""What a corpus's name, a path, a Hub dataset or data in memory stands for, and reading its splits."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hf_relex.corpora.catalog import CORPORA, Corpus, corpus_files, how_to_get
from hf_relex.corpora.fields import Located, listed
from hf_relex.corpora.files.arrow import numbered_rows
from hf_relex.corpora.files.excel import EXCEL_SUFFIXES
from hf_relex.corpora.files.rows import JSON_SUFFIXES, TABLE_SUFFIXES
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.reading import UnlabelledError, read_file, read_rows
from hf_relex.corpora.splits import VALIDATION_SEED, in_split_order, split_off_validation
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record

Source = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Mapping[str, Any]]

_SPLIT_NAMES = {"train": "train", **dict.fromkeys(("validation", "dev", "valid", "val"), "validation"), "test": "test"}
_DATA_SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, *EXCEL_SUFFIXES, ".parquet")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_PLACE = re.compile(r", (line|row) \d+|\.ann$")


@dataclass(frozen=True)
class Origin:
    """Where each split's rows are: in a file, or else in memory."""

    name: str
    files: Mapping[str, Path] = field(default_factory=dict)
    in_memory: Mapping[str, Iterable[Any]] = field(default_factory=dict)
    cut_validation: bool = False


def locate(source: Source, data_dir: str | Path | None, cache_dir: str | Path | None) -> Origin:
    if isinstance(source, str) and source in CORPORA:
        corpus = CORPORA[source]
        files = corpus_files(corpus, data_dir)
        from_hub = {} if files else _from_hub(str(corpus.hub_name), cache_dir, corpus)
        return Origin(source, files, from_hub, corpus.cut_validation)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if path.exists() or source == "-":
            return Origin(path.name, _split_files(path) or {"train": path})
        if not isinstance(source, str) or path.suffix.lower() in (*_DATA_SUFFIXES, ".txt", ".ann", ".gz", ".zip"):
            raise InputError(f"{source}: there is no such file or folder")
        if _HUB_NAME.fullmatch(source):
            return Origin(source, in_memory=_from_hub(source, cache_dir))
        raise InputError(f'"{source}" is not a file, a folder, a Hub dataset (user/name) or one of {listed(CORPORA)}')
    if not isinstance(source, Iterable):
        raise InputError(f"a corpus is a name, a path, a Dataset or a list of dicts, not {type(source).__name__}")
    return Origin("dataset", in_memory=source if isinstance(source, Mapping) else {"train": source})


def read_origin(origin: Origin, options: ReadOptions, notices: Notices) -> dict[str, list[Record]]:
    splits: dict[str, list[Record]] = {}
    given = [*origin.files, *origin.in_memory]
    if not any(name in _SPLIT_NAMES for name in given):
        raise InputError(f"{origin.name}: no split is named train, validation or test (found: {listed(given)})")
    for name in given:
        place = origin.files[name].name if name in origin.files else f"{origin.name}[{name}]"
        if (split := _SPLIT_NAMES.get(name)) is None or split in splits:
            notices.add("splits other than train, validation and test, left out", place)
            continue
        try:
            if name in origin.files:
                splits[split] = read_file(origin.files[name], options, notices)
            else:
                splits[split] = read_rows(_memory_rows(origin.in_memory[name], place), place, options, notices)
        except UnlabelledError:
            if split != "test" or len(given) == 1:
                raise
            splits[split] = []
        if split == "test" and len(given) > 1 and not any(record["triples"] for record in splits[split]):
            notices.add("test splits without labels, left out because they cannot be scored", place)
            del splits[split]
    if origin.cut_validation and "validation" not in splits:
        splits["train"], splits["validation"] = split_off_validation(splits["train"], VALIDATION_SEED)
    return in_split_order(splits)


def _split_files(folder: Path) -> dict[str, Path]:
    """Files such as train.parquet and dev.jsonl, or brat folders named train and dev."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() and not any(folder.glob("*.ann")) else []:
        if path.stem in _SPLIT_NAMES and (path.is_dir() or path.suffix in _DATA_SUFFIXES):
            if path.stem in files:
                raise InputError(f"{folder}: both {files[path.stem].name} and {path.name} are there: name one file")
            files[path.stem] = path
    return files


def _memory_rows(rows: Iterable[Any], name: str) -> Iterator[Located]:
    """Records that were read from a file before keep their place in it."""
    for where, row in numbered_rows(rows, name, getattr(rows, "features", None)):
        source = row.get("source")
        yield source if isinstance(source, str) and _PLACE.search(source) else where, row


def _from_hub(name: str, cache_dir: str | Path | None, corpus: Corpus | None = None) -> Mapping[str, Iterable[Any]]:
    from datasets import load_dataset

    try:
        return load_dataset(name, cache_dir=str(cache_dir) if cache_dir else None)
    except Exception as error:  # the Hub's client and its HTTP library share no narrower base
        remedy = how_to_get(corpus) if corpus else "Check the name and your token, or download its files and name one"
        raise InputError(f"{name} is not on disk, and the Hub did not give it ({error}). {remedy}") from error
