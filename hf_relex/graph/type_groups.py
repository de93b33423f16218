"""Which namesakes are one entity. The types of a name merge if they are related, and stay apart if not."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, groupby
from typing import Any

import networkx

# Two types are related if this share of the rarer one's mentions also has the other: a book is also a written work.
_RELATED_SHARE = 0.1

_NAMESAKES = """
    CREATE TABLE namesakes AS SELECT key FROM (SELECT DISTINCT key, type FROM mentions) GROUP BY key HAVING count(*) > 1
"""
_DOUBLY_TYPED = """
    CREATE TABLE doubly_typed AS
    WITH typed AS (SELECT DISTINCT record, key, start, type FROM mentions WHERE type != '' AND key IN (FROM namesakes))
    SELECT a.key, a.type AS one, b.type AS other FROM typed a JOIN typed b
    ON a.record = b.record AND a.key = b.key AND a.start IS NOT DISTINCT FROM b.start AND a.type < b.type
"""
_RELATED = """
    WITH counts AS (SELECT type, count(*) AS mentions FROM mentions GROUP BY type)
    SELECT one, other FROM doubly_typed JOIN counts a ON a.type = one JOIN counts b ON b.type = other
    GROUP BY one, other HAVING count(*) >= ? * min(least(a.mentions, b.mentions))
"""
TYPES_OF_NAMESAKES = """
    SELECT DISTINCT key, type, type FROM mentions WHERE key IN (FROM namesakes)
    UNION SELECT key, one, other FROM doubly_typed
    ORDER BY ALL
"""


def related_types(database: Any, same_types: Sequence[str]) -> set[tuple[str, str]]:
    """Pairs in alphabetical order. Makes the tables that `TYPES_OF_NAMESAKES` reads."""
    database.execute(_NAMESAKES)
    database.execute(_DOUBLY_TYPED)
    return {*database.execute(_RELATED, [_RELATED_SHARE]).fetchall(), *combinations(sorted(same_types), 2)}


def type_groups(rows: Iterable[tuple[str, str, str]], related: set[tuple[str, str]]) -> Iterable[tuple[str, str, str]]:
    """From the rows of `TYPES_OF_NAMESAKES`: each name and type, with the type that stands for its group."""

    @cache
    def groups(links: tuple[tuple[str, str], ...]) -> dict[str, str]:
        graph = networkx.Graph(link for link in links if link[0])
        graph.add_edges_from(related.intersection(combinations(sorted(graph), 2)))
        found = {name: min(group) for group in networkx.connected_components(graph) for name in group}
        leaders = set(found.values())
        return found | ({"": leaders.pop()} if len(leaders) == 1 else {})  # with no type, it joins an only group

    for key, name_rows in groupby(rows, lambda row: row[0]):
        yield from ((key, *entry) for entry in groups(tuple(row[1:] for row in name_rows)).items())
