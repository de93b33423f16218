"""A graph as files that other programs take. All of them stream."""

import csv
import json
import logging
import re
import shlex
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote
from xml.sax.saxutils import escape

from hf_relex.corpora.files.delimited import defuse
from hf_relex.graph.store import GraphStore

logger = logging.getLogger(__name__)

NEO4J_FILES = ("nodes.csv", "relationships.csv")

_json = json.JSONEncoder(ensure_ascii=False).encode
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GRAPHML_KEYS = {
    "node": {"name": "string", "type": "string", "document": "string", "count": "long"},
    "edge": {"predicate": "string", "count": "long", "score": "double", "evidence": "string"},
}


def write_csv(store: GraphStore, file: TextIO) -> None:
    """An edge a row, for a spreadsheet."""
    file.write("\ufeff")  # without it, Excel does not take the file for UTF-8
    writer = csv.writer(file)
    about = [f"{side}_{name}" for name in ("type", "document", "id") for side in ("subject", "object")]
    writer.writerow(["subject", "predicate", "object", "count", "score", *about, "evidence"])
    for subject, predicate, object_, count, score, evidence in store.edges():
        names = map(defuse, (subject.name, predicate, object_.name))
        details = [text and defuse(text) for text in (subject.type, object_.type, subject.document, object_.document)]
        writer.writerow([*names, count, score, *details, subject.id, object_.id, _json(evidence)])


def write_neo4j(store: GraphStore, nodes: TextIO, relationships: TextIO) -> None:
    """The two files of `neo4j_command`. Every node has the label `Entity`, and its type's."""
    writer = csv.writer(nodes)
    writer.writerow(["id:ID", "name", "type", "document", "count:long", ":LABEL"])
    writer.writerows(
        (*node, f"Entity;{node.type.replace(';', ',')}" if node.type else "Entity") for node in store.nodes()
    )
    writer = csv.writer(relationships)
    writer.writerow([":START_ID", ":TYPE", ":END_ID", "count:long", "score:double", "evidence"])
    for subject, predicate, object_, count, score, evidence in store.edges():
        writer.writerow([subject.id, predicate, object_.id, count, score, _json(evidence)])


def neo4j_command(folder: Path) -> str:
    nodes, relationships = (shlex.quote(str(folder.absolute() / name)) for name in NEO4J_FILES)
    files = f"--nodes={nodes} --relationships={relationships}"
    return f"neo4j-admin database import full neo4j --multiline-fields=true {files}"


def write_graphml(store: GraphStore, file: TextIO) -> None:
    replaced = 0

    def data(element: str, *values: Any) -> str:
        nonlocal replaced
        text, count = _NOT_XML.subn(
            "\ufffd",
            "".join(
                f'<data key="{element}_{name}">{escape(value) if isinstance(value, str) else value}</data>'
                for name, value in zip(_GRAPHML_KEYS[element], values, strict=True)
                if value is not None
            ),
        )
        replaced += count
        return text.replace("\r", "&#13;")

    file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for element, keys in _GRAPHML_KEYS.items():
        for name, kind in keys.items():
            file.write(f'<key id="{element}_{name}" for="{element}" attr.name="{name}" attr.type="{kind}"/>\n')
    file.write('<graph edgedefault="directed">\n')
    file.writelines(f'<node id="{node.id}">{data("node", *node[1:])}</node>\n' for node in store.nodes())
    for subject, predicate, object_, count, score, evidence in store.edges():
        values = data("edge", predicate, count, score, _json(evidence))
        file.write(f'<edge source="{subject.id}" target="{object_.id}">{values}</edge>\n')
    file.write("</graph>\n</graphml>\n")
    if replaced:
        logger.warning("XML cannot hold control characters, so %d became \ufffd.", replaced)


def write_turtle(store: GraphStore, file: TextIO) -> None:
    """Each edge as a plain triple, and again as an `rdf:Statement` that holds its count, score and evidence."""
    file.write(
        "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "@prefix entity: <urn:hf-relex:entity:> .\n"
        "@prefix relex: <urn:hf-relex:term:> .\n\n"
    )
    for node in store.nodes():
        kind = f"a {_iri('type', node.type)} ; " if node.type else ""
        values = _literals({"document": node.document, "count": node.mentions})
        file.write(f"entity:{node.id} {kind}rdfs:label {_json(node.name)} ; {values} .\n")
    for subject, predicate, object_, count, score, evidence in store.edges():
        parts = f"entity:{subject.id}", _iri("predicate", predicate), f"entity:{object_.id}"
        statement = "[] a rdf:Statement ; rdf:subject {} ; rdf:predicate {} ; rdf:object {}".format(*parts)
        sources = "".join(f" ; relex:evidence [ {_literals(one)} ]" for one in evidence)
        file.write(f"{' '.join(parts)} .\n{statement} ; {_literals({'count': count, 'score': score})}{sources} .\n")


def _iri(kind: str, name: str) -> str:
    return f"<urn:hf-relex:{kind}:{quote(name, safe='')}>"


def _literals(values: dict[str, Any]) -> str:
    """JSON's strings and numbers are also Turtle's."""
    return " ; ".join(f"relex:{name} {_json(value)}" for name, value in values.items() if value is not None)
