"""From a grid of cells to rows: finding the header under any title, and undoing merged cells."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hf_relex.corpora.columns import KNOWN_FIELDS, check_present, field_names, parse_columns, plain_name
from hf_relex.corpora.fields import Located, Row, listed
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError

HEADER_SEARCH_ROWS = 30

Cells = Sequence[str]

_FIGURES = r"[\d\s.,:：%()]*+"
_ROWS = r"(?:rows?|records?|条|行)"
_FOOTER = re.compile(
    rf"(?:grand |sub)?(?:totals?|sum|count|合计|总计|小计|共计?){_FIGURES}{_ROWS}?{_FIGURES}|\(?\d+ ?{_ROWS}\)?|```",
    re.IGNORECASE,
)


def header_rank(cells: Cells, columns: str | None) -> tuple[int, int]:
    """Highest for the likeliest header: the most known names or, where none is known, the most cells."""
    names = tuple(cell for cell in cells if cell.strip())
    known = sum(field in KNOWN_FIELDS for field in field_names(names, columns))
    return known, 0 if known else len(set(names))


def table_rows(grid: Iterable[tuple[str, Cells]], columns: str | None, notices: Notices) -> Iterator[Located]:
    """The rows under the header, which is the grid's first row."""
    rows = iter(grid)
    where, header = next(rows)
    try:
        names = _column_names(header, columns)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    fields = field_names(names, columns)
    above: Row = {}
    for where, cells in rows:
        if not any(cell.strip() for cell in cells):
            continue
        if list(cells) == list(header):
            notices.add("repeats of the header, left out", where)
            continue
        if "predicate" in fields and _FOOTER.fullmatch(" ".join(cells).strip()):
            notices.add("totals and footers, left out", where)
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            remedy = "Put a cell that holds the separator in double quotes"
            notices.reject(InputError(f"{where}: {len(cells)} cells under a header of {len(names)}. {remedy}"))
            continue
        row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
        if above and _continues(row, fields):
            notices.add("rows with a triple but no text, given the text above as with merged cells", where)
            merged = [fields[field] for field in ("id", "text", "subject") if field in fields]
            row |= {name: above[name] for name in merged if not row[name].strip()}
        above = row
        yield where, dict(row)


def _column_names(header: Cells, columns: str | None) -> tuple[str, ...]:
    names: list[str] = []
    for position, cell in enumerate(header, start=1):
        name = cell.strip()
        if plain_name(name) in KNOWN_FIELDS and plain_name(name) in map(plain_name, names):
            raise InputError(f'two columns are named "{name}": rename or remove one')
        names.append(name if name and name not in names else f"{name or 'column'} {position}")
    check_present(parse_columns(columns).values(), names)
    if "text" not in field_names(tuple(names), columns):
        raise InputError(
            f'no column is named "text" (found: {listed(name[:40] for name in names)}). A table needs a header row; '
            "map its names with --columns text=HEADER,subject=HEADER,predicate=HEADER,object=HEADER"
        )
    return tuple(names)


def _continues(row: Row, fields: dict[str, str]) -> bool:
    return "object" in fields and bool(row[fields["object"]].strip()) and not row[fields["text"]].strip()
