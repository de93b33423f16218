"""A knowledge graph in NetworkX."""

from collections import Counter
from dataclasses import fields
from os import PathLike
from typing import Any

import networkx

from hf_relex.corpora.options import ReadOptions
from hf_relex.graph.options import GraphOptions
from hf_relex.graph.statements import GraphSource
from hf_relex.graph.store import GraphStore, open_graph


def build_graph(source: GraphSource, **options: Any) -> networkx.MultiDiGraph:
    """Merge triples into a graph. `source` is a file, records, or a pipeline's results.

    A node is known by its name, and a namesake by `name (type)` or `name (type, document)`. It has `name`, `type`,
    `document` and `count`. An edge's key is its predicate, and it has `predicate`, `count`, `score` and `evidence`.
    `options` are the fields of `GraphOptions`, and for a file, `input_format`, `columns`, `sheet` and `encoding`.
    """
    reading = ReadOptions(**{field.name: options.pop(field.name, None) for field in fields(ReadOptions)})
    is_file = isinstance(source, str | PathLike)
    with open_graph(source, reading, GraphOptions(**options), in_memory=not is_file) as store:
        return to_networkx(store)


def to_networkx(store: GraphStore) -> networkx.MultiDiGraph:
    graph, keys = networkx.MultiDiGraph(), {}
    nodes = sorted(store.nodes(), key=lambda node: node.name)
    names = Counter(node.name for node in nodes)
    for node in nodes:
        key = node.name
        if names[key] > 1:
            key += f" ({', '.join(filter(None, [node.type or 'no type', node.document]))})"
            while key in names or key in graph:
                key += "'"
        keys[node.id] = key
        graph.add_node(key, name=node.name, type=node.type, document=node.document, count=node.mentions)
    for edge in store.edges():
        attributes = {
            "predicate": edge.predicate,
            "count": edge.triples,
            "score": edge.score,
            "evidence": edge.evidence,
        }
        graph.add_edge(keys[edge.subject.id], keys[edge.object.id], edge.predicate, **attributes)
    return graph
