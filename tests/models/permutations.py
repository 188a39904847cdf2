"""Xoodoo and Keccak-f[1600] on byte strings, with lanes as plain integers."""

import struct

XOODOO_CONSTANTS = (0x58, 0x38, 0x3C0, 0xD0, 0x120, 0x14, 0x60, 0x2C, 0x380, 0xF0, 0x1A0, 0x12)


def shift(plane, lanes, bits):
    """A Xoodoo plane, moved along x by lanes and along z by bits."""
    return [(v << bits | v >> 32 - bits) & 0xFFFFFFFF for v in plane[-lanes:] + plane[:-lanes]]


def xor(plane, other):
    return [a ^ b for a, b in zip(plane, other, strict=True)]


def chi(row, second, third):
    return [a ^ ~b & c for a, b, c in zip(row, second, third, strict=True)]


def xoodoo(state, rounds=12):
    """After Daemen, Hoffert, Van Assche and Van Keer, "The design of Xoodoo and Xoofff"."""
    lanes = list(struct.unpack("<12I", state))
    a0, a1, a2 = lanes[:4], lanes[4:8], lanes[8:]
    for constant in XOODOO_CONSTANTS[-rounds:]:
        parity = xor(xor(a0, a1), a2)
        effect = xor(shift(parity, 1, 5), shift(parity, 1, 14))
        a0, a1, a2 = xor(a0, effect), xor(a1, effect), xor(a2, effect)
        a1, a2 = shift(a1, 1, 0), shift(a2, 0, 11)
        a0[0] ^= constant
        a0, a1, a2 = chi(a0, a1, a2), chi(a1, a2, a0), chi(a2, a0, a1)
        a1, a2 = shift(a1, 0, 1), shift(a2, 2, 8)
    return struct.pack("<12I", *a0, *a1, *a2)


def rotate(lane, bits):
    return (lane << bits | lane >> 64 - bits) & (2**64 - 1)


def keccak(state):
    """FIPS 202, section 3, with the offsets and round constants computed as it defines them."""
    lanes = struct.unpack("<25Q", state)
    a = [list(lanes[5 * y : 5 * y + 5]) for y in range(5)]
    register = 1
    for _ in range(24):
        parity = [a[0][x] ^ a[1][x] ^ a[2][x] ^ a[3][x] ^ a[4][x] for x in range(5)]
        effect = [parity[x - 1] ^ rotate(parity[(x + 1) % 5], 1) for x in range(5)]
        a = [xor(row, effect) for row in a]
        x, y, moving = 1, 0, a[0][1]
        for t in range(24):
            x, y = y, (2 * x + 3 * y) % 5
            moving, a[y][x] = a[y][x], rotate(moving, (t + 1) * (t + 2) // 2 % 64)
        a = [chi(row, row[1:] + row[:1], row[2:] + row[:2]) for row in a]
        for j in range(7):
            a[0][0] ^= (register & 1) << 2**j - 1
            register = register << 1 ^ (0x171 if register & 0x80 else 0)
    return struct.pack("<25Q", *(lane for row in a for lane in row))
