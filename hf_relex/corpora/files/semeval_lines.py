"""SemEval-2010 Task 8 files: a numbered sentence in quotes, then its label and a comment, unless it is unlabelled."""

import re
from collections.abc import Iterator

from hf_relex.corpora.fields import Located
from hf_relex.models.errors import InputError

SENTENCE = re.compile(r'\s*(\d+)\s+"(.*)"\s*$')


def semeval_rows(lines: Iterator[str], name: str) -> Iterator[Located]:
    current: Located | None = None
    for number, line in enumerate(lines, start=1):
        if sentence := SENTENCE.match(line):
            if current:
                yield current
            current = f"{name}, line {number}", {"id": sentence[1], "sentence": sentence[2]}
        elif not line.strip() or line.lstrip().startswith("Comment"):
            continue
        elif current and "relation" not in current[1] and "<e" not in line:
            current[1]["relation"] = line.strip()
        else:
            raise InputError(
                f'{name}, line {number}: expected a number, a tab and a "sentence in quotes", followed by one line '
                'with its label and one that starts with "Comment:"'
            )
    if current:
        yield current
