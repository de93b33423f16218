"""An inspection for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from hf_relex.reports import inspection_sections as sections
from hf_relex.reports.inspection import Inspection
from hf_relex.reports.tables import Section, terminal_table, terminal_text

_PREDICATES_SHOWN, _UNPLACED_SHOWN = 60, 20


def inspection_tables(inspection: Inspection) -> Iterator[RenderableType]:
    """The findings come last, where they stay on the screen."""
    for section in (sections.overview, sections.quartiles, sections.overlaps):
        yield from _table(section(inspection))
    yield from _table(sections.predicates(inspection), _PREDICATES_SHOWN)
    yield from _table(sections.unplaced(inspection), _UNPLACED_SHOWN)
    if lines := sections.training_lines(inspection):
        yield from _list("Training with default settings", lines)
    yield from _list("Findings", [finding.summary() for finding in inspection.findings] or ["None."])


def _table(section: Section, limit: int | None = None) -> Iterator[RenderableType]:
    if not section.rows:
        return
    yield Text(section.title, "bold")
    yield (table := terminal_table(section, limit))
    if more := len(section.rows) - table.row_count:
        yield Text(f"  and {more:,} more, which --json lists\n")


def _list(title: str, entries: list[str]) -> Iterator[RenderableType]:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for entry in entries:
        grid.add_row("-", Text("\n").join(map(terminal_text, entry.split("\n"))))
    yield Text(title, "bold")
    yield Padding(grid, (1, 2), expand=False)
