"""What the gateway is measured against: an asyncio Noise XX responder on noiseprotocol, over UDP.

It does the least that a gateway must: a handshake for each connection id, a look-up of the caller's
key, and a reply that says so. As a program, it prints its port and serves until it is stopped.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable
from typing import Any, cast

from noise.connection import Keypair, NoiseConnection

_NAME = b"Noise_XX_25519_ChaChaPoly_SHA256"
_CALLER_SECRET = bytes(range(32))


def _begin(secret: bytes, *, initiator: bool) -> Any:
    noise = NoiseConnection.from_name(_NAME)
    (noise.set_as_initiator if initiator else noise.set_as_responder)()
    noise.set_keypair_from_private_bytes(Keypair.STATIC, secret)
    return noise


def _key_pair(secret: bytes) -> Any:
    return _begin(secret, initiator=False).noise_protocol.keypairs["s"]


class _Responder(asyncio.DatagramProtocol):
    def __init__(self) -> None:
        self._key = _key_pair(os.urandom(32))  # Derived once, not for each handshake.
        self._names = {_key_pair(_CALLER_SECRET).public_bytes: b"caller"}
        self._connections: dict[bytes, Any] = {}

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        number, message = data[:4], data[4:]
        if (noise := self._connections.get(number)) is None:
            noise = self._connections[number] = NoiseConnection.from_name(_NAME)
            noise.set_as_responder()
            noise.noise_protocol.keypairs["s"] = self._key
            noise.start_handshake()
            noise.read_message(message)
            reply = noise.write_message()
        else:
            state = noise.noise_protocol.handshake_state
            noise.read_message(message)
            reply = noise.encrypt(self._names[state.rs.public_bytes])
        self._transport.sendto(number + reply, addr)


class _Callers(asyncio.DatagramProtocol):
    def __init__(self, numbers: Iterable[int], at_once: int) -> None:
        self._numbers, self._at_once = iter(numbers), at_once
        self._connections: dict[bytes, Any] = {}
        self.accepted, self.done = 0, asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)
        for _ in range(self._at_once):
            self._call()

    def _call(self) -> None:
        if (count := next(self._numbers, None)) is not None:
            number = count.to_bytes(4, "little")
            noise = self._connections[number] = _begin(_CALLER_SECRET, initiator=True)
            noise.start_handshake()
            self._transport.sendto(number + noise.write_message())
        elif not self._connections:
            self.done.set()

    def datagram_received(self, data: bytes, addr: Any) -> None:
        number, message = data[:4], data[4:]
        if (noise := self._connections[number]).handshake_finished:
            self.accepted += self._connections.pop(number).decrypt(message) == b"caller"
            self._call()
        else:
            noise.read_message(message)
            self._transport.sendto(number + noise.write_message())


async def call(port: int, numbers: range, at_once: int) -> int:
    """Runs a handshake for each number, and says how many succeeded."""
    transport, callers = await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: _Callers(numbers, at_once), remote_addr=("127.0.0.1", port)
    )
    try:
        await callers.done.wait()
    finally:
        transport.close()
    return callers.accepted


async def _serve() -> None:
    transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
        _Responder, local_addr=("127.0.0.1", 0)
    )
    print(transport.get_extra_info("sockname")[1], flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve())
