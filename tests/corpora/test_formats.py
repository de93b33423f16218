import copy
import random

import pytest

from hf_relex.models.errors import InputError

TOKENS = ["Zoë", "Marsh", "founded", "Quill", "."]
TEXT = "Zoë Marsh founded Quill ."
FACT = ("Zoë Marsh", "founded", "Quill")
NAMED = dict(zip(("subject", "predicate", "object"), FACT, strict=True))
ROWS = {
    "jsonl": {"text": TEXT, "triples": [NAMED | {"subject_start": 0, "subject_end": 9, "score": 0.5}]},
    "duie": {"text": TEXT, "postag": [{"word": "Zoë"}], "spo_list": [NAMED]},
    "cmeie": {"text": TEXT, "spo_list": [NAMED | {"object": {"@value": "Quill"}, "object_type": {"@value": "ORG"}}]},
    "arrays": {"text": TEXT, "spo_list": [list(FACT)]},
    "casrel": {"text": TEXT, "triple_list": [list(FACT)]},
    "raw_nyt": {
        "sentText": TEXT,
        "relationMentions": [
            {"em1Text": "Zoë Marsh", "em2Text": "Quill", "label": "founded"},
            {"em1Text": "Quill", "em2Text": "Zoë Marsh", "label": "None"},
        ],
    },
    "tplinker": {
        "text": TEXT,
        "relation_list": [NAMED | {"subj_char_span": [0, 9], "obj_char_span": [18, 23]}],
        "entity_list": [{"text": "Quill", "type": "ORG", "char_span": [18, 23]}],
    },
    "spert": {
        "tokens": TOKENS,
        "entities": [{"type": "ORG", "start": 3, "end": 4}, {"type": "PER", "start": 0, "end": 2}],
        "relations": [{"type": "founded", "head": 1, "tail": 0}],
    },
    "docred": {
        "title": "Quill",
        "sents": [TOKENS[:3], TOKENS[3:]],
        "vertexSet": [[{"name": "Z", "sent_id": 0, "pos": [0, 2]}], [{"sent_id": 1, "pos": [0, 1], "type": "ORG"}]],
        "labels": [{"r": "founded", "h": 0, "t": 1}],
    },
    "tacred": {
        **{"token": TOKENS, "relation": "founded", "obj_type": "ORG"},
        **{"subj_start": 0, "subj_end": 1, "obj_start": 3, "obj_end": 3},
    },
    "opennre": {"token": TOKENS, "h": {"name": "zoë", "pos": [0, 2]}, "t": {"pos": [3, 4]}, "relation": "founded"},
    "opennre_text": {"text": TEXT, "h": {"pos": [0, 9]}, "t": {"pos": [18, 23]}, "relation": "founded"},
    "deepke": {
        **{"sentence": TEXT, "relation": "founded"},
        **{"head": "Zoë Marsh", "head_offset": 0, "tail": "Quill", "tail_offset": 18},
    },
    "tagged": {"sentence": "<e1>Zoë Marsh</e1> founded <e2>Quill</e2> .", "relation": "founded"},
    "flat": {"text": TEXT} | NAMED,
    "doccano": {
        "text": TEXT,
        "entities": [
            {"id": 7, "label": "PER", "start_offset": 0, "end_offset": 9},
            {"id": 0, "label": "ORG", "start_offset": 18, "end_offset": 23},
        ],
        "relations": [{"from_id": 7, "to_id": 0, "type": "founded"}],
    },
    "label_studio": {
        "data": {"text": TEXT},
        "annotations": [
            {
                "result": [
                    {"id": "a", "type": "labels", "value": {"start": 0, "end": 9, "labels": ["PER"]}},
                    {"id": "b", "type": "labels", "value": {"start": 18, "end": 23, "labels": ["ORG"]}},
                    {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["founded"]},
                ]
            }
        ],
    },
}
PAIRS = ["tacred", "opennre", "opennre_text", "deepke", "tagged"]
SEMEVAL = (
    '1\t"The "old" <e1>smoke</e1> rose from the<e2>stove</e2>."\r\nCause-Effect(e2,e1)\r\nComment: a note\r\n\r\n'
    '2\t"A <e1>cat</e1> saw a <e2>gull</e2>."\r\nOther\r\nComment:\r\n\r\n'
)


@pytest.mark.parametrize("name", ROWS)
def test_a_format_is_known_by_its_keys(read, facts, name):
    [record] = read([ROWS[name]], "data.txt")
    assert (record["text"], facts(record)) == (TEXT, [FACT])


@pytest.mark.parametrize("name", ["tplinker", "spert", "docred", "tacred", "doccano", "label_studio"])
def test_given_offsets_and_types_are_kept(read, name):
    [triple] = read([ROWS[name]])[0]["triples"]
    assert (triple["object_start"], triple["object_end"], triple["object_type"]) == (18, 23, "ORG")


@pytest.mark.parametrize("name", ROWS)
def test_any_damage_to_a_row_gives_records_or_an_error_with_its_line(read, name):
    def places(holder):
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            if isinstance(holder[key], dict | list):
                yield from places(holder[key])

    rng = random.Random(0)
    for _ in range(120):
        row = copy.deepcopy(ROWS[name])
        holder, key = rng.choice(list(places(row)))
        holder[key] = rng.choice([None, -1, 99, 1.5, True, "", "x", [], [[]], [None], {}, {"a": 1}])
        if rng.random() < 0.15:
            del holder[key]
        try:
            records = read([ROWS["jsonl"], row])
        except InputError as error:
            assert str(error).startswith("data.jsonl, line 2"), row
        else:
            for record in records:
                assert all(record["text"][e["start"] : e["end"]] == e["text"] for e in record.get("entities", []))


def test_further_slots_of_duie_2_become_predicates(read, facts):
    spo = {
        **{"subject": "林岚", "predicate": "获奖", "subject_type": "人物"},
        **{"object": {"inWork": "雾河", "@value": "青禾奖"}, "object_type": {"@value": "奖项", "inWork": "作品"}},
    }
    [record] = read([{"text": "林岚凭《雾河》获青禾奖", "spo_list": [spo]}])
    assert facts(record) == [("林岚", "获奖", "青禾奖"), ("林岚", "获奖_inWork", "雾河")]
    assert [triple["object_type"] for triple in record["triples"]] == ["奖项", "作品"]


def test_semeval_labels_give_the_direction_and_entities_keep_their_order(read, facts):
    first, second = read(SEMEVAL, "TRAIN_FILE.TXT")
    assert (first["id"], first["text"]) == ("1", 'The "old" smoke rose from thestove.')
    assert facts(first) == [("stove", "Cause-Effect", "smoke")]
    assert first["entities"] == [{"text": "smoke", "start": 10, "end": 15}, {"text": "stove", "start": 29, "end": 34}]
    assert (second["triples"], len(second["entities"])) == ([], 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('</e2>."\r\nOther', '."\r\nOther', "line 5: missing </e2>"),
        ("Other\r\n", "", "line 5: the record has no label"),
        ("(e2,e1)", "", "line 1: .*no direction"),
        ('2\t"A', "A", "line 5: expected a number"),
    ],
)
def test_a_broken_semeval_record_is_refused(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(SEMEVAL.replace(old, new), "train.txt")


def test_semeval_class_numbers_follow_the_hubs_copy(read, facts):
    records = read([ROWS["tagged"] | {"relation": number} for number in (0, 17, 18)])
    assert list(map(facts, records)) == [
        [("Zoë Marsh", "Cause-Effect", "Quill")],
        [("Quill", "Product-Producer", "Zoë Marsh")],
        [],
    ]


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("label", ["no_relation", "NA", "None", "Other"])
def test_the_negative_class_keeps_its_pair_and_has_no_triple(read, name, label):
    [record] = read([ROWS[name] | {"relation": label}])
    assert (record["triples"], [entity["text"] for entity in record["entities"]]) == ([], ["Zoë Marsh", "Quill"])


def test_deepke_offsets_only_choose_among_occurrences(read, facts):
    header = "sentence,relation,head,head_offset,tail,tail_offset\n"
    moved, absent = read(
        f"{header}林岚说林岚生于雾城,出生地,林岚,4,雾城,\n林岚生于雾城,出生地,林岚,0,云港,4\n", "a.csv"
    )
    assert [entity["start"] for entity in moved["entities"]] == [3, 7]
    assert (facts(absent), "entities" in absent) == ([("林岚", "出生地", "云港")], False)


def test_treebank_brackets_become_brackets(read):
    row = ROWS["tacred"] | {"token": ["Zoë", "Marsh", "-LRB-", "Quill", "-RRB-"]}
    assert read([row])[0]["text"] == "Zoë Marsh ( Quill )"


def test_a_docred_relation_takes_its_closest_mentions(read):
    row = copy.deepcopy(ROWS["docred"])
    row["vertexSet"][0].append({"sent_id": 0, "pos": [1, 2]})
    [record] = read([row])
    assert (record["id"], record["triples"][0]["subject"], len(record["entities"])) == ("Quill", "Marsh", 3)


def test_token_spans_cover_their_own_tokens_in_any_script(read):
    rng, rows, expected = random.Random(1), [], []
    for _ in range(200):
        tokens = rng.choices(["a", "Quill", "雾", "河", "，", "🙂", "é", "1.5"], k=rng.randint(1, 9))
        start = rng.randrange(len(tokens))
        end = rng.randint(start + 1, len(tokens))
        rows.append({"tokens": tokens, "entities": [{"start": start, "end": end}], "relations": []})
        expected.append(("".join(tokens[:start]), "".join(tokens[start:end])))
    for record, (before, name) in zip(read(rows), expected, strict=True):
        [entity] = record["entities"]
        assert record["text"][: entity["start"]].replace(" ", "") == before
        assert entity["text"].replace(" ", "") == name
        assert "雾 " not in record["text"]
