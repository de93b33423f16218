"""Where a command's results go, and how they join the rows that they came from."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from fsspec.compression import compr
from fsspec.utils import infer_compression

from hf_relex.corpora.fields import Row
from hf_relex.models.errors import InputError

_KEPT_PREFIX = "input_"


class Output:
    """Standard output, or a file that takes its name only once it is whole. It never replaces `source`."""

    def __init__(self, name: str | None, source: str, overwrite: bool) -> None:
        self.name, self.overwrite = None if name == "-" else name, overwrite
        path = Path(self.name or ".")
        self.is_file = self.name is not None and (path.is_file() or not path.exists())  # not a pipe or a device
        if self.name is None:
            return
        if any(_is_part_of(file, Path(source)) for file in (path, _draft(path))):
            raise InputError(f"{name} would replace the input: choose another name")
        if path.is_dir():
            raise InputError(f"{name} is a folder: name a file")
        if path.is_file() and not overwrite:
            raise InputError(f"{name} exists: choose another name, or add --overwrite")

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """A name such as `out.jsonl.gz` gives a compressed file."""
        if self.name is None:
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
            yield sys.stdout
            return
        with (
            self._draft() as path,
            path.open("wb") as raw,
            compr[infer_compression(self.name)](raw, mode="w") as stream,
            io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="") as file,
        ):
            yield file

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        path = Path(str(self.name))
        if not self.is_file:
            yield path
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield _draft(path)
        except BaseException:
            if _draft(path).exists() and not _draft(path).stat().st_size:
                _draft(path).unlink()
            raise
        _draft(path).replace(path)


def with_results(row: Row, results: Row) -> Row:
    """A row's own field of the same name as a result is kept, as `input_triples` for instance."""
    merged = dict(row)
    for name in results.keys() & row.keys():
        kept = name
        while kept in merged:
            kept = _KEPT_PREFIX + kept
        merged[kept] = merged.pop(name)
    return merged | results


def _draft(path: Path) -> Path:
    return path.with_name(f"{path.name}.part")


def _is_part_of(file: Path, source: Path) -> bool:
    if source.is_dir():
        return file.suffix in (".txt", ".ann") and file.resolve().is_relative_to(source.resolve())
    return file.exists() and source.exists() and file.samefile(source)
