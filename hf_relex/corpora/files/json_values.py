"""JSON lines, JSON arrays and indented objects, streamed, each value with the line where it starts."""

import json
import re
import reprlib
from collections.abc import Iterator
from typing import Any

from hf_relex.corpora.fields import Located
from hf_relex.corpora.notices import Notices
from hf_relex.models.errors import InputError

MAX_NESTING = 200

_SEPARATORS = re.compile(r"[\s,\ufeff]*")
_CHUNK_CHARS = 1 << 16
_DECODER = json.JSONDecoder()


def json_rows(lines: Iterator[str], name: str, notices: Notices) -> Iterator[Located]:
    for where, value in json_values(lines, name, notices):
        if isinstance(value, dict):
            yield where, value
        else:
            shown = reprlib.repr(value)
            notices.reject(InputError(f'{where}: a record must be an object like {{"text": ...}}, not {shown}'))


def json_values(lines: Iterator[str], name: str, notices: Notices | None = None) -> Iterator[tuple[str, Any]]:
    """The file's top-level values, with the items of an array in place of the array."""
    cursor, notices = _Cursor(lines), notices or Notices()
    in_array, position = False, 0
    while character := cursor.next_character():
        if character == ("]" if in_array else "["):
            in_array = not in_array
            cursor.advance(cursor.at + 1)
            continue
        position += 1
        where = f"{name}, line {cursor.line}" + (f", record {position}" if in_array else "")
        try:
            value = cursor.value(where)
        except _BadValueError as error:
            # Only in JSON lines is it known where the next record starts.
            if in_array or cursor.skip_line().strip() == "{":
                raise
            notices.reject(error)
        else:
            yield where, value
    if in_array:
        raise InputError(f'{name}, line {cursor.line}: the array has no closing "]"; the file seems to be cut short')


class _BadValueError(InputError):
    pass


class _Cursor:
    """A position in a buffer of whole lines. No JSON token spans lines, so an error at its end asks for more."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self._buffer = lines, ""
        self.at, self.line = 0, 1

    def advance(self, to: int) -> None:
        self.line += self._buffer.count("\n", self.at, to)
        self.at = to

    def skip_line(self) -> str:
        start = self.at
        self.advance(self._buffer.find("\n", start) + 1 or len(self._buffer))
        return self._buffer[start : self.at]

    def next_character(self) -> str:
        while True:
            if separators := _SEPARATORS.match(self._buffer, self.at):
                self.advance(separators.end())
            if self.at < len(self._buffer):
                return self._buffer[self.at]
            self._buffer, self.at = next(self._lines, ""), 0
            if not self._buffer:
                return ""

    def value(self, where: str) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self.at)
                break
            except json.JSONDecodeError as error:
                if error.pos < len(self._buffer) or not self._read_more():
                    line = self.line + self._buffer.count("\n", self.at, error.pos)
                    raise _BadValueError(
                        f"{where}: not valid JSON ({error.msg.removesuffix(' at')} at line {line}, column "
                        f"{error.colno}, before {self._buffer[error.pos : error.pos + 20]!r}). Look for a missing or "
                        "stray quote, comma or bracket, or for text that is not JSON, such as a comment"
                    ) from None
            except RecursionError:
                raise _too_deep(where) from None
            except ValueError:
                raise _BadValueError(f"{where}: a number has thousands of digits: put it in quotes") from None
        brackets = self._buffer.count("[", self.at, end) + self._buffer.count("{", self.at, end)
        if brackets > MAX_NESTING and _depth(value) > MAX_NESTING:
            raise _too_deep(where)
        self.advance(end)
        return value

    def _read_more(self) -> bool:
        parts = [self._buffer[self.at :]]
        wanted = max(_CHUNK_CHARS, len(parts[0]))  # doubling keeps a huge record linear
        while wanted > 0 and (line := next(self._lines, "")):
            parts.append(line)
            wanted -= len(line)
        if len(parts) > 1:
            self._buffer, self.at = "".join(parts), 0
        return len(parts) > 1


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return depth


def _too_deep(where: str) -> InputError:
    return _BadValueError(f"{where}: the record is nested deeper than the limit of {MAX_NESTING} levels: flatten it")
