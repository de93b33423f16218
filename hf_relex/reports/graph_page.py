"""A graph as one HTML page."""

from hf_relex.corpora.languages import detect_language
from hf_relex.graph.building import to_networkx
from hf_relex.graph.store import GraphStore
from hf_relex.reports.graph_figure import MAX_EDGES, graph_figure
from hf_relex.reports.pages import render_page

_EVIDENCE_SHOWN = 10


def graph_page(store: GraphStore, name: str) -> str:
    """Of a large graph, the store keeps only the part that is shown."""
    node_count, edge_count = store.size()
    if edge_count > MAX_EDGES:
        store.keep_core(MAX_EDGES)
    graph = to_networkx(store)
    return render_page(
        "graph.html.jinja",
        title=f"Graph of {name}",
        language=detect_language([{"text": " ".join(graph), "triples": []}]),
        graph=graph,
        figure=graph_figure(graph, height=720),
        index={node: number for number, node in enumerate(graph)},
        node_count=node_count,
        edge_count=edge_count,
        evidence_shown=_EVIDENCE_SHOWN,
    )
