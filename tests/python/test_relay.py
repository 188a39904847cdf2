"""tinlatch relay, between each kind of link and the others."""

import asyncio
import contextlib
import json
import socket

import pytest
import tinlatch
import websockets
from tinlatch._aio.transports.relay import relaying
from tinlatch._native.reframer import Reframer

from lab.build import ROOT
from tests.support.programs import Background, connect, in_event_loop, payload, run, until
from tests.support.relays import LOOPBACK, NullModem, UdpRelay, port_of
from tests.support.sessions import TCP, UDP, assert_echoes, call, serving

WS = f"ws://{LOOPBACK}:0"


@contextlib.asynccontextmanager
async def relay(near, far, errors=None, **limits):
    report = (errors if errors is not None else []).append
    limits = {"max_callers": 8, "idle": 1000} | limits
    async with relaying(near, far, on_error=lambda _, error: report(error), **limits) as address:
        yield address


def test_frames_and_fragments_are_those_of_the_vectors():
    vectors = json.loads((ROOT / "tests/data/protocol.json").read_text(encoding="utf-8"))
    packets = [packet for step in vectors["sessions"][0]["steps"] for packet in step["packets"]]
    assert packets
    for link, name in (("packet", "fragments"), ("datagram", "datagrams")):
        cutting, joining = Reframer("stream", link), Reframer(link, "stream")
        for packet in packets:
            frame, pieces = bytes.fromhex(packet["frame"]), [*map(bytes.fromhex, packet[name])]
            assert [*cutting.convert(b"noise" + frame, 20)] == pieces
            assert b"".join(b"".join(joining.convert(piece, 7)) for piece in pieces) == frame


@pytest.mark.parametrize(
    ("near", "far", "mtu"),
    [(WS, TCP, ""), (WS, UDP, "?mtu=20"), (WS, UDP, ""), (TCP, WS, ""), (UDP, TCP, "")],
)
@pytest.mark.parametrize("suite", ["julia", "julia-mlkem768"])
@in_event_loop
async def test_two_callers_reach_a_device_from_end_to_end(keys, near, far, mtu, suite):
    keys.peers.add("second", keys.stranger.public_key)
    settings = {"suite": suite, "retry": 0.2}
    async with (
        serving(keys, far + mtu, settings=settings) as device,
        relay(near, device.address + mtu) as address,
    ):
        callers = [await call(keys, address, name, settings) for name in ("client", "stranger")]
        for size, connection in enumerate(callers * 2):
            await assert_echoes(connection, payload(1024 - size))
        for connection in callers:
            await connection.abort()


@in_event_loop
async def test_a_query_about_fragments_is_answered(keys):
    connection_id, serial = b"abcd", 0x21
    loop = asyncio.get_running_loop()
    async with serving(keys, TCP) as device, relay(UDP, device.address) as address:
        with socket.socket(type=socket.SOCK_DGRAM) as caller:
            caller.setblocking(False)
            caller.connect((LOOPBACK, port_of(address)))
            for position in (0, 2):
                caller.send(bytes([0xC0 + serial, *connection_id, position, *bytes(14)]))
            caller.send(bytes([0x1D, *connection_id, serial, 0]))
            assert await loop.sock_recv(caller, 99) == bytes([0x1E, *connection_id, serial, 0b101])


@in_event_loop
async def test_loss_beyond_the_relay_is_mended(keys):
    async with serving(keys, f"{UDP}?mtu=40") as device:
        with UdpRelay(device.address, loss=0.15) as lossy:
            async with relay(WS, f"{lossy.address.partition('?')[0]}?mtu=40") as address:
                connection = await call(keys, address)
                for size in range(100, 105):
                    await assert_echoes(connection, payload(size))
                await connection.abort()


@in_event_loop
async def test_a_serial_device_has_one_caller_at_a_time(keys):
    errors = []
    with NullModem() as modem:
        async with serving(keys, modem.addresses[0]), relay(WS, modem.addresses[1], errors) as near:
            async with await call(keys, near) as first:
                with pytest.raises(tinlatch.TruncatedError):
                    await call(keys, near)
                await assert_echoes(first, payload(1024))
            async with await call(keys, near) as second:
                await assert_echoes(second)
    assert ["in use by another caller" in str(error) for error in errors] == [True]


@in_event_loop
async def test_callers_are_bounded_and_a_silent_one_is_dropped(keys):
    errors = []
    async with serving(keys, UDP) as device:
        async with (
            relay(WS, device.address, errors, max_callers=1) as address,
            websockets.connect(address, proxy=None),
        ):
            for _ in range(2):
                with pytest.raises(tinlatch.TruncatedError):
                    await call(keys, address)
        assert [type(error) for error in errors] == [tinlatch.BusyError]
        async with (
            relay(WS, device.address, idle=0.05) as address,
            websockets.connect(address, proxy=None) as silent,
        ):
            await silent.wait_closed()


@in_event_loop
async def test_a_device_that_is_away_is_reported(keys):
    errors = []
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        async with relay(WS, f"tcp://{LOOPBACK}:{deaf.getsockname()[1]}", errors) as address:
            with pytest.raises(tinlatch.TruncatedError):
                await call(keys, address)
            await asyncio.wait_for(until(lambda: errors), 10)
    assert "Connection refused" in str(errors[0])


def test_the_command(keys, listen):
    device, data = listen(UDP, "--echo"), payload(10_000)
    with Background(keys.folder, "relay", WS, device.address) as command:
        done = connect(keys, command.says(r"listening on (\S+)\n")[1], input=data)
        assert (done.returncode, done.stdout) == (0, data)
        command.process.terminate()
        assert command.exit_code() == 0


@pytest.mark.parametrize(
    "far",
    [
        f"udp://{LOOPBACK}",
        "radio://lock",
        "ws://127.0.0.1:99999",
        "serial://none?baud=x",
        "udp://127.0.0.1:9?mtu=1",
    ],
)
def test_a_wrong_far_address_is_refused_at_once(far):
    done = run("relay", WS, far)
    assert (done.returncode, far in done.said) == (2, True)
