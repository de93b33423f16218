"""Tables of plain strings, which the terminal and the pages both show, and those of scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import regex
from rich import box
from rich.table import Table
from rich.text import Text

_BREAKDOWNS = {"per_predicate": "Predicate", "by_overlap": "Overlap", "by_triple_count": "Triples in the text"}
_CELL_CHARS = 120
_CONTROL = regex.compile(r"\p{Cc}")
_MICRO = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


@dataclass(frozen=True)
class Section:
    title: str
    headers: list[str]
    rows: list[list[str]]
    numeric: bool = True  # every column but the first holds figures


def summary_section(scores_by_split: Mapping[str, Mapping[str, Any]]) -> Section:
    """A row for each split, and one for its strict scores if it has any."""
    rows = {}
    for split, scores in scores_by_split.items():
        rows[split] = scores
        if "strict" in scores:
            rows[f"{split}, strict"] = scores["strict"]
    return _section("", rows, _MICRO | {"macro_f1": "Macro F1"})


def breakdown_sections(scores: Mapping[str, Any]) -> list[Section]:
    return [_section(header, scores[key], _MICRO) for key, header in _BREAKDOWNS.items() if key in scores]


def terminal_table(section: Section, limit: int | None = None) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for position, header in enumerate(section.headers):
        table.add_column(header, justify="right" if position and section.numeric else "left", overflow="fold")
    for row in section.rows[:limit]:
        table.add_row(*(terminal_text(cell if len(cell) <= _CELL_CHARS else f"{cell[:_CELL_CHARS]}…") for cell in row))
    return table


def terminal_text(text: str) -> Text:
    """Neither rich's markup nor the terminal's own escape codes take effect."""
    return Text(_CONTROL.sub(lambda match: ascii(match[0])[1:-1], text))


def _section(header: str, rows: Mapping[str, Mapping[str, Any]], columns: Mapping[str, str]) -> Section:
    cells = [
        [name, *(f"{100 * scores[key]:.2f}" for key in columns), f"{scores['predicted']:,}", f"{scores['gold']:,}"]
        for name, scores in rows.items()
        if scores["predicted"] or scores["gold"]
    ]
    return Section(f"By {header.lower()}", [header, *columns.values(), "Predicted", "Labelled"], cells)
