"""Names that are probably one name, spelt in two ways."""

import re
import unicodedata
from collections.abc import Iterable

_SEPARATORS = re.compile(r"[\s_\-./:\u200b-\u200d\ufeff]+")
_SHORTEST_LATIN, _SHORTEST_OTHER = 5, 4  # below this, one character makes another word: wife and life, 作词 and 作曲
_LONGEST = 100


def similar_names(names: Iterable[str]) -> list[tuple[str, str]]:
    """Each name after the first earlier one that it matches but for case, width, separators and one character.

    Two names are that close if they become the same when each loses at most one character, so no pair is compared.
    """
    names = list(names)
    first_with: dict[str, int] = {}
    pairs = []
    for position, name in enumerate(names):
        match = min(first_with.setdefault(form, position) for form in _forms(name))
        if match < position:
            pairs.append((names[match], name))
    return pairs


def _forms(name: str) -> set[str]:
    bare = _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold())
    if not (_SHORTEST_LATIN if bare.isascii() else _SHORTEST_OTHER) <= len(bare) <= _LONGEST:
        return {bare}
    # A digit is never a slip: P1412 and P1413 are two predicates.
    return {bare, *(bare[:at] + bare[at + 1 :] for at, char in enumerate(bare) if not char.isdigit())}
