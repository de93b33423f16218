"""Formats that label one pair of entities a record: SemEval, TACRED, OpenNRE and DeepKE."""

import re
from collections.abc import Callable

from hf_relex.corpora.fields import Row, field_of, integer_of, list_of, optional_string, span_of, string_of
from hf_relex.corpora.formats.mentions import Tokens, entity_at, triple_between
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.validation import checked_entity
from hf_relex.models.entity_tags import strip_entity_tags
from hf_relex.models.errors import InputError
from hf_relex.models.records import Entity

_NEGATIVE_LABELS = {"other", "no_relation", "na", "none"}
_DIRECTED = re.compile(r"(.+?)\s*\(\s*(?:(e2)\s*,\s*e1|e1\s*,\s*e2)\s*\)", re.IGNORECASE)
_SEMEVAL_RELATIONS = (
    *("Cause-Effect", "Component-Whole", "Content-Container", "Entity-Destination", "Entity-Origin"),
    *("Instrument-Agency", "Member-Collection", "Message-Topic", "Product-Producer"),
)
_SEMEVAL_CLASSES = [*(name + order for name in _SEMEVAL_RELATIONS for order in ("(e1,e2)", "(e2,e1)")), "Other"]
_TREEBANK_TOKENS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def semeval_pair(row: Row) -> Row:
    text, *spans = strip_entity_tags(string_of(row, "text"))
    return {"text": text, "entities": [entity_at(text, start, end) for start, end in (spans[0], spans[1])]}


def read_semeval(row: Row, notices: Notices) -> Row:
    label = _label(row)
    if label.isdecimal():  # the Hub's copy, saved without its class names
        if int(label) >= len(_SEMEVAL_CLASSES):
            raise InputError(f"the label {label} is not among SemEval's class numbers, 0 to 18: give it by name")
        label = _SEMEVAL_CLASSES[int(label)]
    return _labelled(semeval_pair(row), label)


def tacred_pair(row: Row) -> Row:
    tokens = Tokens([_TREEBANK_TOKENS.get(str(token), token) for token in list_of(row, "token")])
    entities = [
        tokens.entity(
            integer_of(row, f"{side}_start"), integer_of(row, f"{side}_end") + 1, optional_string(row, f"{side}_type")
        )
        for side in ("subj", "obj")
    ]
    return {"text": tokens.text, "entities": entities}


def opennre_pair(row: Row) -> Row:
    """Positions count tokens, or characters where the row has no tokens. Names may be lower-cased, so they are cut."""
    sides = [field_of(row, side, "the record") for side in ("h", "t")]
    spans = [(*span_of(side, "pos", "an entity"), optional_string(side, "type")) for side in sides]
    if list_of(row, "token"):
        tokens = Tokens(row["token"])
        return {"text": tokens.text, "entities": [tokens.entity(*span) for span in spans]}
    text = string_of(row, "text")
    return {"text": text, "entities": [entity_at(text, *span) for span in spans]}


def deepke_pair(row: Row) -> Row:
    text = string_of(row, "text")
    return {"text": text, "entities": _deepke_entities(row, text, Notices())}


def read_deepke(row: Row, notices: Notices) -> Row:
    text, label = string_of(row, "text"), _label(row)
    if len(entities := _deepke_entities(row, text, notices)) == 2:
        return _labelled({"text": text, "entities": entities}, label)
    return {"text": text, "triples": [] if label.casefold() in _NEGATIVE_LABELS else [row]}


def _deepke_entities(row: Row, text: str, notices: Notices) -> list[Entity]:
    """DeepKE itself ignores the offsets, so they are often wrong, and only choose among a string's occurrences."""
    given = [
        {"text": string_of(row, side), "start": optional_string(row, key) or 0, "type": row.get(f"{side}_type")}
        for side, key in (("subject", "head_offset"), ("object", "tail_offset"))
    ]
    return [entity for raw in given if (entity := checked_entity(raw, text, notices))]


def pair_reader(pair_of: Callable[[Row], Row]) -> Callable[[Row, Notices], Row]:
    return lambda row, notices: _labelled(pair_of(row), _label(row))


def _label(row: Row) -> str:
    if (label := optional_string(row, "predicate")) is None:
        raise InputError("the pair of entities has no relation: give one, or Other if they are unrelated")
    return label


def _labelled(pair: Row, label: str) -> Row:
    subject, object_ = pair["entities"]
    if directed := _DIRECTED.fullmatch(label):
        label = directed[1]
        if directed[2]:
            subject, object_ = object_, subject
    elif label in _SEMEVAL_RELATIONS:
        raise InputError(f"the label {label} has no direction: write {label}(e1,e2) or {label}(e2,e1)")
    return pair | {"triples": [] if label.casefold() in _NEGATIVE_LABELS else [triple_between(subject, label, object_)]}
