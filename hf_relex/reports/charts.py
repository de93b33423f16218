"""Plotly figures as plain JSON values, for the `chart` macro of a page."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]

_LABEL_CHARS = 32
_PLOT_PIXELS = 300
_BAR_PIXELS, _FRAME_PIXELS = 22, 80


def bar_chart(labels: Sequence[str], series: Mapping[str, Sequence[float]], axis_title: str) -> Figure:
    """A horizontal bar for each label, with the series stacked."""
    positions = list(range(len(labels)))  # as categories, "007" and "7" or two shortened labels could merge
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": literal(name),
            "x": list(values),
            "y": positions,
            "hovertext": [literal(f"{label}: {value:,}") for label, value in zip(labels, values, strict=True)],
            "hoverinfo": "text+name",
        }
        for name, values in series.items()
    ]
    ticks = list(map(shortened, labels))
    axis = {"tickvals": positions, "ticktext": ticks, "range": [len(labels) - 0.5, -0.5]}
    layout = {"barmode": "stack", "showlegend": len(series) > 1, "legend": {"traceorder": "normal"}}
    return {"data": bars, "layout": layout | _frame(len(labels), axis_title, axis)}


def box_chart(quartiles: Mapping[str, Mapping[str, float]], axis_title: str) -> Figure:
    """A box for each name, from its `min`, `q1`, `median`, `q3` and `max`."""
    boxes = [
        {
            "type": "box",
            "orientation": "h",
            "name": literal(name),
            "y": [literal(name)],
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


def line_chart(lines: Mapping[str, Mapping[float, float]], axis_title: str) -> Figure:
    data = [
        {"type": "scatter", "name": name, "x": list(line), "y": list(line.values())} for name, line in lines.items()
    ]
    return {"data": data, "layout": _plane({"title": {"text": axis_title}}, {})}


def curve_chart(curve: Mapping[str, Sequence[float]], scores: Mapping[str, Any], threshold: str) -> Figure:
    """Precision against recall, with a mark where `scores` are."""
    line = {
        "x": curve["recall"],
        "y": curve["precision"],
        "mode": "lines",
        "customdata": curve["threshold"],
        "hovertemplate": "threshold %{customdata}: precision %{y:.3f}, recall %{x:.3f}<extra></extra>",
    }
    mark: dict[str, Any] = {"x": [scores["recall"]], "y": [scores["precision"]], "text": [threshold]}
    mark |= {"mode": "markers+text", "marker": {"size": 11}, "textposition": "bottom left", "hoverinfo": "x+y"}
    recall, precision = ({"title": {"text": name}, "range": [0, 1.03]} for name in ("Recall", "Precision"))
    data = [{"type": "scatter", "showlegend": False} | trace for trace in (line, mark)]
    return {"data": data, "layout": _plane(recall, precision)}


def confusion_chart(counts: Mapping[tuple[str, str], int], labels: Sequence[str]) -> Figure:
    """`counts` by labelled and found label. A cell is as dark as its share of its row."""
    rows = [[counts.get((labelled, found), 0) for found in labels] for labelled in labels]
    cells = {
        "type": "heatmap",
        "z": [[count / (sum(row) or 1) for count in row] for row in rows],
        "text": [[str(count or "") for count in row] for row in rows],
        "texttemplate": "%{text}",
        "hovertext": [[literal(f"labelled {labelled}, found {found}") for found in labels] for labelled in labels],
        "hoverinfo": "text",
        "colorscale": [[0, "#fff"], [0.05, "#e3edf9"], [1, "#2f6db5"]],
        "showscale": False,
    }
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(shortened, labels)), "zeroline": False}
    axes = (
        ticks | {"title": {"text": "Found"}, "tickangle": -40},
        ticks | {"title": {"text": "Labelled"}, "autorange": "reversed"},
    )
    return {"data": [cells], "layout": _plane(*axes) | {"height": 2 * _FRAME_PIXELS + 60 + _BAR_PIXELS * len(labels)}}


def shortened(label: str) -> str:
    return literal(label if len(label) <= _LABEL_CHARS else f"{label[:_LABEL_CHARS]}…")


def _plane(x_axis: dict[str, Any], y_axis: dict[str, Any]) -> dict[str, Any]:
    return {"height": _PLOT_PIXELS, "xaxis": x_axis | {"automargin": True}, "yaxis": y_axis | {"automargin": True}}


def _frame(rows: int, axis_title: str, label_axis: dict[str, Any]) -> dict[str, Any]:
    return {
        "height": _FRAME_PIXELS + _BAR_PIXELS * rows,
        "xaxis": {"title": {"text": axis_title}, "rangemode": "tozero", "automargin": True},
        "yaxis": {"automargin": True, "showgrid": False, "zeroline": False, "ticklabelstandoff": 6} | label_axis,
    }


def literal(text: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return html.escape(text, quote=False)
