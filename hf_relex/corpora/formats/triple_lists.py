"""Formats that list a text's triples as strings: our own, DuIE, CMeIE, CasRel and TPLinker."""

import reprlib
from typing import Any

from hf_relex.corpora.fields import Row, field_of, is_missing, list_of, span_of, string_of
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError

MAIN_SLOT = "@value"


def read_own(row: Row, notices: Notices) -> Row:
    entities = list_of(row, "entities")
    if "relations" in row or "tokens" in row:
        # `extract` passes its input's fields on, and SpERT's and doccano's entities do not count characters.
        entities = [entity for entity in entities if isinstance(entity, dict) and "text" in entity]
    return row | {"triples": [_from_array(triple) for triple in list_of(row, "triples")], "entities": entities}


def read_duie(row: Row, notices: Notices) -> Row:
    triples: list[Row] = []
    for spo in map(_from_array, list_of(row, "spo_list")):
        slots = _unfolded(spo) if isinstance(field_of(spo, "object", "a triple"), dict) else [spo]
        for triple in slots:
            if triple.get("subject") == "" or triple["object"] == "":  # the official files have some
                notices.add("triples with an empty subject or object, left out")
            elif len(slots) == 1 or triple not in triples:
                triples.append(triple)
    return {"text": string_of(row, "text"), "triples": triples}


def slot_predicate(predicate: str, slot: str) -> str:
    return predicate if slot == MAIN_SLOT else f"{predicate}_{slot}"


def read_casrel(row: Row, notices: Notices) -> Row:
    triples = [_from_array(triple) for triple in list_of(row, "triple_list")]
    for mention in list_of(row, "relationmentions"):
        triple = [string_of(mention, key, "a relation") for key in ("em1Text", "label", "em2Text")]
        if triple[1] != "None":
            triples.append(_from_array(triple))
    return {"text": string_of(row, "text"), "triples": triples}


def read_tplinker(row: Row, notices: Notices) -> Row:
    entities, types = [], {}
    for entity in list_of(row, "entity_list"):
        name = string_of(entity, "text", "an entity")
        kind = None if entity.get("type") == "DEFAULT" else entity.get("type")
        if "char_span" in entity:
            start, end = span_of(entity, "char_span", "an entity")
            if (start, end) not in types:
                types[start, end] = kind
                entities.append({"text": name, "start": start, "end": end, "type": kind})
    triples = []
    for relation in list_of(row, "relation_list"):
        triple = {key: field_of(relation, key, "a triple") for key in ("subject", "predicate", "object")}
        for side, key in (("subject", "subj_char_span"), ("object", "obj_char_span")):
            if key in relation:
                span = triple[f"{side}_start"], triple[f"{side}_end"] = span_of(relation, key, "a triple")
                triple[f"{side}_type"] = types.get(span)
        triples.append(triple)
    return {"text": string_of(row, "text"), "triples": triples, "entities": entities}


def _from_array(triple: Any) -> Any:
    if not isinstance(triple, list | tuple):
        return triple
    if len(triple) != 3:
        raise InputError(f"a triple must be [subject, predicate, object], not {reprlib.repr(triple)}")
    return {"subject": triple[0], "predicate": triple[1], "object": triple[2]}


def _unfolded(spo: Row) -> list[Row]:
    """One triple for each slot of a DuIE 2.0 object."""
    field_of(spo["object"], MAIN_SLOT, "a triple's object")
    predicate, types = string_of(spo, "predicate", "a triple"), spo.get("object_type")
    if not isinstance(types, dict):
        types = {MAIN_SLOT: types}
    return [
        spo | {"predicate": slot_predicate(predicate, slot), "object": value, "object_type": types.get(slot)}
        for slot, value in ({MAIN_SLOT: None} | spo["object"]).items()
        if slot == MAIN_SLOT or not is_missing(value)
    ]
