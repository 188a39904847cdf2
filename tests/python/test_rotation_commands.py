"""Vouchers, what `provision` pins, and `connect` with a keyring."""

import cbor2
import cwt
import pytest
import tinlatch
from click.testing import CliRunner
from tinlatch import PublicKey, SecretKey, Voucher
from tinlatch._cli import main
from tinlatch._core import ffi, lib

from lab import build
from tests.support.programs import Background, run

AUDIENCE = 'Süd "1" */ ??/'
TRUST = ("--spare", "next.pub", "--issuer", "issuer.pub", "--audience", AUDIENCE)
ISSUE = ("voucher", "issue", "-o", "voucher", "-i", "issuer.key", "--audience", AUDIENCE)


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    types = {"old": "julia", "next": "julia", "device": "julia", "issuer": "ed25519", "x": "x25519"}
    for name, key_type in types.items():
        made = invoke("keygen", "-t", key_type, "-o", f"{name}.key")
        (tmp_path / f"{name}.pub").write_text(made.stdout)
    return {name: PublicKey.load(f"{name}.pub") for name in types}


def test_a_voucher_is_a_cwt_that_another_library_checks(keys, tmp_path):
    assert invoke(*ISSUE, "--key", "next.pub", "--serial", 7).exit_code == 0
    issuer = keys["issuer"].raw
    theirs = cwt.COSEKey.new({1: 1, 2: issuer[:8], 3: -8, -1: 6, -2: issuer})
    claims = cbor2.loads(cwt.COSE.new().decode((tmp_path / "voucher").read_bytes(), theirs))
    subject = {1: {1: 1, -1: 6, -2: keys["next"].raw}}
    assert claims == {3: AUDIENCE, 7: b"\0\0\0\7", 8: subject, -65537: 2}
    assert "NOT CHECKED" in invoke("voucher", "show", "voucher").stdout
    assert "serial:   7" in invoke("voucher", "show", "voucher", "--issuer", "issuer.pub").stdout
    other = SecretKey.generate("ed25519").public_key
    assert "another issuer" in invoke("voucher", "show", "voucher", "--issuer", other).output
    assert "a pass is needed" in invoke("pass", "show", "voucher").output


CALL = ("connect", "udp://127.0.0.1:9", "-i", "device.key", "--peer", "old.pub")
MAKE = ("provision", "-o", "out.bin", "--peer", "old.pub")
MISTAKES = {
    "not in the range": (*ISSUE, "--key", "next.pub", "--serial", 0),
    "can be rotated": (*ISSUE, "--key", "issuer.pub", "--serial", 1),
    "this is a secret key": (*ISSUE, "--key", "next.key", "--serial", 1),
    "this is no voucher": ("voucher", "show", "next.pub"),
    "go together": (*MAKE, "--issuer", "issuer.pub"),
    "must differ": (*MAKE, "--spare", "old.pub"),
    "type julia is needed": (*MAKE, "--spare", "x.pub"),
    "type ed25519 is needed": (*MAKE, "--issuer", "old.pub", "--audience", "a"),
    "1 to 32 bytes": (*MAKE, "--issuer", "issuer.pub", "--audience", "a" * 33),
    "one pinned peer": (*MAKE, "--peer", "device.pub", "--spare", "next.pub"),
    "need --keyring": (*CALL, "--replace-key"),
    "need --peer": (*CALL[:2], "--ask-password", "--spare", "next.pub"),
    "keyring is damaged": (*CALL, "--keyring", "device.key"),
    "folder is missing": (*CALL, "--keyring", "nowhere/ring"),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_names_its_cause_and_writes_nothing(keys, tmp_path, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = invoke(*MISTAKES[cause])
    assert result.exit_code != 0
    assert cause in result.output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def appendix_in(record):
    config, kept = ffi.new("tnl_keyring_config *"), ffi.from_buffer("uint8_t[]", record)
    if status := lib.tnl_provision_read_keyring(config, kept, len(record)):
        return status
    pins = (config.spare_key, config.fleet.issuer_key)
    found = [bytes(key[0:32]) if key else None for key in pins]
    return [*found, ffi.string(config.fleet.audience).decode() if config.fleet.check else None]


def test_the_appendix_follows_an_unchanged_record(keys, tmp_path):
    def made(*options):
        assert invoke(*MAKE, "-i", "device.key", *options).exit_code == 0
        record = (tmp_path / "out.bin").read_bytes()
        assert invoke("pubkey", "out.bin").stdout.strip() == str(keys["device"])
        (tmp_path / "out.bin").unlink()
        return record

    plain, full = made(), made(*TRUST)
    assert full[:-112] == plain
    assert appendix_in(full + b"\xff" * 9) == [keys["next"].raw, keys["issuer"].raw, AUDIENCE]
    assert appendix_in(made(*TRUST[:2])) == [keys["next"].raw, None, None]
    assert appendix_in(made(*TRUST[2:])) == [None, keys["issuer"].raw, AUDIENCE]
    assert {appendix_in(plain + rest) for rest in (b"", bytes(200), b"\xff" * 9)} == {lib.TNL_END}
    cuts = {appendix_in(full[:size]) for size in range(len(plain) + 1, len(full))}
    assert cuts == {appendix_in(plain[:-1])} == {lib.TNL_ERR_STORAGE}
    for at in range(112):
        damaged = bytearray(full)
        damaged[len(plain) + at] ^= 1
        assert appendix_in(damaged) == (
            lib.TNL_ERR_PROTOCOL if 4 <= at < 8 else lib.TNL_ERR_STORAGE
        )


@pytest.mark.parametrize("typed", ["Süd ", "Su\u0308d", "\ufeffSüd\r", "'Süd'", "\xa0Süd\u200b"])
def test_an_audience_as_it_is_typed_or_pasted_names_the_same_fleet(keys, tmp_path, typed):
    assert invoke(*MAKE, *TRUST[2:-1], typed).exit_code == 0
    assert appendix_in((tmp_path / "out.bin").read_bytes())[2] == "Süd"
    assert invoke(*ISSUE[:-1], typed, "--key", "next.pub", "--serial", 1).exit_code == 0
    guest = ("-o", "guest", "-i", "issuer.key", "--holder", "device.pub", "--until", "1d")
    assert invoke("pass", "issue", *guest, "--audience", typed).exit_code == 0
    issued = Voucher.issue(SecretKey.load("issuer.key"), keys["next"], typed, 1)
    assert {Voucher.load("voucher").audience, issued.audience} == {"Süd"}
    assert tinlatch.SignedPass.load("guest").claims.audience == "Süd"
    ring = tinlatch.Keyring(None, None, keys["x"], issuer=keys["issuer"], audience=typed)
    assert ring._pins.audience == "Süd".encode()


def test_a_voucher_that_was_saved_as_text_is_named_as_such(keys, tmp_path):
    voucher = Voucher.issue(SecretKey.load("issuer.key"), keys["next"], AUDIENCE, 1)
    (tmp_path / "voucher").write_text(bytes(voucher).decode("cp437"), "utf-16")
    (tmp_path / "peers.txt").write_text("")
    serving = ("udp://127.0.0.1:0", "-i", "next.key", "-i", "old.key", "--peers", "peers.txt")
    assert "it is no voucher" in run("gateway", *serving, "--next-key", "voucher").said


def test_a_batchs_header_configures_a_keyring(keys, tmp_path):
    assert invoke("provision", "--count", 1, "-o", "all", *MAKE[3:], *TRUST).exit_code == 0
    (tmp_path / "main.c").write_text(
        """#include <stdio.h>
        #include <tinlatch/rotation.h>
        #include "all/device-000001.h"
        const tnl_keyring_config it = {.spare_key = DEVICE_SPARE_KEY, .fleet = DEVICE_FLEET};
        int main(void) {
            printf("%02x%02x %s", it.spare_key[31], it.fleet.issuer_key[31], it.fleet.audience);
            return it.fleet.check == NULL;
        }"""
    )
    program = tmp_path / "main"
    build.run("cc", *build.C_FLAGS, tmp_path / "main.c", build.library("host"), "-o", program)
    assert (
        build.run(program) == f"{keys['next'].raw[31]:02x}{keys['issuer'].raw[31]:02x} {AUDIENCE}"
    )


def test_connect_follows_both_changes_and_says_so(keys, tmp_path):
    Voucher.issue(SecretKey.load("issuer.key"), keys["next"], AUDIENCE, 1).save("voucher")
    tinlatch.add_peer("peers.txt", "device", keys["device"])
    serving = ("udp://127.0.0.1:0", "-i", "next.key", "-i", "old.key", "--peers", "peers.txt")
    serving += ("--next-key", "voucher", "--replace-keys", "--control", ".")
    with Background(tmp_path, "gateway", *serving) as hub:
        address = hub.says(r'"address": "(\S+)"')[1]
        call = ("connect", address, *CALL[2:], "--keyring", "ring", *TRUST[2:])
        first, second = run(*call, "--replace-key"), run(*call)
    assert (first.returncode, second.returncode) == (0, 0)
    assert f"the peer's next key is {keys['next']}" in first.said
    assert f"the peer's key is now {keys['next']}" in second.said
    listed = tinlatch.Peers.load("peers.txt")["device"]
    assert f"our next key is {listed}" in first.said
    assert f"our key is now {listed}" in second.said
