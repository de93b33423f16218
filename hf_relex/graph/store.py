"""A knowledge graph in a temporary DuckDB database, which spills to disk so that memory stays bounded.

DuckDB sorts, joins and counts. Lists are gathered from its sorted rows in Python, since its own cannot spill.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb
import pyarrow

from hf_relex.corpora.notices import counted
from hf_relex.corpora.options import ReadOptions
from hf_relex.graph.names import normalised, resolved_aliases
from hf_relex.graph.options import GraphOptions
from hf_relex.graph.statements import SIDES, STATEMENT, GraphSource, read_statements
from hf_relex.graph.type_groups import TYPES_OF_NAMESAKES, related_types, type_groups
from hf_relex.models.errors import InputError

logger = logging.getLogger(__name__)

EVIDENCE_FIELDS = ("id", "score", "subject_start", "subject_end", "object_start", "object_end")

_SETTINGS: dict[str, Any] = {"memory_limit": "800MB", "threads": 2, "preserve_insertion_order": False}
_ROWS_AT_ONCE = 50_000
_GROUP = pyarrow.schema(dict.fromkeys(("key", "type", "leader"), "string"))


class Node(NamedTuple):
    id: str
    name: str
    type: str | None
    document: str | None  # for a type that stays apart per document
    mentions: int


class Edge(NamedTuple):
    subject: Node
    predicate: str
    object: Node
    triples: int
    score: float | None
    evidence: list[dict[str, Any]]


class GraphStore:
    def __init__(self, database: duckdb.DuckDBPyConnection, options: GraphOptions) -> None:
        self._database, self._options = database, options

    def size(self) -> tuple[int, int]:
        """The number of nodes and of edges."""
        edges = "SELECT DISTINCT subject, predicate, object FROM links"
        return self._count("FROM nodes"), self._count(edges)

    def nodes(self) -> Iterator[Node]:
        return map(Node._make, self._rows("SELECT id::VARCHAR, name, type, document, mentions FROM nodes ORDER BY id"))

    def edges(self) -> Iterator[Edge]:
        self._database.execute("""
            CREATE OR REPLACE TABLE named AS SELECT links.*, s.name AS s_name, s.type AS s_type,
            s.document AS s_document, s.mentions AS s_mentions FROM links JOIN nodes s ON s.id = subject
        """)
        rows = self._rows("""
            SELECT subject::VARCHAR, s_name, s_type, s_document, s_mentions, predicate,
                object::VARCHAR, name, type, document, mentions,
                record, score, subject_start, subject_end, object_start, object_end
            FROM named JOIN nodes ON id = object ORDER BY subject, predicate, object, score DESC NULLS LAST, position
        """)
        shortened, limit = 0, self._options.max_evidence
        for key, group in groupby(rows, lambda row: row[:11]):
            best = list(islice(group, max(limit, 1)))
            count = len(best) + sum(1 for _ in group)  # noqa: B031
            shortened += count > limit
            evidence = [dict(zip(EVIDENCE_FIELDS, row[11:], strict=True)) for row in best[:limit]]
            yield Edge(Node._make(key[:5]), key[5], Node._make(key[6:]), count, best[0][12], evidence)
        if shortened and limit:
            logger.warning("Only the best %d triples are listed as evidence of %s.", limit, counted(shortened, "edge"))

    def keep_core(self, max_edges: int) -> None:
        """Keep the edges between the most mentioned nodes."""
        self._database.execute(f"""
            DELETE FROM links WHERE (subject, predicate, object) NOT IN (
                SELECT (subject, predicate, object) FROM (SELECT DISTINCT subject, predicate, object FROM links)
                JOIN nodes s ON s.id = subject JOIN nodes o ON o.id = object
                ORDER BY s.mentions::DOUBLE * o.mentions DESC, subject, predicate, object LIMIT {max_edges:d}
            )
        """)
        self._drop_lone_nodes()

    def fill(self, source: GraphSource, reading: ReadOptions) -> None:
        aliases = resolved_aliases(self._options.aliases, reading.encoding)
        self._insert("statements", STATEMENT, read_statements(source, reading, self._options, aliases))
        sides = (
            f"SELECT record, {side}_key AS key, {side}_name AS name, {side}_type AS type, {side}_start AS start "
            "FROM statements"
            for side in SIDES
        )
        self._database.execute(f"CREATE VIEW mentions AS {' UNION ALL '.join(sides)}")
        self._check_types()
        related = related_types(self._database, self._options.same_types)
        self._insert("groups", _GROUP, type_groups(self._rows(TYPES_OF_NAMESAKES), related))
        self._merge()
        if self._options.around:
            self._keep_neighbourhood([normalised(aliases.get(normalised(name), name)) for name in self._options.around])

    def _merge(self) -> None:
        """A node's id is a digest of what makes it one entity, so the same entity has the same id in every graph."""
        apart = [self._options.per_document_types]
        self._database.execute("CREATE TABLE apart AS SELECT unnest(?::VARCHAR[]) AS type", apart)
        self._database.execute("""
            CREATE MACRO document_of(kind, record) AS CASE WHEN kind IN (FROM apart) THEN record END;
            CREATE MACRO id_of(key, leader, document) AS md5(to_json([key, leader, document]))::UUID;

            CREATE TABLE links AS SELECT position, record, predicate, score,
                subject_start, subject_end, object_start, object_end,
                id_of(subject_key, coalesce(s.leader, subject_type), document_of(subject_type, record)) AS subject,
                id_of(object_key, coalesce(o.leader, object_type), document_of(object_type, record)) AS object
            FROM statements LEFT JOIN groups s ON (s.key, s.type) = (subject_key, subject_type)
            LEFT JOIN groups o ON (o.key, o.type) = (object_key, object_type);

            CREATE TABLE spellings AS
            SELECT id_of(key, coalesce(leader, type), document) AS id, key, name, type, document, mentions FROM (
                SELECT key, name, type, document_of(type, record) AS document, count(*) AS mentions
                FROM mentions GROUP BY ALL
            ) LEFT JOIN groups USING (key, type);

            CREATE TABLE nodes AS
            SELECT id, key, name, nullif(type, '') AS type, document, sum(mentions) OVER node::BIGINT AS mentions
            FROM spellings WINDOW node AS (PARTITION BY id)
            QUALIFY row_number() OVER (node ORDER BY spellings.type = '', spellings.mentions DESC, name, type) = 1;
        """)

    def _check_types(self) -> None:
        if given := {*self._options.same_types, *self._options.per_document_types}:
            found = {name for (name,) in self._rows("SELECT DISTINCT type FROM mentions WHERE type != ''")}
            if unknown := given - found:
                listed = ", ".join(sorted(found)) or "none"
                raise InputError(f"no entity has the type {', '.join(sorted(unknown))} (found: {listed})")

    def _keep_neighbourhood(self, keys: list[str]) -> None:
        execute = self._database.execute
        execute("CREATE TABLE reached AS SELECT id, key FROM nodes WHERE key IN (SELECT unnest(?))", [keys])
        found = {key for (key,) in self._rows("SELECT DISTINCT key FROM reached")}
        if missing := [name for name, key in zip(self._options.around, keys, strict=True) if key not in found]:
            raise InputError(f"no entity in the graph is named {', '.join(missing)}")
        for _ in range(self._options.hops):
            if not execute("""
                INSERT INTO reached (id) (
                    SELECT object FROM links WHERE subject IN (SELECT id FROM reached)
                    UNION SELECT subject FROM links WHERE object IN (SELECT id FROM reached)
                ) EXCEPT SELECT id FROM reached
            """).fetchall()[0][0]:
                break
        for side in SIDES:
            execute(f"DELETE FROM links WHERE {side} NOT IN (SELECT id FROM reached)")
        self._drop_lone_nodes()

    def _drop_lone_nodes(self) -> None:
        linked = "SELECT subject FROM links UNION SELECT object FROM links"
        self._database.execute(f"CREATE OR REPLACE TABLE nodes AS FROM nodes WHERE id IN ({linked})")

    def _insert(self, table: str, schema: pyarrow.Schema, rows: Iterable[tuple]) -> None:
        self._database.from_arrow(schema.empty_table()).create(table)
        for batch in batched(rows, _ROWS_AT_ONCE, strict=False):
            self._database.from_arrow(pyarrow.table(list(zip(*batch, strict=True)), schema=schema)).insert_into(table)

    def _rows(self, query: str) -> Iterator[tuple]:
        with self._database.cursor() as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(_ROWS_AT_ONCE):
                yield from batch

    def _count(self, query: str) -> int:
        return next(self._rows(f"SELECT count(*) FROM ({query})"))[0]


@contextmanager
def open_graph(
    source: GraphSource, reading: ReadOptions, options: GraphOptions, in_memory: bool = False
) -> Iterator[GraphStore]:
    """`in_memory` writes nothing to the disk unless the graph outgrows the memory limit."""
    with TemporaryDirectory(prefix="hf_relex-") as scratch:
        place = ":memory:" if in_memory else Path(scratch, "graph.db")
        database = duckdb.connect(place, config=_SETTINGS | {"temp_directory": scratch})
        with database:
            database.execute("SET enable_progress_bar = false")
            store = GraphStore(database, options)
            store.fill(source, reading)
            yield store
