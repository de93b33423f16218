"""brat's standoff annotations."""

import re
from itertools import permutations

from hf_relex.corpora.fields import Row, string_of
from hf_relex.corpora.formats.mentions import annotated, entity_at
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError
from hf_relex.models.records import Entity

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+) (\S+):(\S+) (\S+):(\S+)")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?: \S+){2,})")
_REMARKS = "AMN#"  # attributes, normalisations and notes, which no triple depends on

Lines = list[tuple[int, str]]


def read_brat(row: Row, notices: Notices) -> Row | None:
    numbered = enumerate(re.split(r"\r\n?|\n", string_of(row, "ann")), start=1)
    if not (lines := [(number, line.strip()) for number, line in numbered if line.strip()]):
        notices.add("brat documents without any annotation, left out as untouched")
        return None
    spans = [(number, span) for number, line in lines if (span := _SPAN.fullmatch(line))]
    text = _text_as_annotated(string_of(row, "text"), spans)
    entities = {span[1]: _entity(text, span, notices) for _, span in spans}
    relations = []
    for number, line in lines:
        for subject, predicate, object_ in _links(number, line, notices):
            if subject.startswith("E") or object_.startswith("E"):
                notices.add("brat relations between events, left out")
            elif unknown := {subject, object_} - entities.keys():
                raise InputError(f"line {number}: there is no entity {min(unknown)}: add it or remove the relation")
            else:
                relations.append((entities[subject], predicate, entities[object_]))
    return annotated(text, entities, relations, notices)


def _links(number: int, line: str, notices: Notices) -> list[tuple[str, str, str]]:
    if relation := _RELATION.fullmatch(line):
        predicate, first_role, first, _, second = relation.groups()
        return [(second, predicate, first) if first_role == "Arg2" else (first, predicate, second)]
    if group := _EQUIVALENCE.fullmatch(line):
        return [(subject, group[1], object_) for subject, object_ in permutations(group[2].split(), 2)]
    if line.startswith("E"):
        notices.add("brat events, left out")
    elif line[0] not in _REMARKS and not _SPAN.fullmatch(line):
        raise InputError(
            f'line {number}: not a brat annotation such as "T1 Person 0 3 Ann" or "R1 Knows Arg1:T1 Arg2:T2"'
        )
    return []


def _fragments(span: re.Match[str]) -> list[tuple[int, int]]:
    return sorted((int(start), int(end)) for start, end in map(str.split, span[3].split(";")))


def _text_as_annotated(text: str, spans: list[tuple[int, re.Match[str]]]) -> str:
    """The spans' own strings tell whether the line ends were changed after labelling, as git and editors do."""

    def misfits(candidate: str) -> list[tuple[int, re.Match[str]]]:
        return [
            (number, span)
            for number, span in spans
            if " ".join(candidate[start:end] for start, end in _fragments(span)).split() != (span[4] or "").split()
        ]

    unix = text.replace("\r\n", "\n")
    for candidate in (text, unix, unix.replace("\n", "\r\n"), f"\ufeff{text}"):
        if not misfits(candidate):
            return candidate
    number, span = misfits(text)[0]
    raise InputError(
        f'line {number}: the text at {span[3]} is not "{span[4]}": the .txt file was changed after labelling, so '
        "restore it or correct the span"
    )


def _entity(text: str, span: re.Match[str], notices: Notices) -> Entity:
    fragments = _fragments(span)
    entity = entity_at(text, fragments[0][0], fragments[-1][1], span[2])
    if entity["text"].split() != (span[4] or "").split():
        notices.add("brat spans with gaps, widened to cover them")
    return entity
