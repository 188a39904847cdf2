"""Logging in with a password, at either end."""

from __future__ import annotations

from dataclasses import replace

from ._core import ffi, lib
from ._driver import Authorize
from ._setup import Setup, set_up
from .channel import Config, Link
from .client import _dial
from .connection import Connection
from .errors import AuthenticationError, NotOfferedError
from .guard import Guard
from .keys import SecretKey
from .options import PASSWORD_SUITES, Options
from .passwords import Password, PasswordRecord, Stretching
from .server import Handler, Limits, OnError, Server, _listen, _log


class PasswordConfig(Config):
    """A `Config` for a login; or, with a key, for a pairing, in which each side must store the
    other's key before it authorizes it. The suite is cpace unless the options name pace."""

    _takes_password = True

    def __init__(self, role: int, key: SecretKey | None, link: Link, options: Options | None):
        options = options or Options()
        if options.suite == Options.suite:
            options = replace(options, suite=PASSWORD_SUITES[0])
        super().__init__(role, key, link, options)
        if key is not None:
            self._native.suite = getattr(lib, f"suite_{options.suite}_pairing")

    @classmethod
    def client(
        cls, link: Link, options: Options | None = None, *, key: SecretKey | None = None
    ) -> Config:
        """Its channel will want the password, for `Channel.enter_password`."""
        return cls(lib.TNL_INITIATOR, key, link, options)._validated()

    @classmethod
    def device(
        cls,
        record: PasswordRecord,
        guard: Guard,
        link: Link,
        options: Options | None = None,
        *,
        key: SecretKey | None = None,
    ) -> Config:
        self = cls(lib.TNL_RESPONDER, key, link, options)
        self._kept.append(ffi.from_buffer("uint8_t[]", record._raw))
        self._native.password_record, self._native.guard = self._kept[-1], guard._native
        self._guard = guard
        return self._validated()


async def _attempt(
    setup: Setup, password: Password, key: SecretKey | None, authorize: Authorize | None
) -> Connection:
    config = PasswordConfig.client(setup.transport.link, setup.options, key=key)
    asked = False

    def stretch(stretching: Stretching) -> bytes:
        nonlocal asked
        asked = True
        return password.stretch(stretching)

    config._stretch = stretch
    try:
        return await _dial(setup, config, authorize, None)
    except AuthenticationError:
        if not asked:
            raise NotOfferedError("the peer takes no password; it may expect a key") from None
        raise AuthenticationError(
            "wrong password, or tampering: the two cannot be told apart"
        ) from None


async def login(address: str, password: Password, *, options: Options | None = None) -> Connection:
    """Makes one attempt. Never repeat it unasked: a false device gets a guess each time."""
    return await _attempt(set_up(address, options, serving=False), password, None, None)


async def start_login_server(
    handler: Handler,
    address: str,
    record: PasswordRecord,
    guard: Guard,
    *,
    options: Options | None = None,
    on_error: OnError = _log,
    limits: Limits | None = None,
) -> Server:
    """Like `start_server`, for whoever knows the password."""
    setup = set_up(address, options, serving=True)
    config = PasswordConfig.device(record, guard, setup.transport.link, setup.options)
    return await _listen(setup, config, handler, None, on_error, limits)
