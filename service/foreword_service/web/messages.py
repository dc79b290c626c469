"""Protobuf messages as JSON."""

import json
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message

from foreword.errors import InvalidRequestError
from foreword.ranking.types import MAX_LISTED_WORDS

Request = TypeVar("Request", bound=Message)

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def parse(kind: type[Request], body: bytes) -> Request:
    """The parsers' own messages quote the input, so none is passed on."""
    request, descriptor = kind(), kind.DESCRIPTOR
    for name, value in _object(body).items():
        field = descriptor.fields_by_name.get(name) or descriptor.fields_by_camelcase_name.get(name)
        if field is None:
            names = ", ".join(each.name for each in descriptor.fields)
            raise InvalidRequestError(f"The request has an unknown field; it takes {names}.")
        # Now and not in ranking, as a million words would take seconds to convert.
        if field.is_repeated and isinstance(value, list) and len(value) > MAX_LISTED_WORDS:
            raise InvalidRequestError(f"{field.name} takes at most {MAX_LISTED_WORDS:,} words.")
        try:
            ParseDict({name: value}, request)
        except (ParseError, OverflowError, RecursionError):
            raise InvalidRequestError(f"{field.name} must be {_wanted(field)}.") from None
    return request


def serialise(reply: Message) -> bytes:
    fields = MessageToDict(
        reply, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return _encode(fields).encode() + b"\n"


def _object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except json.JSONDecodeError as error:
        raise InvalidRequestError(
            f"The body is not valid JSON, at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeDecodeError:
        raise InvalidRequestError("The body is not valid UTF-8.") from None
    except ValueError:
        raise InvalidRequestError("The body holds a number with too many digits.") from None
    except RecursionError:
        raise InvalidRequestError("The body is nested too deeply.") from None
    if not isinstance(value, dict):
        raise InvalidRequestError("The body must be a JSON object.")
    return value


def _wanted(field: Any) -> str:
    if field.type == FieldDescriptor.TYPE_STRING:
        return f"{'a list of strings' if field.is_repeated else 'a string'}, with no lone surrogate"
    if field.type == FieldDescriptor.TYPE_BOOL:
        return "true or false"
    return f"a whole number from 0 to 2^{64 if field.type == FieldDescriptor.TYPE_UINT64 else 32}-1"
