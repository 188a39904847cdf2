"""Montgomery curves over 2^191 - 19 by the affine group law, which shares nothing with a ladder."""

P = 2**191 - 19
A, PRINTED_A = 529418, 528418
ORDER = 2**188 + 6805822842506810719592233527
BASE = 11


def multiply(scalar, u, a=A):
    """The u of scalar * (u, 1) on B v^2 = u^3 + a u^2 + u, where B puts that point on the curve or
    its twist. None is the neutral element."""
    b = (u**3 + a * u * u + u) % P

    def add(first, second):
        if first is None or second is None:
            return first or second
        (u1, v1), (u2, v2) = first, second
        if u1 != u2:
            slope = (v2 - v1) * pow(u2 - u1, -1, P)
        elif (v1 + v2) % P:
            slope = (3 * u1 * u1 + 2 * a * u1 + 1) * pow(2 * b * v1, -1, P)
        else:
            return None
        u3 = (b * slope * slope - a - u1 - u2) % P
        return u3, (slope * (u1 - u3) - v1) % P

    point, result = (u % P, 1 if b else 0), None
    for bit in bin(scalar)[2:]:
        result = add(result, result)
        if bit == "1":
            result = add(result, point)
    return result and result[0]


def x19119(secret, peer=None):
    """None if the result is zero."""
    scalar = int.from_bytes(secret, "little") % 2**190 // 8 * 8 + 2**190
    u = multiply(scalar, BASE if peer is None else int.from_bytes(peer, "little") % 2**191)
    return u.to_bytes(24, "little") if u else None
