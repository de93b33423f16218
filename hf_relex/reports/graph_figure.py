"""A graph as a Plotly figure, for the graph's page and for `hf-relex serve`."""

import math
from collections import defaultdict
from typing import Any

import networkx
import numpy as np

from hf_relex.reports.charts import Figure, literal, shortened
from hf_relex.reports.highlighting import COLOURS

MAX_EDGES = 300  # more cannot be read, and take long to lay out

_NAMED_NODES = 40
_NAMED_EDGES = 40
_ARROW_PLACE = 0.6


def graph_figure(graph: networkx.MultiDiGraph, height: int) -> Figure:
    """Only the most linked nodes show their names; `meta` has all. A point's `customdata` is its nodes' indices."""
    places, index = _places(graph), {node: number for number, node in enumerate(graph)}
    predicates = defaultdict(list)
    for subject, object_, predicate in graph.edges(keys=True):
        predicates[subject, object_].append(predicate)

    lines, arrows, angles = [], [], []
    for subject, object_ in predicates:
        start, end = places[subject], places[object_]
        lines += [start.tolist(), end.tolist(), [None, None]]
        arrows.append((start + _ARROW_PLACE * (end - start) + [0, 0.2 * (subject == object_)]).tolist())
        angles.append(math.degrees(math.atan2(*(end - start))))
    relations = [", ".join(names) for names in predicates.values()]
    traces: list[dict[str, Any]] = [
        _trace(lines, mode="lines", line={"color": "#b8c2cc", "width": 1}, hoverinfo="skip", showlegend=False),
        _trace(
            arrows,
            mode="markers+text" if len(arrows) <= _NAMED_EDGES else "markers",
            marker={"symbol": "arrow", "angle": angles, "size": 10, "color": "#7b8794"},
            text=[shortened(relation) for relation in relations],
            textfont={"size": 11, "color": "#52606d"},
            hovertext=[literal(f"{s} → {name} → {o}") for (s, o), name in zip(predicates, relations, strict=True)],
            customdata=[[index[subject], index[object_]] for subject, object_ in predicates],
            showlegend=False,
        ),
    ]

    named = set(sorted(graph, key=graph.degree, reverse=True)[:_NAMED_NODES])
    by_type = defaultdict(list)
    for node, kind in graph.nodes(data="type"):
        by_type[kind or "no type"].append(node)
    for number, (kind, nodes) in enumerate(sorted(by_type.items(), key=lambda item: -len(item[1]))):
        sizes = [min(8 + 2 * math.sqrt(graph.degree(node)), 24) for node in nodes]
        shape = ("circle", "square", "diamond")[number // len(COLOURS) % 3]
        trace = _trace(
            [places[node].tolist() for node in nodes],
            name=shortened(kind),
            mode="markers+text",
            marker={"size": sizes, "color": COLOURS[number % len(COLOURS)], "symbol": shape, "opacity": 1},
            # Plotly removes an empty text's element for good, so a name that is not yet shown is a space.
            text=[shortened(graph.nodes[node]["name"]) if node in named else " " for node in nodes],
            meta=[shortened(graph.nodes[node]["name"]) for node in nodes],
            hovertext=[literal(node) for node in nodes],
            customdata=[[index[node]] for node in nodes],
        )
        traces.append(trace)
    layout = {
        "height": height,
        "dragmode": "pan",
        "hovermode": "closest",
        "plot_bgcolor": "#fff",
        "showlegend": len(by_type) > 1,
        "margin": dict.fromkeys("lrtb", 10),
        "xaxis": {"visible": False},
        "yaxis": {"visible": False, "scaleanchor": "x"},
    }
    return {"data": traces, "layout": layout}


def _trace(points: list[list[Any]], **settings: Any) -> dict[str, Any]:
    x, y = ([point[axis] for point in points] for axis in (0, 1))
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "text", "textposition": "top center"} | settings


def _places(graph: networkx.MultiDiGraph) -> dict[str, np.ndarray]:
    """Each connected part is laid out in a square of its own, and the squares are set in rows, the largest first."""
    simple = networkx.Graph(graph.edges())
    places: dict[str, np.ndarray] = {}
    parts = sorted(map(sorted, networkx.connected_components(simple)), key=len, reverse=True)
    width = 1.2 * math.sqrt(sum((math.sqrt(len(part)) + 1) ** 2 for part in parts))
    left = top = row_height = 0.0
    for part in parts:
        side = math.sqrt(len(part)) + 1
        if left + side > width:
            left, top, row_height = 0.0, top - row_height, 0.0
        component = networkx.Graph()
        component.add_nodes_from(part)
        component.add_edges_from(simple.edges(part))
        centre = left + side / 2, top - side / 2
        places |= networkx.spring_layout(component, iterations=150, scale=(side - 0.8) / 2, center=centre, seed=0)
        left, row_height = left + side, max(row_height, side)
    return places
