"""What a downlink may say. No mistake in it makes its life longer, or changes its door."""

import json
import time

import pytest
from tinlatch.gateway._mqtt.inbox import _parse
from tinlatch.gateway._mqtt.topics import Topics
from tinlatch.gateway._queues import Inquiry
from tinlatch.gateway._requests import RequestError

NOW = time.time()


def in_json(text, *properties):
    return _parse("front", "down/json", text.encode(), list(properties))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"name": "back"', "not that of the topic"),
        ('"name": null', "needs the name"),
        ('"ttl": null', "number of seconds"),
        ('"expires": null', "number of seconds"),
        ('"ttl": "10s"', "number of seconds"),
        ('"ttl": true', "number of seconds"),
        ('"ttl": 1e999', "number of seconds"),
        ('"ttl": 1, "ttl": 100', "given twice"),
        ('"TTL": 1', "unknown"),
        ('"expires": 4e12', "over a year"),
        ('"ttl": 2e9', "over a year"),
        ('"replaces": 5', "replaces must be"),
        ('"cancel": "1"', "stands alone"),
    ],
)
def test_a_mistake_in_json(text, cause):
    with pytest.raises(RequestError, match=cause):
        in_json(f'{{"text": "unlock", {text}}}')


@pytest.mark.parametrize(
    "name",
    [
        *("TTL", "ttl ", "tll", "ttl_ms", "ttlSeconds", "x-ttl", "\ufffdttl", "time-to-live"),
        *("Expires", "expires_at", "expiry", "exipres", "exp", "timeout"),
    ],
)
def test_a_misspelt_property(name):
    with pytest.raises(RequestError, match="looks like an expiry") as caught:
        _parse("front", "down", b"unlock", [("id", "7"), (name, "1")])
    assert caught.value.id == "7"


def test_other_properties_pass_and_every_expiry_counts():
    others = [(name, "1") for name in ("traceparent", "title", "throttle", "tls", "name", "text")]
    assert _parse("front", "down", b"x", [*others, ("ttl", "5")])[:5] == (
        "front",
        b"x",
        None,
        None,
        5,
    )
    with pytest.raises(RequestError, match="given twice"):
        _parse("front", "down", b"x", [("ttl", "1"), ("ttl", "100")])
    for inner, outer in ((1, 9), (9, 1)):
        text = json.dumps({"name": "front", "text": "x", "ttl": inner})
        assert in_json(text, ("ttl", str(outer))).ttl == 1
    assert in_json('{"text": "x"}', ("ttl", "2")).ttl == 2


def test_an_id_or_a_replacement_beside_the_json_counts_unless_that_has_its_own():
    beside = ("id", "2"), ("replaces", "1")
    requests = in_json('{"text": "x"}', *beside), in_json('{"text": "x", "id": "3"}', *beside)
    assert [(request.id, request.replaces) for request in requests] == [("2", "1"), ("3", "1")]


def test_only_true_cancels_all():
    assert in_json('{"cancel": true}') == Inquiry("front", True)
    assert in_json('{"cancel": "true", "id": "c"}') == Inquiry("front", "true", "c")
    assert in_json('{"list": true}') == Inquiry("front", False)
    for value in ("null", "false", "1", '""'):
        with pytest.raises(RequestError, match="cancel"):
            in_json(f'{{"cancel": {value}}}')


def test_a_result_can_be_published_for_any_name():
    assert Topics("t").of("\ud800\0#", "result").encode() == b"t/%ED%A0%80%00%23/result"
