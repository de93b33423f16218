"""Label Studio's JSON exports, and files of pre-annotations for it."""

from typing import Any

from hf_relex.corpora.fields import Row, as_string, field_of, integer_of, list_of, listed, referred_to, string_of
from hf_relex.corpora.formats.mentions import annotated, entity_at, from_utf16
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError
from hf_relex.models.records import Entity


def label_studio_text(row: Row) -> Row:
    if "data" not in row and "annotation_id" in row:
        raise InputError("this is Label Studio's JSON-MIN export, which drops relations: export as JSON")
    data = field_of(row, "data", "the task")
    if isinstance(data, dict) and "text" not in data:
        if len(strings := [value for value in data.values() if isinstance(value, str)]) != 1:
            raise InputError(f'the task\'s data has no "text" (found: {listed(data)}): name it with --columns text=KEY')
        return {"text": strings[0]}
    return {"text": string_of(data, "text", "the task's data")}


def read_label_studio(row: Row, notices: Notices) -> Row | None:
    text = label_studio_text(row)["text"]
    if (annotation := _chosen_annotation(row, notices)) is None:
        return None
    results = list_of(annotation, "result")
    entities = {
        str(result.get("id", position)): _entity(result, text)
        for position, result in enumerate(results)
        if string_of(result, "type", "a result") == "labels"
    }
    relations = []
    for link in (result for result in results if result["type"] == "relation"):
        first, second = referred_to(entities, link, "from_id"), referred_to(entities, link, "to_id")
        directions = {"right": [(first, second)], "left": [(second, first)], "bi": [(first, second), (second, first)]}
        if (direction := str(link.get("direction") or "right")) not in directions:
            raise InputError(f'a relation\'s "direction" is "{direction}", and must be one of {listed(directions)}')
        if not (labels := list_of(link, "labels")):
            notices.add("relations without a label, left out")
        relations += [(subject, label, object_) for label in labels for subject, object_ in directions[direction]]
    return annotated(text, entities, relations, notices) | {"id": row["data"].get("id")}


def _chosen_annotation(row: Row, notices: Notices) -> Row | None:
    # An export always has "annotations", so its predictions never pass for labels.
    annotations = list_of(row, "annotations" if "annotations" in row else "predictions")
    if not all(isinstance(annotation, dict) for annotation in annotations):
        raise InputError('each annotation must be an object with a "result": export the project as JSON')
    if not (finished := [annotation for annotation in annotations if not annotation.get("was_cancelled")]):
        notices.add(f"Label Studio tasks that {'were cancelled' if annotations else 'nobody touched'}, left out")
        return None
    if len(finished) > 1:
        notices.add("Label Studio tasks with several annotations, read from the ground truth or else the latest")
    return max(reversed(finished), key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or "")))


def _entity(result: Any, text: str) -> Entity:
    value = field_of(result, "value", "a span")
    start, end = integer_of(value, "start", "a span"), integer_of(value, "end", "a span")
    if isinstance(given := value.get("text"), str) and not _same(text[start:end], given):
        offset = from_utf16(text)  # older releases count UTF-16 units
        if not _same(text[offset(start) : offset(end)], given):
            raise InputError(
                f'the span {start} to {end} is labelled "{given}", but the text there is "{text[start:end]}": '
                "the text was changed after labelling, so restore it or correct the span"
            )
        start, end = offset(start), offset(end)
    labels = list_of(value, "labels")
    return entity_at(text, start, end, as_string(labels[0], "labels") if labels else None)


def _same(found: str, given: str) -> bool:
    """Label Studio writes a line break in a span's text as a backslash and an n."""
    return found.replace("\\n", " ").split() == given.replace("\\n", " ").split()
