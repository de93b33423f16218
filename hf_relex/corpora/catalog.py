"""The corpora that are known by name, and where their files are."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hf_relex.corpora.schema import read_schema
from hf_relex.models.errors import InputError
from hf_relex.models.records import Schema

CORPORA_VARIABLE = "HF_RELEX_CORPORA"

_STARTER_FOLDER = Path(__file__).parent / "starter"


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    credit: str
    terms: str
    research_only: bool  # no terms are known that allow passing it on
    where: str
    files: Mapping[str, Sequence[str]]  # for each split, the names its file goes by
    schema_files: Sequence[str] = ()
    license: str = "other"  # the Hub's identifier
    hub_name: str | None = None
    cut_validation: bool = False  # it has no validation split of its own


def _splits(*patterns: str) -> dict[str, list[str]]:
    words = {"train": ["train"], "validation": ["dev", "valid"], "test": ["test"]}
    return {split: [pattern.format(word) for word in words[split] for pattern in patterns] for split in words}


_CASREL = "the data folders of github.com/weizhepei/CasRel"
_SPERT = "the data that github.com/lavis-nlp/spert fetches"
_NO_TERMS = "No terms of redistribution are published: research use only"


def _webnlg(name: str, version: str) -> Corpus:
    credit = f"WebNLG, Gardent et al., with {version}"
    files = _splits("{}_triples.json", "{}_data.json")
    return Corpus(name, "en", credit, "CC BY-NC-SA 4.0", False, _CASREL, files, ["rel2id.json"], "cc-by-nc-sa-4.0")


def _nyt(name: str, version: str) -> Corpus:
    credit = f"NYT, Riedel et al., with {version}"
    terms = "The articles belong to The New York Times: research use only"
    return Corpus(name, "en", credit, terms, True, _CASREL, _splits("{}_triples.json", "{}_data.json"), ["rel2id.json"])


def _spert(name: str, credit: str, hub_name: str | None = None) -> Corpus:
    files = _splits("{}_triples.json", f"{name}_{{}}.json")
    return Corpus(name, "en", credit, _NO_TERMS, True, _SPERT, files, [f"{name}_types.json"], hub_name=hub_name)


def _starter(language: str) -> Corpus:
    credit, files = "Invented, model-labelled sentences that come with hf_relex", {"train": [f"{language}.jsonl"]}
    return Corpus(f"starter_{language}", language, credit, "Apache-2.0", False, "hf_relex", files, license="apache-2.0")


CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus(
            name="duie",
            language="zh",
            credit="DuIE, Baidu",
            terms=_NO_TERMS,
            research_only=True,
            where="ai.baidu.com/broad/download (1.0) or luge.ai (2.0)",
            files=_splits("{}_data.json", "duie_{}.json", "{}.json", "{}1_data_postag.json", "duie_{}2.json"),
            schema_files=["all_50_schemas", "duie_schema.json", "schema.json"],
        ),
        Corpus(
            name="cmeie",
            language="zh",
            credit="CMeIE, from the CBLUE benchmark",
            terms="Given out on application: research use only",
            research_only=True,
            where="tianchi.aliyun.com/dataset/95414",
            files=_splits("CMeIE_{}.json", "CMeIE_{}.jsonl", "CMeIE-V2_{}.jsonl"),
            schema_files=["53_schemas.json", "53_schemas.jsonl"],
        ),
        _webnlg("webnlg", "whole entities"),
        _webnlg("webnlg_star", "the last word of each entity"),
        _nyt("nyt", "whole entities"),
        _nyt("nyt_star", "the last word of each entity"),
        _spert("conll04", "CoNLL04, Roth and Yih", hub_name="DFKI-SLT/conll04"),
        _spert("scierc", "SciERC, Luan et al."),
        Corpus(
            name="semeval",
            language="en",
            credit="SemEval-2010 Task 8, Hendrickx et al.",
            terms="CC BY 3.0",
            research_only=False,
            where="the task's release, SemEval2010_task8_all_data",
            files={"train": ["TRAIN_FILE.TXT"], "test": ["TEST_FILE_FULL.TXT", "TEST_FILE.txt"]},
            license="cc-by-3.0",
            hub_name="SemEvalWorkshop/sem_eval_2010_task_8",
            cut_validation=True,
        ),
        _starter("en"),
        _starter("zh"),
    )
}


def corpus_files(corpus: Corpus, data_dir: str | Path | None) -> dict[str, Path]:
    """The file of each split that has one. Empty if the corpus is to come from the Hub."""
    if folder := _corpus_folder(corpus, data_dir):
        return {split: path for split, names in corpus.files.items() if (path := _find(folder, names))}
    if corpus.hub_name and data_dir is None:
        return {}
    root = data_dir or os.environ.get(CORPORA_VARIABLE)
    raise InputError(f"The {corpus.name} corpus is not {f'in {root}' if root else 'included'}. {how_to_get(corpus)}")


def how_to_get(corpus: Corpus) -> str:
    return (
        f"Get it from {corpus.where} ({corpus.terms}). Then pass the folder that holds "
        f"{' or '.join(corpus.files['train'][:2])} as --data_dir, or put it at ${CORPORA_VARIABLE}/{corpus.name}"
    )


def corpus_schema(name: str, data_dir: str | Path | None = None) -> Schema | None:
    """The schema that comes with a corpus. None if it has no such file, or if the name is not a known corpus."""
    folder = _corpus_folder(CORPORA[name], data_dir) if name in CORPORA else None
    path = _find(folder, CORPORA[name].schema_files) if folder else None
    return read_schema(path) if path else None


def _corpus_folder(corpus: Corpus, data_dir: str | Path | None) -> Path | None:
    if corpus.name.startswith("starter_"):
        candidates = [_STARTER_FOLDER]
    elif data_dir is not None:
        candidates = [Path(data_dir).expanduser() / corpus.name, Path(data_dir).expanduser()]
    else:
        candidates = [Path(root).expanduser() / corpus.name] if (root := os.environ.get(CORPORA_VARIABLE)) else []
    return next((folder for folder in candidates if _find(folder, corpus.files["train"])), None)


def _find(folder: Path, names: Sequence[str]) -> Path | None:
    """Other subfolders are not searched, since several corpora use the same file names."""
    for name in names:
        # DuIE 2.0 unpacks each file into a folder of the same name, and SemEval has a folder for each split.
        for path in (folder / name, folder / name / name, *sorted(folder.glob(f"SemEval2010_task8_*/{name}"))):
            if path.is_file():
                return path
    return None
