"""Plotly figures as plain JSON values, for the `chart` macro of a page."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]

_LABEL_CHARS = 32
_BAR_PIXELS, _FRAME_PIXELS = 22, 80


def bar_chart(labels: Sequence[str], series: Mapping[str, Sequence[float]], axis_title: str) -> Figure:
    """A horizontal bar for each label, with the series stacked."""
    positions = list(range(len(labels)))  # as categories, "007" and "7" or two shortened labels could merge
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": _literal(name),
            "x": list(values),
            "y": positions,
            "hovertext": [_literal(f"{label}: {value:,}") for label, value in zip(labels, values, strict=True)],
            "hoverinfo": "text+name",
        }
        for name, values in series.items()
    ]
    ticks = [_literal(label if len(label) <= _LABEL_CHARS else f"{label[:_LABEL_CHARS]}…") for label in labels]
    axis = {"tickvals": positions, "ticktext": ticks, "range": [len(labels) - 0.5, -0.5]}
    layout = {"barmode": "stack", "showlegend": len(series) > 1, "legend": {"traceorder": "normal"}}
    return {"data": bars, "layout": layout | _frame(len(labels), axis_title, axis)}


def box_chart(quartiles: Mapping[str, Mapping[str, float]], axis_title: str) -> Figure:
    """A box for each name, from its `min`, `q1`, `median`, `q3` and `max`."""
    boxes = [
        {
            "type": "box",
            "orientation": "h",
            "name": _literal(name),
            "y": [_literal(name)],
            **{key: [values[key]] for key in ("q1", "median", "q3")},
            "lowerfence": [values["min"]],
            "upperfence": [values["max"]],
        }
        for name, values in quartiles.items()
    ]
    return {
        "data": boxes,
        "layout": {"showlegend": False} | _frame(2 * len(boxes), axis_title, {"autorange": "reversed"}),
    }


def _frame(rows: int, axis_title: str, label_axis: dict[str, Any]) -> dict[str, Any]:
    return {
        "height": _FRAME_PIXELS + _BAR_PIXELS * rows,
        "xaxis": {"title": {"text": axis_title}, "rangemode": "tozero", "automargin": True},
        "yaxis": {"automargin": True, "showgrid": False, "zeroline": False, "ticklabelstandoff": 6} | label_axis,
    }


def _literal(text: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return html.escape(text, quote=False)
