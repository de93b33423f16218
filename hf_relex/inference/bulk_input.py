"""The input of a bulk run: its sound rows in blocks, whose edges depend on nothing but the input."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm.auto import tqdm

from hf_relex.corpora.fields import Row
from hf_relex.corpora.notices import Notices, report
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.texts import read_texts
from hf_relex.models.errors import InputError
from hf_relex.models.pipeline_base import in_blocks

logger = logging.getLogger(__name__)

_BAD_START = 100  # so many bad records before the first sound one mean that the file is misread


@dataclass(frozen=True)
class Survey:
    rows: int
    digest: str


class BulkInput:
    """A bad record is logged once and counted in `bad_records`, and the rest go on."""

    def __init__(self, source: str, options: ReadOptions) -> None:
        self.path, self.options = Path(source), options
        self.bad_records = 0
        self._was_read = False

    def survey(self) -> Survey | None:
        """Read it all, so that a fault shows before the work starts. None for a pipe, which can be read only once."""
        if str(self.path) == "-" or not (self.path.is_file() or self.path.is_dir()):
            return None
        digest, count = hashlib.sha256(), 0
        for row in tqdm(self._rows(), "Reading", leave=False, unit=" texts", disable=None, delay=2):
            digest.update(ascii(row).encode())
            count += 1
        return Survey(count, digest.hexdigest())

    def blocks(self) -> Iterator[list[Row]]:
        return in_blocks(self._rows(), lambda row: len(row["text"]))

    def _rows(self) -> Iterator[Row]:
        is_first_pass, self._was_read = not self._was_read, True
        errors: list[InputError] = []
        started = False

        def log_errors() -> None:
            for error in errors if is_first_pass else ():
                logger.warning("Left out: %s", error)
                self.bad_records += 1
            errors.clear()

        def on_bad_record(error: InputError) -> None:
            errors.append(error)
            if started:
                log_errors()
            elif len(errors) == _BAD_START:
                raise errors[0]

        notices = Notices(on_bad_record)
        for _, row in read_texts(self.path, self.options, notices):
            started = True
            log_errors()
            yield row
        if errors:
            raise errors[0]
        if is_first_pass:
            report(notices.summary())
