import pytest

from hf_relex import build_graph
from hf_relex.models.errors import InputError


def record(name, *triples):
    fields = ("subject", "predicate", "object", "score", "subject_type", "object_type")
    return {"id": name, "text": f"text {name}", "triples": [dict(zip(fields, one, strict=False)) for one in triples]}


def edges(records, **options):
    return set(build_graph(records, **options).edges(keys=True))


def test_mentions_merge_by_normalised_name_and_keep_their_evidence():
    offsets = {"subject_start": 0, "subject_end": 3, "object_start": 7, "object_end": 11}
    first = {"subject": "IBM", "predicate": "in", "object": "Cork", "score": 0.6} | offsets
    records = [
        {"id": "a", "text": "IBM in Cork", "triples": [first]},
        record("b", ("“ＩＢＭ”", "in", "Cork", 0.9)),
        record("c", ("IBM", "in", " cork ")),
    ]
    graph = build_graph(records)
    assert dict(graph.nodes(data="count")) == {"IBM": 3, "Cork": 3}
    edge = graph.edges["IBM", "Cork", "in"]
    assert (edge["count"], edge["score"], [one["id"] for one in edge["evidence"]]) == (3, 0.9, ["b", "a", "c"])
    assert edge["evidence"][1] == {"id": "a", "score": 0.6} | offsets


def test_evidence_past_the_limit_is_counted_and_reported(caplog):
    records = [record(str(number), ("a", "p", "b", number / 10)) for number in range(5)]
    edge = build_graph(records, max_evidence=2).edges["a", "b", "p"]
    assert (edge["count"], [one["id"] for one in edge["evidence"]]) == (5, ["4", "3"])
    assert "Only the best 2" in caplog.text


def test_a_pipelines_results_are_a_source_too():
    triple = {"subject": "a", "predicate": "p", "object": "b", "subject_start": 4, "subject_end": 5}
    for source in ([triple], [[], [triple]], [[{"label": "p(e1,e2)", "triple": triple}], [{"triple": None}]]):
        assert build_graph(source).edges["a", "b", "p"]["evidence"][0]["subject_start"] == 4
    assert len(build_graph([])) == len(build_graph([record("a")])) == 0


def test_aliases_merge_along_chains_under_the_last_name(tmp_path):
    (table := tmp_path / "aliases.csv").write_text("\ufeffOur aliases\nName;Alias\nIBM;Big Blue\n\nIBM Corp.;ibm\n")
    records = [record("a", ("big blue", "in", "Cork"), ("IBM", "in", "Lima"), ("ibm corp.", "in", "Lima"))]
    for aliases in (table, {"Big Blue": "IBM", "IBM": "IBM Corp."}):
        assert edges(records, aliases=aliases) == {("IBM Corp.", "Cork", "in"), ("IBM Corp.", "Lima", "in")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("alias,name\na,b\nA,c\n", "line 3: 'A' stands for both"),
        ("alias,name\na,b\nb,a\n", "circle"),
        ("alias,name\na,\n", "line 2: an alias or its name is empty"),
        ("from,to\na,b\n", "a table of aliases needs the column alias, name"),
    ],
)
def test_a_faulty_table_of_aliases_is_explained(tmp_path, content, message):
    (table := tmp_path / "aliases.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        build_graph([record("a", ("a", "p", "b"))], aliases=table)


def test_namesakes_stay_apart_unless_their_types_are_related():
    records = [
        # One mention with two types shows that the types are related.
        record("a", ("雾河", "作者", "林青", 1, "图书作品", "人物"), ("雾河", "出版社", "青禾", 1, "书籍", "出版社")),
        record("b", ("远山", "作者", "林青", 1, "图书作品", "人物")),
        record("c", ("远山", "出版社", "青禾", 1, "书籍", "出版社")),
        record("d", ("远山", "歌手", "林青", 1, "歌曲")),
    ]
    graph = build_graph(records)
    assert set(graph) == {"雾河", "林青", "青禾", "远山 (书籍)", "远山 (歌曲)"}
    assert set(graph["远山 (书籍)"]) == {"林青", "青禾"}
    assert set(build_graph(records, same_types=["歌曲", "书籍"])) == {"雾河", "林青", "青禾", "远山"}


def test_chosen_types_stay_apart_per_document(tmp_path):
    (table := tmp_path / "facts.csv").write_text(
        "text,subject,predicate,object,subject_type\n"
        "one,the patient,has,flu,patient\none,The patient,has,gout,patient\ntwo,the patient,has,flu,patient\n"
    )
    graph = build_graph(table, per_document_types="patient")
    patients = {data["document"]: set(graph[node]) for node, data in graph.nodes(data=True) if data["document"]}
    assert patients == {"facts.csv, line 2": {"flu", "gout"}, "facts.csv, line 4": {"flu"}}


CHAIN = [record("a", ("a", "p", "b", 0.9), ("c", "q", "b", 0.5), ("c", "p", "d"), ("x", "p", "y", 0.2))]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"min_score": 0.9}, {"ab", "cd"}),
        ({"predicates": ["q"]}, {"cb"}),
        ({"around": "A"}, {"ab"}),
        ({"around": "a", "hops": 2}, {"ab", "cb"}),
        ({"around": ["d", "y"], "hops": 99}, {"ab", "cb", "cd", "xy"}),
    ],
)
def test_filters(options, expected):
    graph = build_graph(CHAIN, **options)
    assert {subject + object_ for subject, object_ in graph.edges()} == expected
    assert set(graph) == set("".join(expected))


@pytest.mark.parametrize("option", ["predicates", "around", "per_document_types"])
def test_a_name_that_matches_nothing_is_an_error(option):
    with pytest.raises(InputError, match="nowhere"):
        build_graph(CHAIN, **{option: ["nowhere"]})
