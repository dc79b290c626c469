"""The messages of a JSON Lines file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from typing import TextIO

from foreword.corpus.columns import Columns, Message, is_sentence, names_text
from foreword.errors import ForewordError

MAX_NESTING = 100

_SAMPLE_RECORDS = 1000
_MAX_NAME_LENGTH = 500  # Each field repeats the names of the objects around it.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([][{}])')

type _Record = dict[str, object]


def json_messages(text: TextIO, name: str, columns: Columns) -> Iterator[Message]:
    """A nested field has a dotted name, such as `post.body`."""
    records = _records(text, name)
    head = list(islice(records, _SAMPLE_RECORDS))
    samples: dict[str, list[object]] = defaultdict(list)
    for _, record in head:
        for key, value in record.items():
            samples[key] += value if isinstance(value, list) else [value]
    if not samples:
        return
    names = list(samples)
    text_at, source_at = columns.find(names, list(samples.values()), name)
    field = names[text_at]
    seen_with_text = {key for _, record in head if record.get(field) for key in record}
    for number, record in chain(head, records):
        if value := record.get(field):
            seen_with_text.update(record)
        elif other := _other_text_field(record, seen_with_text):
            raise ForewordError(
                f"{name}, line {number} has its text in {other!r}, not {field!r}:"
                " give every line the same field, or leave such lines out, with jq say"
            )
        source = None if source_at is None else _as_source(record.get(names[source_at]))
        for cell in value if isinstance(value, list) else [value]:
            if isinstance(cell, str):
                yield _encodable(cell), source
            elif isinstance(cell, dict | list):
                raise ForewordError(
                    f"{name}, line {number}: {field!r} holds records, not text: extract it with jq"
                )


def _other_text_field(record: _Record, seen_with_text: set[str]) -> str | None:
    """A field that seems to have taken the text's place, as when an export's schema changes."""
    for key, value in record.items():
        if key not in seen_with_text:
            for cell in value if isinstance(value, list) else [value]:
                if cell and isinstance(cell, str) and (names_text(key) or is_sentence(cell)):
                    return key
    return None


def _as_source(value: object) -> str:
    return "" if value is None else _encodable(str(value))


def _encodable(text: str) -> str:
    """JSON can hold half an emoji, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _records(text: TextIO, name: str) -> Iterator[tuple[int, _Record]]:
    decoder = json.JSONDecoder(strict=False)
    for number, line in enumerate(text, 1):
        if not (line := line.strip(" \t\n\0\x1a\ufeff")):
            continue
        if _is_too_deep(line):
            raise ForewordError(f"{name}, line {number} is nested more than {MAX_NESTING} deep")
        try:
            record = decoder.decode(line)
            if isinstance(record, list):
                raise ValueError("an array")
        except ValueError as error:
            raise ForewordError(
                f"{name}, line {number} is not a JSON object ({getattr(error, 'msg', error)}):"
                " write one to a line, as `jq -c '.[]'` does with an array"
            ) from error
        yield number, _flat(record if isinstance(record, dict) else {"text": record})


def _is_too_deep(line: str) -> bool:
    if line.count("{") + line.count("[") <= MAX_NESTING:
        return False
    steps = (1 if mark[1] in "[{" else -1 for mark in _STRING_OR_BRACKET.finditer(line) if mark[1])
    return any(depth > MAX_NESTING for depth in accumulate(steps))


def _flat(record: _Record, prefix: str = "") -> _Record:
    fields: _Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields |= _flat(value, f"{prefix}{key}."[-_MAX_NAME_LENGTH:])
        else:
            fields[prefix + key] = value
    return fields
