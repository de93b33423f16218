"""The lines of a text file, a compressed one or standard input."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from fsspec.compression import compr
from fsspec.utils import infer_compression

from hf_relex.models.errors import InputError

STANDARD_INPUT = Path("-")


def file_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else path.name


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    try:
        with _open(path) as stream:
            yield from decode_lines(stream, file_name(path), encoding)
    except (OSError, EOFError, zlib.error, LZMAError, BadZipFile) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error})") from None


def decode_lines(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Lines keep their ends as they are, since offsets count them."""
    try:
        lines = io.TextIOWrapper(stream, encoding=encoding or "utf-8", newline="")
    except LookupError:
        raise InputError(f'--encoding: there is no encoding "{encoding}"; try gb18030, cp1252 or utf-16') from None
    number = 0
    try:
        for number, line in enumerate(lines, start=1):
            if number == 1 and line.count("\0") > len(line) // 4:
                raise _wrong_encoding(name, 1, encoding)
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        raise _wrong_encoding(name, number + 1, encoding) from None
    finally:
        if not stream.closed:
            lines.detach()  # the stream is its opener's to close


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    if path == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    with path.open("rb") as file, compr[infer_compression(path.name)](file, mode="rb") as stream:
        yield stream


def _wrong_encoding(name: str, line: int, encoding: str | None) -> InputError:
    return InputError(
        f"{name}, line {line}: this is not {encoding or 'UTF-8'} text. Save it as UTF-8, or give its encoding with "
        "--encoding (gb18030 for Chinese Windows, cp1252 for Western Windows, utf-16 for Excel's Unicode text)"
    )
