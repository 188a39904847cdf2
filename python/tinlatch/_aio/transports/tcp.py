"""tcp://HOST:PORT. The bytes are those of a UART, so this reaches an emulated one too."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

from ..._sansio.config import Link
from .base import Acceptor, Address, Attach, Transport, Wire, socket_address, truncated


class _Socket(asyncio.Protocol, Wire):
    def __init__(self, attach: Attach) -> None:
        self._attach = attach

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.remote = socket_address("tcp", transport.get_extra_info("peername") or ("unknown", 0))
        self._attach(self)

    def data_received(self, data: bytes) -> None:
        self.receiver.receive(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if hasattr(self, "receiver"):
            self.receiver.stop(truncated())

    def pause_writing(self) -> None:
        self.writable = False

    def resume_writing(self) -> None:
        self.writable = True
        self.receiver.wake()

    def write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)

    def close(self) -> None:
        # A close would wait for ever on a peer that has stopped reading.
        if self._transport.get_write_buffer_size():
            self._transport.abort()
        else:
            self._transport.close()


@asynccontextmanager
async def _connect(address: Address, attach: Attach) -> AsyncIterator[None]:
    with address.opening():
        _, wire = await asyncio.get_running_loop().create_connection(
            lambda: _Socket(attach), *address.host_and_port(listening=False)
        )
    try:
        yield
    finally:
        wire.close()


@asynccontextmanager
async def _listen(address: Address, acceptor: Acceptor) -> AsyncIterator[str]:
    with address.opening():
        server = await asyncio.get_running_loop().create_server(
            lambda: _Socket(acceptor.attach), *address.host_and_port()
        )
    try:
        yield socket_address("tcp", server.sockets[0].getsockname())
    finally:
        server.close()


def _check(address: Address) -> None:
    address.host_and_port(listening=False)


TRANSPORT = Transport(Link.STREAM, (), _connect, _listen, lossy=False, check=_check)
