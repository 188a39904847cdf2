"""edwards25519 in plain integers, after RFC 8032. A point is its affine (x, y)."""

P = 2**255 - 19
L = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
IDENTITY = (0, 1)


def to_bytes(number, size=32):
    return number.to_bytes(size, "little")


def to_int(data):
    return int.from_bytes(data, "little")


def encode(point):
    x, y = point
    return to_bytes(y | (x & 1) << 255)


def decode(data):
    """The point, or None if the encoding is not canonical or is off the curve."""
    sign, y = divmod(to_int(data), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    x = pow(square, (P + 3) // 8, P)
    if x * x % P != square:
        x = x * pow(2, (P - 1) // 4, P) % P
    if y >= P or x * x % P != square or (x == 0 and sign):
        return None
    return (x if x & 1 == sign else P - x, y)


def negate(point):
    return (-point[0] % P, point[1])


def _add_projective(first, second):
    (x1, y1, z1), (x2, y2, z2) = first, second
    z, xx, yy = z1 * z2 % P, x1 * x2 % P, y1 * y2 % P
    below_x, below_y = (z * z + D * xx * yy) % P, (z * z - D * xx * yy) % P
    x, y = z * (x1 * y2 + y1 * x2), z * (yy + xx)
    return (x * below_y % P, y * below_x % P, below_x * below_y % P)


def affine(x, y, z):
    inverse = pow(z, -1, P)
    return (x * inverse % P, y * inverse % P)


def add(first, second):
    return affine(*_add_projective((*first, 1), (*second, 1)))


def multiply(scalar, point):
    """scalar * point. The scalar is not negative, and is not reduced, so torsion is kept."""
    total = (*IDENTITY, 1)
    for bit in f"{scalar:b}":
        total = _add_projective(total, total)
        if bit == "1":
            total = _add_projective(total, (*point, 1))
    return affine(*total)


def montgomery_u(point):
    """(1 + y)/(1 - y), and 0 for the identity, as in X25519."""
    return (1 + point[1]) * pow(1 - point[1], P - 2, P) % P


def has_small_order(point):
    return multiply(8, point) == IDENTITY


def prepared(point):
    """The prepared form of a key, as primitives.h describes it."""
    return to_bytes(pow(point[0], -1, P))


def comb_table(point):
    """The table of a key, as primitives.h describes it."""
    numbers = []
    for n in range(8):
        teeth = sum((1 if n >> i & 1 else -1) * 2 ** (33 * i) for i in range(3))
        x, y = multiply(2**99 + teeth, point)
        numbers += [(y + x) * pow(2, -1, P), (y - x) * pow(2, -1, P), D * x * y]
    return b"".join(to_bytes(number % P) for number in numbers)


G = decode(to_bytes(4 * pow(5, -1, P) % P))
# TORSION[i] is i times a point of order 8; the point with y = 3 has order 8 * L.
_ORDER_EIGHT = multiply(L, decode(to_bytes(3)))
TORSION = [multiply(i, _ORDER_EIGHT) for i in range(8)]
