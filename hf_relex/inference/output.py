"""Where a command's results go."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from hf_relex.models.errors import InputError


@contextmanager
def open_output(output: str | None, source: str, overwrite: bool) -> Iterator[TextIO]:
    """Standard output, or a file that takes its name only once it is whole. It never replaces `source`."""
    if output in (None, "-"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        return
    path = Path(str(output))
    draft = path.with_name(f"{path.name}.part")
    if any(file.exists() and Path(source).exists() and file.samefile(source) for file in (path, draft)):
        raise InputError(f"{output} would replace the input: choose another name")
    if path.is_dir():
        raise InputError(f"{output} is a folder: name a file")
    if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
        draft = path
    elif path.exists() and not overwrite:
        raise InputError(f"{output} exists: choose another name, or add --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
    except BaseException:
        if draft != path and draft.exists() and not draft.stat().st_size:
            draft.unlink()
        raise
    if draft != path:
        draft.replace(path)
