"""Simulated devices on the real core, for the gateway's tests and its benchmark."""

from __future__ import annotations

import asyncio
import socket
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tinlatch import (
    Channel,
    Config,
    Error,
    Link,
    Options,
    Outcome,
    PublicKey,
    SecretKey,
    State,
    StateError,
    Want,
)

_RUNS = 16  # Devices that run before the sockets are read again.


def connection_id(datagram: bytes) -> bytes:
    return datagram[1:5]


class Port:
    """A UDP socket on loopback. Devices can share one, since a fleet outnumbers the ports."""

    def __init__(self, server: tuple[str, int], host: str = "127.0.0.1") -> None:
        self.server = server
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        self.socket.bind((host, 0))
        self.socket.setblocking(False)
        self._devices: dict[bytes, tuple[Device, ...]] = {}
        asyncio.get_running_loop().add_reader(self.socket, self._read)

    def send(self, device: Device, datagram: bytes) -> None:
        sharing = self._devices.get(connection_id(datagram), ())
        if device not in sharing:
            self._devices[connection_id(datagram)] = (*sharing, device)
        with suppress(OSError):
            self.socket.sendto(datagram, self.server)

    def _read(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(1024):
                datagram = self.socket.recv(2048)
                for device in self._devices.get(connection_id(datagram), ()):
                    device.receive(datagram)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self.socket)
        self.socket.close()


class Device:
    """Firmware that starts again when its channel fails, and sends again what is in doubt."""

    def __init__(self, fleet: Fleet, config: Config, port: Port, mtu: int) -> None:
        self._fleet, self._config, self.port, self.mtu = fleet, config, port, mtu
        self.channel = Channel(config)
        self.state, self.sessions = State.IDLE, 0
        self.errors: list[Error] = []
        self.received: list[bytes] = []
        self.unconfirmed: list[bytes] = []  # Messages that await their confirmation.
        self.got_close = False
        #: Sees each datagram, and whether it is going out. One for which it is false is lost.
        self.filter: Callable[[bytes, bool], object] | None = None
        self._tickets: list[int] = []
        self._session = 0
        self._timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self.channel.start()
        self._fleet.wake(self)

    def reboot(self) -> None:
        self.channel = Channel(self._config)
        self.state, self._tickets, self._session, self.got_close = State.IDLE, [], 0, False
        self.start()

    def send(self, message: bytes) -> None:
        self.unconfirmed.append(message)
        self._fleet.wake(self)

    def receive(self, datagram: bytes) -> None:
        if self.state is not State.FAILED and (not self.filter or self.filter(datagram, False)):
            self.channel.input(datagram, self._fleet.loop.time())
            self.run()

    def run(self) -> None:
        channel, loop = self.channel, self._fleet.loop
        if self.state is State.FAILED:
            return
        while True:
            now = loop.time()
            poll = channel.poll(now)
            self.state = poll.state
            if poll.state is State.OPEN and poll.session != self._session:
                self._session, self.sessions = poll.session, self.sessions + 1
                self._fleet.on_open(self)
            if self.unconfirmed and self._hand_over():
                continue
            if not poll.wants:
                break
            if Want.WORK in poll.wants:
                channel.work()
            if Want.RECV in poll.wants:
                self._take_message()
            while datagram := channel.output(self.mtu, now):
                if not self.filter or self.filter(datagram, True):
                    self.port.send(self, datagram)
        self.stop()
        if poll.state in (State.FAILED, State.CLOSED):
            self.errors += filter(None, [poll.error])
            self._timer = loop.call_later(self._config.options.retry or 1, self.reboot)
        elif poll.sleep is not None:
            self._timer = loop.call_later(max(poll.sleep, 0.001), self._fleet.wake, self)

    def _take_message(self) -> None:
        try:
            if (message := self.channel.recv()) is not None:
                self.received.append(bytes(message))
        except EOFError:
            self.got_close = True
            self.channel.close()

    def _hand_over(self) -> bool:
        """Settles messages, gives the channel the next, and says whether it took that."""
        while self._tickets:
            outcome = self.channel.outcome(self._tickets[0])
            if outcome is Outcome.PENDING:
                break
            if outcome is Outcome.IN_DOUBT:
                self._tickets = []
            else:
                del self._tickets[0]
                self._fleet.on_confirmed(self, self.unconfirmed.pop(0))
        if self.state is State.OPEN and len(self._tickets) < len(self.unconfirmed):
            with suppress(StateError):  # It is closing.
                if (ticket := self.channel.send(self.unconfirmed[len(self._tickets)])) is not None:
                    self._tickets.append(ticket)
                    return True
        return False

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None


class Fleet:
    def __init__(self, gateway_key: PublicKey, address: str, options: Options) -> None:
        host, _, port = address.removeprefix("udp://").rpartition(":")
        self._gateway_key, self._server, self._options = gateway_key, (host, int(port)), options
        self.loop = asyncio.get_running_loop()
        self.devices: list[Device] = []
        self.on_open: Callable[[Device], object] = lambda _: None
        self.on_confirmed: Callable[[Device, bytes], object] = lambda *_: None
        self._ports: list[Port] = []
        self._woken: OrderedDict[Device, None] = OrderedDict()
        self._running: asyncio.Handle | None = None

    def port(self, host: str = "127.0.0.1") -> Port:
        self._ports.append(Port(self._server, host))
        return self._ports[-1]

    def add(self, key: SecretKey, port: Port | None = None, mtu: int = 1200) -> Device:
        config = Config.initiator(key, self._gateway_key, Link.DATAGRAM, self._options)
        self.devices.append(Device(self, config, port or self.port(), mtu))
        return self.devices[-1]

    def wake(self, device: Device) -> None:
        self._woken[device] = None
        self._running = self._running or self.loop.call_soon(self._run)

    def _run(self) -> None:
        for _ in range(min(len(self._woken), _RUNS)):
            self._woken.popitem(last=False)[0].run()
        self._running = self.loop.call_soon(self._run) if self._woken else None

    def __enter__(self) -> Fleet:
        return self

    def __exit__(self, *_: Any) -> None:
        if self._running is not None:
            self._running.cancel()
        for device in self.devices:
            device.stop()
        for port in self._ports:
            port.close()
