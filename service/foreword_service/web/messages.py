"""Protobuf messages as JSON."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from foreword.engine.request import MAX_LISTED_WORDS
from foreword.errors import InvalidRequestError

MAX_BRACKETS = 5000
MAX_NESTING = 32


_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def parse[Request: Message](kind: type[Request], body: bytes) -> Request:
    """The parsers' own messages quote the input, so none is passed on."""
    request, fields = kind(), _fields(kind.DESCRIPTOR)
    for name, value in _object(body).items():
        if (field := fields.get(name)) is None:
            names = ", ".join(each.name for each in kind.DESCRIPTOR.fields)
            raise InvalidRequestError(f"The request has an unknown field; it takes {names}.")
        # Now and not in the engine, as a million words would take seconds to convert.
        if field.is_repeated and isinstance(value, list) and len(value) > MAX_LISTED_WORDS:
            raise InvalidRequestError(f"{field.name} takes at most {MAX_LISTED_WORDS:,} words.")
        try:
            ParseDict({name: value}, request)
        except ParseError, ValueError, OverflowError:
            raise InvalidRequestError(f"{field.name} must be {_wanted(field)}.") from None
    return request


def serialise(reply: Message) -> bytes:
    return _encode(_writer(reply.DESCRIPTOR)(reply)).encode() + b"\n"


@cache
def _writer(descriptor: Any) -> Callable[[Any], dict[str, Any]]:
    """As `MessageToDict` with defaults printed, which would take longer than the prediction."""
    fields = [(field.name, field.has_presence, _converter(field)) for field in descriptor.fields]

    def write(message: Any) -> dict[str, Any]:
        return {
            name: convert(getattr(message, name)) if convert else getattr(message, name)
            for name, optional, convert in fields
            if not optional or message.HasField(name)
        }

    return write


def _converter(field: Any) -> Callable[[Any], Any] | None:
    """None where the value is JSON as it stands."""
    convert: Callable[[Any], Any] | None = None
    if field.message_type:
        convert = _writer(field.message_type)
    elif field.enum_type:
        convert = {value.number: value.name for value in field.enum_type.values}.get
    elif field.type == FieldDescriptor.TYPE_UINT64:
        convert = str  # JavaScript's numbers cannot hold it.
    elif field.type == FieldDescriptor.TYPE_FLOAT:
        convert = _seven_digits
    if field.is_repeated:
        return lambda values: list(map(convert, values) if convert else values)
    return convert


def _seven_digits(value: float) -> float:
    """A 32-bit float has no more."""
    return float(f"{value:.7g}")


@cache
def _fields(descriptor: Any) -> dict[str, Any]:
    return {name: field for field in descriptor.fields for name in (field.name, field.json_name)}


def _object(body: bytes) -> dict[str, Any]:
    try:
        text = body.decode(json.detect_encoding(body), "surrogatepass")
        _check_brackets(text)
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidRequestError(
            f"The body is not valid JSON, at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeDecodeError:
        raise InvalidRequestError("The body is not valid UTF-8.") from None
    except ValueError:
        raise InvalidRequestError("The body holds a number with too many digits.") from None
    if not isinstance(value, dict):
        raise InvalidRequestError("The body must be a JSON object.")
    return value


def _check_brackets(text: str) -> None:
    """Before parsing: a million lists fit in a body, and would hold up every typist."""
    outside_strings = "".join(text.replace("\\\\", "").replace('\\"', "").split('"')[::2])
    depth = 0
    for count, bracket in enumerate(re.finditer(r"[]{}[]", outside_strings)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > MAX_NESTING:
            raise InvalidRequestError(f"The body is nested too deeply: the limit is {MAX_NESTING}.")
        if count >= 2 * MAX_BRACKETS:
            raise InvalidRequestError(f"A body has at most {MAX_BRACKETS:,} opening brackets.")


def _wanted(field: Any) -> str:
    if field.message_type:
        return (
            f"{'a list of objects' if field.is_repeated else 'an object'}, as the proto describes"
        )
    if field.type == FieldDescriptor.TYPE_STRING:
        return f"{'a list of strings' if field.is_repeated else 'a string'}, with no lone surrogate"
    if field.message_type:
        return 'a list such as [{"keys": [{"text": "a", "probability": 0.9}]}]'
    if field.type == FieldDescriptor.TYPE_BOOL:
        return "true or false"
    return f"a whole number from 0 to 2^{64 if field.type == FieldDescriptor.TYPE_UINT64 else 32}-1"
