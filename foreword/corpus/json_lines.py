"""The text field of a JSON Lines file."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from foreword.corpus.columns import choose_column, named_column
from foreword.errors import ForewordError

_SAMPLE_RECORDS = 1000


def json_cells(
    text: TextIO, name: str, column: str | None, source_column: str | None
) -> Iterator[tuple[str, str | None]]:
    """The strings in the text field. A nested field has a dotted name, such as `post.body`."""
    records = _records(text, name)
    head = list(islice(records, _SAMPLE_RECORDS))
    if not head:
        return
    names = list(dict.fromkeys(key for _, record in head for key in record))
    samples = [[record.get(key) for _, record in head] for key in names]
    field = names[choose_column(names, samples, column, name)]
    source_field = (
        source_column and names[named_column(names, source_column, "--source-column", name)]
    )
    for number, record in chain(head, records):
        source = ascii(record.get(source_field, "")).strip("'") if source_field else None
        value = record.get(field)
        for cell in value if isinstance(value, list) else [value]:
            if isinstance(cell, str):
                # JSON can hold half an emoji, which UTF-8 cannot.
                yield cell.encode(errors="replace").decode(), source
            elif isinstance(cell, dict | list):
                raise ForewordError(
                    f"{name}, line {number}: {field!r} holds records, not text: extract it with jq"
                )


def _records(text: TextIO, name: str) -> Iterator[tuple[int, dict[str, object]]]:
    decoder = json.JSONDecoder(strict=False)
    for number, line in enumerate(text, 1):
        if not (line := line.strip(" \t\n\0\x1a\ufeff")):
            continue
        try:
            record = decoder.decode(line)
            if isinstance(record, list):
                raise ValueError("an array")
            yield number, _flat(record if isinstance(record, dict) else {"text": record})
        except (ValueError, RecursionError) as error:
            raise ForewordError(
                f"{name}, line {number} is not a JSON object ({getattr(error, 'msg', error)}):"
                " write one to a line, as `jq -c '.[]'` does with an array"
            ) from error


def _flat(record: dict[str, object], prefix: str = "") -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields |= _flat(value, f"{prefix}{key}.")
        else:
            fields[prefix + key] = value
    return fields
