"""The format of passes, against the package `cwt`, and their commands."""

import os
import random
import time

import cbor2
import cwt
import pytest
import tinlatch
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nacl.signing import SigningKey
from tinlatch import Hours, Pass, PassError, SecretKey, SignedPass
from tinlatch._cli import _times, main
from tinlatch._identity.passes import MAX_NUMBER, MAX_SIZE

from tests.support.key_files import RAW, pem

ISSUER = SecretKey(RAW, "ed25519")
KEY_ID = ISSUER.public_key.raw[:8]
THEIR_PEM = pem(Ed25519PrivateKey.from_private_bytes(RAW))
THEIR_KEY = cwt.COSEKey.from_pem(THEIR_PEM, kid=KEY_ID)
HOLDER = SecretKey(RAW).public_key

FULL = Pass(HOLDER, "Tür", 7, 1_900_000_000, 4_000_000_000, Hours(31, 900, 180, -210), 5)
CLAIMS = {
    3: "Tür",
    4: 4_000_000_000,
    5: 1_900_000_000,
    7: b"\0\0\0\7",
    8: {1: {1: 1, -1: 6, -2: HOLDER.raw}},
    -65537: 1,
    -65538: 5,
    -65539: [31, 900, 180, -210],
}
BARE = Pass(tinlatch.PublicKey(RAW, "x25519"), "a", 0)
BARE_CLAIMS = {3: "a", 7: bytes(4), 8: {1: {1: 1, -1: 4, -2: RAW}}, -65537: 1, -65538: 0}
VOUCHER_CLAIMS = {3: "a", 7: bytes(4), 8: BARE_CLAIMS[8], -65537: 2}


def theirs(payload, unprotected=None):
    payload = payload if isinstance(payload, bytes) else cbor2.dumps(payload)
    headers = {"protected": {1: -8, 4: KEY_ID}, "unprotected": unprotected or {}}
    return cwt.COSE.new().encode_and_sign(payload, THEIR_KEY, **headers)


def accept(data):
    signed = SignedPass.parse(data)
    signed.verify(ISSUER.public_key)
    return signed.claims


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def issue(tmp_path, monkeypatch):
    """In India, on 2030-01-01 at midnight UTC."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "time", lambda: 1_893_456_000)
    ISSUER.save("owner.key")
    SecretKey(RAW).save("julia.key")
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "IST-5:30")
        time.tzset()
        common = ("-o", "p", "-i", "owner.key", "--holder", HOLDER, "--audience", "door")
        yield lambda *options: invoke("pass", "issue", *common, "--until", "1d", *options)
    time.tzset()


@pytest.mark.parametrize(("ours", "claims"), [(FULL, CLAIMS), (BARE, BARE_CLAIMS)])
def test_both_directions_against_a_cose_library(ours, claims):
    data = bytes(ours.sign(ISSUER))
    payload = cwt.COSE.new().decode(data, THEIR_KEY)
    assert payload == cbor2.dumps(claims, canonical=True)
    assert accept(theirs(claims)) == ours
    assert theirs(claims) == data


def test_a_cwt_library_takes_it_as_a_token():
    data = bytes(Pass(HOLDER, "door", 1, 1000, MAX_NUMBER).sign(ISSUER))
    assert cwt.Claims.new(cwt.decode(data, THEIR_KEY)).aud == "door"


def test_the_largest_pass_fits():
    most = MAX_NUMBER
    largest = Pass(HOLDER, "x" * 32, most, most - 1, most, Hours(127, 1439, 1440, -840), most)
    assert len(data := bytes(largest.sign(ISSUER))) == MAX_SIZE
    assert accept(data) == largest


def test_a_change_of_any_bit_or_of_the_length_is_refused():
    data = bytes(FULL.sign(ISSUER))
    number = int.from_bytes(data, "big")
    changed = [(number ^ 1 << bit).to_bytes(len(data), "big") for bit in range(8 * len(data))]
    for other in (*changed, *(data[:size] for size in range(len(data))), data + b"\0"):
        with pytest.raises(PassError):
            accept(other)


def test_signed_junk_is_refused_or_is_a_pass():
    dice, taken = random.Random(1), 0
    for _ in range(2000):
        payload = bytearray(cbor2.dumps(CLAIMS))
        place = dice.randrange(len(payload))
        payload[place : place + dice.randrange(3)] = dice.randbytes(dice.randrange(3))
        try:
            claims = accept(theirs(bytes(payload)))
        except PassError:
            continue
        taken += 1
        assert cbor2.loads(bytes(claims.sign(ISSUER))[1:])[2] == payload
    assert 100 < taken < 1900


@pytest.mark.parametrize(
    "data",
    [
        theirs(CLAIMS | {1: "issuer"}),
        theirs(dict(reversed(CLAIMS.items()))),
        theirs(CLAIMS | {4: 4e9}),
        theirs(CLAIMS | {4: 2**32}),
        theirs(CLAIMS | {4: None}),
        theirs(CLAIMS | {3: "\x1b[2J"}),
        theirs(CLAIMS | {7: b"\7"}),
        theirs(CLAIMS | {-65537: True}),
        theirs(CLAIMS | {-65537: 2}),
        theirs(CLAIMS | {-65537: 3}),
        theirs(CLAIMS | {3: ""}),
        theirs(CLAIMS | {3: "x" * 33}),
        theirs(CLAIMS | {3: "\x7f"}),
        theirs(CLAIMS | {3: "\u202e"}),
        theirs(cbor2.dumps(CLAIMS).replace("ü".encode(), b"\xff\xff")),
        theirs(CLAIMS | {4: CLAIMS[5]}),
        theirs(CLAIMS | {5: 0}),
        theirs(CLAIMS | {8: {1: {1: 1, -1: 5, -2: RAW}}}),
        theirs(CLAIMS | {-65539: [128, 900, 180, 0]}),
        theirs(CLAIMS | {-65539: [257, 900, 180, 0]}),
        theirs(CLAIMS | {-65539: [1, 1440, 180, 0]}),
        theirs(CLAIMS | {-65539: [1, 900, 0, 0]}),
        theirs(CLAIMS | {-65539: [1, 900, 1441, 0]}),
        theirs(CLAIMS | {-65539: [1, 900, 180, 841]}),
        theirs(CLAIMS | {-65539: [1, 900, 180, -841]}),
        theirs(CLAIMS | {-65538: True}),
        theirs(CLAIMS | {-65539: [0, 900, 180, 0]}),
        theirs(cbor2.dumps(CLAIMS).replace(b"\x01\x05", b"\x01\x18\x05")),
        theirs(CLAIMS, unprotected={3: 61}),
    ],
    ids=range(29),
)
def test_what_is_signed_but_outside_the_profile_is_refused(data):
    with pytest.raises(PassError, match="outside the profile"):
        accept(data)


def test_another_purpose_or_issuer_is_named():
    with pytest.raises(PassError, match="a voucher"):
        accept(theirs(VOUCHER_CLAIMS))
    with pytest.raises(PassError, match="another issuer"):
        accept(bytes(FULL.sign(SecretKey.generate("ed25519"))))


def test_an_issuers_key_is_ed25519_and_serves_nothing_else(tmp_path):
    assert ISSUER.public_key.raw == bytes(SigningKey(RAW).verify_key)
    assert SecretKey.parse(THEIR_PEM) == ISSUER
    public = invoke("keygen", "-t", "ed25519", "-o", tmp_path / "key").stdout.strip()
    assert str(SecretKey.load(tmp_path / "key", "ed25519").public_key) == public
    for command in (
        ("peers", "add", "--peers", tmp_path / "peers", "owner", public),
        ("provision", "-i", tmp_path / "key", "-o", tmp_path / "out"),
    ):
        assert "only signs passes" in invoke(*command).stderr
    assert os.listdir(tmp_path) == ["key"]


@pytest.mark.parametrize(
    ("options", "line", "assumed"),
    [
        ((), "until:    2030-01-02T00:00:00Z", False),
        (("--until", "forever"), "until:    forever", False),
        (("--until", "Forever"), "until:    forever", False),
        (("--until", "2030-05-17 18:00:00.5Z"), "until:    2030-05-17T18:00:00Z", False),
        (("--from", "P1W", "--until", "PT1H30M"), "until:    2030-01-08T01:30:00Z", False),
        (("--until", "2030-05-17T18:00+02:00"), "until:    2030-05-17T16:00:00Z", False),
        (("--from", "2030-01-01t06:00z"), "from:     2030-01-01T06:00:00Z", False),
        (("--until", "2030-05-17"), "until:    2030-05-16T18:30:00Z", True),
        (
            ("--hours", "Sat-Mon, wed 22:00-6:00 -03:30"),
            "mon,wed,sat,sun 22:00-06:00 -03:30",
            False,
        ),
        (("--hours", "0:00-24:00"), "thu,fri,sat,sun 00:00-24:00 +05:30", True),
    ],
)
def test_the_commands(issue, options, line, assumed):
    made = issue(*options)
    assert (f"{line}\n" in made.stdout, "+05:30" in made.stderr) == (True, assumed)
    assert invoke("pass", "show", "p", "--issuer", ISSUER.public_key).stdout == made.stdout
    assert "NOT CHECKED" in invoke("pass", "show", "p").stdout
    wrong = invoke("pass", "show", "p", "--issuer", SecretKey.generate("ed25519").public_key)
    assert (wrong.exit_code, wrong.stdout) == (1, "")


def test_hours_are_stored_as_documented():
    assert _times.hours("mon-fri 15:00-18:00-03:30", 0) == FULL.hours


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("-i", "julia.key"), "type ed25519 is needed"),
        (("--holder", ISSUER.public_key), "julia or x25519"),
        (("--audience", "x" * 33), "1 to 32 bytes"),
        (("--until", "01/02/2030"), "takes a time such as"),
        (("--until", "6M"), "no months"),
        (("--until", "2030-05-17T18.30Z"), "takes a time such as"),
        (("--until", "2030-05-17+02:00"), "takes a time such as"),
        (("--until", "P1M"), "takes a time such as"),
        (("--until", "2029-01-01T00:00Z"), "in the past"),
        (("--until", "9999w"), "early 2106"),
        (("--from", "9d", "--until", "2030-01-02T00:00Z"), "end before it begins"),
        (("--hours", "3pm-6pm"), "--hours takes"),
        (("--hours", "weekdays 15:00-18:00"), "the days of --hours"),
        (("--hours", "15:00-15:00"), "ends as it begins"),
    ],
)
def test_a_mistake_gets_its_cause(issue, options, cause):
    result = issue(*options)
    assert (result.exit_code != 0, os.path.exists("p")) == (True, False)
    assert cause in result.stderr
