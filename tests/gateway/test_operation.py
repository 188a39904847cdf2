"""Revocation, signals, logs, health and diagnosis."""

import asyncio
import fcntl
import http.client
import json
import logging
import os
import resource
import signal
import socket
import subprocess
import sys

import pytest
import tinlatch
from click.testing import CliRunner
from tinlatch._cli import main
from tinlatch.gateway import _control, _log, _watch, start_gateway

from lab import servers
from tests.support.programs import in_event_loop, patched, until
from tests.support.relays import port_of

from .site import LONG_RUN, Meddler, drops, gauge, round_trip


def without(site, name):
    return tinlatch.Peers({other: key for other, key in site.peers.items() if other != name})


@pytest.mark.parametrize("error", [OSError(24, "Too many open files"), MemoryError()])
@in_event_loop
async def test_a_revocation_is_tried_until_it_works(site, monkeypatch, error):
    def fail(*_, **__):
        raise error

    async with site.library() as (gateway, fleet):
        await site.online(fleet)
        without(site, "door").save(site.folder / "next")
        monkeypatch.setattr(tinlatch._files, "open", fail, raising=False)
        os.replace(site.folder / "next", site.peers_file)
        await until(lambda: "peers" in gateway.summary()["faults"])
        monkeypatch.undo()
        await until(lambda: not gauge(gateway, "online"))
        assert gateway.summary()["faults"] == {}


def test_a_file_that_never_rests_hides_no_revocation(site):
    file, peers = _watch.PeersFile(site.peers_file, "julia"), without(site, "door")
    for number in range(int(1.5 / _watch._POLL_SECONDS)):
        peers.add(f"new-{number}", tinlatch.SecretKey.generate().public_key)
        peers.save(site.peers_file)
        file._look()
    assert {"door", "meter", "new-0"} & set(file.peers) == {"meter", "new-0"}

    # One look at a file that is being written in place changes nothing.
    before, text = set(file.peers), site.peers_file.read_text()
    site.peers_file.write_text(text[: text.index(" pump") + 3])
    file._look()
    assert set(file.peers) == before


@in_event_loop
async def test_a_revoked_keys_uplinks_do_not_pass_under_its_name(site, mosquitto):
    heir = tinlatch.SecretKey.generate()
    async with site.library() as (gateway, fleet):
        (await site.online(fleet)).send(b"old")
        await until(lambda: gauge(gateway, "uplinks_waiting"))
        gateway.set_peers({"door": heir.public_key})
        old, site.keys["door"] = site.keys["door"], heir
        (await site.online(fleet)).send(b"new")
        assert (await gateway.recv()).payload == b"new"

    site.keys["door"], broker = old, mosquitto()
    client = site.client(broker)
    async with Meddler(broker) as meddler, site.bridged(meddler) as (gateway, fleet):

        def revoke_and_hang_up(data):
            if b"unpublished" not in data:
                return data
            return gateway.set_peers({"door": heir.public_key})

        meddler.outward = revoke_and_hang_up
        (await site.online(fleet)).send(b"unpublished")
        await until(lambda: drops(gateway).get("revoked"))
        site.keys["door"] = heir
        (await site.online(fleet)).send(b"new")
        await until(lambda: client.on("door/up") == [b"new"])


def test_a_log_that_nobody_reads_holds_nothing_up():
    reading, writing = os.pipe()
    blocked = os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
    handler = _log.JsonLines(writing)
    record = logging.makeLogRecord({"event": "news", "levelname": "INFO"})
    for _ in range(5000):
        handler.handle(record)
    dropped = handler.drops["log_line"]
    with open(reading, "rb") as lines, open(writing, "wb"):
        lines.read(blocked)
        assert all(json.loads(next(lines))["event"] == "news" for _ in range(5000 - dropped))
        handler.handle(record)
        assert 0 < json.loads(next(lines))["lines_dropped"] <= dropped


@in_event_loop
async def test_other_options_keep_the_gateways_defaults(site):
    for options, timeout in (({"early_data": True}, 120), ({"timeout": 30.0}, 30)):
        start = start_gateway(
            "udp://127.0.0.1:0", site.key, {}, options=tinlatch.Options(**options)
        )
        async with await start as gateway:
            assert (gateway._suites[0].timeout, gateway._suites[0].window) == (timeout, 4)


def health(process):
    web = http.client.HTTPConnection("127.0.0.1", int(process.says(r"http://127.0.0.1:(\d+)")[1]))
    web.request("GET", "/health")
    response = web.getresponse()
    faults = json.loads(response.read())["faults"]
    web.close()
    assert response.status == (503 if faults else 200)
    return set(faults)


def show(site, *arguments):
    return CliRunner().invoke(main, ["show", "--control", site.control, *arguments])


@in_event_loop
async def test_health_and_reading_again(site, mosquitto):
    (site.folder / "passwords").write_text("gate:right\n")
    subprocess.run(["mosquitto_passwd", "-U", site.folder / "passwords"], check=True)
    broker, login = mosquitto(f"password_file {site.folder}/passwords"), site.folder / "login"
    login.write_text("gate\nwrong\n")
    state = site.folder / "state"
    process = site.command(
        "--to", broker.url, "--credentials", login, "--metrics", 0, "--state", state
    )
    process.says("Not authorized")
    assert (health(process), show(site, "--check").exit_code) == ({"broker"}, 1)
    login.write_text("gate\nright\n")
    process.process.send_signal(signal.SIGHUP)
    process.says("peers_reloaded")
    process.says("broker_connected")
    assert (health(process), show(site, "--check").exit_code) == (set(), 0)
    site.peers_file.write_text("nonsense")
    state.unlink()
    await until(lambda: process.says("state_away") and health(process) == {"peers", "state"})
    assert "FAULT:   peers" in show(site).output


@in_event_loop
async def test_idle_callers_past_the_descriptors_flood_no_log(site):
    few = patched("import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))")
    process = site.command("udp://127.0.0.1:0", address="tcp://127.0.0.1:0", program=few)
    address = ("127.0.0.1", port_of(process.address))
    for _ in range(80):
        site.enter_context(socket.create_connection(address))
    with site.fleet(process.says(r'"(udp://\S+)"')[1]) as fleet:
        device = await site.online(fleet)
        device.send(b"served")
        await until(lambda: not device.unconfirmed)
    times = [int(json.loads(line)["time"]) for line in process.said.split("\n")[:-1]]
    assert max(map(times.count, times)) <= 35


@in_event_loop
async def test_why_a_device_does_not_connect(site, logged):
    async with site.library() as (gateway, fleet), _control.serving(gateway, site.control):

        async def shown(*arguments):
            return " ".join((await asyncio.to_thread(show, site, *arguments)).output.split())

        stranger = tinlatch.SecretKey.generate()
        fleet.add(stranger).start()
        with site.fleet(gateway.addresses[0], prologue=b"another") as mistaken:
            mistaken.add(site.keys["meter"]).start()
            await until(lambda: any(each.get("name") for each in logged("handshake_failed")))
        await until(lambda: gateway.summary()["unknown_callers"])
        named = next(each for each in logged("handshake_failed") if each.get("name"))
        assert (named["name"], named["proven"]) == ("meter", False)
        assert gateway.summary()["unknown_callers"][0]["key_id"] in stranger.public_key.raw.hex()
        summary = await shown()
        assert "Unknown callers (unproven)" in summary
        assert "pump" not in summary
        gateway.send("meter", b"waits", id="\x1b[2J")
        meter = await shown("meter")
        assert all(
            part in meter for part in ("authentication failed", "(unproven)", "5 4 min waiting")
        )
        assert "\x1b" not in meter

        await site.online(fleet)
        await gateway.send("door", b"")
        door = await shown("door")
        for part in ("suite: julia", f"gateway key: {site.key.public_key}", " ms ", "connected"):
            assert part in door
        assert 'no peer is called "nobody"' in await shown("nobody")


@in_event_loop
async def test_two_devices_with_one_key_are_reported(site, logged):
    async with site.library() as (gateway, fleet):
        twins = [await site.online(fleet) for _ in range(2)]
        for turn in range(3):
            await round_trip(gateway, twins[turn % 2], bytes([turn]))
        assert gateway.summary()["totals"]["replaced"] == 4
    (warning,) = logged("session_replaced")
    assert (warning["name"], len(set(warning["remotes"]))) == ("door", 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('peer = "x"', 'is it "peers"?'),
        ("half-open = 1.5", "whole number"),
        ('verbose = "no"', "true or false"),
        ('ca = ""', "not empty"),
        ("idle = 1\nidle = 2\n", "line 2"),
        ("suite = []", '"suite" is empty'),
        pytest.param("idle = 1" + "0" * 400, "too large", id="400 zeros"),
        ("half-open = 1\nhalf_open = 2", "given twice"),
        ('to = "mqtt://127.0.0.1:1"\nalpn = ["mqtt"]', "starts with mqtts://"),
        ('to = "mqtts://127.0.0.1:1"\nclient-key = "peers.txt"', "needs its certificate"),
        ('to = "mqtts://127.0.0.1:1"\nclient-cert = "peers.txt"', "both in PEM"),
        ('to = "mqtts://127.0.0.1:1"\nclient-cert = "none"', "none: No such file"),
        ('client-id = "a"', "need --to"),
    ],
)
def test_mistakes_in_the_configuration_are_named(site, text, cause):
    (site.folder / "toml").write_text(text)
    arguments = site.arguments("--config", site.folder / "toml")
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code in (1, 2)
    assert cause in result.output


@pytest.mark.skipif(sys.platform != "linux", reason="it needs many descriptors")
def test_the_manuals_balancer_holds_a_fleet(site):
    flows, limits = 10_000 if LONG_RUN else 1100, resource.getrlimit(resource.RLIMIT_NOFILE)
    if not servers.find("nginx") or 0 <= limits[1] < flows + 100:
        pytest.skip("it needs nginx, and a descriptor for each flow")
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))  # nginx inherits it.
    site.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
    upstream = site.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    upstream.bind(("127.0.0.1", 0))
    upstream.settimeout(30)
    balancer = site.enter_context(servers.Balancer(site.folder, [upstream.getsockname()[1]]))
    sources = set()
    for number in range(flows):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as device:
            device.bind((f"127.1.{number >> 8}.{number & 255}", 0))
            device.sendto(b"x", ("127.0.0.1", port_of(balancer.address)))
        sources.add(upstream.recvfrom(1)[1])
    assert len(sources) == flows


@in_event_loop
async def test_a_caller_that_hears_no_reply_is_listed(site):
    async with site.library(options={"timeout": 0.2}) as (gateway, fleet):
        deaf = fleet.add(site.keys["door"])
        deaf.filter = lambda _, going_out: going_out
        deaf.start()
        await until(lambda: gateway.summary()["unknown_callers"])
        assert "do replies reach it" in gateway.summary()["unknown_callers"][0]["cause"]
