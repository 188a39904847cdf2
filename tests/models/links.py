"""Frames and fragments, written from docs/protocol.md."""

FLAG, ESCAPE = b"\x7e", b"\x7d"
FRAGMENT, NAMED_FRAGMENT, LAST = 0x80, 0xC0, 0x80


def checksum(packet):
    value = 0xFFFF
    for byte in packet:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ 0x8408 * (value & 1)
    return (value ^ 0xFFFF).to_bytes(2, "little")


class Stream:
    def __init__(self):
        self.partial = b""

    def encode(self, packet):
        body = (packet + checksum(packet)).replace(ESCAPE, b"\x7d\x5d").replace(FLAG, b"\x7d\x5e")
        return [FLAG + body + FLAG]

    def decode(self, data):
        """The packets that these bytes complete."""
        *frames, self.partial = (self.partial + data).split(FLAG)
        bodies = [f.replace(b"\x7d\x5e", FLAG).replace(b"\x7d\x5d", ESCAPE) for f in frames]
        return [body[:-2] for body in bodies if body[-2:] == checksum(body[:-2])]


class Fragments:
    """A packet link. Where addresses can change, each fragment names its connection."""

    def __init__(self, mtu, named):
        self.mtu, self.named = mtu, named
        self.header, self.pieces, self.count = None, {}, None

    def encode(self, packet):
        if len(packet) <= self.mtu:
            return [packet]
        serial = 32 + packet[5] % 32 if packet[0] >= 0x40 else (packet[0] + packet[1]) % 32
        header = bytes([FRAGMENT + serial])
        if self.named:
            header = bytes([NAMED_FRAGMENT + serial]) + packet[1:5]
        size = self.mtu - len(header) - 1
        pieces = [packet[start : start + size] for start in range(0, len(packet), size)]
        positions = [*range(len(pieces) - 1), LAST + len(pieces) - 1]
        return [header + bytes([at]) + piece for at, piece in zip(positions, pieces, strict=True)]

    def decode(self, data):
        if data[0] < FRAGMENT:
            return [data]
        end = 5 if data[0] >= NAMED_FRAGMENT else 1
        if data[:end] != self.header:
            self.header, self.pieces, self.count = data[:end], {}, None
        index = data[end] % LAST
        self.pieces[index] = data[end + 1 :]
        if data[end] >= LAST:
            self.count = index + 1
        if self.count is None or any(i not in self.pieces for i in range(self.count)):
            return []
        self.header = None
        return [b"".join(self.pieces[i] for i in range(self.count))]
