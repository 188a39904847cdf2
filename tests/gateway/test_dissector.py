"""tshark reads real traffic with our dissector."""

import json
import os
import re
import shutil
import struct
import subprocess
import zlib

import pytest
import tinlatch
from tinlatch import Channel, Config, Link

from lab.build import ROOT
from tests.support.programs import in_event_loop

from .site import round_trip

DISSECTOR = ROOT / "packaging/wireshark/tinlatch.lua"
UDP, TCP, RAW_IP = 17, 6, 101
pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is missing")


def dissect(folder, traffic, *fields, protocol=UDP):
    """`traffic` has each payload, and whether it goes to the server. Gives a row for each."""
    capture, sent = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, RAW_IP), [0, 0]
    for data, outward in traffic:
        head = struct.pack(">HH", *(40000, 5000)[:: 1 if outward else -1])
        if protocol == UDP:
            head += struct.pack(">HH", 8 + len(data), 0)
        else:
            head += struct.pack(">IIHHI", sent[outward], sent[not outward], 0x5018, 65535, 0)
            sent[outward] += len(data)
        size = 20 + len(head) + len(data)
        ip = struct.pack(">HHIBBH", 0x4500, size, 0, 64, protocol, 0) + bytes([127, 0, 0, 1]) * 2
        capture += struct.pack("<IIII", 0, 0, size, size) + ip + head + data
    (folder / "capture").write_bytes(capture)
    columns = ["_ws.lua.error", "_ws.col.Info", *(f"tinlatch.{field}" for field in fields)]
    command = ["tshark", "-n", "-X", f"lua_script:{DISSECTOR}", "-r", folder / "capture"]
    command += ["-T", "fields", *(f"-e{column}" for column in columns)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [line.split("\t") for line in printed.splitlines()]
    assert [row[0] for row in rows] == [""] * len(traffic)
    return [dict(zip(("info", *fields), row[1:], strict=True)) for row in rows]


def names(rows):
    return [name for row in rows for name in re.findall(r"(?:^|; )([^,;]+)", row["info"])]


@pytest.mark.parametrize("mtu", [20, 1200])
@in_event_loop
async def test_a_session_over_udp(site, mtu):
    async with site.library(f"udp://127.0.0.1:0?mtu={mtu}", without_cookie=0) as (gateway, fleet):
        device, traffic = fleet.add(site.keys["door"], mtu=mtu), []
        device.filter = lambda *packet: traffic.append(packet) or True
        device.start()
        await round_trip(gateway, device)
        connection = device.channel.poll(fleet.loop.time()).connection_id
        await gateway.close(100)
    rows = dissect(site.folder, traffic, "id", "caller_id", "counter", "malformed")
    handshake = [f"Handshake message {number}" for number in (2, 3, 4)]
    expected = {"Cookie", "Hello with a cookie", *handshake, "Confirmed message", "End"}
    assert set(names(rows)) >= expected | {"Acknowledgement"}
    assert ("Fragment 0" in names(rows)) == (mtu == 20)
    assert {int(row["id"].split(",")[0], 16) for row in rows} == {connection}
    assert {row["caller_id"] for row in rows} == {"", site.peers["door"].raw[:4].hex()}
    assert next(row["counter"] for row in rows if row["counter"]) == "0"
    assert not any(row["malformed"] for row in rows)


def test_every_type_at_every_length(tmp_path):
    packets = [
        bytes([kind, *range(size)]) for kind in range(256) for size in (0, 3, 4, 5, 6, 12, 22, 90)
    ]
    named = bytes.fromhex("1b01000000") + zlib.crc32(b"tnl1 julia").to_bytes(4, "little") + b"ABCD"
    packets += [named + bytes(32), bytes.fromhex("1a0100000002")]
    *rows, hello, notice = dissect(tmp_path, [(each, True) for each in packets], "key_id", "suite")
    assert (hello["info"], hello["key_id"]) == ("Named hello, julia, id 00000001", b"ABCD".hex())
    assert notice["info"] == "Notice: Busy, id 00000001"
    whole = {packet[0] for packet, row in zip(packets, rows, strict=False) if ", id" in row["info"]}
    known = {*range(0x10, 0x23), *range(0x28, 0x30), *range(0x40, 0x60)}
    assert {kind for kind in whole if kind < 0x80} == known


def test_the_published_wakes(tmp_path):
    case = json.loads((ROOT / "tests/data/resumption.json").read_text(encoding="utf-8"))[2]
    wake, reply = bytes.fromhex(case["wake"]), bytes.fromhex(case["reply"])
    traffic = [(wake, True), (b"\x22" + wake[1:5] + bytes(8) + wake[5:], True), (reply, False)]
    rows = dissect(tmp_path, traffic, "resumption_id", "wake_counter", "fresh")
    assert names(rows) == ["Wake", "Wake with a cookie", "Reply to a wake"]
    for row in rows[:2]:
        assert (row["resumption_id"], int(row["wake_counter"])) == (case["id"], case["counter"])
    assert [row["fresh"] for row in rows] == [wake[19:27].hex()] * 2 + [reply[5:13].hex()]


def test_frames_on_a_stream(tmp_path):
    caller, server = (tinlatch.SecretKey.generate() for _ in range(2))
    options = tinlatch.Options(
        random=lambda size: b"\x7e\x7d\x00\x01" if size == 4 else os.urandom(size)
    )
    channel = Channel(Config.initiator(caller, server.public_key, Link.STREAM, options))
    channel.start()
    channel.poll(0)
    channel.work()
    frame = b"".join(iter(lambda: channel.output(4096, 0), b""))
    damaged = frame[:20] + b"\x00\x01" + frame[20:]
    pieces = [frame[:9], frame[9:] + damaged + frame]
    rows = dissect(tmp_path, [(piece, True) for piece in pieces], "id", protocol=TCP)
    assert rows[1]["id"] == "0x01007d7e,0x01007d7e"
    assert "Bad checksum" in rows[1]["info"]
