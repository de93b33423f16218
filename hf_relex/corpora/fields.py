"""Typed access to the fields of a parsed row. Each error names the field; the reader adds file and line."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import isnan
from numbers import Real
from typing import Any

from hf_relex.models.errors import InputError

Row = dict[str, Any]
Located = tuple[str, Row]  # a row, after the place where it was read: "train.jsonl, line 41"


def is_missing(value: Any) -> bool:
    """Whether this is how JSON, a table or pandas (with NaN) says that there is no value."""
    return not value.strip() if isinstance(value, str) else value is None or (isinstance(value, float) and isnan(value))


def listed(names: Iterable[Any]) -> str:
    return ", ".join(map(str, names)) or "nothing"


def field_of(holder: Any, key: str, what: str) -> Any:
    if not isinstance(holder, dict):
        raise InputError(f'{what} must be an object with "{key}", not {reprlib.repr(holder)}')
    if (value := holder.get(key)) is None:
        found = listed(name for name, other in holder.items() if other is not None)
        raise InputError(f'{what} has no "{key}" (found: {found})')
    return value


def as_string(value: Any, key: str) -> str:
    """Numbers count as their digits, since spreadsheets and pandas turn "1990" into one."""
    if isinstance(value, str):
        return value
    if isinstance(value, Real) and not isinstance(value, bool) and not is_missing(value):
        return str(value).removesuffix(".0")
    raise InputError(f'"{key}" must be a string, not {reprlib.repr(value)}')


def as_integer(value: Any, key: str) -> int:
    if type(value) is int:
        return value
    with suppress(ValueError):
        if (number := float(as_string(value, key))).is_integer():
            return int(number)
    raise InputError(f'"{key}" must be a whole number, not {reprlib.repr(value)}')


def string_of(holder: Any, key: str, what: str = "the record") -> str:
    return as_string(field_of(holder, key, what), key)


def integer_of(holder: Any, key: str, what: str = "the record") -> int:
    return as_integer(field_of(holder, key, what), key)


def optional_string(holder: Row, key: str) -> str | None:
    value = holder.get(key)
    return None if is_missing(value) else as_string(value, key).strip()


def list_of(holder: Any, key: str, what: str = "the record") -> Sequence[Any]:
    """A list field, which is empty if it is missing."""
    value: Any = holder.get(key) if isinstance(holder, dict) else field_of(holder, key, what)
    if isinstance(value, list | tuple):
        return value
    if is_missing(value):
        return []
    if getattr(value, "ndim", 0):  # pandas holds a list as an array
        return value.tolist()
    raise InputError(f'"{key}" must be a list, not {reprlib.repr(value)}')


def span_of(holder: Any, key: str, what: str) -> tuple[int, int]:
    if len(span := list_of(holder, key, what)) != 2:
        raise InputError(f'"{key}" of {what} must be [start, end], not {reprlib.repr(holder.get(key))}')
    return as_integer(span[0], key), as_integer(span[1], key)


def referred_to[T](targets: Mapping[str, T], holder: Any, key: str) -> T:
    """The entity whose id or position a relation's field gives."""
    if (name := string_of(holder, key, "a relation")) not in targets:
        raise InputError(f'a relation\'s "{key}" is {name}, but there is no such entity: add it or remove the relation')
    return targets[name]
