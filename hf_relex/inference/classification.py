"""Running ACNN over a stream of rows."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import Any, TextIO

from tqdm.auto import tqdm

from hf_relex.corpora.fields import Located, Row, optional_string
from hf_relex.corpora.marked_rows import MarkedRow, read_marked_row
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.reading import located
from hf_relex.inference.output import with_results
from hf_relex.models.errors import InputError


def classify_rows(
    pipeline: Any, rows: Iterable[Located], options: ReadOptions, **pipeline_options: Any
) -> Iterator[Located]:
    """Each row, in order, with its `entities` and `triples`. A row of one pair also gains `label` and `predictions`."""

    def marked_rows() -> Iterator[tuple[str, Row, MarkedRow]]:
        for where, row in rows:
            try:
                yield where, row, read_marked_row(row, options, pipeline.text_tokenizer, pipeline.model.config)
            except InputError as error:
                raise located(where, error) from None

    marked, copies = tee(marked_rows())
    inputs = ({"text": row.text, "entities": pair, "source": where} for where, _, row in copies for pair in row.pairs)
    results = pipeline(inputs, **pipeline_options)
    for where, given, row in tqdm(marked, "Classifying", unit=" texts", disable=None):
        rankings = list(islice(results, len(row.pairs)))
        found = {"text": row.text, "entities": row.entities}
        found["triples"] = [ranking[0]["triple"] for ranking in rankings if ranking[0]["triple"]]
        if len(row.entities) == 2 and rankings:
            found["label"] = rankings[0][0]["label"]
            found["predictions"] = [{k: v for k, v in result.items() if k != "triple"} for result in rankings[0]]
        changed = {name: value for name, value in found.items() if name not in ("text", "entities")}
        kept = with_results(given, changed if given["text"] == row.text else changed | {"text": row.text})
        yield where, kept | found


def write_answers(rows: Iterable[Located], file: TextIO) -> None:
    """SemEval's answer file: an id, a tab and a label on each line. A row without an `id` takes its number."""
    for number, (where, row) in enumerate(rows, start=1):
        if len(row["entities"]) != 2:
            raise InputError(f"{where}: an answer file needs one pair a row, not {len(row['entities'])} entities")
        file.write(f"{optional_string(row, 'id') or number}\t{row['label']}\n")
