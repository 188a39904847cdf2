"""Downlinks as other programs write them. No error repeats a payload."""

from __future__ import annotations

import base64
import difflib
import json
import math
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from .._errors import InputError
from ._queues import Inquiry

MAX_JSON_SIZE = 16384
MAX_ID_LENGTH = 128
_LONGEST_LIFE = 366 * 86400
_FIELDS = ("name", "id", "ttl", "expires", "replaces", "text", "base64", "cancel", "list")
_PROPERTIES = ("id", "ttl", "expires", "replaces")
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_EXPIRY_WORD = re.compile("ttl.*|[tl]{2,4}|exp|expir.*")
_EXPIRY_PHRASE = re.compile("timetolive|timeout|lifetime|deadline|maxage|validuntil|notafter")


class Request(NamedTuple):
    name: str
    payload: bytes
    id: str | None
    replaces: str | None
    #: Seconds from its publication.
    ttl: float | None
    #: In Unix time.
    expires: float | None


class RequestError(InputError):
    """A downlink is malformed."""

    id: str | None = None


def checked_id(field: str, value: object) -> str:
    if isinstance(value, str) and 0 < len(value) <= MAX_ID_LENGTH:
        return value
    raise RequestError(f"{field} must be a string of 1 to {MAX_ID_LENGTH} characters")


def _seconds(fields: dict[str, Any], field: str, start: float) -> float | None:
    """Null is not taken for "none": it is what a failed computation leaves in JSON."""
    if field not in fields:
        return None
    seconds = math.nan
    with suppress(TypeError, ValueError, OverflowError):
        seconds = math.nan if isinstance(fields[field], bool) else float(fields[field])
    if not math.isfinite(seconds):
        raise RequestError(f"{field} must be a number of seconds")
    if seconds - start > _LONGEST_LIFE:
        raise RequestError(f"{field} is over a year away; ttl is in seconds, expires in Unix time")
    return seconds


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if fields.setdefault(name, value) is not value and fields[name] != value:
            raise RequestError("a field is given twice, with two values")
    return fields


def json_fields(text: bytes) -> dict[str, Any]:
    if len(text) > MAX_JSON_SIZE:
        raise RequestError(f"a downlink in JSON has at most {MAX_JSON_SIZE:,} bytes")
    try:
        fields = json.loads(text, object_pairs_hook=_unique)
    except RequestError:
        raise
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise RequestError("this is not a JSON object")
    return fields


def _looks_like_expiry(name: str, value: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name[:MAX_ID_LENGTH])]
    if any(map(_EXPIRY_WORD.fullmatch, words)) or _EXPIRY_PHRASE.search("".join(words)):
        return True
    return value[:1].isdigit() and bool(difflib.get_close_matches("expires", words, 1, 0.75))


def property_fields(properties: list[tuple[str, str]]) -> dict[str, Any]:
    """Of MQTT's user properties. Others than ours pass, since brokers and tracers add their own."""
    fields = _unique(pair for pair in properties if pair[0] in _PROPERTIES)
    if any(name not in _PROPERTIES and _looks_like_expiry(name, text) for name, text in properties):
        error = RequestError('a user property looks like an expiry; write "ttl" or "expires"')
        error.id = fields.get("id", "")[:MAX_ID_LENGTH] or None
        raise error
    return fields


def merged(fields: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    """What stands beside the JSON counts too: the earlier expiry, and otherwise the JSON's."""
    for name in ("ttl", "expires"):
        if (outer := _seconds(properties, name, math.inf)) is not None:
            fields[name] = min(outer, _seconds({name: outer} | fields, name, math.inf) or 0)
    return properties | fields


def parse(
    fields: dict[str, Any], name: str | None, payload: bytes | None = None
) -> Request | Inquiry:
    """`name` and `payload` are those of an MQTT message around the fields, if they count."""
    request_id = None if fields.get("id") is None else checked_id("id", fields["id"])
    try:
        if not fields.keys() <= set(_FIELDS):  # A mistyped expiry must not pass for none.
            raise RequestError(f"a field is unknown; they are {', '.join(_FIELDS)}")
        if not isinstance(named := fields.get("name", name), str):
            raise RequestError("a downlink needs the name of its device")
        if name not in (None, named):
            raise RequestError("the name is not that of the topic")
        if "cancel" in fields or "list" in fields:
            return Inquiry(named, _to_cancel(fields), request_id)
        return Request(
            named,
            _payload(fields) if payload is None else payload,
            request_id,
            checked_id("replaces", fields["replaces"]) if "replaces" in fields else None,
            _seconds(fields, "ttl", 0),
            _seconds(fields, "expires", time.time()),
        )
    except RequestError as error:
        error.id = request_id
        raise


def _to_cancel(fields: dict[str, Any]) -> str | bool:
    if len(fields.keys() - {"name", "id"}) > 1 or fields.get("list", True) is not True:
        raise RequestError('"list": true or "cancel" stands alone, with at most a name and an id')
    if "list" in fields or fields["cancel"] is True:
        return "cancel" in fields
    return checked_id("cancel, unless it is true,", fields["cancel"])


def _payload(fields: dict[str, Any]) -> bytes:
    if ("text" in fields) == ("base64" in fields):
        raise RequestError("a downlink has either text or base64")
    with suppress(ValueError):
        if isinstance(text := fields.get("text"), str):
            return text.encode()
        if isinstance(text := fields.get("base64"), str):
            return base64.b64decode(text, validate=True)
    raise RequestError("text must be a string of Unicode, and base64 a string of valid base64")
