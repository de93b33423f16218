"""Scores as terminal tables."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

_BREAKDOWNS = {"per_predicate": "Predicate", "by_overlap": "Overlap", "by_triple_count": "Triples in the text"}


def summary_table(scores_by_split: Mapping[str, Mapping[str, Any]]) -> Table:
    """A row for each split, and one for its strict scores if it has any."""
    rows = {}
    for split, scores in scores_by_split.items():
        rows[split] = scores
        if "strict" in scores:
            rows[f"{split}, strict"] = scores["strict"]
    return _table("", rows, {"precision": "Precision", "recall": "Recall", "f1": "F1", "macro_f1": "Macro F1"})


def breakdown_tables(scores: Mapping[str, Any]) -> list[Table]:
    columns = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    return [_table(title, scores[key], columns) for key, title in _BREAKDOWNS.items() if key in scores]


def _table(title: str, rows: Mapping[str, Mapping[str, Any]], columns: Mapping[str, str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column(title, overflow="fold")
    for header in (*columns.values(), "Predicted", "Labelled"):
        table.add_column(header, justify="right")
    for name, scores in rows.items():
        if scores["predicted"] or scores["gold"]:
            percentages = (f"{100 * scores[key]:.2f}" for key in columns)
            table.add_row(Text(name), *percentages, f"{scores['predicted']:,}", f"{scores['gold']:,}")
    return table
