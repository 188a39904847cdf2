"""What every transport offers to the code that drives channels."""

from __future__ import annotations

import asyncio
import os
import socket
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from ..._errors import AddressError, Error, LinkError, TruncatedError
from ..._files import shown
from ..._sansio.config import Link
from ..._sansio.options import Options


class Receiver(Protocol):
    """Whatever sits on top of a wire."""

    @property
    def has_opened(self) -> bool:
        """Whether any session has opened."""

    def receive(self, data: bytes) -> None: ...

    def wake(self) -> None:
        """The wire has become writable."""

    def stop(self, error: Error | None) -> None:
        """The wire has gone."""


class Wire(ABC):
    """The way to one peer. Whoever is given a wire sets its receiver before yielding."""

    receiver: Receiver
    remote: str  # The peer's address, for people.
    mtu: int = 16384  # The most to write at once.
    writable: bool = True

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Lets go of this peer."""


def truncated() -> TruncatedError:
    return TruncatedError("truncated: the link ended without the peer's authenticated close")


class QueuedWire(Wire):
    """A wire over a `send` that has to be awaited. It takes output only as fast as that goes."""

    def __init__(self, remote: str, send: Callable[[bytes], Awaitable[object]]) -> None:
        self.remote, self._send = remote, send
        self._sending: asyncio.Task[None] | None = None

    def write(self, data: bytes) -> None:
        self.writable = False
        self._sending = asyncio.create_task(self._write(data))

    async def _write(self, data: bytes) -> None:
        try:
            await self._send(data)
        except Exception:  # Each driver library has its own types, and all mean the same here.
            self.fail()
        else:
            self.writable = True
            self.receiver.wake()

    def fail(self) -> None:
        self.receiver.stop(truncated())

    def close(self) -> None:
        if self._sending is not None:
            self._sending.cancel()


@asynccontextmanager
async def running(work: Awaitable[None]) -> AsyncIterator[asyncio.Future[None]]:
    """Runs something in the background, for the length of a block."""
    task = asyncio.ensure_future(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


@dataclass(frozen=True)
class Address:
    """A parsed address."""

    text: str
    scheme: str
    target: str
    settings: Mapping[str, str] = field(default_factory=dict)

    def error(self, cause: str) -> AddressError:
        return AddressError(f"{shown(self.text)}: {cause}")

    def number(self, name: str, default: int, least: int, most: int) -> int:
        with suppress(ValueError):
            if least <= (value := int(self.settings.get(name, default))) <= most:
                return value
        raise self.error(f"the {name} must be a number from {least} to {most}")

    def host_and_port(self, *, listening: bool = True) -> tuple[str, int]:
        expected = self.error(f"expected {self.scheme}://HOST:PORT")
        if self.target.count(":") > 1 and "[" not in self.target:
            raise self.error(f"an IPv6 address goes in brackets, as in {self.scheme}://[::1]:5000")
        try:
            parts = urlsplit(f"//{self.target}")
        except ValueError:
            raise expected from None
        try:
            host, port = parts.hostname, parts.port
        except ValueError:
            raise self.error("the port must be a number from 0 to 65535") from None
        whole = parts.netloc == self.target.removesuffix("/") and parts.username is None
        if not (host and whole) or port is None:
            raise expected
        if port == 0 and not listening:
            raise self.error("port 0 cannot be called; give the port that the listener printed")
        return host, port

    @contextmanager
    def opening(self, *failures: type[BaseException]) -> Iterator[None]:
        """Reports a failure to open this address as a LinkError."""
        failures += (OSError, UnicodeError, asyncio.TimeoutError)
        try:
            yield
        except failures as error:
            if isinstance(error, Error):
                raise
            raise LinkError(f"cannot open {shown(self.text)}: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    if isinstance(error, OSError) and not isinstance(error, socket.gaierror) and error.errno:
        return os.strerror(error.errno)
    if isinstance(error, asyncio.TimeoutError):
        return "timed out"
    return str(error) or type(error).__name__


def socket_address(scheme: str, name: tuple[str, int]) -> str:
    host, port = name[:2]
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


Attach = Callable[[Wire], None]


class Closable(Protocol):
    def close(self) -> None: ...


class Acceptor(Protocol):
    """A server, as its transport sees it."""

    def attach(self, wire: Wire) -> None:
        """Serves a wire; or closes it, if there is no room or it stays unused."""

    def share(self, bound: socket.socket, mtu: int) -> Closable:
        """Takes over a UDP socket."""


@dataclass(frozen=True)
class Transport:
    """One scheme of address."""

    link: Link
    settings: tuple[str, ...]
    # Each holds the link open for a block. Listening gives the address that was bound.
    connect: Callable[[Address, Attach], AbstractAsyncContextManager[None]]
    listen: Callable[[Address, Acceptor], AbstractAsyncContextManager[str]]
    # Fills in the options that were left to the link.
    tune: Callable[[Address, Options], Options] = lambda _, options: options
    lossy: bool = True
    # Raises what a call of this address would raise for its form, and opens nothing.
    check: Callable[[Address], object] = lambda _: None
