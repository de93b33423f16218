"""doccano's exports and imports. Offsets count UTF-16 units."""

from hf_relex.corpora.fields import Row, integer_of, list_of, optional_string, referred_to, string_of
from hf_relex.corpora.formats.mentions import annotated, entity_at, from_utf16
from hf_relex.corpora.notices import Notices

ID_KEY = "record_id"  # doccano gives "id" a number of its own


def doccano_text(row: Row) -> Row:
    return {"text": string_of(row, "data" if "text" not in row and "data" in row else "text")}


def read_doccano(row: Row, notices: Notices) -> Row | None:
    text = doccano_text(row)["text"]
    labels = row["label"] if isinstance(row.get("label"), dict) else row
    spans, links = list_of(labels, "entities"), list_of(labels, "relations")
    if not spans and not links and "id" in row:
        notices.add("doccano texts without any label, left out as untouched")
        return None
    offset = from_utf16(text)
    entities = {
        string_of(span, "id", "an entity"): entity_at(
            text,
            offset(integer_of(span, "start_offset", "an entity")),
            offset(integer_of(span, "end_offset", "an entity")),
            optional_string(span, "label"),
        )
        for span in spans
    }
    relations = [
        (
            referred_to(entities, link, "from_id"),
            string_of(link, "type", "a relation"),
            referred_to(entities, link, "to_id"),
        )
        for link in links
    ]
    return annotated(text, entities, relations, notices) | {"id": row.get(ID_KEY)}
