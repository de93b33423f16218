"""Each format is read back by a reader that is not ours."""

import json
from urllib.parse import unquote

import networkx
import pandas
import pytest
import rdflib

from hf_relex.cli.main import main

NAMES = ["<script>alert(1)</script>", 'say "hi" & \\n', "two\r\nlines", "=cmd()", "雾河😀", "NA", "007", "a;b,c"]
EDGES = {(name, name, NAMES[number - 1], 2, 0.75) for number, name in enumerate(NAMES)}


@pytest.fixture
def write(tmp_path):
    triples = [
        {"subject": s, "predicate": p, "object": o, "subject_type": s, "object_type": o} for s, p, o, *_ in EDGES
    ]
    records = [
        {"id": f'="{score}', "text": "text", "triples": [triple | {"score": score} for triple in triples]}
        for score in (0.5, 0.75)
    ]
    (source := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))

    def write(name, *flags):
        main(["graph", str(source), "--output", str(tmp_path / name), *flags])
        return tmp_path / name

    return write


def read_table(path):
    return pandas.read_csv(path, dtype=str, keep_default_na=False).to_dict("records")


def test_graphml(write):
    graph = networkx.read_graphml(write("graph.graphml"))
    names = dict(graph.nodes(data="name"))
    assert sorted(names.values()) == sorted(NAMES) and names == dict(graph.nodes(data="type"))
    assert {(names[s], e["predicate"], names[o], e["count"], e["score"]) for s, o, e in graph.edges(data=True)} == EDGES


def test_turtle(write):
    graph, term = rdflib.Graph().parse(write("graph.ttl")), rdflib.Namespace("urn:hf-relex:term:")
    names = {node: str(name) for node, name in graph.subject_objects(rdflib.RDFS.label)}
    found = set()
    for statement in graph.subjects(rdflib.RDF.type, rdflib.RDF.Statement):
        s, p, o = (graph.value(statement, rdflib.RDF[part]) for part in ("subject", "predicate", "object"))
        assert (s, p, o) in graph
        assert {str(graph.value(one, term.id)) for one in graph.objects(statement, term.evidence)} == {
            '="0.5',
            '="0.75',
        }
        numbers = (float(graph.value(statement, term[name])) for name in ("count", "score"))
        found.add((names[s], unquote(p.removeprefix("urn:hf-relex:predicate:")), names[o], *numbers))
    assert found == EDGES and sorted(names.values()) == sorted(NAMES)


def test_csv_holds_no_formula(write):
    rows = read_table(write("graph.csv"))
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    names = [[row[part].removeprefix("'") for part in ("subject", "predicate", "object")] for row in rows]
    assert {(*three, int(r["count"]), float(r["score"])) for three, r in zip(names, rows, strict=True)} == EDGES
    assert [one["id"] for one in json.loads(rows[0]["evidence"])] == ['="0.75', '="0.5']


def test_neo4j(write, capsys):
    folder = write("my graph", "--output_format", "neo4j")
    names = {row["id:ID"]: row["name"] for row in read_table(folder / "nodes.csv")}
    found = {
        (names[r[":START_ID"]], r[":TYPE"], names[r[":END_ID"]], int(r["count:long"]), float(r["score:double"]))
        for r in read_table(folder / "relationships.csv")
    }
    assert found == EDGES and sorted(names.values()) == sorted(NAMES)
    assert f"--nodes='{folder / 'nodes.csv'}'" in capsys.readouterr().out


def test_an_output_is_not_replaced_unasked(write):
    write("graph.csv")
    with pytest.raises(SystemExit, match="--overwrite"):
        write("graph.csv")
    with pytest.raises(SystemExit, match="would replace the input"):
        write("in.jsonl", "--output_format", "csv", "--overwrite")
