"""The `datasets` builder behind every corpus and file."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import datasets
from datasets import Dataset, DatasetDict, Features, List, Value
from filelock import FileLock

from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.sources import Origin, read_origin
from hf_relex.models.records import Record

FEATURES = Features(
    {
        "id": Value("string"),
        "text": Value("string"),
        "triples": List(
            {
                **{key: Value("string") for key in ("subject", "predicate", "object", "subject_type", "object_type")},
                **{key: Value("int64") for key in ("subject_start", "subject_end", "object_start", "object_end")},
                "score": Value("float64"),
            }
        ),
        "entities": List(
            {"text": Value("string"), "start": Value("int64"), "end": Value("int64"), "type": Value("string")}
        ),
        "source": Value("string"),
    }
)


class RelexBuilder(datasets.GeneratorBasedBuilder):
    """Its cache is keyed by the files' content, the options and the readers' code, so it is never stale."""

    def __init__(self, origin: Origin, options: ReadOptions, cache_dir: str | Path | None = None) -> None:
        self.origin, self.options, self.notices = origin, options, Notices()
        digest = _digest(origin, options)
        super().__init__(cache_dir=str(cache_dir) if cache_dir else None, dataset_name="hf_relex", hash=digest)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=FEATURES)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # Reading here lets an InputError through as it is; `datasets` wraps those of `_generate_examples`.
        splits = read_origin(self.origin, self.options, self.notices)
        return [datasets.SplitGenerator(split, {"records": records}) for split, records in splits.items()]

    def _generate_examples(self, records: list[Record]) -> Iterator[tuple[Any, dict[str, Any]]]:
        for position, record in enumerate(records):
            yield datasets.builder.Key(0, position), _example(record)


def build_dataset(origin: Origin, options: ReadOptions, cache_dir: str | Path | None) -> tuple[DatasetDict, list[str]]:
    """The splits, and the summary of what reading them left out or repaired."""
    if not origin.files or not all(path.is_file() or path.is_dir() for path in origin.files.values()):
        notices = Notices()  # data in memory or in a pipe has nothing to key a cache by
        splits = read_origin(origin, options, notices)
        built = {split: Dataset.from_list(list(map(_example, rows)), FEATURES) for split, rows in splits.items()}
        return DatasetDict(built), notices.summary()

    cache = Path(cache_dir or datasets.config.HF_DATASETS_CACHE).expanduser()
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "hf_relex.lock"):  # under `accelerate launch`, one process builds and the others wait
        builder = RelexBuilder(origin, options, cache)
        saved_summary = Path(builder.cache_dir, "notices.json")
        if not saved_summary.exists():
            builder.download_and_prepare(download_mode=datasets.DownloadMode.REUSE_CACHE_IF_EXISTS)
            saved_summary.write_text(json.dumps(builder.notices.summary()), encoding="utf-8")
        return builder.as_dataset(), json.loads(saved_summary.read_text(encoding="utf-8"))


def _example(record: Record) -> dict[str, Any]:
    return {key: record.get(key) for key in FEATURES}


def _digest(origin: Origin, options: ReadOptions) -> str:
    digest = hashlib.sha256(repr((list(origin.files), origin.cut_validation, options)).encode())
    package = Path(__file__).parents[1]
    paths = [*sorted((package / "corpora").rglob("*.py")), package / "models" / "entity_tags.py"]
    for path in origin.files.values():
        brat_pair = [path.with_suffix(".txt"), path.with_suffix(".ann")] if path.suffix in (".txt", ".ann") else []
        paths += sorted(path.rglob("*")) if path.is_dir() else [path, *brat_pair]
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            digest.update(bytes(path.absolute()) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
