"""Formats that give tokens, typed entities over them, and relations between those: SpERT and DocRED."""

from itertools import accumulate, product

from hf_relex.corpora.fields import Row, integer_of, list_of, optional_string, referred_to, span_of, string_of
from hf_relex.corpora.formats.mentions import Tokens, triple_between
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError
from hf_relex.models.records import Entity


def spert_text(row: Row) -> Row:
    return {"text": Tokens(list_of(row, "tokens")).text}


def read_spert(row: Row, notices: Notices) -> Row:
    tokens = Tokens(list_of(row, "tokens"))
    entities = {
        str(position): tokens.entity(
            integer_of(span, "start", "an entity"), integer_of(span, "end", "an entity"), optional_string(span, "type")
        )
        for position, span in enumerate(list_of(row, "entities"))
    }
    triples = [
        triple_between(
            referred_to(entities, relation, "head"),
            string_of(relation, "type", "a relation"),
            referred_to(entities, relation, "tail"),
        )
        for relation in list_of(row, "relations")
    ]
    return {"id": row.get("orig_id"), "text": tokens.text, "triples": triples, "entities": list(entities.values())}


def docred_text(row: Row) -> Row:
    return {"text": _document_tokens(row).text}


def read_docred(row: Row, notices: Notices) -> Row:
    """DocRED relates entities, not mentions: each relation takes the two mentions that lie closest together."""
    tokens = _document_tokens(row)
    sentence_starts = [0, *accumulate(map(len, row["sents"]))][:-1]

    def entity(mention: Row) -> Entity:
        sentence = integer_of(mention, "sent_id", "a mention")
        if not 0 <= sentence < len(sentence_starts):
            raise InputError(f'a mention\'s "sent_id" is {sentence}, but there are {len(sentence_starts)} sentences')
        start, end = (sentence_starts[sentence] + at for at in span_of(mention, "pos", "a mention"))
        return tokens.entity(start, end, optional_string(mention, "type"))

    vertices = {
        str(position): [entity(mention) for mention in vertex]
        for position, vertex in enumerate(_lists(row, "vertexset"))
        if vertex
    }
    triples = []
    for label in list_of(row, "labels"):
        pairs = product(referred_to(vertices, label, "h"), referred_to(vertices, label, "t"))
        subject, object_ = min(pairs, key=lambda pair: (pair[0] == pair[1], abs(pair[0]["start"] - pair[1]["start"])))
        triples.append(triple_between(subject, string_of(label, "r", "a relation"), object_))
    entities = [mention for vertex in vertices.values() for mention in vertex]
    return {"id": row.get("title"), "text": tokens.text, "triples": triples, "entities": entities}


def _document_tokens(row: Row) -> Tokens:
    return Tokens([token for sentence in _lists(row, "sents") for token in sentence])


def _lists(row: Row, key: str) -> list[list]:
    if not all(isinstance(item, list) for item in list_of(row, key)):
        raise InputError(f'"{key}" must be a list of lists')
    return list(list_of(row, key))
