"""Which labelled triples would be no training target, found with training's own steps."""

from collections.abc import Iterator, Sequence
from itertools import chain

from hf_relex.corpora.alignment import NOT_IN_TEXT, AlignedRecord, MentionFinder, Unplaced, align
from hf_relex.corpora.examples import choose_windows, tag_windows
from hf_relex.models.records import Record
from hf_relex.models.tokens import TextTokenizer
from hf_relex.models.windows import WindowSettings


def find_unplaced(
    trained: Sequence[Record], others: Sequence[Record], tokenizer: TextTokenizer, max_window_size: int
) -> tuple[list[Unplaced], WindowSettings]:
    """The unplaced triples of all the records, in the windows that the `trained` ones call for."""

    def align_all(records: Sequence[Record]) -> Iterator[AlignedRecord]:
        return map(align, records, tokenizer([record["text"] for record in records]), strict=True)

    aligned = list(align_all(trained))
    windows = choose_windows(aligned, max_window_size)
    every = chain(aligned, align_all(others))
    return [triple for record in every for triple in tag_windows(record, windows)[1]], windows


def not_in_text(record: Record) -> list[Unplaced]:
    """The triples that no encoder could place."""
    finder = MentionFinder(record["text"])
    return [
        Unplaced(record, triple, NOT_IN_TEXT)
        for triple in record["triples"]
        if not any(finder.candidates(triple["subject"], triple.get("subject_start"), triple.get("subject_end")))
        or not any(finder.candidates(triple["object"], triple.get("object_start"), triple.get("object_end")))
    ]
