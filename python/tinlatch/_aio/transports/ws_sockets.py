"""WebSockets, through the websockets library."""

from __future__ import annotations

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from websockets import CloseCode, ConnectionClosed, Request, Response, WebSocketException
from websockets.asyncio import client, server
from websockets.asyncio.connection import Connection

from ..._errors import FileError, LinkError
from ..._files import located, printable, shown
from .base import Acceptor, Address, Attach, Wire, running, socket_address, truncated
from .ws_origins import Origins

logger = logging.getLogger("tinlatch")
# The library reports each stray request with a traceback.
_library_logger = logging.Logger("tinlatch.websockets", logging.CRITICAL)

_MAX_MESSAGE = 65536
_MAX_UPGRADING = 128
_MAX_REPORTED_ORIGINS = 32
_UPGRADE_SECONDS, _CLOSE_SECONDS = 10, 1
_SETTINGS: dict[str, Any] = {
    "compression": None,  # Sealed bytes do not shrink.
    "max_size": _MAX_MESSAGE,
    "max_queue": 4,
    "close_timeout": _CLOSE_SECONDS,
    "logger": _library_logger,
}


class _Socket(Wire):
    def __init__(self, connection: Connection, scheme: str) -> None:
        self._connection = connection
        self.remote = socket_address(scheme, connection.remote_address or ("unknown", 0))
        self._unsent, self._has_news = bytearray(), asyncio.Event()
        self._closed = False
        self._deadline: asyncio.TimerHandle | None = None

    def write(self, data: bytes) -> None:
        if not self._closed:
            self._unsent += data
            self.writable = len(self._unsent) < self.mtu
            self._has_news.set()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._has_news.set()
            # A close would wait for ever on a peer that has stopped reading.
            abort = self._connection.transport.abort
            self._deadline = asyncio.get_running_loop().call_later(_CLOSE_SECONDS, abort)

    async def run(self) -> None:
        """Carries bytes until either end has closed."""
        async with running(self._send_all()):
            try:
                await self._receive_all()
            finally:
                if not self._closed:
                    self.receiver.stop(truncated())
                self._closed = True
                if self._deadline is not None:
                    self._deadline.cancel()

    async def _receive_all(self) -> None:
        with suppress(ConnectionClosed):
            async for message in self._connection:
                if isinstance(message, str):
                    await self._connection.close(CloseCode.UNSUPPORTED_DATA, "binary only")
                    return
                if message and not self._closed:
                    self.receiver.receive(message)

    async def _send_all(self) -> None:
        with suppress(ConnectionClosed):
            while self._unsent or not self._closed:
                if not self._unsent:
                    await self._has_news.wait()
                    self._has_news.clear()
                    continue
                message, self._unsent = self._unsent, bytearray()
                await self._connection.send(message)
                if not (self.writable or self._closed) and len(self._unsent) < self.mtu:
                    self.writable = True
                    self.receiver.wake()
            await self._connection.close()


def _refuse_settings(address: Address, names: tuple[str, ...], side: str) -> None:
    for name in names:
        if name in address.settings:
            raise address.error(f'the setting "{name}" is for a {side}')


def _client_tls(address: Address) -> ssl.SSLContext:
    authority = address.settings.get("ca")
    with located(authority or address.text):
        try:
            return ssl.create_default_context(cafile=authority)
        except ssl.SSLError:
            raise FileError("it holds no certificate in PEM") from None


def _server_tls(address: Address) -> ssl.SSLContext:
    certificate, key = address.settings.get("cert"), address.settings.get("key") or None
    if not certificate:
        raise address.error("a listener needs its certificate: wss://HOST:PORT?cert=FILE&key=FILE")
    for path in (certificate, key or certificate):
        with located(path), open(path, "rb"):  # OpenSSL would not say which it cannot read.
            pass
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password=b"")
    except ssl.SSLError:
        raise FileError(
            "expected a certificate and its own key, both in PEM and not encrypted", certificate
        ) from None
    return context


def url_to_call(address: Address) -> str:
    """A caller may give a path, for a proxy, and may leave out the usual port."""
    _refuse_settings(address, ("origin", "cert", "key"), "listener")
    place, slash, path = address.target.partition("/")
    if ":" not in place.rpartition("]")[2]:
        place += ":443" if address.scheme == "wss" else ":80"
    replace(address, target=place).host_and_port(listening=False)
    return f"{address.scheme}://{place}{slash}{path}"


@asynccontextmanager
async def connect(address: Address, attach: Attach) -> AsyncIterator[None]:
    url, tls = url_to_call(address), _client_tls(address) if address.scheme == "wss" else None
    with address.opening(WebSocketException, EOFError):
        try:
            connection = await client.connect(
                url, ssl=tls, proxy=None, open_timeout=None, **_SETTINGS
            )
        except ssl.SSLError as error:  # Its errno is not the system's.
            cause = getattr(error, "verify_message", None) or "the TLS handshake failed"
            raise LinkError(f"cannot open {shown(address.text)}: {cause}") from error
    wire = _Socket(connection, address.scheme)
    try:
        attach(wire)
        async with running(wire.run()) as carrying:
            try:
                yield
            finally:
                wire.close()
            await carrying
    finally:
        connection.transport.abort()


class _Door:
    """Stands between a listening socket and its acceptor, until a caller has upgraded."""

    def __init__(self, address: Address, acceptor: Acceptor) -> None:
        self._scheme, self._acceptor, self._origins = address.scheme, acceptor, Origins(address)
        self._upgrading: dict[server.ServerConnection, None] = {}  # The oldest first.
        self._reported: set[str] = set()

    def connection_class(self) -> type[server.ServerConnection]:
        upgrading = self._upgrading

        class Counted(server.ServerConnection):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                upgrading[self] = None
                if len(upgrading) > _MAX_UPGRADING:
                    oldest = next(iter(upgrading))
                    del upgrading[oldest]
                    oldest.transport.abort()

            def connection_lost(self, exc: Exception | None) -> None:
                upgrading.pop(self, None)
                super().connection_lost(exc)

        return Counted

    def check(self, connection: server.ServerConnection, request: Request) -> Response | None:
        """A browser always names its page's origin. Any other program could name what it likes."""
        for origin in request.headers.get_all("Origin"):
            if not self._origins.admits(origin):
                self._report(origin)
                return connection.respond(HTTPStatus.FORBIDDEN, "This origin is not admitted.\n")
        return None

    def _report(self, origin: str) -> None:
        if origin not in self._reported and len(self._reported) < _MAX_REPORTED_ORIGINS:
            self._reported.add(origin)
            logger.warning(
                "refused a page from %s; to admit it, name it in the address's origin= setting",
                printable(shown(origin)),
            )

    async def serve(self, connection: server.ServerConnection) -> None:
        self._upgrading.pop(connection, None)
        wire = _Socket(connection, self._scheme)
        self._acceptor.attach(wire)
        await wire.run()

    def drop_upgrading(self) -> None:
        for connection in list(self._upgrading):
            connection.transport.abort()


@asynccontextmanager
async def listen(address: Address, acceptor: Acceptor) -> AsyncIterator[str]:
    _refuse_settings(address, ("ca",), "caller")
    door, (host, port) = _Door(address, acceptor), address.host_and_port()
    tls = _server_tls(address) if address.scheme == "wss" else None
    with address.opening():
        listening = await server.serve(
            door.serve,
            host,
            port,
            ssl=tls,
            process_request=door.check,
            create_connection=door.connection_class(),
            open_timeout=_UPGRADE_SECONDS,
            server_header=None,
            **_SETTINGS,
        )
    try:
        yield socket_address(address.scheme, next(iter(listening.sockets)).getsockname())
    finally:
        listening.close(close_connections=False)  # Each wire has its last bytes to send.
        door.drop_upgrading()
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(listening.wait_closed(), 2 * _CLOSE_SECONDS)
