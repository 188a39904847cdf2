"""ws://HOST:PORT and wss://HOST:PORT. Binary messages carry the bytes of a stream link."""

from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from ..._sansio.config import Link
from .base import Acceptor, Address, Attach, Transport


def _connect(address: Address, attach: Attach) -> AbstractAsyncContextManager[None]:
    from . import ws_sockets  # It is slow to load, and most commands never need it.

    return ws_sockets.connect(address, attach)


def _listen(address: Address, acceptor: Acceptor) -> AbstractAsyncContextManager[str]:
    from . import ws_sockets

    return ws_sockets.listen(address, acceptor)


def _check(address: Address) -> None:
    from . import ws_sockets

    ws_sockets.url_to_call(address)


TRANSPORT = Transport(Link.STREAM, ("origin",), _connect, _listen, lossy=False, check=_check)
SECURE_TRANSPORT = replace(TRANSPORT, settings=("origin", "cert", "key", "ca"))
