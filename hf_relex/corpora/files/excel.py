"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from hf_relex.corpora.fields import Located, listed
from hf_relex.corpora.files.tables import HEADER_SEARCH_ROWS, header_rank, table_rows
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.models.errors import InputError

EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def excel_rows(path: Path, options: ReadOptions, notices: Notices) -> Iterator[Located]:
    grids = {sheet: grid for sheet, grid in _grids(path, options.sheet).items() if grid}
    if not grids:
        return iter(())
    ranks = {
        sheet: [header_rank(cells, options.columns) for cells in grid[:HEADER_SEARCH_ROWS]]
        for sheet, grid in grids.items()
    }
    sheet = max(ranks, key=lambda name: max(ranks[name]))
    # One known name on another sheet is more likely a note than data.
    enough = min(max(ranks[sheet])[0], 2)
    if len(rivals := [name for name in ranks if max(ranks[name])[0] >= enough]) > 1:
        raise InputError(f"{path.name}: several sheets may hold the data ({listed(rivals)}): choose one with --sheet")
    for other in grids:
        if other != sheet:
            notices.add("sheets without the table's columns, not read", f"{path.name}, sheet {other}")
    header = ranks[sheet].index(max(ranks[sheet]))
    numbered = enumerate(grids[sheet][header:], start=header + 1)
    grid = ((f"{path.name}, sheet {sheet}, row {number}", cells) for number, cells in numbered)
    return table_rows(grid, options.columns, notices)


def _grids(path: Path, sheet: str | None) -> dict[str, list[list[str]]]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if sheet is not None and sheet not in names:
                raise InputError(f'{path.name}: there is no sheet "{sheet}"; --sheet takes one of {listed(names)}')
            can_merge = path.suffix.lower() != ".ods"  # calamine reads no merged cells from these
            return {
                name: _grid(workbook.get_sheet_by_name(name, load_merged_cells=can_merge))
                for name in names
                if sheet in (None, name)
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"{path.name}: cannot be read as a workbook ({error}): save it again as .xlsx") from None


def _grid(sheet: CalamineSheet) -> list[list[str]]:
    grid = [[_as_text(cell) for cell in cells] for cells in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells):
                cells[left] = grid[top][left]
    return grid


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # Excel's own precision
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
