"""Bad links on loopback. Each runs on a thread, for the length of a block."""

import contextlib
import functools
import os
import random
import selectors
import socket
import threading
import tty
from collections import Counter

LOOPBACK = "127.0.0.1"
HELLO, REPLY, PROOF = 0x10, 0x11, 0x12
HEADER = 5
CUT = object()


def port_of(address):
    return int(address.rpartition(":")[2])


def is_message(packet):
    """Whether it is the record of a confirmed message."""
    return packet[0] & 0xEF in (0x41, 0x48)


def flipped(packet, index=-1):
    changed = bytearray(packet)
    changed[index] ^= 1
    return bytes(changed)


def checksum(packet):
    value = 0xFFFF
    for byte in packet:
        value ^= byte
        for _ in range(8):
            value = (value >> 1) ^ (0x8408 if value & 1 else 0)
    return (value ^ 0xFFFF).to_bytes(2, "little")


class Relay:
    def __init__(self):
        self._selector = selectors.DefaultSelector()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._resources = contextlib.ExitStack()

    def watch(self, file, on_readable):
        self._selector.register(file, selectors.EVENT_READ, on_readable)

    def own(self, resource):
        return self._resources.enter_context(resource)

    def idle(self):
        """Nothing has come for a moment."""

    def _run(self):
        while not self._stop.is_set():
            ready = self._selector.select(0.02)
            for key, _ in ready:
                with contextlib.suppress(OSError):
                    key.data()
            if not ready:
                self.idle()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self._selector.close()
        self._resources.close()


class TcpRelay(Relay):
    """Passes each packet through `edit`, which may return CUT to end the connection there.

    With `repair`, the checksum is made right again, as an attacker would.
    """

    def __init__(self, server, edit, repair=True):
        super().__init__()
        self._server, self._edit, self._repair = (LOOPBACK, port_of(server)), edit, repair
        self._front = self.own(socket.create_server((LOOPBACK, 0)))
        self.address = f"tcp://{LOOPBACK}:{self._front.getsockname()[1]}"
        self.watch(self._front, self._accept)

    def _accept(self):
        client = self.own(self._front.accept()[0])
        server = self.own(socket.create_connection(self._server))
        for source, sink in ((client, server), (server, client)):
            self.watch(source, functools.partial(self._pass, source, sink, bytearray()))

    def _pass(self, source, sink, partial):
        data = b""
        with contextlib.suppress(OSError):
            data = source.recv(65536)
        *frames, partial[:] = (partial + data).split(b"\x7e")
        for frame in filter(None, frames):
            plain = bytes(frame).replace(b"\x7d\x5e", b"\x7e").replace(b"\x7d\x5d", b"\x7d")
            packet = self._edit(plain[:-2])
            if packet is CUT:
                data = b""
                break
            plain = packet + (checksum(packet) if self._repair else plain[-2:])
            escaped = plain.replace(b"\x7d", b"\x7d\x5d").replace(b"\x7e", b"\x7d\x5e")
            sink.sendall(b"\x7e" + escaped + b"\x7e")
        if not data:
            self._selector.unregister(source)
            sink.shutdown(socket.SHUT_WR)


class UdpRelay(Relay):
    """Loses, repeats and reorders datagrams, and like a NAT moves to a new port now and then.

    Replies to a port that it has left are lost.
    """

    def __init__(self, server, loss=0.0, move_every=None, seed=1):
        super().__init__()
        self._server, self._loss, self._move_every = (LOOPBACK, port_of(server)), loss, move_every
        self._random, self._held = random.Random(seed), []
        self._client = self._back = None
        self.upward, self.ports, self.lost, self.blocked = [], 0, 0, False
        self._front = self._socket()
        self.address = f"udp://{LOOPBACK}:{self._front.getsockname()[1]}"
        self.watch(self._front, self._from_client)

    def _socket(self):
        made = self.own(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        made.bind((LOOPBACK, 0))
        return made

    def _from_client(self):
        data, self._client = self._front.recvfrom(65536)
        if self._back is None or (self._move_every and len(self.upward) % self._move_every == 0):
            if self._back is not None:
                self._selector.unregister(self._back)
            back = self._back = self._socket()
            self.watch(back, lambda: self._send(self._front, back.recv(65536), self._client))
            self.ports += 1
        self.upward.append(data)
        self._send(self._back, data, self._server)

    def _send(self, sender, data, destination):
        luck = self._random.random()
        if luck < self._loss or self.blocked:
            self.lost += 1
        elif luck < 2 * self._loss:
            self._held.append((sender, data, destination))
        else:
            for _ in range(2 if luck < 2.5 * self._loss else 1):
                sender.sendto(data, destination)
            self.idle()

    def idle(self):
        while self._held:
            sender, data, destination = self._held.pop()
            sender.sendto(data, destination)


class NullModem(Relay):
    """Two pseudo-terminals, joined. In each direction, one byte in `noise` is damaged."""

    def __init__(self, noise=None):
        super().__init__()
        self._noise, self._counts, self.addresses, masters = noise, Counter(), [], []
        for _ in range(2):
            master, slave = os.openpty()
            tty.setraw(slave)
            os.set_blocking(master, False)
            for descriptor in (master, slave):
                self._resources.callback(os.close, descriptor)
            masters.append(master)
            self.addresses.append(f"serial://{os.ttyname(slave)}?baud=1000000")
        self.watch(masters[0], lambda: self._pass(*masters))
        self.watch(masters[1], lambda: self._pass(*masters[::-1]))

    def _pass(self, source, sink):
        data = os.read(source, 4096)
        self._counts[source] += len(data)
        if self._noise and self._counts[source] >= self._noise:
            data, self._counts[source] = flipped(data, len(data) // 2), 0
        os.write(sink, data)
