"""Names that are probably one name, spelt in two ways."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

_SEPARATORS = re.compile(r"[\s_\-./:\u200b-\u200d\ufeff]+")
_SHORTEST_LATIN, _SHORTEST_OTHER = 5, 4  # below this, one character makes another word: wife and life, 作词 and 作曲
_LONGEST = 100


def similar_names(names: Iterable[str]) -> list[tuple[str, str]]:
    """Each name after the first earlier one that it matches but for case, width, separators and one slip.

    Close names share a form, so the time grows with the number of names and not of their pairs.
    """
    names = list(names)
    first_with: dict[str, int] = {}
    pairs = []
    for position, name in enumerate(names):
        match = min(first_with.setdefault(form, position) for form in _forms(name))
        if match < position:
            pairs.append((names[match], name))
    return pairs


def _forms(name: str) -> Iterator[str]:
    """The bare name, and each way to blank out one slip in it. A blank is a space, which no bare name has."""
    yield (bare := _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold()))
    shortest = _SHORTEST_LATIN if bare.isascii() else _SHORTEST_OTHER
    if not shortest - 1 <= len(bare) <= _LONGEST:
        return
    yield from (f"{bare[:at]} {bare[at:]}" for at in range(len(bare) + 1))  # a missing character
    if len(bare) >= shortest:
        for at, char in enumerate(bare):
            if not char.isdigit():  # P1412 and P1413 are two predicates
                yield f"{bare[:at]} {bare[at + 1 :]}"  # a wrong or a surplus one
                yield f"{bare[:at]} {' '.join(sorted(bare[at : at + 2]))} {bare[at + 2 :]}"  # two swapped
