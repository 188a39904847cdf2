"""Downlinks as other programs write them. No error repeats a payload."""

from __future__ import annotations

import base64
import json
import math
import time
from contextlib import suppress
from typing import Any, NamedTuple

from .._errors import InputError

MAX_JSON_SIZE = 16384
_MAX_ID_LENGTH = 128
_FIELDS = ("name", "id", "ttl", "expires", "text", "base64")


class Request(NamedTuple):
    payload: bytes
    id: str | None
    ttl: float | None


class RequestError(InputError):
    """A downlink is malformed."""

    id: str | None = None


def _checked_id(value: object) -> str | None:
    if value is None or (isinstance(value, str) and 0 < len(value) <= _MAX_ID_LENGTH):
        return value
    raise RequestError(f"id must be a string of 1 to {_MAX_ID_LENGTH} characters")


def _seconds(name: str, value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    raise RequestError(f"{name} must be a number of seconds")


def _life(ttls: list[Any], expires: Any) -> float | None:
    """Seconds until the earliest of these, of which any may be None."""
    left = [_seconds("ttl", ttl) for ttl in ttls if ttl is not None]
    if expires is not None:
        left.append(_seconds("expires", expires) - time.time())
    return min(left, default=None)


def json_fields(text: bytes) -> dict[str, Any]:
    if len(text) > MAX_JSON_SIZE:
        raise RequestError(f"a downlink in JSON has at most {MAX_JSON_SIZE:,} bytes")
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text), dict):
            return fields
    raise RequestError("this is not a JSON object")


def from_fields(
    fields: dict[str, Any], ttl: float | None = None, payload: bytes | None = None
) -> Request:
    """`ttl` and `payload` are those of an MQTT message around the fields, if they count."""
    request_id = _checked_id(fields.get("id"))
    try:
        left = _life([ttl, fields.get("ttl")], fields.get("expires"))
        return Request(_payload(fields) if payload is None else payload, request_id, left)
    except RequestError as error:
        error.id = request_id
        raise


def _payload(fields: dict[str, Any]) -> bytes:
    if not fields.keys() <= set(_FIELDS):  # A mistyped expiry must not pass for none.
        raise RequestError(f"a field is unknown; they are {', '.join(_FIELDS)}")
    if ("text" in fields) == ("base64" in fields):
        raise RequestError("a downlink has either text or base64")
    with suppress(ValueError):
        if isinstance(text := fields.get("text"), str):
            return text.encode()
        if isinstance(text := fields.get("base64"), str):
            return base64.b64decode(text, validate=True)
    raise RequestError("text must be a string of Unicode, and base64 a string of valid base64")
