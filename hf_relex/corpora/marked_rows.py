"""The pairs of entities that an unlabelled row asks about."""

from dataclasses import dataclass

from hf_relex.corpora.alignment import MentionFinder
from hf_relex.corpora.columns import with_field_names
from hf_relex.corpora.entity_pairs import closest_mentions, pairs_in_reach
from hf_relex.corpora.fields import Row, as_integer, is_missing, list_of, optional_string
from hf_relex.corpora.options import ReadOptions
from hf_relex.models.configuration_acnn import AcnnConfig
from hf_relex.models.errors import InputError
from hf_relex.models.pair_inputs import OFFSET_KEYS, read_entity, read_pair
from hf_relex.models.pair_windows import PairCutter
from hf_relex.models.records import Entity
from hf_relex.models.tokens import TextTokenizer


@dataclass(frozen=True, slots=True)
class MarkedRow:
    text: str  # without tags
    entities: list[Entity]
    pairs: list[tuple[Entity, Entity]]


def read_marked_row(row: Row, options: ReadOptions, tokenizer: TextTokenizer, config: AcnnConfig) -> MarkedRow:
    """One pair, as the pipeline takes it or as `subject` and `object`; or all pairs in reach of many `entities`."""
    text, fields = row["text"], with_field_names(row, options.columns)
    marks: Row = {key: as_integer(fields[key], key) for key in OFFSET_KEYS if not is_missing(fields.get(key))}
    if marks:
        marks |= {key: fields.get(key) for key in ("e1_type", "e2_type")}
    elif not is_missing(fields.get("entities")):
        entities = _listed_entities(text, row.get("entities", fields["entities"]), fields)
        if len(entities) != 2:
            by_span = {(entity["start"], entity["end"]): entity for entity in entities}
            spans = pairs_in_reach(by_span, PairCutter(text, next(tokenizer([text])), config))
            return MarkedRow(text, entities, [(by_span[first], by_span[second]) for first, second in spans])
        marks = {"entities": entities}
    elif "subject" in fields and "object" in fields:
        marks = {"entities": _named_entities(text, fields)}
    elif "e1>" not in text and "e2>" not in text:
        raise InputError(
            f"no entities are marked: give tags (<e1>…</e1> and <e2>…</e2>), {', '.join(OFFSET_KEYS)}, a subject and "
            'an object, or a list of "entities"'
        )
    pair = read_pair({"text": text} | marks)
    return MarkedRow(pair.text, [pair.e1, pair.e2], [(pair.e1, pair.e2)])


def _listed_entities(text: str, given: object, fields: Row) -> list[Entity]:
    entities = list_of({"entities": given}, "entities")
    # SpERT's entities have a start and an end too, but count tokens.
    needed = ["start", "end", "text"] if "tokens" in fields else ["start", "end"]
    if not all(isinstance(entity, dict) and entity.keys() >= set(needed) for entity in entities):
        raise InputError(f'each of "entities" must have {", ".join(needed)}, with offsets that count characters')
    return [read_entity(text, f"e{number}", entity) for number, entity in enumerate(entities, start=1)]


def _named_entities(text: str, fields: Row) -> list[Row]:
    """At their offsets, or else where the two names stand closest."""
    finder, mentions = MentionFinder(text), []
    for side in ("subject", "object"):
        name = optional_string(fields, side) or ""
        keys = [f"{side}_{edge}" for edge in ("start", "end")]
        if not any(is_missing(fields.get(key)) for key in keys):
            offsets = {key.rpartition("_")[2]: as_integer(fields[key], key) for key in keys}
            entity = read_entity(text, side, {"text": name, **offsets})
            mentions.append([(entity["start"], entity["end"])])
        elif spans := next(finder.candidates(name), None):
            mentions.append(spans)
        else:
            raise InputError(f"the {side} {name!r} is not in the text: correct it")
    return [
        {"start": start, "end": end, "type": optional_string(fields, f"{side}_type")}
        for side, (start, end) in zip(("subject", "object"), closest_mentions(*mentions), strict=True)
    ]
