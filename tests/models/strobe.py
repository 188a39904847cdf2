"""Strobe v1.0.2 at 128-bit security (Hamburg, "The STROBE protocol framework")."""

import copy
from functools import lru_cache

from tests.models.permutations import keccak, xoodoo

INBOUND, APPLICATION, CIPHER, TRANSPORT, META = 1, 2, 4, 8, 16

FLAGS = {
    "AD": APPLICATION,
    "KEY": APPLICATION | CIPHER,
    "PRF": INBOUND | APPLICATION | CIPHER,
    "RATCHET": CIPHER,
    "send_CLR": APPLICATION | TRANSPORT,
    "recv_CLR": INBOUND | APPLICATION | TRANSPORT,
    "send_ENC": APPLICATION | CIPHER | TRANSPORT,
    "recv_ENC": INBOUND | APPLICATION | CIPHER | TRANSPORT,
    "send_MAC": CIPHER | TRANSPORT,
    "recv_MAC": INBOUND | CIPHER | TRANSPORT,
}
TAG_SIZE = 16


class Strobe:
    """Over Xoodoo, as the protocol uses it."""

    size = 48
    permute = staticmethod(lru_cache(1 << 14)(xoodoo))  # both ends walk through the same states

    def __init__(self, name):
        self.rate = self.size - 32 - 2
        self.state = bytes(self.size)
        self.pos = self.pos_begin = 0
        self.first_direction = None
        block = self.rate + 2
        initial = bytes([1, block, 1, 0, 1, 96]) + b"STROBEv1.0.2"
        for start in range(0, len(initial), block):
            self._xor(0, initial[start : start + block])
            self.state = self.permute(self.state)
        self.operate("AD", name, meta=True)

    def copy(self):
        return copy.copy(self)

    def operate(self, name, data, meta=False, more=False):
        """One operation. Data is a length for those that take no input."""
        flags = FLAGS[name] | META * meta
        if not more:
            self._begin(flags)
        # What a sender puts on the wire is the new state; elsewhere the input replaces the state.
        sending = flags & (INBOUND | TRANSPORT) == TRANSPORT
        output = bytearray()
        for byte in bytes(data):
            mixed = byte ^ self.state[self.pos] if flags & CIPHER else byte
            output.append(mixed)
            self._absorb(byte if sending else mixed)
        return bytes(output)

    def ad(self, *items):
        """One AD operation for each item."""
        for item in items:
            self.operate("AD", item)
        return self

    def key(self, key):
        self.operate("KEY", key)
        return self

    def prf(self, size):
        return self.operate("PRF", size)

    def seal(self, plaintext):
        return self.operate("send_ENC", plaintext) + self.operate("send_MAC", TAG_SIZE)

    def open(self, sealed):
        """The plaintext, or None if the tag is wrong."""
        plaintext = self.operate("recv_ENC", sealed[:-TAG_SIZE])
        difference = self.operate("recv_MAC", sealed[-TAG_SIZE:])
        return plaintext if difference == bytes(TAG_SIZE) else None

    def _begin(self, flags):
        if flags & TRANSPORT:
            if self.first_direction is None:
                self.first_direction = flags & INBOUND
            flags ^= self.first_direction
        previous, self.pos_begin = self.pos_begin, self.pos + 1
        self._absorb(previous)
        self._absorb(flags)
        if flags & CIPHER and self.pos:
            self._run()

    def _absorb(self, byte):
        self._xor(self.pos, [byte])
        self.pos += 1
        if self.pos == self.rate:
            self._run()

    def _run(self):
        self._xor(self.pos, [self.pos_begin, 0x04])
        self._xor(self.rate + 1, [0x80])
        self.state = self.permute(self.state)
        self.pos = self.pos_begin = 0

    def _xor(self, start, data):
        state = bytearray(self.state)
        for index, byte in enumerate(data, start):
            state[index] ^= byte
        self.state = bytes(state)


class KeccakStrobe(Strobe):
    """The standard instance, which has public vectors."""

    size = 200
    permute = staticmethod(keccak)
