"""CSV and TSV. Every cell is a string, so `NA`, `null` and `007` stay as they are."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from hf_relex.corpora.fields import Located
from hf_relex.corpora.files.tables import HEADER_SEARCH_ROWS, Cells, header_rank, table_rows
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError
from hf_relex.models.records import MAX_TEXT_CHARS

_DELIMITERS = ",\t;|"
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_MAX_HEADER_CHARS = 10_000


def defuse(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula. Reading takes it off again."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def delimited_rows(lines: Iterator[str], name: str, columns: str | None, notices: Notices) -> Iterator[Located]:
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    candidates = [(skipped, delimiter) for skipped in range(len(head)) for delimiter in _DELIMITERS]

    def rank(candidate: tuple[int, str]) -> tuple[int, int, int]:
        line = head[candidate[0]][:_MAX_HEADER_CHARS]
        cells = next(csv.reader([line], delimiter=candidate[1], skipinitialspace=True), [])
        known, _ = header_rank(cells, columns)
        # Commas in a sentence must not make it the header: with no known name, take the first line of several cells.
        return known, -candidate[0] if known or len(cells) > 1 else -len(head), len(cells)

    skipped, delimiter = max(candidates, key=rank)
    padded = f"{delimiter} " in head[skipped]
    grid = _grid(chain(head[skipped:], lines), name, skipped, delimiter, padded, notices)
    return table_rows(grid, columns, notices)


def _grid(
    lines: Iterator[str], name: str, skipped: int, delimiter: str, padded: bool, notices: Notices
) -> Iterator[tuple[str, Cells]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARS + 1))
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            consumed.append(line)
            yield line

    # Strict parsing keeps an unclosed quote from swallowing the rows below it.
    reader = csv.reader(remembered(), delimiter=delimiter, strict=True, skipinitialspace=padded)
    while True:
        where = f"{name}, line {skipped + reader.line_num + 1}"
        consumed.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(f"{where}: a cell is over the limit of {MAX_TEXT_CHARS:,} characters") from None
            if delimiter != "\t" or len(consumed) > 1:
                unpaired = InputError(
                    f"{where}: a cell's quotes do not pair up ({error}). Put the cell in double quotes, and double "
                    "the quotes inside it"
                )
                if len(consumed) > 1 or reader.line_num == 1:
                    raise unpaired from None
                notices.reject(unpaired)
                continue
            cells = consumed[0].rstrip("\r\n").split("\t")  # TSV is often written with no quoting at all
        yield where, [_restore(cell) for cell in cells]
