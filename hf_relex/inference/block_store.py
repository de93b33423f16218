"""The finished blocks of a bulk run, kept beside its output until that is whole. They survive a kill."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hf_relex.corpora.fields import Row
from hf_relex.corpora.writers.plain import as_json
from hf_relex.models.errors import InputError


class BlockStore:
    def __init__(self, output: Path) -> None:
        self.path = output.with_name(f"{output.name}.unfinished")
        self._job = self.path / "job.json"
        self._lock = FileLock(self.path / "lock")

    def begin(self, job: dict[str, Any], overwrite: bool) -> None:
        """Take the folder until `release`. Its blocks are kept only for the very same job."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"another run is writing to {self.path}: choose another --output") from None
        earlier = json.loads(self._job.read_text("utf-8")) if self._job.exists() else {}
        # A pipe has no digest, so it cannot be known to be the same.
        changed = [name for name, value in job.items() if earlier.get(name) != value or value is None]
        blocks = list(self.path.glob("*.jsonl"))
        if changed and earlier and blocks and not overwrite:
            self.release()
            raise InputError(
                f"{self.path} holds an unfinished run that differs in its {' and '.join(changed)}. To resume it, "
                "repeat its command; to start again, add --overwrite"
            )
        for block in blocks if changed else ():
            block.unlink()
        _write_whole(self._job, [json.dumps(job)])

    def release(self) -> None:
        self._lock.release()

    def has(self, number: int) -> bool:
        return self._block(number).exists()

    def save(self, number: int, rows: Iterable[Row]) -> None:
        _write_whole(self._block(number), (as_json(row) + "\n" for row in rows))

    def rows(self, block_count: int) -> Iterator[Row]:
        for number in range(block_count):
            if not self.has(number):
                raise InputError(f"{self._block(number)} is missing: every machine must write to one shared disk")
            with self._block(number).open(encoding="utf-8", errors="surrogatepass", newline="\n") as file:
                yield from map(json.loads, file)

    def remove(self) -> None:
        self._job.unlink()
        self.release()
        shutil.rmtree(self.path)

    def _block(self, number: int) -> Path:
        return self.path / f"{number:08}.jsonl"


def _write_whole(path: Path, lines: Iterable[str]) -> None:
    draft = path.with_suffix(".part")
    with draft.open("w", encoding="utf-8", errors="surrogatepass", newline="") as file:
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
