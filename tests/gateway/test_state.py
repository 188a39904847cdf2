"""Downlinks that outlast their gateway."""

import asyncio
import math
import os
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest
import tinlatch
from tinlatch.gateway import Result, start_gateway
from tinlatch.gateway._mqtt import intake
from tinlatch.gateway._state import database, ledger, queues

from tests.support.programs import in_event_loop, patched, run, until

from .site import Meddler, events, gauge, round_trip, settle

CONFIRMED_MESSAGE = 0x41, 0x48
SHORT_LEASE = patched("import tinlatch.gateway._state.ledger as l; l.LEASE_SECONDS = 1.5")


def faults(gateway):
    return gateway.summary()["faults"]


@in_event_loop
async def test_downlinks_ids_and_contacts_outlast_a_close(site, state):
    async with site.library(state=state) as (gateway, fleet):
        await site.online(fleet, "pump")
        assert await gateway.send("pump", b"once", id="1") is Result.DELIVERED
        before = list(gateway.devices())[2]
        waiting = [gateway.send(name, b"later", id=name) for name in ("door", "meter")]
    assert await asyncio.gather(*waiting) == [Result.STORED] * 2

    site.keys["meter"] = tinlatch.SecretKey.generate()
    tinlatch.Peers({name: key.public_key for name, key in site.keys.items()}).save(site.peers_file)
    async with site.library(state=state) as (gateway, fleet):
        results = []
        gateway.watch_results(lambda *result: results.append(result))
        after = list(gateway.devices())[2]
        assert after["last_contact"] == pytest.approx(before["last_contact"], abs=0.5)
        assert (after["suite"], after["gateway_key"]) == ("julia", str(site.key.public_key))
        assert await gateway.send("pump", b"twice", id="1") is Result.DUPLICATE
        door, meter = await site.online(fleet), await site.online(fleet, "meter")
        await until(lambda: len(results) == 2)
    assert sorted(results, key=str) == [
        ("door", "door", Result.DELIVERED),
        ("meter", "meter", Result.UNKNOWN_DEVICE),
    ]
    assert (door.received, meter.received) == ([b"later"], [])


@in_event_loop
async def test_a_kill_loses_nothing_and_repeats_nothing(site, mosquitto, state):
    broker = mosquitto()
    client = site.client(broker)
    process = site.connected(broker, "--state", state, program=SHORT_LEASE)
    with site.fleet(process.address) as fleet:
        door = await site.online(fleet)
        door.filter = lambda *_: not door.received  # Its confirmation is lost.
        client.command("meter", id="waits", text="waits")
        client.command("door", id="sent", text="sent")
        await until(lambda: door.received)
        process.process.kill()
        process.exit_code()
        client.command("meter", id="stale", text="unlock", ttl=2)
        client.publish("meter/down", b"meanwhile")
        client.command("door", id="sent", text="sent")
        await asyncio.sleep(2.1)
        site.connected(broker, "--state", state, address=process.address)
        door.filter = None
        door.reboot()
        meter = await site.online(fleet, "meter")
        await until(lambda: len(client.results("meter") + client.results("door")) == 5)
        await settle()
    assert (door.received, meter.received) == ([b"sent"], [b"waits", b"meanwhile"])
    assert sorted(client.results("door")) == [("sent", "duplicate"), ("sent", "in_doubt")]
    expected = {("stale", "expired"), ("waits", "delivered"), (None, "delivered")}
    assert set(client.results("meter")) == expected


@in_event_loop
async def test_a_packet_that_the_broker_repeats_counts_once(site, mosquitto, state):
    broker = mosquitto()
    client = site.client(broker)
    async with Meddler(broker) as meddler, site.bridged(meddler, state=state) as (_, fleet):
        lost = []
        meddler.outward = lambda data: data if lost or data[0] != 0x40 else lost.append(data)
        client.publish("door/down", b"no id")
        await until(lambda: lost)
        client.publish("door/down", b"next")
        device = await site.online(fleet)
        await until(lambda: b"next" in device.received)
        assert device.received == [b"no id", b"next"]


@in_event_loop
async def test_a_commit_whose_answer_is_lost_counts_once(site, state, monkeypatch):
    monkeypatch.setattr(queues, "_RETRY_SECONDS", 0)
    run_statement, commits = database.Database.run, []

    def unsure(self, statement, *values):
        commits.extend([statement] * (statement == "COMMIT"))
        failing = statement == "COMMIT" and len(commits) % 3
        if failing == 1 and len(commits) % 2:
            raise self._failures("it was lost on the way there")
        rows = run_statement(self, statement, *values)
        if failing:
            raise self._failures("it was lost on the way back")
        return rows

    async with site.library(state=state) as (gateway, fleet):
        device = await site.online(fleet)
        monkeypatch.setattr(database.Database, "run", unsure)
        for number in range(4):
            assert await gateway.send("door", bytes([number])) is Result.DELIVERED
        assert device.received == [bytes([number]) for number in range(4)]


@in_event_loop
async def test_without_its_database_it_pushes_back_and_says_so(
    site, mosquitto, postgres, logged, monkeypatch
):
    monkeypatch.setattr(intake, "_WINDOW", 16)
    broker = mosquitto()
    client = site.client(broker)
    limits = {"state": postgres.new_database(), "downlinks_per_device": 1000}
    async with site.bridged(broker, **limits) as (gateway, fleet):
        device, messages = await site.online(fleet), [b"%d" % number for number in range(40)]
        await asyncio.to_thread(postgres.stop)
        try:
            for message in messages:
                client.publish("door/down", message)
            await until(lambda: "state" in faults(gateway))
            device.send(b"uplinks go on")
            await until(lambda: not device.unconfirmed)
            assert len(gateway._registry.queues._jobs) < len(messages)
            assert device.received == []
        finally:
            await asyncio.to_thread(postgres.start)
        await until(lambda: len(client.results("door")) == len(messages))
        assert (device.received, faults(gateway)) == (messages, {})
    assert "database" in logged("state_away")[0]["cause"]
    assert logged("state_back")


@in_event_loop
async def test_two_gateways_share_the_work_with_no_claims(site, mosquitto, postgres, monkeypatch):
    monkeypatch.setattr(ledger, "_HANDOVER_SECONDS", 0.2)
    broker, state = mosquitto(), postgres.new_database()
    client = site.client(broker)
    async with (
        site.bridged(broker, state=state) as (b, fleet_b),
        site.library(state=state, options={"window": 1}) as (a, fleet_a),
    ):
        for name in "123":
            client.command("door", id=name, text=name)
        device, lost = fleet_a.add(site.keys["door"]), []
        device.filter = lambda data, _: data[0] not in CONFIRMED_MESSAGE or lost.append(data)
        device.start()
        await until(lambda: lost)
        moved = await site.online(fleet_b)
        await until(lambda: len(client.results("door")) == 3)
        assert await a.send("door", b"4") is Result.DELIVERED
        await until(lambda: gauge(a, "downlinks_waiting") == gauge(b, "downlinks_waiting") == 0)
    assert client.results("door") == [("1", "in_doubt"), ("2", "delivered"), ("3", "delivered")]
    assert (moved.received, client.on("door/claim")) == ([b"2", b"3", b"4"], [])


@in_event_loop
async def test_a_file_that_will_not_do_is_named_and_left_alone(site):
    path = site.folder / "state"

    async def refused(cause, where=path):
        before = path.read_bytes()
        with pytest.raises(tinlatch.Error, match=cause) as caught:
            await start_gateway("udp://127.0.0.1:0", site.key, site.peers, state=where)
        assert "hunter2" not in str(caught.value)
        assert path.read_bytes() == before

    path.touch(0o644)
    async with site.library(state=path) as (gateway, _):
        await gateway.downlinks("door")
        assert {stat.S_IMODE(file.stat().st_mode) for file in site.folder.glob("state*")} == {0o600}
        await refused("in use")
    good = path.read_bytes()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE tinlatch_meta SET version = 99")
    await refused("version 99; upgrade")
    for damaged in (good[:9000], good[:8192] + bytes(len(good) - 8192), b"a text\n" * 100):
        path.write_bytes(damaged)
        await refused("damaged")
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE photos (x)")
    await refused("some other program's")
    await refused("must be a file", site.folder)
    await refused("No such file", site.folder / "missing" / "state")
    for address in ("mysql://me:hunter2@x/x", "postgresql:/me:hunter2@x/x", "password=hunter2"):
        await refused("starts postgresql://", address)
    await refused("postgresql://USER", "postgresql://me:hunter2@[/x")


@in_event_loop
async def test_a_removed_file_is_a_fault(site):
    async with site.library(state=site.folder / "state") as (gateway, fleet):
        (site.folder / "state").unlink()
        waiting = gateway.send("door", b"")
        await until(lambda: "state" in faults(gateway))
        await round_trip(gateway, await site.online(fleet))
    assert await waiting is Result.ABANDONED


@in_event_loop
async def test_a_full_disk_is_named_and_loses_nothing(site):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("the limit of another process cannot be set here")
    arguments, size = ("--state", site.folder / "state"), resource.RLIMIT_FSIZE
    small = patched(f"import resource; resource.setrlimit({size}, (8192, -1))")
    assert "disk is full" in run(*site.arguments(*arguments), program=small).said
    process = site.command(*arguments, stdin=subprocess.PIPE)
    resource.prlimit(process.process.pid, size, (8192, -1))
    os.write(process.process.stdin.fileno(), b'{"name": "door", "id": "1", "text": "kept"}\n')
    process.says("state_away.*disk is full")
    resource.prlimit(process.process.pid, size, (-1, -1))
    with site.fleet(process.address) as fleet:
        device = await site.online(fleet)
        await until(lambda: events(process, "result"))
    assert (device.received, events(process, "result")[0]["result"]) == ([b"kept"], "delivered")


@in_event_loop
async def test_a_gateway_that_cannot_read_the_broker_gives_up_its_lease(
    site, mosquitto, postgres, monkeypatch
):
    monkeypatch.setattr(ledger, "LEASE_SECONDS", 1)
    broker, state = mosquitto(), postgres.new_database()
    client = site.client(broker)
    async with (
        Meddler(broker) as meddler,
        site.bridged(meddler, state=state),
        site.bridged(broker, state=state) as (_, fleet),
    ):
        device = await site.online(fleet)
        meddler.inward = lambda data: None if b"unlock" in data else data
        meddler.outward = lambda data: None if b"-down" in data else data
        client.command("door", text="unlock")
        await until(lambda: device.received)
    assert device.received == [b"unlock"]


@in_event_loop
async def test_none_overtakes_those_that_are_put_back_beyond_one_step(site, tmp_path, monkeypatch):
    monkeypatch.setattr(queues, "BATCH", 2)
    messages = [bytes([number]) for number in range(12)]  # More than its window.
    async with site.library(state=tmp_path / "state") as (gateway, fleet):
        results = [gateway.send("door", message) for message in messages]
        await until(lambda: gauge(gateway, "downlinks_waiting") == len(messages))
        sender = gateway._registry.queues.sender

        def refuse_once(*_):
            del sender.send
            gateway._registry.devices["door"].last_heard = math.inf  # It keeps talking.

        sender.send = refuse_once
        device = await site.online(fleet)
        await asyncio.gather(*results)
    assert device.received == messages
