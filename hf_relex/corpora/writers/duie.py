"""DuIE's submission shape. In that of 2.0, which CMeIE shares, an object is a map of slots."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TextIO

from hf_relex.corpora.fields import Row
from hf_relex.corpora.formats.triple_lists import MAIN_SLOT, slot_predicate
from hf_relex.corpora.writers.plain import write_jsonl

_SLOTS = ("inWork", "inArea", "onDate", "period")
_KEYS = ("subject", "predicate", "object", "subject_type", "object_type")


def write_duie(records: Iterable[Row], file: TextIO, predicates: Sequence[str], slotted: bool = False) -> None:
    """The shape is that of 2.0 if `slotted` is set, or if a predicate such as `获奖_inWork` is another's slot."""
    named = {slot_predicate(predicate, slot): (predicate, slot) for predicate in predicates for slot in _SLOTS}
    slots = {predicate: named[predicate] for predicate in predicates if predicate in named}

    def spo_list(triples: list[Row]) -> list[Row]:
        return _folded(triples, slots) if slots or slotted else [_spo(triple) for triple in triples]

    write_jsonl(({"text": record["text"], "spo_list": spo_list(record["triples"])} for record in records), file)


def _spo(triple: Row) -> Row:
    return {key: triple[key] for key in _KEYS if triple.get(key) is not None}


def _folded(triples: list[Row], slots: dict[str, tuple[str, str]]) -> list[Row]:
    """Each slot joins the nearest object of its subject and predicate. One with no such object stays a triple."""
    positions: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for position, triple in enumerate(triples):
        positions[triple["subject"], triple["predicate"]].append(position)

    fillers: dict[int, defaultdict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for position, triple in enumerate(triples):
        predicate, slot = slots.get(triple["predicate"], ("", MAIN_SLOT))
        if owners := positions.get((triple["subject"], predicate)):
            fillers[min((_distance(triples[owner], triple), owner) for owner in owners)[1]][slot].append(triple)
        else:
            fillers[position][MAIN_SLOT].append(triple)

    spo_list = []
    for position, by_slot in sorted(fillers.items()):
        for choice in product(*by_slot.values()):  # a slot holds one value, so a second one repeats the entry
            filled = dict(zip(by_slot, choice, strict=True))
            spo = _spo(triples[position]) | {"object": {slot: one["object"] for slot, one in filled.items()}}
            if types := {slot: one["object_type"] for slot, one in filled.items() if one.get("object_type")}:
                spo["object_type"] = types
            spo_list.append(spo)
    return spo_list


def _distance(one: Row, other: Row) -> int:
    return abs((one.get("object_start") or 0) - (other.get("object_start") or 0))
