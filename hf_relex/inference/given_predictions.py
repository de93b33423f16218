"""Predictions from any tool's file, set beside the labelled records."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import regex

from hf_relex.corpora.files.lines import read_lines
from hf_relex.corpora.loading import load_one_split
from hf_relex.corpora.notices import counted
from hf_relex.corpora.options import ReadOptions
from hf_relex.inference.acnn_evaluation import Answer
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, Triple
from hf_relex.models.relation_labels import NEGATIVE_LABEL, format_label

logger = logging.getLogger(__name__)

_ANSWER = regex.compile(rf"(\S+)\s+({NEGATIVE_LABEL}|\S.*\(e(?:1,e2|2,e1)\))")


def read_predicted_triples(path: Path, records: Sequence[Record], encoding: str | None) -> list[list[Triple]]:
    """Each record's triples, matched by text, blanks aside. A text without a prediction has none."""
    keys = list(map(_text_key, records))
    uses = Counter(keys)
    by_text: defaultdict[str, list[list[Triple]]] = defaultdict(list)
    for predicted in load_one_split(path, "test", ReadOptions(encoding=encoding)):
        if (key := _text_key(predicted)) not in uses:
            raise InputError(f"{predicted['source']}: this text is not among the labelled ones: check file and --split")
        by_text[key].append(predicted["triples"])
    if missing := sum(count for key, count in uses.items() if key not in by_text):
        logger.warning("%s has no prediction for %s, whose triples are missed.", path.name, counted(missing, "text"))
    # A repeated text has a row each time, in order. Any other number of rows is one prediction, written in parts.
    queues = {
        key: iter(rows if len(rows := by_text[key]) == count else [[t for row in rows for t in row]] * count)
        for key, count in uses.items()
    }
    return [next(queues[key]) for key in keys]


def is_answer_file(path: Path, encoding: str | None) -> bool:
    """Whether it is in SemEval's format: an id and a label on each line."""
    if path.suffix.lower() not in ("", ".txt", ".tsv") or not path.is_file():
        return False
    first = next(filter(None, map(str.strip, read_lines(path, encoding))), "")
    return _ANSWER.fullmatch(first) is not None


def read_answers(path: Path, records: Sequence[Record], encoding: str | None) -> list[list[Answer]]:
    """Each record's answer, by its id, or its number if it has none."""
    ids = [record.get("id") or str(number) for number, record in enumerate(records, start=1)]
    answers: dict[str, str | None] = dict.fromkeys(ids)
    for number, line in enumerate(map(str.strip, read_lines(path, encoding)), start=1):
        if not line:
            continue
        if not (match := _ANSWER.fullmatch(line)):
            raise InputError(f"{path.name}, line {number}: expected an id and a label such as Cause-Effect(e1,e2)")
        if answers.get(match[1], "unknown") is not None:
            problem = "has an answer already" if match[1] in answers else "is not among the labelled records"
            raise InputError(f"{path.name}, line {number}: the id {match[1]} {problem}")
        answers[match[1]] = match[2]
    if missing := list(answers.values()).count(None):
        logger.warning("%s has no answer for %s, each a miss.", path.name, counted(missing, "record"))
    return [[Answer(answers[name], _reference(record))] for name, record in zip(ids, records, strict=True)]


def _reference(record: Record) -> str:
    entities, triples = record.get("entities") or [], record["triples"]
    if len(entities) != 2 or len(triples) > 1:
        raise InputError(f"{record['source']}: an answer file needs labelled data with one pair of entities a record")
    if not triples:
        return NEGATIVE_LABEL
    subject = triples[0].get("subject_start"), triples[0].get("subject_end")
    return format_label(triples[0]["predicate"], subject != (entities[0]["start"], entities[0]["end"]))


def _text_key(record: Record) -> str:
    return "".join(record["text"].split())
