"""Passes, in the profile of docs/keys/passes.md. The core encodes and checks; this signs."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from .. import _files
from .._errors import ArgumentError, KeyTypeError, PassError
from .._native import constants
from .._native import passes as native
from .keys import ISSUER_TYPE, PublicKey, SecretKey, _expect_type
from .peers import _UNDECODED

MAX_SIZE = constants.TNL_PASS_MAX_SIZE
MAX_AUDIENCE_SIZE = constants.TNL_PASS_MAX_AUDIENCE
MAX_NUMBER = 2**32 - 1
MINUTES_IN_A_DAY = 24 * 60
MAX_OFFSET = 14 * 60

_CURVES = {"x25519": constants.TNL_PASS_KEY_X25519, "julia": constants.TNL_PASS_KEY_JULIA}
_PURPOSES = {"pass": constants.TNL_PURPOSE_PASS, "voucher": constants.TNL_PURPOSE_VOUCHER}


# What passes and vouchers share. `kind` is one of those two words.


def _check_range(name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise ArgumentError(f"{name} must be from {least:,} to {most:,}")


def _check_audience(audience: str) -> None:
    size = len(audience.encode(errors="replace"))
    unfit = _files.CONTROL.search(audience) or _UNDECODED.search(audience)
    if unfit or not 0 < size <= MAX_AUDIENCE_SIZE:
        raise ArgumentError(
            f"the name of a lock or group has 1 to {MAX_AUDIENCE_SIZE} bytes of UTF-8, "
            "and no control characters"
        )


def _typed_audience(text: str) -> str:
    """A device compares bytes, so what a keyboard or a shell adds unseen must not reach it."""
    audience = _files.trim(text)
    if len(audience) <= 4 * MAX_AUDIENCE_SIZE:  # NFC is slow on a long text, which is no name.
        audience = unicodedata.normalize("NFC", audience)
    _check_audience(audience)
    return audience


def _issuer_id(issuer: PublicKey) -> bytes:
    _expect_type(issuer.type, ISSUER_TYPE)
    return issuer.raw[: constants.TNL_ISSUER_ID_SIZE]


def _sign(
    kind: str, key: PublicKey, audience: str, terms: native.Terms, issuer: SecretKey
) -> native.Fields:
    """The arguments are in range. `terms` gets its issuer's id here."""
    terms = terms._replace(issuer_id=_issuer_id(issuer.public_key))
    fields = native.Fields(_PURPOSES[kind], _CURVES[key.type], key.raw, audience.encode(), terms)
    signature = Ed25519PrivateKey.from_private_bytes(issuer._raw).sign(native.write(fields))
    return fields._replace(signature=signature)


def _read(kind: str, data: bytes) -> native.Fields:
    fields = native.read(data, _PURPOSES[kind])
    if fields is not None:
        try:
            _check_audience(fields.audience.decode(errors="surrogateescape"))
        except ArgumentError:
            raise PassError(f"this {kind} is outside the profile: its audience is unfit") from None
        return fields
    for other, purpose in _PURPOSES.items():
        if native.read(data, purpose):
            raise PassError(f"this is a {other}, and a {kind} is needed")
    raise PassError(
        f"this is no {kind}, or it is damaged, of a later version or outside the profile; "
        f"a {kind} is a binary file of up to {MAX_SIZE} bytes"
    )


def _subject(fields: native.Fields) -> PublicKey:
    types = {curve: name for name, curve in _CURVES.items()}
    return PublicKey(fields.key, types[fields.key_type])


def _verify(kind: str, fields: native.Fields, issuer: PublicKey) -> None:
    _expect_type(issuer.type, ISSUER_TYPE)
    status = native.check(fields, issuer.raw)
    if status == constants.TNL_ERR_PASS_ISSUER:
        raise PassError(f"this {kind} is from another issuer")
    if status != constants.TNL_OK:
        raise PassError(f"this {kind} is altered or forged: its signature is wrong")


class Hours(NamedTuple):
    """One stretch of time that begins on each of some days of the week."""

    days: int  #: Bit 0 is Monday.
    start: int  #: Minutes after midnight.
    minutes: int
    offset: int  #: Minutes east of UTC.


class Terms(NamedTuple):
    """What a guest's session keeps of its pass. The fields are as in `Pass` and `SignedPass`."""

    serial: int
    not_before: int | None
    expires: int | None
    hours: Hours | None
    rights: int
    issuer_id: bytes


def _terms(terms: native.Terms) -> Terms:
    times = (terms.not_before or None, terms.expires or None)
    hours = Hours(*terms.hours) if terms.hours[0] else None
    return Terms(terms.serial, *times, hours, terms.rights, terms.issuer_id)


@dataclass(frozen=True)
class Pass:
    """What a pass says."""

    holder: PublicKey
    audience: str
    serial: int
    not_before: int | None = None  #: Seconds since 1970, as is the next.
    expires: int | None = None  #: The first moment at which it is void.
    hours: Hours | None = None
    rights: int = 0

    def __post_init__(self) -> None:
        if self.holder.type not in _CURVES:
            raise KeyTypeError(f"a holder's key has type julia or x25519, not {self.holder.type}")
        _check_audience(self.audience)
        _check_range("the serial", self.serial, 0, MAX_NUMBER)
        _check_range("the rights", self.rights, 0, MAX_NUMBER)
        for moment in (self.not_before, self.expires):
            if moment is not None:
                _check_range("a time, in seconds from 1970 to early 2106,", moment, 1, MAX_NUMBER)
        if self.expires is not None and self.expires <= (self.not_before or 0):
            raise ArgumentError("the pass would end before it begins")
        if self.hours is not None:
            _check_range("the set of days", self.hours.days, 1, 2**7 - 1)
            _check_range("the first minute", self.hours.start, 0, MINUTES_IN_A_DAY - 1)
            _check_range("the number of minutes", self.hours.minutes, 1, MINUTES_IN_A_DAY)
            _check_range("the offset in minutes", self.hours.offset, -MAX_OFFSET, MAX_OFFSET)

    def sign(self, issuer: SecretKey) -> SignedPass:
        times = (self.not_before or 0, self.expires or 0, self.hours or (0, 0, 0, 0))
        terms = native.Terms(b"", self.serial, self.rights, *times)
        return SignedPass._of(_sign("pass", self.holder, self.audience, terms, issuer))


@dataclass(frozen=True)
class SignedPass:
    """A pass as it is stored and shown: `bytes()` gives that. Make one with `Pass.sign`, `load` or
    `parse`. After the last two, its claims are anybody's until `verify` has returned."""

    claims: Pass
    issuer_id: bytes  #: The first bytes of the issuer's public key.
    _fields: native.Fields = field(repr=False)

    @classmethod
    def _of(cls, fields: native.Fields) -> SignedPass:
        terms = _terms(fields.terms)
        claims = Pass(_subject(fields), fields.audience.decode(), *terms[:-1])
        return cls(claims, terms.issuer_id, fields)

    @classmethod
    def parse(cls, data: bytes) -> SignedPass:
        return cls._of(_read("pass", data))

    @classmethod
    def load(cls, path: _files.Path) -> SignedPass:
        with _files.located(path), open(path, "rb") as file:
            return cls.parse(file.read(MAX_SIZE + 1))

    def save(self, path: _files.Path) -> None:
        """Never overwrites a file."""
        _files.create_secret(path, bytes(self))

    def verify(self, issuer: PublicKey) -> None:
        """Raises PassError unless this key has signed it. It does not look at the times."""
        _verify("pass", self._fields, issuer)

    def __bytes__(self) -> bytes:
        return native.write(self._fields)
