"""When two names are the same."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

from hf_relex.corpora.fields import string_of
from hf_relex.corpora.files.rows import file_rows
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.options import ReadOptions
from hf_relex.corpora.reading import located, recognise
from hf_relex.models.errors import InputError

_ENCLOSURES = {"《》", "〈〉", "「」", "『』", "“”", "‘’", '""', "''"}
_ALIAS_COLUMNS = "text=alias,object=name"  # so that every reader of tables takes it for one of its own


def normalised(name: str) -> str:
    """Without differences of letter case, character width, spacing, or quotes around the whole."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    inner = name[1:-1].strip()
    return inner if inner and name[0] + name[-1] in _ENCLOSURES and name[-1] not in inner else name


def resolved_aliases(aliases: Mapping[str, str] | str | Path | None, encoding: str | None) -> dict[str, str]:
    """Each normalised alias, and each name that one leads to, with the spelling at the end of its chain."""
    if isinstance(aliases, str | Path):
        entries = _read_aliases(Path(aliases), encoding)
    else:
        entries = [("aliases", alias, name) for alias, name in (aliases or {}).items()]
    targets: dict[str, str] = {}
    for where, alias, name in entries:
        if not alias.strip() or not name.strip():
            raise InputError(f"{where}: an alias or its name is empty: fill it in or remove it")
        key = normalised(alias)
        if key != normalised(name) and normalised(targets.setdefault(key, name.strip())) != normalised(name):
            raise InputError(f"{where}: {alias!r} stands for both {targets[key]!r} and {name!r}: keep one")

    resolved = {normalised(name): name.strip() for _, _, name in entries if normalised(name) not in targets}
    for key in targets:
        chain: dict[str, None] = {}
        while key not in resolved:
            if key in chain:
                raise InputError(f"the aliases {', '.join(map(repr, chain))} go round in a circle: remove one")
            chain[key] = None
            key = normalised(targets[key])
        resolved |= dict.fromkeys(chain, resolved[key])
    return resolved


def _read_aliases(path: Path, encoding: str | None) -> list[tuple[str, str, str]]:
    options, entries = ReadOptions(columns=_ALIAS_COLUMNS, encoding=encoding), []
    try:
        for where, given in file_rows(path, options, Notices()):
            try:
                row, _ = recognise(given, options)
                entries.append((where, string_of(row, "text"), string_of(row, "object")))
            except InputError as error:
                raise located(where, error) from None
    except InputError as error:
        raise InputError(str(error).replace("--columns names", "a table of aliases needs the column")) from None
    return entries
