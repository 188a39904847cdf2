"""The options with which a device pins more than its peer, and a gateway names its next key."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import click

from .. import _files
from .._errors import InputError
from .._identity.keys import ISSUER_TYPE, MAX_KEY_FILE_SIZE, PublicKey, SecretKey
from .._identity.vouchers import Trust, Voucher
from .._sansio.keyring import Keyring
from . import _common

_Command = TypeVar("_Command", bound=Callable[..., None])
_SIGN1 = b"\xd2\x84"  # How a voucher starts, and no key file.

_TRUST_OPTIONS = (
    click.option("--spare", metavar="PUBLIC_KEY|FILE", help="A second key that the peer may have."),
    click.option(
        "--issuer", metavar="PUBLIC_KEY|FILE", help="Who must vouch for the peer's next key."
    ),
    click.option("--audience", metavar="NAME", help="The fleet's name, which vouchers must have."),
)


def trust_options(command: _Command) -> _Command:
    for option in reversed(_TRUST_OPTIONS):
        command = option(command)
    return command


def keyring_options(command: _Command) -> _Command:
    keyring = click.option(
        "--keyring", metavar="FILE", help="Follow changes of key, and keep them in this file."
    )
    replace_key = click.option(
        "--replace-key", is_flag=True, help="Make a next key of our own, in the keyring."
    )
    return keyring(replace_key(trust_options(command)))


def trust(key_type: str, spare: str | None, issuer: str | None, audience: str | None) -> Trust:
    if (issuer is None) != (audience is None):
        raise click.UsageError("--issuer and --audience go together")
    return Trust(
        None if spare is None else _common.public_key_option(spare, key_type, "--spare"),
        None if issuer is None else _common.public_key_option(issuer, ISSUER_TYPE, "--issuer"),
        audience,
    )


def open_keyring(
    path: str | None, key: SecretKey | None, peer: PublicKey, pins: Trust, replace_key: bool
) -> Keyring:
    if path is None and (replace_key or pins.issuer):
        raise click.UsageError("--replace-key and --issuer need --keyring FILE")
    if path is not None:
        _files.check_replaceable(path)
    ring = Keyring(path, key, peer, spare=pins.spare, issuer=pins.issuer, audience=pins.audience)
    if replace_key:
        if ring.state.next_public_key is None:
            ring.replace_key(SecretKey.generate(peer.type))
        _common.say(f"our next key is {ring.state.next_public_key}")
    return ring


@contextmanager
def reporting(ring: Keyring | None) -> Iterator[None]:
    """Says what has become of the keys meanwhile."""
    before = ring.state if ring else None
    try:
        yield
    finally:
        if ring is not None and before is not None:
            after = ring.state
            if after.peer != before.peer:
                _common.say(f"the peer's key is now {after.peer}")
            if after.spare not in (None, before.spare):
                _common.say(f"the peer's next key is {after.spare}")
            if after.public_key != before.public_key:
                _common.say(f"our key is now {after.public_key}")
            if after.error is not None:
                _common.say(f"warning: {after.error}")


def next_key(text: str | None) -> PublicKey | Voucher | None:
    """A public key, or the file of one or of a voucher."""
    if text is None:
        return None
    if os.path.isfile(text) and _files.read_bytes(text, MAX_KEY_FILE_SIZE).startswith(_SIGN1):
        return Voucher.load(text)
    try:
        return _common.public_key_option(text, None, "--next-key")
    except InputError as error:
        error.cause += "; and it is no voucher, which is a binary file"
        raise
