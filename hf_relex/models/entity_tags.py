"""Text in which `<e1>…</e1>` and `<e2>…</e2>` mark two entities."""

import re

from .errors import InputError

_TAG = re.compile(r"</?e[12]>")


def strip_entity_tags(tagged: str) -> tuple[str, tuple[int, int], tuple[int, int]]:
    """The text without its tags, and the character spans of e1 and e2. Either may come first or hold the other."""
    offsets: dict[str, int] = {}
    removed = 0
    for match in _TAG.finditer(tagged):
        if match[0] in offsets:
            raise InputError(f"the tag {match[0]} is repeated: mark each of the two entities once")
        offsets[match[0]] = match.start() - removed
        removed += len(match[0])
    if missing := [tag for tag in ("<e1>", "</e1>", "<e2>", "</e2>") if tag not in offsets]:
        raise InputError(f"missing {', '.join(missing)}: mark the two entities as <e1>…</e1> and <e2>…</e2>")

    text, order = _TAG.sub("", tagged), list(offsets)
    for name in ("e1", "e2"):
        if order.index(f"</{name}>") < order.index(f"<{name}>"):
            raise InputError(f"the tags are crossed: </{name}> comes before <{name}>")
        if not text[offsets[f"<{name}>"] : offsets[f"</{name}>"]].strip():
            raise InputError(f"the entity between <{name}> and </{name}> is empty")
    if order[0][-2] == order[2][-2]:
        raise InputError(f"the tags are crossed ({' '.join(order)}): close the inner entity first")
    return text, (offsets["<e1>"], offsets["</e1>"]), (offsets["<e2>"], offsets["</e2>"])
