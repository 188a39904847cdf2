"""The stored samples. Their secrets are public, and spell TEST KEY: never use them elsewhere."""

from functools import cache
from pathlib import Path

import tinlatch

STORED = Path(__file__).with_name("stored")


def secret_of(name, size):
    """The bytes of the secret that belongs to this name."""
    return f"TEST KEY {name}. ".encode().ljust(size, b".")[:size]


@cache
def own_group():
    return tinlatch.load_group(STORED / "group.pem")


@cache
def key(side, key_type):
    own_group()
    return tinlatch.SecretKey.load(STORED / f"test-{side}-{key_type}.key", key_type)


def psk():
    return tinlatch.PresharedKey.load(STORED / "test.psk")


def record():
    return tinlatch.PasswordRecord.load(STORED / "test.record")


@cache
def stretched(stretching):
    return tinlatch.Password.load(STORED / "test.password").stretch(stretching)
