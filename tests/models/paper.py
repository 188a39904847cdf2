"""P01 to P06 of Lundberg and Feljan, "Julia: Fast and Secure Key Agreement for IoT Devices".

The paper leaves the group and the hash open: here they are edwards25519 and SHA-512. Nothing is
checked that its listings do not check. `left` is P1's column and `right` is P2's; each takes that
side's two secrets and the other side's two points, and returns the shared secret.
"""

import hashlib
from functools import cache

from tests.models.edwards import G, L, add, encode, multiply, to_int


class BrokenCommitment(Exception):
    """E1 does not match h1."""


@cache
def times(scalar, point=G):
    return multiply(scalar % L, point)


def digest(label, point):
    return to_int(hashlib.sha512(label + encode(point)).digest()) % L


class P01:
    """Its random challenges only salt the key derivation, which the paper leaves out."""

    def left(self, s1, _e1, S2, _E2):
        return [times(s1, S2)]

    def right(self, s2, _e2, S1, _E1):
        return [times(s2, S1)]


class P02:
    def left(self, s1, e1, S2, E2):
        return [times(s1, E2), times(e1, S2)]

    def right(self, s2, e2, S1, E1):
        return [times(e2, S1), times(s2, E1)]


class P03:
    def left(self, s1, e1, S2, E2):
        return [times(e1, E2), times(e1, S2), times(s1, E2)]

    def right(self, s2, e2, S1, E1):
        return [times(e2, E1), times(s2, E1), times(e2, S1)]


class P05:
    """The Julia expression, with E1 sent first and in the open."""

    def coefficients(self, E1, E2):
        """Those of s1 and of s2."""
        t = digest(b"t1", E1) + digest(b"t2", E2)
        return t, t

    def left(self, s1, e1, S2, E2):
        c1, c2 = self.coefficients(times(e1), E2)
        return [times(c1 * s1 + e1, add(times(c2, S2), E2))]

    def right(self, s2, e2, S1, E1):
        c1, c2 = self.coefficients(E1, times(e2))
        return [times(c2 * s2 + e2, add(times(c1, S1), E1))]


class P04(P05):
    """P1 sends h1 first, and E1 only once it has E2."""

    def commit(self, E1):
        return digest(b"h1", E1)

    def verify(self, h1, E1):
        if h1 != self.commit(E1):
            raise BrokenCommitment


class P06(P04):
    def coefficients(self, E1, E2):
        return digest(b"t2", E2), digest(b"t1", E1)
