"""The rows of any file. A binary file is known by its suffix, and a text file by how it starts."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from hf_relex.corpora.fields import Located
from hf_relex.corpora.files.arrow import parquet_rows
from hf_relex.corpora.files.delimited import delimited_rows
from hf_relex.corpora.files.excel import EXCEL_SUFFIXES, excel_rows
from hf_relex.corpora.files.json_values import json_rows
from hf_relex.corpora.files.lines import STANDARD_INPUT, decode_lines, file_name, read_lines
from hf_relex.corpora.files.semeval_lines import SENTENCE, semeval_rows
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.models.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|\]\s*$|$))')


def file_rows(path: Path, options: ReadOptions, notices: Notices, *, labelled: bool = True) -> Iterator[Located]:
    """With `labelled` off, a file that is nothing else is one text a line."""
    if path != STANDARD_INPUT and not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".ann" or options.input_format == "brat":
        return _brat_rows(path, options.encoding, labelled)
    if suffix in EXCEL_SUFFIXES:
        return excel_rows(path, options, notices)
    if suffix == ".parquet":
        return parquet_rows(path)
    if suffix == ".zip":
        return _zip_rows(path, options, notices, labelled)
    return _text_rows(read_lines(path, options.encoding), file_name(path), options, notices, labelled)


def _brat_rows(path: Path, encoding: str | None, labelled: bool) -> Iterator[Located]:
    """Each `.txt` file of a folder, with its `.ann` file's content under `ann`."""
    if path.is_dir():
        visible = [file for file in path.rglob("*") if not any(p.startswith(".") for p in file.relative_to(path).parts)]
        texts = sorted({file.with_suffix(".txt") for file in visible if file.suffix in (".txt", ".ann")})
    else:
        texts = [path.with_suffix(".txt")]
    if not texts or (labelled and not any(text.with_suffix(".ann").exists() for text in texts)):
        raise InputError(
            f"{path}: there are no {'.ann files from brat' if labelled else '.txt files'} here. Name one file, or give "
            "a known corpus by its name, with its folder as --data_dir"
        )
    for text in texts:
        name = text.relative_to(path if path.is_dir() else path.parent).with_suffix("").as_posix()
        row = {"id": name, "text": "".join(read_lines(text, encoding))}
        if not labelled:
            yield f"{name}.txt", row
        elif (annotations := text.with_suffix(".ann")).exists():
            yield f"{name}.ann", row | {"ann": "".join(read_lines(annotations, encoding))}
        else:
            yield f"{name}.txt", row | {"ann": ""}


def _zip_rows(path: Path, options: ReadOptions, notices: Notices, labelled: bool) -> Iterator[Located]:
    try:
        with ZipFile(path) as archive:
            for member in sorted(archive.namelist()):
                if not member.endswith("/") and not Path(member).name.startswith("."):
                    name = f"{path.name}/{member}"
                    with archive.open(member) as stream:
                        lines = decode_lines(stream, name, options.encoding)
                        yield from _text_rows(lines, name, options, notices, labelled)
    except (BadZipFile, OSError, RuntimeError) as error:
        raise InputError(f"{path.name}: cannot be read as a zip file ({error}): unpack it first") from None


def _text_rows(
    lines: Iterator[str], name: str, options: ReadOptions, notices: Notices, labelled: bool
) -> Iterator[Located]:
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    first, lines = head[-1] if head else "", chain(head, lines)
    suffixes = {suffix.lower() for suffix in Path(name).suffixes[-2:]}
    if options.input_format != "text":
        if _JSON_START.match(first):
            return json_rows(lines, name, notices)
        if SENTENCE.match(first) and ("<e1>" in first or options.input_format == "semeval"):
            return semeval_rows(lines, name)
        if suffixes.intersection(JSON_SUFFIXES) and options.input_format != "csv":
            return json_rows(lines, name, notices)
        if labelled or options.columns or options.input_format or suffixes.intersection(TABLE_SUFFIXES):
            return delimited_rows(lines, name, options.columns, notices) if first.strip() else iter(())
    return ((f"{name}, line {number}", {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, start=1))
