"""udp://HOST:PORT?mtu=N, over IPv4 or IPv6."""

from __future__ import annotations

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from ..._errors import LinkError
from ..._sansio.config import Link
from ..._sansio.options import MIN_MTU, Options
from .base import Acceptor, Address, Attach, Transport, Wire, socket_address
from .udp_socket import UdpSocket, open_socket

# Fits the smallest IPv6 path, and holds the largest record.
_DEFAULT_MTU = 1200
# A listener that is just starting gets a few seconds, since each refusal doubles the pause.
_MAX_REFUSALS = 5


def mtu_of(address: Address) -> int:
    return address.number("mtu", _DEFAULT_MTU, MIN_MTU, 65507)


class _Caller(Wire):
    """A socket that is connected to one server."""

    def __init__(self, endpoint: socket.socket, mtu: int) -> None:
        self.remote, self.mtu = socket_address("udp", endpoint.getpeername()), mtu
        self._socket, self._refusals = UdpSocket(endpoint, self._read, self._refused), 0

    def _read(self) -> None:
        for datagram, _, _ in self._socket.receive():
            self._refusals = 0
            self.receiver.receive(datagram)

    def _refused(self, error: OSError) -> None:
        """Anyone can forge ICMP, so it never ends a session."""
        self._refusals += not isinstance(error, BlockingIOError)
        if self._refusals >= _MAX_REFUSALS and not self.receiver.has_opened:
            self.receiver.stop(LinkError(f"cannot reach {self.remote}: nothing listens there"))

    def write(self, data: bytes) -> None:
        self._socket.send(data)

    def close(self) -> None:
        self._socket.close()


@asynccontextmanager
async def _connect(address: Address, attach: Attach) -> AsyncIterator[None]:
    mtu = mtu_of(address)
    with closing(_Caller(await open_socket(address, listening=False), mtu)) as caller:
        attach(caller)
        yield


@asynccontextmanager
async def _listen(address: Address, acceptor: Acceptor) -> AsyncIterator[str]:
    mtu = mtu_of(address)
    bound = await open_socket(address, listening=True)
    with closing(acceptor.share(bound, mtu)):
        yield socket_address("udp", bound.getsockname())


def _check_fit(address: Address, options: Options) -> Options:
    options._check_mtu(mtu_of(address), Link.DATAGRAM.value)
    return options


def _check(address: Address) -> None:
    address.host_and_port(listening=False)
    mtu_of(address)


TRANSPORT = Transport(Link.DATAGRAM, ("mtu",), _connect, _listen, _check_fit, check=_check)
