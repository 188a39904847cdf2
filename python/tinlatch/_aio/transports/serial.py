"""serial://DEVICE?baud=N&dtr=0&rts=0, through serialx."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import cast
from urllib.parse import unquote

from ..._errors import LinkError
from ..._files import shown
from ..._sansio.config import Link
from ..._sansio.options import Options
from .base import Acceptor, Address, Attach, Transport, Wire, truncated

logger = logging.getLogger("tinlatch")

_REOPEN_SECONDS = 0.5
_WINDOW = 4
_BITS_PER_BYTE = 10


def _baud(address: Address) -> int:
    return address.number("baud", 115200, 50, 100_000_000)


def _lines(address: Address) -> list[int]:
    return [address.number(line, 1, 0, 1) for line in ("dtr", "rts")]


def _check(address: Address) -> None:
    _baud(address)
    _lines(address)


def _tune(address: Address, options: Options) -> Options:
    """On a slow line, a resend must wait until the window has had time to leave."""
    window = options.window or _WINDOW
    on_the_line = window * options.max_message * _BITS_PER_BYTE / _baud(address)
    return replace(options, window=window, retry=options.retry or options._retry + on_the_line)


class _Port(asyncio.Protocol):
    """An open port. It outlives its wires: a listener takes a new one after each abort."""

    def __init__(self, name: str, attach: Attach | None) -> None:
        """`attach` is given a new wire whenever bytes arrive and there is none."""
        self.name, self._attach = name, attach
        self.wire: _Wire | None = None
        self.writable = True
        self.gone = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(0)  # A slow line must not queue up resends.

    def data_received(self, data: bytes) -> None:
        if self.wire is None and self._attach is not None:
            self._attach(_Wire(self))
        if self.wire is not None:
            self.wire.receiver.receive(data)

    def pause_writing(self) -> None:
        self.writable = False
        if self.wire is not None:
            self.wire.writable = False

    def resume_writing(self) -> None:
        self.writable = True
        if self.wire is not None:
            self.wire.writable = True
            self.wire.receiver.wake()

    def connection_lost(self, exc: Exception | None) -> None:
        self.gone.set()
        if self.wire is not None:
            self.wire.receiver.stop(truncated())

    async def close(self) -> None:
        # A close would wait on a line that takes no more.
        (self.transport.close if self.writable else self.transport.abort)()
        await self.gone.wait()


class _Wire(Wire):
    def __init__(self, port: _Port) -> None:
        self._port, self.remote, self.writable = port, port.name, port.writable
        port.wire = self

    def write(self, data: bytes) -> None:
        if not self._port.transport.is_closing():
            self._port.transport.write(data)

    def close(self) -> None:
        if self._port.wire is self:
            self._port.wire = None


async def _open(address: Address, attach: Attach | None = None) -> _Port:
    import serialx  # It is slow to load, and most commands never need it.

    high, low = serialx.PinState.HIGH, serialx.PinState.LOW
    dtr, rts = (high if level else low for level in _lines(address))
    # If the lines fell at the close, the next open would raise them, and reset the board.
    at_close = serialx.PinState.UNDEFINED if address.settings.keys() & {"dtr", "rts"} else low
    port = _Port(address.text, attach)
    with address.opening(ValueError, serialx.SerialException):
        await serialx.create_serial_connection(
            asyncio.get_running_loop(),
            lambda: port,
            unquote(address.target),
            _baud(address),
            transport_cls=serialx.SerialTransport,  # The target is a device, and never a URL.
            dtr_on_open=dtr,
            rts_on_open=rts,
            dtr_on_close=at_close,
            rts_on_close=at_close,
        )
    return port


@asynccontextmanager
async def _connect(address: Address, attach: Attach) -> AsyncIterator[None]:
    port = await _open(address)
    try:
        attach(_Wire(port))
        yield
    finally:
        await port.close()


async def _reopen(address: Address, attach: Attach) -> _Port:
    logger.warning("%s has gone; waiting for it to come back", shown(address.text))
    while True:
        await asyncio.sleep(_REOPEN_SECONDS)
        with suppress(LinkError):
            port = await _open(address, attach)
            logger.warning("%s is back", shown(address.text))
            return port


@asynccontextmanager
async def _listen(address: Address, acceptor: Acceptor) -> AsyncIterator[str]:
    port = await _open(address, acceptor.attach)

    async def keep_open() -> None:
        nonlocal port
        while True:
            await port.gone.wait()
            port = await _reopen(address, acceptor.attach)

    keeping = asyncio.create_task(keep_open())
    try:
        yield address.text
    finally:
        keeping.cancel()
        await port.close()
        await asyncio.wait([keeping])


TRANSPORT = Transport(Link.STREAM, ("baud", "dtr", "rts"), _connect, _listen, _tune, check=_check)
