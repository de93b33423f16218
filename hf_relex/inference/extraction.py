"""Running the tagger over any amount of text: resumable, and shared between processes."""

import hashlib
import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accelerate import PartialState
from tqdm.auto import tqdm

from hf_relex.corpora.fields import Row
from hf_relex.corpora.writers import write_records
from hf_relex.inference.block_store import BlockStore
from hf_relex.inference.bulk_input import BulkInput
from hf_relex.inference.output import Output, with_results
from hf_relex.inference.processes import on_every_process, on_first_process
from hf_relex.models.errors import InputError
from hf_relex.models.onnx_files import weights_digest

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extraction:
    """Each row of `source`, in order, with its `triples`, to `output`."""

    pipeline: Any
    options: dict[str, Any]  # the pipeline's
    source: BulkInput
    output: Output
    output_format: str
    processes: PartialState

    def run(self) -> None:
        self.pipeline([], **self.options)  # a bad option is refused before any file is made
        survey = on_every_process(self.processes, self.source.survey)[self.processes.process_index]
        if self.processes.num_processes > 1 and not (survey and self.output.is_file):
            raise InputError("several processes can share only files: name the input, and give --output")
        shown = None if self.processes.is_main_process else True
        with tqdm(desc="Extracting", total=survey and survey.rows, unit=" texts", disable=shown) as progress:
            if self.output.is_file:
                self._through_blocks(survey and survey.digest, progress)
            else:
                self._write(self._streamed(progress))

    def _streamed(self, progress: tqdm) -> Iterator[Row]:
        for block in self.source.blocks():
            yield from self._extract(block)
            progress.update(len(block))

    def _through_blocks(self, input_digest: str | None, progress: tqdm) -> None:
        store = BlockStore(Path(str(self.output.name)))
        jobs = on_every_process(self.processes, lambda: self._job(input_digest))
        if differing := [name for name in ("input", "model") if any(job[name] != jobs[0][name] for job in jobs)]:
            raise InputError(f"the machines do not all have the same {' and '.join(differing)}")

        def finish(block_count: int) -> None:
            self._write(store.rows(block_count))
            store.remove()

        try:
            on_first_process(self.processes, lambda: store.begin(jobs[0], self.output.overwrite))
            block_count = on_every_process(self.processes, lambda: self._fill(store, progress))[0]
            on_first_process(self.processes, lambda: finish(block_count))
        finally:
            store.release()

    def _fill(self, store: BlockStore, progress: tqdm) -> int:
        """Save this process's share of the blocks that are missing, and give the number of all blocks."""
        if store.has(0) and self.processes.is_main_process:
            logger.info("Resuming from %s.", store.path)
        count = 0
        for number, block in enumerate(self.source.blocks()):
            if number % self.processes.num_processes == self.processes.process_index and not store.has(number):
                store.save(number, self._extract(block))
            progress.update(len(block))
            count += 1
        return count

    def _extract(self, block: list[Row]) -> list[Row]:
        results = self.pipeline([row["text"] for row in block], **self.options)
        return [with_results(row, {"triples": triples}) for row, triples in zip(block, results, strict=True)]

    def _write(self, rows: Iterator[Row]) -> None:
        with self.output.open() as file:
            write_records(rows, file, self.output_format, self.pipeline.model.config.labels)

    def _job(self, input_digest: str | None) -> dict[str, Any]:
        model = self.pipeline.model
        settings = json.dumps(model.config.to_dict() | {"_name_or_path": None}, sort_keys=True)
        return {
            "input": input_digest,
            "model": weights_digest(model) + hashlib.sha256(settings.encode()).hexdigest(),
            "options": self.options | {"backend": self.pipeline.describe_backend(), "format": self.output_format},
        }
