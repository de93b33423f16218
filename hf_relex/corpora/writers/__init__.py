"""Records as files that other programs take, each of which reads back as training data. All of them stream."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TextIO

from hf_relex.corpora.fields import Row, listed
from hf_relex.corpora.writers.duie import write_duie
from hf_relex.corpora.writers.labelling_tools import write_doccano, write_label_studio
from hf_relex.corpora.writers.plain import write_csv, write_jsonl
from hf_relex.models.errors import InputError


@dataclass(frozen=True)
class Writer:
    write: Callable[[Iterable[Row], TextIO, Sequence[str]], None]
    all_mentions: bool = False  # it wants a triple at each of its mention pairs, not only at the best


WRITERS = {
    "jsonl": Writer(write_jsonl),
    "duie": Writer(write_duie),
    "duie2": Writer(partial(write_duie, slotted=True)),
    "csv": Writer(write_csv),
    "doccano": Writer(write_doccano, all_mentions=True),
    "label_studio": Writer(write_label_studio, all_mentions=True),
}


def write_records(records: Iterable[Row], file: TextIO, output_format: str, predicates: Sequence[str] = ()) -> None:
    """`file` is open as UTF-8 with `newline=""`. `predicates` are the model's, and tell DuIE 2.0 from 1.0."""
    if output_format not in WRITERS:
        raise InputError(f'there is no --output_format "{output_format}"; choose among {listed(WRITERS)}')
    WRITERS[output_format].write(records, file, predicates)
