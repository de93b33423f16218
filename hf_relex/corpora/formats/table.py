"""One triple a row."""

from hf_relex.corpora.columns import KNOWN_FIELDS, TRIPLE_COLUMNS
from hf_relex.corpora.fields import Row, is_missing, listed, string_of
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError

PARTS = ("subject", "predicate", "object")


def read_table_row(row: Row, notices: Notices) -> Row:
    if absent := [part for part in PARTS if part not in row]:
        unknown = listed(name for name in row if name not in KNOWN_FIELDS)
        raise InputError(
            f"there is no column for {listed(absent)} (unknown columns: {unknown}). "
            f"Name it with --columns {','.join(f'{part}=HEADER' for part in absent)}"
        )
    text = string_of(row, "text")
    if "subject_start" not in row and "object_start" not in row:
        text = text.strip()  # a stray space must not split one text's rows in two
    empty = [part for part in PARTS if is_missing(row[part])]
    if 0 < len(empty) < len(PARTS):
        raise InputError(f"the row has no {' and no '.join(empty)}: complete the triple, or leave only the text")
    return {"text": text, "triples": [] if empty else [{key: row.get(key) for key in TRIPLE_COLUMNS}]}
