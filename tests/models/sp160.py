"""The curve over the shifting prime, in affine coordinates. The identity is None."""

P = 200 * 2**152 - 1
B = 5878
N = 1141798154164767904846628880177186201270563073731
G = (6, 126332339889893013795122373978365257817945405882)


def to_bytes(number):
    return number.to_bytes(20, "little")


def lift(x):
    """A point with this x, or None if x belongs to the twist."""
    y = pow(x**3 - 3 * x + B, (P + 1) // 4, P)
    return (x, y) if (y * y - (x**3 - 3 * x + B)) % P == 0 else None


def add(p, q):
    if p is None or q is None:
        return p or q
    if p[0] == q[0] and (p[1] + q[1]) % P == 0:
        return None
    rise, run = (3 * p[0] ** 2 - 3, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, P)
    x = (slope * slope - p[0] - q[0]) % P
    return x, (slope * (p[0] - x) - p[1]) % P


def multiply(scalar, point):
    total = None
    for bit in f"{scalar:b}":
        total = add(total, total)
        if bit == "1":
            total = add(total, point)
    return total
