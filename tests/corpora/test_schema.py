import json

import pytest

from hf_relex.corpora.schema import learn_schema, read_schema
from hf_relex.models.errors import InputError

UNTYPED = {"founded": [], "lives in": []}
TYPED = {"founded": [["PER", "ORG"], ["ORG", "ORG"]]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([{"subject_type": kind, "predicate": "founded", "object_type": "ORG"} for kind in ("PER", "ORG")], TYPED),
        (
            [{"subject_type": "人物", "predicate": "获奖", "object_type": {"@value": "奖项", "inWork": "作品"}}],
            {"获奖": [["人物", "奖项"]], "获奖_inWork": [["人物", "作品"]]},
        ),
        (json.dumps([{"0": "founded", "1": "lives in"}, {"founded": 0, "lives in": 1}], indent=4), UNTYPED),
        (json.dumps({"founded": 0, "lives in": 1}), UNTYPED),
        (json.dumps({"entities": {"PER": {}}, "relations": {"founded": {}, "lives in": {}}}), UNTYPED),
        ("head_type,tail_type,relation,index\nNone,None,None,0\nPER,ORG,founded,1\nORG,ORG,founded,2\n", TYPED),
        (json.dumps(TYPED), TYPED),
        (json.dumps(list(UNTYPED)), UNTYPED),
        ("\ufefffounded\r\n\r\nlives in\r\n", UNTYPED),
    ],
    ids=["duie", "duie2", "casrel", "tplinker", "spert", "deepke", "own", "json-names", "names"],
)
def test_schema_files_are_known_by_their_content(save, content, expected):
    assert read_schema(save(content, "schema")) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no predicate"), ('{"founded": ["PER", "ORG"]}', "line 1: .*pairs"), ("// note\n{}", "not valid JSON")],
)
def test_a_broken_schema_is_refused(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_schema(save(content, "schema.json"))


def test_a_learned_schema_has_the_most_frequent_types_first_in_any_order_of_records():
    triples = [{"predicate": "founded", "subject_type": kind, "object_type": "ORG"} for kind in ("ORG", "PER", "PER")]
    records = [{"triples": [triple]} for triple in [{"predicate": "lives in", "subject_type": None}, *triples]]
    for ordered in (records, records[::-1]):
        assert list(learn_schema(ordered).items()) == [*TYPED.items(), ("lives in", [])]
