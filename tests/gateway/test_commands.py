"""The commands gateway, show and provision --count, with no broker."""

import asyncio
import configparser
import fcntl
import http.client
import json
import os
import pty
import shlex
import signal
import stat
import subprocess

import pytest
import tinlatch
from tinlatch._cli import gateway as gateway_command

from lab.build import ROOT
from tests.support.programs import in_event_loop, run, until

from .site import events, settle


@in_event_loop
async def test_json_lines_show_and_metrics(site):
    process = site.command("--metrics", "0", stdin=subprocess.PIPE)
    requests = [
        b'{"name": "door", "id": "1", "base64": "AP8="}',
        b'{"name": "meter", "id": "2", "text": "late", "ttl": 0}',
        b'{"name": NaN, "id": "3", "text": "to whom?"}',
        b"[" * 10000,
        b"x" * 200000,
    ]
    process.process.stdin.write(b"\n".join(requests))
    process.process.stdin.close()
    with site.fleet(process.address) as fleet:
        device = await site.online(fleet)
        device.send("21 °C".encode())
        device.send(b"\xff")
        device.port.socket.sendto(b"junk", device.port.server)
        await until(lambda: not device.unconfirmed and len(events(process, "result")) == 5)
    assert device.received == [b"\x00\xff"]
    ups = [(line["name"], line.get("text"), line["base64"]) for line in events(process, "up")]
    assert ups == [("door", "21 °C", "MjEgwrBD"), ("door", None, "/w==")]
    results = {line["id"]: line["result"] for line in events(process, "result")}
    assert results == {"1": "delivered", "2": "expired", "3": "malformed", None: "malformed"}

    assert {line["name"] for line in events(process, "result")} == {"door", "meter", None}

    shown = site.show()
    door, meter, _ = shown["peers"]
    assert (door["name"], door["online"], door["uplinks"]) == ("door", True, 2)
    assert shown["started"] - 1 <= door["last_contact"]
    assert (meter["last_contact"], shown["drops"]["junk"]) == (None, 1)
    text = " ".join(run("show", "--all", "--control", site.control).stdout.decode().split())
    assert all(part in text for part in ("junk 1", "door online", "meter offline never"))
    assert stat.S_IMODE(os.stat(f"{site.control}/{shown['pid']}.sock").st_mode) == 0o600

    web = http.client.HTTPConnection("127.0.0.1", int(process.says(r"http://127.0.0.1:(\d+)")[1]))
    web.request("GET", "/metrics")
    metrics = web.getresponse().read().decode().splitlines()
    web.close()
    assert {
        "tinlatch_online 1.0",
        "tinlatch_uplinks_total 2.0",
        'tinlatch_drops_total{reason="junk"} 1.0',
        'tinlatch_downlinks_total{result="delivered"} 1.0',
    } <= set(metrics)

    process.process.send_signal(signal.SIGTERM)
    assert process.exit_code() == 0
    assert [line["status"] for line in events(process, "status")] == ["online", "offline"]
    assert os.listdir(site.control) == []
    assert "no gateway is running" in run("show", "--control", site.control).said


@in_event_loop
async def test_an_uplink_is_confirmed_only_once_it_is_printed(site):
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
    process = site.command(stdout=writing)
    os.close(writing)
    with site.fleet(process.address) as fleet:
        device = await site.online(fleet)
        device.send(b"held")
        await settle()
        os.close(reading)
        assert await asyncio.to_thread(process.exit_code) == 1
        assert device.unconfirmed
    assert "standard output" in process.said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--to", "mqtt://me:hunter2@127.0.0.1:1"), "holds credentials"),
        (("--to", "127.0.0.1:1"), "mqtt://HOST:PORT"),
        (("--to", "mqtts://127.0.0.1:1", "--ca", "peers.txt"), "peers.txt"),
        (("--to", "mqtt://127.0.0.1:1", "--credentials", "peers.txt"), "user name on one line"),
        (("--to", "mqtt://127.0.0.1:1", "--prefix", "a/#"), "topic prefix"),
        (("--to", "mqtt://127.0.0.1:1", "--credentials", "me:hunter2"), "never a password"),
        (("--credentials", "peers.txt"), "need --to"),
        (("--suite", "cpace"), "they have none"),
        (("--suite", "Disco_NK_25519_Xoodoo"), "they have none"),
        (("--to", "mqtts://127.0.0.1:1", "--ca", ""), "is empty"),
        (("--half-open", "0"), "above zero"),
        (("--metrics", "x"), "port must be a number"),
    ],
)
def test_mistakes_are_named(site, arguments, cause):
    result = run(*site.arguments(*arguments), cwd=site.folder)
    assert result.returncode in (1, 2)
    assert cause in result.said
    assert "hunter2" not in result.said


def test_credentials_as_people_save_them(tmp_path):
    path = tmp_path / "credentials"
    path.write_bytes("gateway \r\nÅng pass\r\n  \r\n".encode("utf-16"))
    assert gateway_command._credentials(str(path)) == ("gateway", "Ång pass")
    path.write_bytes(b"gateway \r\nhunter2 \r\n")
    with pytest.raises(tinlatch.PasswordError, match="credentials: the password has a space"):
        gateway_command._credentials(str(path))


def test_show_finds_every_gateway_of_this_user(site, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", site.control)
    arguments = site.arguments()[:-2]
    monkeypatch.setattr(site, "arguments", lambda **_: arguments)
    killed, *alive = (site.command() for _ in range(3))
    killed.process.kill()
    killed.exit_code()
    found = {json.loads(line)["pid"] for line in run("show", "--json").stdout.splitlines()}
    assert found == {each.process.pid for each in alive}
    os.chmod(f"{site.control}/tinlatch", 0o777)
    assert "not ours alone" in run("show").said
    site.command().says("no_control_socket")


@in_event_loop
async def test_a_batch_of_devices_can_call_at_once(site):
    folder = site.folder / "batch"
    common = ("provision", "--peer", site.key.public_key, "--name", "tag", "--format", "binary")
    async with site.library() as (gateway, fleet):
        made = run(*common, "--count", 3, "-o", folder, "--enroll", site.peers_file)
        assert made.returncode == 0
        files = sorted(folder.iterdir())
        assert [file.name for file in files] == [f"tag-00000{n}.bin" for n in (1, 2, 3)]
        assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
        await until(lambda: gateway.summary()["gauges"]["peers"] == 6)
        for file in files:
            site.keys[file.stem] = tinlatch.SecretKey(file.read_bytes()[36:68])
            (await site.online(fleet, file.stem)).send(b"new")
            assert (await gateway.recv()).name == file.stem


def test_a_batch_is_all_or_nothing_and_shows_its_progress(tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    terminal, device = pty.openpty()
    assert run("provision", "--count", 2, "-o", tmp_path / "a", stderr=device).returncode == 0
    os.close(device)
    shown = b""
    while b"wrote" not in shown:
        shown += os.read(terminal, 65536)
    os.close(terminal)
    assert b"100%" in shown

    (tmp_path / "a" / "device-000004.h").write_text("precious")
    before = {file.name: file.read_bytes() for file in (tmp_path / "a").iterdir()}
    assert list(tinlatch.Peers.load(tmp_path / "a/peers.txt")) == ["device-000001", "device-000002"]
    for extra, cause in [
        ((), "already a peer"),
        (("--first", 3), "never overwritten"),
        (("--name", "../x"), "--name has"),
    ]:
        assert cause in run("provision", "--count", 2, "-o", tmp_path / "a", *extra).said
        assert {file.name: file.read_bytes() for file in (tmp_path / "a").iterdir()} == before


def test_the_systemd_unit_gives_arguments_that_the_command_takes():
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read_string((ROOT / "packaging/tinlatch-gateway.service").read_text().replace("\\\n", ""))
    _, name, *arguments = shlex.split(unit["Service"]["ExecStart"])
    parsed = gateway_command.command.make_context(name, arguments).params
    assert (name, parsed["identity"], parsed["to"]) == ("gateway", ("%d/key",), "${BROKER}")
