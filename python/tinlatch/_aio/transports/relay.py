"""Joins each caller at one address to a link of its own to another. It holds no key."""

from __future__ import annotations

import asyncio
import socket
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from ..._errors import BusyError, Error
from ..._native.reframer import Reframer
from ..._sansio.config import Link
from . import resolve
from .base import Address, Transport, Wire, socket_address
from .udp_socket import Source, UdpSocket

# For each direction of a caller. What does not fit is lost, and its sender repeats it.
_MAX_QUEUED_BYTES = 1 << 17
_OPEN_SECONDS = 30.0
_TURN_SECONDS = 2.0  # For a page that has just been reloaded, while its old link closes.
_ONE_CALLER_SCHEMES = ("serial", "ble")


class _Side:
    """One of the two wires of a call: it is that wire's receiver, and queues what goes to it."""

    has_opened = False

    def __init__(self, call: _Call, link: Link, other_link: Link) -> None:
        self._call, self._is_stream = call, link is Link.STREAM
        both_streams = self._is_stream and other_link is Link.STREAM
        self._reframer = None if both_streams else Reframer(other_link.value, link.value)
        self._wire: Wire | None = None
        self._queue: deque[bytes] = deque()  # As it came from the other side.
        self._queued_bytes = 0
        self._ready: deque[bytes] = deque()  # As this side's link frames it.

    def attach(self, wire: Wire) -> None:
        self._wire, wire.receiver = wire, self
        self.wake()

    def receive(self, data: bytes) -> None:
        self.has_opened = True
        self._call.pass_on(self, data)

    def send(self, data: bytes) -> None:
        if data and self._queued_bytes + len(data) <= _MAX_QUEUED_BYTES:
            self._queue.append(data)
            self._queued_bytes += len(data)
            self.wake()

    def wake(self) -> None:
        while (wire := self._wire) is not None and wire.writable:
            if self._ready:
                wire.write(self._ready.popleft())
            elif self._queue:
                self._frame(self._queue.popleft(), wire.mtu)
            else:
                return

    def _frame(self, data: bytes, mtu: int) -> None:
        self._queued_bytes -= len(data)
        if self._reframer is None:
            self._ready.extend(data[start : start + mtu] for start in range(0, len(data), mtu))
        else:
            self._ready.extend(self._reframer.convert(data, mtu))
            if report := self._reframer.report():
                self._call.other(self).hint(report)

    def hint(self, report: bytes) -> None:
        """It is worth nothing later, so it is not queued."""
        if self._wire is not None and self._wire.writable:
            self._wire.write(report)

    def stop(self, error: Error | None) -> None:
        self._call.end(error if self is self._call.far and not self.has_opened else None)

    def close(self) -> None:
        wire, self._wire = self._wire, None
        if wire is not None:
            wire.close()


class _Call:
    def __init__(self, near: Link, far: Link) -> None:
        self.near, self.far = _Side(self, near, far), _Side(self, far, near)
        self._clock = asyncio.get_running_loop().time
        self._last_active = self._clock()
        self._ended = asyncio.Event()
        self._error: Error | None = None

    def pass_on(self, source: _Side, data: bytes) -> None:
        self._last_active = self._clock()
        self.other(source).send(data)

    def other(self, side: _Side) -> _Side:
        return self.far if side is self.near else self.near

    def end(self, error: Error | None) -> None:
        self._error = self._error or error
        self._ended.set()

    async def wait(self, idle: float) -> None:
        """Until a side has gone, or both have been silent. Raises if the far one never spoke."""
        while not self._ended.is_set() and (left := self._last_active + idle - self._clock()) > 0:
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._ended.wait(), left)
        if self._error is not None:
            raise self._error


class _UdpCallers:
    """Gives each source of datagrams a wire."""

    def __init__(self, bound: socket.socket, mtu: int, attach: Callable[[Wire], None]) -> None:
        self.socket, self.mtu, self._attach = UdpSocket(bound, self._read), mtu, attach
        self.wires: dict[tuple[Source, bytes], _UdpWire] = {}

    def _read(self) -> None:
        for datagram, source, local in self.socket.receive():
            if (source, local) not in self.wires:
                wire = self.wires[source, local] = _UdpWire(self, source, local)
                self._attach(wire)
            if (source, local) in self.wires:  # Or there was no room.
                self.wires[source, local].receiver.receive(datagram)


class _UdpWire(Wire):
    def __init__(self, callers: _UdpCallers, source: Source, local: bytes) -> None:
        self._callers, self._way = callers, (source, local)
        self.remote, self.mtu = socket_address("udp", source), callers.mtu

    def write(self, data: bytes) -> None:
        self._callers.socket.send(data, *self._way)

    def close(self) -> None:
        self._callers.wires.pop(self._way, None)


class _Relay:
    """The acceptor of the near address."""

    def __init__(
        self,
        near: Link,
        far: tuple[Transport, Address],
        max_callers: int,
        idle: float,
        on_error: Callable[[str, Error], object],
    ) -> None:
        self._near, (self._transport, self._address) = near, far
        self._max_callers, self._idle, self._on_error = max_callers, idle, on_error
        takes_one = self._address.scheme in _ONE_CALLER_SCHEMES
        self._turns = asyncio.Semaphore(1 if takes_one else max_callers)
        self._calls: dict[asyncio.Task[None], _Call] = {}
        self._is_full = self._closed = False

    def attach(self, wire: Wire) -> None:
        call = _Call(self._near, self._transport.link)
        call.near.attach(wire)
        was_full, self._is_full = self._is_full, len(self._calls) >= self._max_callers
        if self._is_full or self._closed:
            call.near.close()
            if self._is_full and not was_full:
                self._on_error(wire.remote, BusyError("too many callers; turning new ones away"))
            return
        task = asyncio.create_task(self._carry(call, wire.remote))
        self._calls[task] = call
        task.add_done_callback(self._calls.pop)
        task.add_done_callback(lambda _: call.near.close())

    def share(self, bound: socket.socket, mtu: int) -> UdpSocket:
        return _UdpCallers(bound, mtu, self.attach).socket

    async def _carry(self, call: _Call, remote: str) -> None:
        try:
            async with self._turn(), AsyncExitStack() as stack:
                link = self._transport.connect(self._address, call.far.attach)
                with self._address.opening():
                    await asyncio.wait_for(stack.enter_async_context(link), _OPEN_SECONDS)
                stack.callback(call.far.close)
                await call.wait(self._idle)
        except Error as error:
            self._on_error(remote, error)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        try:
            await asyncio.wait_for(self._turns.acquire(), _TURN_SECONDS)
        except asyncio.TimeoutError:
            raise BusyError(f"{self._address.text} is in use by another caller") from None
        try:
            yield
        finally:
            self._turns.release()

    async def close(self) -> None:
        self._closed = True
        for task, call in self._calls.items():
            call.end(None)  # Before Python 3.12, wait_for can swallow a cancellation.
            task.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)


@asynccontextmanager
async def relaying(
    near: str, far: str, *, max_callers: int, idle: float, on_error: Callable[[str, Error], object]
) -> AsyncIterator[str]:
    """Listens at `near` for the length of a block, and gives the address that was bound."""
    transport, address = resolve(near)
    far_transport, far_address = resolve(far)
    far_transport.check(far_address)  # Say so now, and not at the first caller.
    relay = _Relay(transport.link, (far_transport, far_address), max_callers, idle, on_error)
    async with AsyncExitStack() as stack:
        with address.opening():
            bound = await stack.enter_async_context(transport.listen(address, relay))
        stack.push_async_callback(relay.close)
        yield bound
