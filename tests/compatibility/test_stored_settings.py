"""A gateway's configuration and a batch's files, as the second release has them, open whole."""

import pytest
import tinlatch
from tinlatch._cli import gateway
from tinlatch._identity import labels, provision

from lab import build
from tests.support import c_provision

from .samples import STORED, named_key

BATCH = STORED / "batch"
DEVICE, HUB, SPARE = map(named_key, ("device", "client", "next hub"))
ISSUER = named_key("issuer", "ed25519")


def settings_in(path):
    return gateway.command.make_context("gateway", ["--config", str(path)]).params


def test_the_configuration_says_what_these_arguments_do():
    arguments = """udp://127.0.0.1:5000 tcp://127.0.0.1:5000 -i ./gateway.key -i ./next.key
        --peers ./peers.txt --next-key ./next.voucher --replace-keys --to mqtts://127.0.0.1:8883
        --credentials ./broker.credentials --ca ./ca.pem --client-cert ./gateway.pem
        --client-key ./gateway-tls.key --alpn mqtt --client-id gateway-1 --prefix Zähler
        --state ./state.sqlite --metrics 9100 --control ./control --suite julia --early-data
        --timeout 2.5 --downlink-ttl 3600"""
    words = [str(STORED / word) if word.startswith("./") else word for word in arguments.split()]
    expected = gateway.command.make_context("gateway", words).params
    assert settings_in(STORED / "gateway.toml") == expected


@pytest.mark.parametrize(
    ("version", "cause"),
    [("2", "version 2; upgrade"), ("0", "whole number"), ("true", "whole number")],
)
def test_a_configuration_of_another_version_is_refused(tmp_path, version, cause):
    (tmp_path / "gateway.toml").write_text(f"novelty = 1\nversion = {version}")
    with pytest.raises(tinlatch.FileError, match=cause):
        settings_in(tmp_path / "gateway.toml")


def test_the_manifests_setup_code_opens_the_record_of_version_2():
    manifest = (BATCH / "manifest.csv").read_bytes()
    row = {
        "name": "test-door",
        "file": "test-door.bin",
        "public_key": str(DEVICE.public_key),
        "setup_code": "2919-3648-8135",
        "room": "=Küche, 玄関",
    }
    assert labels.manifest([row]) == manifest
    record = (BATCH / row["file"]).read_bytes()
    assert (record[4], provision.public_key_in(record)) == (2, DEVICE.public_key)
    password = tinlatch.PasswordRecord(record[164:218])
    assert tinlatch.Password("291936488135").stretch(password.stretching) == record[186:218]
    found = c_provision.reader("host")(record)
    c_provision.check(found, DEVICE, password._raw, [HUB.public_key], tables=False)


def test_a_header_with_a_spare_key_and_a_fleet_compiles(tmp_path):
    source, program = tmp_path / "print.c", tmp_path / "print"
    source.write_text("""
        #include <stdio.h>
        #include <tinlatch/rotation.h>
        #include "test-door.h"
        static void show(const uint8_t *key) {
            for (int i = 0; i < 32; i++) printf("%02x", key[i]);
            puts("");
        }
        int main(void) {
            tnl_keyring_config config = {.spare_key = DEVICE_SPARE_KEY, .fleet = DEVICE_FLEET};
            show(device_secret_key), show(device_public_key), show(device_peers[0].public_key);
            show(config.spare_key), show(config.fleet.issuer_key), puts(config.fleet.audience);
        }""")
    build.run("cc", "-Iinclude", f"-I{BATCH}", source, *build.libraries("host"), "-o", program)
    keys = [DEVICE._raw, *(key.public_key.raw for key in (DEVICE, HUB, SPARE, ISSUER))]
    assert build.run(program).split() == [*(key.hex() for key in keys), "Zähler"]
    assert provision.public_key_in((BATCH / "test-door.h").read_bytes()) == DEVICE.public_key


def test_a_pass_or_a_voucher_of_a_later_version_is_refused():
    purpose = bytes.fromhex("3a00010000")  # -65537
    for kind, file, version in [
        (tinlatch.SignedPass, "passes/neighbour.pass", b"\1"),
        (tinlatch.Voucher, "rotation/test.voucher", b"\2"),
    ]:
        later = (STORED / file).read_bytes().replace(purpose + version, purpose + b"\3")
        with pytest.raises(tinlatch.PassError, match="of a later version"):
            kind.parse(later)
