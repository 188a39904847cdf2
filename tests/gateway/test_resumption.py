"""Devices that wake with their RAM lost, at gateways that restart, fail and share a database."""

import asyncio
import shutil
import socket
import sqlite3
import threading
import time
import urllib.request
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import pytest
import tinlatch
from tinlatch import Channel, Config, Link, Outcome, State, WakeOutcome, Want
from tinlatch.gateway import Result, start_gateway
from tinlatch.gateway._new_keys import NewKeys
from tinlatch.gateway._state import queues, resumption_rows

from tests.support.programs import in_event_loop, run, until

from .site import DEVICE, SERVER, events, gauge, settle

EARLY = {"early_data": True}


class Sleeper:
    """Firmware that keeps nothing but its resumption. It sends only to the gateway it is given."""

    def __init__(self, site, name="door", retry=30.0):
        options = replace(DEVICE, retry=retry, retry_max=retry, early_data=True)
        key, peer = site.keys[name], site.key.public_key
        self._config = Config.initiator(key, peer, Link.DATAGRAM, options, resumption=True)
        self.socket = site.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)
        self.stored, self.received, self.packets = None, [], []

    def prepare(self, reading):
        """Gives its first packet, without sending it."""
        self.channel = Channel(self._config)
        self.channel.wake(self.stored)
        self.channel.send(reading)
        return self._run()[0]

    def _run(self):
        channel, out = self.channel, []
        while wants := channel.poll(now := time.monotonic()).wants:
            if Want.RESUMPTION in wants:
                self.stored = channel.resumption
                channel.resumption_stored(self.stored, True)
            elif Want.RECV in wants:
                self.received.append(channel.recv())
                channel._calls.ping()  # Its answer says whether more waits.
            elif Want.WORK in wants:
                channel.work()
            else:
                out.append(channel.output(1200, now))
        return out

    def post(self, address, packet):
        self.packets.append(packet)
        self.socket.sendto(packet, ("127.0.0.1", int(address.rpartition(":")[2])))

    async def report(self, address, reading=b"reading"):
        """Stays awake until its reading is settled and nothing more waits."""
        self.packets = []
        self.post(address, self.prepare(reading))
        return await self.finish(address)

    async def finish(self, address):
        channel = self.channel
        while True:
            for packet in self._run():
                self.post(address, packet)
            state = channel.poll(time.monotonic()).state
            settled = state is State.OPEN and channel.outcome(1) is not Outcome.PENDING
            if state is State.FAILED or (settled and not channel.more_waits):
                return channel.wake_outcome
            try:
                self.packets.append(self.socket.recv(2048))
                channel.input(self.packets[-1], time.monotonic())
            except BlockingIOError:
                await asyncio.sleep(0.005)


@asynccontextmanager
async def collecting(site, state, readings=None, **limits):
    """A gateway that confirms each reading. Gives it, and its address."""

    async def collect():
        async for uplink in gateway:
            gateway.readings.append(uplink.payload)
            uplink.confirm()

    async with site.library(options=EARLY, state=state, **limits) as (gateway, _):
        gateway.readings = [] if readings is None else readings
        task = asyncio.create_task(collect())
        yield gateway, gateway.addresses[0]
    await task


def total(gateway, name):
    return gateway.summary()["totals"].get(name, 0)


async def is_refused(gateway, sleeper, packet):
    before = total(gateway, "refused_wakes") + total(gateway, "wakes")
    taken = total(gateway, "wakes")
    sleeper.post(gateway.addresses[0], packet)
    await until(lambda: total(gateway, "refused_wakes") + total(gateway, "wakes") > before)
    return total(gateway, "wakes") == taken


@in_event_loop
async def test_a_wake_is_one_packet_each_way_and_is_delivered_once(site, any_state, logged):
    door = Sleeper(site)
    async with collecting(site, any_state) as (gateway, address):
        assert await door.report(address, b"0") is WakeOutcome.NONE
        wakes = []
        for number in b"1234":
            assert await door.report(address, bytes([number])) is WakeOutcome.RESUMED
            assert len(door.packets) == 2
            wakes.append(door.packets[0])
        for wake in wakes[:-1]:
            assert await is_refused(gateway, door, wake)
        assert gateway.readings == [b"0", b"1", b"2", b"3", b"4"]
        assert gateway.summary()["totals"] == {
            "handshakes": 1,
            "wakes": 4,
            "refused_wakes": 3,
            "uplinks": 5,
        }
        assert gauge(gateway, "resumptions") == 1
        gateway._registry.devices["door"].session.drop("it sleeps")
        await until(lambda: not next(gateway.devices())["online"])
        assert next(gateway.devices())["resumed"]
    assert not logged("session_replaced")


@in_event_loop
async def test_a_device_that_never_asks_costs_the_store_nothing(site, any_state):
    async with site.library(state=any_state) as (gateway, fleet):
        await site.online(fleet)
        await gateway.downlinks("door")
        assert gauge(gateway, "resumptions") == 0


@in_event_loop
async def test_downlinks_follow_a_wake_and_wait_if_it_was_only_held_back(site, any_state):
    door = Sleeper(site)
    async with collecting(site, any_state) as (gateway, address):
        await door.report(address)
        late = door.prepare(b"late")
        await asyncio.sleep(1.1)  # The gateway no longer takes it to be listening.
        results = [gateway.send("door", bytes([number])) for number in range(11)]
        await gateway.downlinks("door")
        assert not await is_refused(gateway, Sleeper(site), late)
        await settle()
        assert not any(each.sent for each in await gateway.downlinks("door"))

        assert await door.report(address) is WakeOutcome.RESUMED
        assert door.received == [bytes([number]) for number in range(11)]
        assert set(await asyncio.gather(*results)) == {Result.DELIVERED}


@in_event_loop
async def test_a_full_handshake_voids_the_resumption_and_a_wake_that_was_held_back(site, any_state):
    door = Sleeper(site)
    async with collecting(site, any_state) as (gateway, address):
        await door.report(address, b"first")
        late = door.prepare(b"late")
        with site.fleet(address) as fleet:  # Firmware that asks for none.
            await site.online(fleet)
        assert await is_refused(gateway, door, late)
        assert (gateway.readings, gauge(gateway, "resumptions")) == ([b"first"], 0)
        assert await door.report(address) is WakeOutcome.REFUSED
        assert door.channel.outcome(1) is Outcome.IN_DOUBT
        assert await door.report(address) is WakeOutcome.RESUMED


@in_event_loop
async def test_a_revoked_device_gets_nothing_and_its_resumption_stays_void(site, any_state):
    door = Sleeper(site, retry=0.1)  # It gives up only after some resends.
    async with collecting(site, any_state) as (gateway, address):
        await door.report(address, b"first")
        gateway.set_peers({})
        assert await door.report(address) in (WakeOutcome.REFUSED, WakeOutcome.SILENCE)
        assert (door.channel.peer, gateway.readings) == (None, [b"first"])
        gateway.set_peers(site.peers)
        assert await is_refused(gateway, door, door.prepare(b"again"))


@in_event_loop
async def test_a_revocation_while_no_gateway_ran_counts_too(site, state):
    door, meter = Sleeper(site), Sleeper(site, "meter")
    async with collecting(site, state) as (_, address):
        await door.report(address)
        await meter.report(address)
    tinlatch.remove_peer(site.peers_file, "door")
    async with collecting(site, state) as (gateway, _):
        assert gauge(gateway, "resumptions") == 1
    site.peers.save(site.peers_file)
    async with collecting(site, state) as (_, address):
        assert [await each.report(address) for each in (door, meter)] == [
            WakeOutcome.REFUSED,
            WakeOutcome.RESUMED,
        ]


@in_event_loop
async def test_a_wake_is_not_delivered_under_a_name_given_while_no_gateway_ran(site, state):
    door = Sleeper(site)
    async with collecting(site, state) as (_, address):
        await door.report(address)
    tinlatch.remove_peer(site.peers_file, "door")
    tinlatch.add_peer(site.peers_file, "vault", site.keys["door"].public_key)
    async with collecting(site, state) as (gateway, _):
        assert await is_refused(gateway, door, door.prepare(b"the door is open"))


@in_event_loop
async def test_voiding_stops_a_wake_that_is_taken_and_has_no_session_yet(
    site, any_state, monkeypatch
):
    door, taken = Sleeper(site), []
    written, work = tinlatch.Caller.resumption_written, tinlatch.Endpoint.work

    def note(caller, request, is_written):
        taken.append(request)
        return written(caller, request, is_written)

    async with collecting(site, any_state) as (gateway, address):
        await door.report(address, b"first")
        listener = gateway._callers.listener
        with monkeypatch.context() as patch:  # As when other callers' work comes first.
            patch.setattr(tinlatch.Caller, "resumption_written", note)
            patch.setattr(tinlatch.Endpoint, "work", lambda self: taken or work(self))
            poll = listener.endpoint._poll
            patch.setattr(listener.endpoint, "_poll", lambda now, _: poll(now, False))
            door.post(address, door.prepare(b"stolen"))
            await until(lambda: taken)
            assert await gateway.void_resumptions() == 1
        await until(lambda: not gauge(gateway, "half_open"))
        await settle()
        assert (gateway.readings, total(gateway, "wakes")) == ([b"first"], 0)


@in_event_loop
async def test_a_key_that_is_only_announced_gets_no_resumption(site, any_state, monkeypatch):
    """Any device can announce keys without end, and each would leave a row."""
    site.keys["nameless"] = key = tinlatch.SecretKey.generate()
    monkeypatch.setattr(NewKeys, "candidates", lambda *_: (key.public_key,))
    monkeypatch.setattr(NewKeys, "announcer", lambda *_: "door")
    settings = {"options": replace(SERVER, **EARLY), "state": any_state, "replace_keys": True}
    start = start_gateway("udp://127.0.0.1:0", site.key, site.peers_file, **settings)
    async with await start as gateway:
        caller, address = Sleeper(site, "nameless"), gateway.addresses[0]
        caller.post(address, caller.prepare(b"reading"))
        waiting = asyncio.create_task(caller.finish(address))  # Nobody reads its message.
        await until(lambda: caller.channel.peer and not caller.channel.more_waits)
        waiting.cancel()
        assert (caller.stored, gauge(gateway, "resumptions")) == (None, 0)


@in_event_loop
async def test_its_life_is_bounded_and_it_is_renewed_in_time(site, any_state, monkeypatch):
    door, outcomes, clock = Sleeper(site), [], time.time
    async with collecting(site, any_state, resumption_life=10_000) as (_, address):
        for moment in (0, 7000, 8000, 8010, 18_020, 0):  # At last the clock is set back.
            monkeypatch.setattr(time, "time", lambda moment=moment: clock() + moment)
            outcomes.append((await door.report(address)).name)
    assert outcomes == ["NONE", "RESUMED", "RESUMED", "NONE", "REFUSED", "REFUSED"]


@in_event_loop
async def test_with_a_life_of_zero_none_is_given_or_kept(site, state):
    door, meter = Sleeper(site), Sleeper(site, "meter")
    async with collecting(site, state) as (_, address):
        await door.report(address)
    async with collecting(site, state, resumption_life=0) as (gateway, address):
        assert await door.report(address) is WakeOutcome.REFUSED
        assert (await meter.report(address), meter.stored) == (WakeOutcome.NONE, None)
        assert gauge(gateway, "resumptions") == 0


@in_event_loop
async def test_under_a_key_that_has_a_successor_a_device_soon_shakes_hands(site):
    door, keys = Sleeper(site), [tinlatch.SecretKey.generate(), site.key]
    async with await start_gateway(
        "udp://127.0.0.1:0",
        keys,
        site.peers,
        options=replace(SERVER, **EARLY),
        next_key=keys[0].public_key,
    ) as gateway:
        gateway._registry.pass_at_once = lambda uplink: uplink.confirm() or True
        outcomes = [await door.report(gateway.addresses[0]) for _ in range(11)]
        await gateway.close(0)
    assert outcomes == [WakeOutcome.NONE, *[WakeOutcome.RESUMED] * 9, WakeOutcome.NONE]


@in_event_loop
async def test_a_kill_costs_no_handshake_and_repeats_no_reading(site, state):
    door, meter = Sleeper(site), Sleeper(site, "meter")
    first = site.command("--early-data", "--state", state)
    await meter.report(first.address, b"meter")
    await door.report(first.address, b"0")
    delayed = meter.prepare(b"delayed")
    await door.report(first.address, b"1")
    first.process.kill()
    first.exit_code()

    second = site.command("--early-data", "--state", state, "--metrics", "127.0.0.1:0")
    for packet in (door.packets[0], delayed, delayed):
        door.post(second.address, packet)
    await until(lambda: events(second, "up"))
    assert await door.report(second.address, b"2") is WakeOutcome.RESUMED
    assert await meter.report(second.address, b"3") is WakeOutcome.RESUMED
    readings = [line["text"] for each in (first, second) for line in events(each, "up")]
    assert readings == ["meter", "0", "1", "delayed", "2", "3"]

    address = second.says(r'"event": "metrics", "address": "(\S+)"')[1]
    with urllib.request.urlopen(f"{address}/metrics") as page:
        metrics = page.read().decode().splitlines()
    for figure in ("handshakes_total 0", "wakes_total 3", "refused_wakes_total 1", "resumptions 2"):
        assert f"tinlatch_{figure}.0" in metrics
    shown = run("show", "door", "--control", site.control).stdout.decode()
    assert "2 wakes so far, expires in 6 d" in shown
    assert run("resumptions", "void", "--control", site.control).stdout == b"voided 2 resumptions\n"
    assert await door.report(second.address) is WakeOutcome.REFUSED


@in_event_loop
async def test_without_state_a_restart_costs_a_handshake_and_repeats_nothing(site):
    door, readings = Sleeper(site), []
    async with collecting(site, None, readings) as (_, address):
        await door.report(address, b"0")
        await door.report(address, b"1")
    async with collecting(site, None, readings) as (gateway, address):
        assert await is_refused(gateway, door, door.packets[0])
        assert [await door.report(address, each) for each in (b"2", b"3")] == [
            WakeOutcome.REFUSED,
            WakeOutcome.RESUMED,
        ]
    assert readings == [b"0", b"1", b"3"]


@in_event_loop
async def test_of_two_gateways_one_takes_each_wake(site, postgres):
    state, door, readings = postgres.new_database(), Sleeper(site), []
    async with (
        collecting(site, state, readings) as (one, first),
        collecting(site, state, readings) as (other, second),
    ):

        def both(name):
            return total(one, name) + total(other, name)

        await door.report(first, b"start")
        assert await door.report(second, b"moved") is WakeOutcome.RESUMED
        for number in range(1, 9):
            wake = door.prepare(bytes([number]))
            for address in (first, second)[:: 1 if number % 2 else -1]:
                door.post(address, wake)
            await until(lambda n=number: both("wakes") + both("refused_wakes") == 1 + 2 * n)
        earlier, later = door.prepare(b"overtaken"), door.prepare(b"later")
        assert not await is_refused(one, door, later)
        assert await is_refused(other, door, earlier)
        await until(lambda: b"later" in readings)
        assert readings == [b"start", b"moved", *(bytes([n]) for n in range(1, 9)), b"later"]

        assert gauge(one, "online") == 1
        assert await other.void_resumptions() == 1
        await until(lambda: not gauge(one, "online"))
        assert await door.report(first) is WakeOutcome.REFUSED


@in_event_loop
async def test_nothing_is_delivered_before_the_commit_and_the_loop_goes_on(
    site, state, monkeypatch
):
    door, reached, go_on = Sleeper(site), threading.Event(), threading.Event()
    advance = resumption_rows.ResumptionRows.advance

    def slow(rows, request):
        written = advance(rows, request)
        reached.set()
        go_on.wait(100)
        return written

    async with collecting(site, state) as (gateway, address):
        await door.report(address, b"first")
        monkeypatch.setattr(resumption_rows.ResumptionRows, "advance", slow)
        reporting = asyncio.create_task(door.report(address, b"waits"))
        await until(reached.is_set)
        with site.fleet(address) as fleet:
            meter = await site.online(fleet, "meter")
            meter.send(b"meanwhile")
            await until(lambda: not meter.unconfirmed)
            assert gateway.readings == [b"first", b"meanwhile"]
            assert set(door.packets) == {door.packets[0]}
            go_on.set()
            assert await reporting is WakeOutcome.RESUMED
            assert gateway.readings[2:] == [b"waits"]

            # A full handshake that overtakes the commit keeps its session.
            reached.clear()
            go_on.clear()
            door.post(address, door.prepare(b"overtaken"))
            await until(reached.is_set)
            await site.online(fleet, "door")
            go_on.set()
            await until(lambda: total(gateway, "refused_wakes"))
            assert (gateway.readings[3:], next(gateway.devices())["resumed"]) == ([], False)


@in_event_loop
async def test_while_the_database_is_away_devices_shake_hands_in_full(site, state, monkeypatch):
    door, meter = Sleeper(site, retry=0.2), Sleeper(site, "meter")
    monkeypatch.setattr(queues, "_RETRY_SECONDS", 0.02)

    def fail(*_):
        raise tinlatch.LinkError("the database is away")

    async with collecting(site, state) as (gateway, address):
        await door.report(address)
        await meter.report(address)
        voided = door.stored
        with monkeypatch.context() as patch:
            patch.setattr(resumption_rows.ResumptionRows, "__init__", fail)
            assert await door.report(address) in (WakeOutcome.REFUSED, WakeOutcome.SILENCE)
            assert await door.report(address, b"arrives") is WakeOutcome.NONE
            assert gateway.readings[-1] == b"arrives"
            assert door.channel.peer == site.key.public_key
        await until(lambda: not gateway.summary()["faults"])
        assert await meter.report(address) is WakeOutcome.RESUMED
        door.stored = voided
        assert (
            await door.report(address) is not WakeOutcome.RESUMED
        )  # Its handshakes have voided it.


@in_event_loop
async def test_a_restored_backup_repeats_a_reading_unless_all_are_voided(site):
    state, backup, door = site.folder / "state", site.folder / "backup", Sleeper(site)
    async with collecting(site, state) as (_, address):
        await door.report(address)
    shutil.copy(state, backup)
    async with collecting(site, state) as (_, address):
        await door.report(address)
        assert "in use" in run("resumptions", "void", "--state", state).said
    recorded = door.packets[0]

    shutil.copy(backup, state)
    async with collecting(site, state) as (gateway, _):
        assert not await is_refused(gateway, door, recorded)
    shutil.copy(backup, state)
    assert run("resumptions", "void", "--state", state).stdout == b"voided 1 resumption\n"
    async with collecting(site, state) as (gateway, _):
        assert await is_refused(gateway, door, recorded)


def test_voiding_makes_no_state_where_there_is_none(site):
    result = run("resumptions", "void", "--state", site.folder / "mistyped")
    assert (result.returncode, (site.folder / "mistyped").exists()) == (1, False)


@pytest.mark.parametrize("damage", ["x'00'", "zeroblob(64)", "'text'"])
@in_event_loop
async def test_a_damaged_row_costs_a_handshake(site, damage):
    state, door = site.folder / "state", Sleeper(site)
    async with collecting(site, state) as (_, address):
        await door.report(address)
    with closing(sqlite3.connect(state)) as connection, connection:
        connection.execute(f"UPDATE tinlatch_resumptions SET resumption = {damage}")
    async with collecting(site, state) as (_, address):
        assert [await door.report(address) for _ in "ab"] == [
            WakeOutcome.REFUSED,
            WakeOutcome.RESUMED,
        ]
