"""Every format, and how a row's keys tell which one it is in."""

from collections.abc import Callable
from dataclasses import dataclass

from hf_relex.corpora.fields import Row, listed, string_of
from hf_relex.corpora.formats import labelled_pairs as pairs
from hf_relex.corpora.formats.brat import read_brat
from hf_relex.corpora.formats.doccano import doccano_text, read_doccano
from hf_relex.corpora.formats.label_studio import label_studio_text, read_label_studio
from hf_relex.corpora.formats.table import PARTS, read_table_row
from hf_relex.corpora.formats.token_spans import docred_text, read_docred, read_spert, spert_text
from hf_relex.corpora.formats.triple_lists import read_casrel, read_duie, read_own, read_tplinker
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError


def _plain_text(row: Row) -> Row:
    return {"text": string_of(row, "text")}


@dataclass(frozen=True)
class Format:
    label_keys: tuple[str, ...]  # a row with none of these is unlabelled
    read: Callable[[Row, Notices], Row | None]  # None leaves the row out
    recognises: Callable[[Row], bool] | None = None  # by default, any label key
    unlabelled: Callable[[Row], Row] = _plain_text  # the text, and the two entities of a pair
    grouped: bool = False  # rows with the same text make one record

    @property
    def has_plain_text(self) -> bool:
        """Whether the text stands under `text` as it is, so that a row of nothing else is a negative example."""
        return self.unlabelled is _plain_text

    def is_labelled(self, row: Row) -> bool:
        return not row.keys().isdisjoint(self.label_keys)


def _is_label_studio(row: Row) -> bool:
    return isinstance(row.get("data"), dict) and "text" not in row


def _is_doccano(row: Row) -> bool:
    if isinstance(links := row.get("relations"), list):
        return all(isinstance(link, dict) and "from_id" in link for link in links[:1])
    return isinstance(row.get("label"), dict) or ("data" in row and "text" not in row)


def _is_tagged(row: Row) -> bool:
    return "subject" not in row and "object" not in row and ("<e1>" in (text := str(row.get("text"))) or "<e2>" in text)


# In order of precedence: our own shape is first, because `extract` adds it to rows of any other format.
FORMATS = {
    "jsonl": Format(("triples",), read_own),
    "duie": Format(("spo_list",), read_duie),
    "casrel": Format(("triple_list", "relationmentions"), read_casrel),
    "tplinker": Format(("relation_list",), read_tplinker),
    "brat": Format(("ann",), read_brat),
    "docred": Format(("labels",), read_docred, lambda row: "sents" in row, docred_text),
    "spert": Format(
        ("relations",),
        read_spert,
        lambda row: "tokens" in row and ("relations" in row or "text" not in row),
        spert_text,
    ),
    "tacred": Format(
        ("predicate",), pairs.pair_reader(pairs.tacred_pair), lambda row: "subj_start" in row, pairs.tacred_pair
    ),
    "opennre": Format(
        ("predicate",),
        pairs.pair_reader(pairs.opennre_pair),
        lambda row: isinstance(row.get("h"), dict),
        pairs.opennre_pair,
    ),
    "deepke": Format(("predicate",), pairs.read_deepke, lambda row: "head_offset" in row, pairs.deepke_pair),
    "label_studio": Format(("data", "annotation_id"), read_label_studio, _is_label_studio, label_studio_text),
    "doccano": Format(("relations", "entities", "label"), read_doccano, _is_doccano, doccano_text, grouped=True),
    "semeval": Format(("predicate",), pairs.read_semeval, _is_tagged, pairs.semeval_pair),
    "csv": Format(PARTS, read_table_row, grouped=True),
}
TEXT_ALONE = Format((), read_own)

_OTHER_NAMES = {
    **dict.fromkeys(("json", "tsv", "excel", "parquet"), None),  # containers, whose rows may be in any format
    **dict.fromkeys(("duie2", "cmeie"), "duie"),
    "jsonl": None,
    "csv": None,
}


def format_of(row: Row, input_format: str | None) -> Format:
    if input_format == "text":
        return TEXT_ALONE
    if input_format and (name := _OTHER_NAMES.get(input_format, input_format)):
        if name not in FORMATS:
            raise InputError(f'there is no --input_format "{name}"; choose among {listed([*FORMATS, "text"])}')
        return FORMATS[name]
    for candidate in FORMATS.values():
        if (candidate.recognises or candidate.is_labelled)(row):
            return candidate
    return FORMATS["label_studio"] if "annotation_id" in row and "annotator" in row else TEXT_ALONE
