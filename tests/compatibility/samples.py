"""The stored samples. Their secrets are public, and most spell TEST KEY: never use them."""

from functools import cache
from pathlib import Path

import tinlatch

STORED = Path(__file__).with_name("stored")


def secret_of(name, size):
    """The bytes of the secret that belongs to this name."""
    return f"TEST KEY {name}. ".encode().ljust(size, b".")[:size]


def named_key(name, key_type="julia"):
    return tinlatch.SecretKey(secret_of(name, 32), key_type)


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
