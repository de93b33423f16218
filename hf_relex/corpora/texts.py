"""Texts to run a model on, from any file that can be read. Labels are neither needed nor checked."""

from collections.abc import Iterator
from pathlib import Path

from hf_relex.corpora.fields import Row
from hf_relex.corpora.files.rows import file_rows
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.reading import located, recognise
from hf_relex.corpora.validation import checked_text
from hf_relex.models.errors import InputError


def read_texts(path: str | Path, options: ReadOptions, notices: Notices) -> Iterator[tuple[str, Row]]:
    """Each of the input's rows after its place, with its own fields, plus `text`, and `entities` if it marks a pair.

    `-` is standard input. A file in no other format is one text a line, blank lines included.
    """
    for where, given in file_rows(Path(path), options, notices, labelled=False):
        try:
            row, row_format = recognise(given, options)
            added = row_format.unlabelled(row)
            checked_text(added["text"])
        except InputError as error:
            notices.reject(located(where, error))
        else:
            yield where, given | added
