"""Parquet files and `datasets` objects, with class labels given by name."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from hf_relex.corpora.fields import Located
from hf_relex.models.errors import InputError


def parquet_rows(path: Path) -> Iterator[Located]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            features = None
            if b"ClassLabel" in (file.schema_arrow.metadata or {}).get(b"huggingface", b""):
                from datasets import Features

                features = Features.from_arrow_schema(file.schema_arrow)
            rows = (row for batch in file.iter_batches(batch_size=1024) for row in batch.to_pylist())
            yield from numbered_rows(rows, path.name, features)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path.name}: cannot be read as Parquet ({error})") from None


def numbered_rows(rows: Iterable[Any], name: str, features: Mapping[str, Any] | None) -> Iterator[Located]:
    labels = {key: feature.names for key, feature in (features or {}).items() if hasattr(feature, "int2str")}
    for number, row in enumerate(rows, start=1):
        where = f"{name}, row {number}"
        if not isinstance(row, Mapping):
            raise InputError(f'{where}: a record must be a dict with "text" and "triples", not {type(row).__name__}')
        # `datasets` marks a withheld label with -1.
        named = {key: None if row[key] in (None, -1) else names[row[key]] for key, names in labels.items()}
        yield where, {**row, **named}
