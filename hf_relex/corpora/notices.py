"""What reading left out or repaired, summed up by kind."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable

from hf_relex.models.errors import InputError

logger = logging.getLogger(__name__)

_PLACES_SHOWN = 3


class Notices:
    def __init__(self, on_bad_record: Callable[[InputError], None] | None = None) -> None:
        self._on_bad_record = on_bad_record
        self.where = ""  # the place being read, which `add` records
        self._counts: Counter[str] = Counter()
        self._places: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, kind: str, where: str | None = None) -> None:
        self._counts[kind] += 1
        places, place = self._places[kind], where or self.where
        if len(places) < _PLACES_SHOWN and place not in places:
            places.append(place)

    def reject(self, error: InputError) -> None:
        """A record is bad, but those after it can be read. That ends the reading, unless someone takes the error."""
        if self._on_bad_record is None:
            raise error from None
        self._on_bad_record(error)

    def summary(self) -> list[str]:
        return [
            f"{kind}: {count:,} ({'first at ' if count > 1 else ''}{'; '.join(self._places[kind])})"
            for kind, count in self._counts.items()
        ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def report(summary: list[str]) -> None:
    for line in summary:
        logger.warning(line)
