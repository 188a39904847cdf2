"""Resumption on a host: the I/O-free objects, asyncio, the file and the commands."""

import asyncio
import os
import socket
import stat
import subprocess
from contextlib import asynccontextmanager

import pytest
import tinlatch
from tinlatch import (
    Channel,
    Config,
    Endpoint,
    Event,
    Link,
    Options,
    ResumptionKind,
    Resumptions,
    WakeOutcome,
    Want,
    _files,
)

from tests.compatibility.samples import STORED
from tests.support.programs import TINLATCH, connect, connect_arguments, in_event_loop, make_keys

QUICK = Options(retry=0.05, timeout=100, early_data=True)


def counter_in(resumption):
    return int.from_bytes(resumption[56:58], "little")


# Without I/O.


class Pair:
    """A device and an endpoint, joined by hand."""

    def __init__(self, keys, store):
        self.keys, self.store, self.now = keys, store, 0.0
        config = Config.responder(keys.server, keys.peers, Link.DATAGRAM, QUICK, resumption=True)
        self.endpoint = Endpoint([config], now=self.now)
        self.stored, self.packets, self.delivered, self.asking = None, [], [], []

    def wake(self, message=b"21.5"):
        peer = self.keys.server.public_key
        config = Config.initiator(self.keys.client, peer, Link.DATAGRAM, QUICK, resumption=True)
        self.device, self.packets = Channel(config), []
        self.device.wake(self.stored)
        self.device.send(message)
        return self.run()

    def run(self):
        while self._run_device() | self._run_endpoint():
            pass
        return self.device.wake_outcome

    def _run_device(self):
        device, wants = self.device, self.device.poll(self.now).wants
        if Want.RESUMPTION in wants:
            self.stored = device.resumption
            assert not device.resumption_stored(b"an earlier one", True)
            assert device.resumption_stored(self.stored, True)
        elif Want.WORK in wants:
            device.work()
        elif Want.OUTPUT in wants:
            self.packets.append(device.output(1200, self.now))
            self.endpoint.input(self.packets[-1], self.now)
        return bool(wants)

    def _run_endpoint(self):
        event, caller = self.endpoint.poll(self.now)
        if event is Event.WORK:
            self.endpoint.work()
        elif event is Event.OUTPUT and (packet := self.endpoint.output(1200)):
            self.packets.append(packet)
            self.device.input(packet, self.now)
        elif event is Event.RESUMPTION:
            self.asking.append(caller)
            if self.store is not None:
                self.store.answer(caller, self.now)
        elif event is Event.READABLE and (message := caller.recv()):
            self.delivered.append((message, caller.resumed))
        return event is not Event.NONE


def test_a_reading_takes_one_packet_each_way(keys):
    pair = Pair(keys, Resumptions())
    assert pair.wake(b"first") is WakeOutcome.NONE
    assert pair.wake(b"second") is WakeOutcome.RESUMED
    assert pair.delivered == [(b"first", False), (b"second", True)]
    assert len(pair.packets) == 2
    assert pair.device.outcome(1) is tinlatch.Outcome.CONFIRMED
    assert pair.device.resumed


def test_a_resumption_is_renewed_late_in_its_life_and_refused_after_it(keys):
    pair, outcomes = Pair(keys, Resumptions(life=1000)), []
    for pair.now in (0, 700, 800, 810, 1820):
        outcomes.append(pair.wake())
    assert outcomes == [
        WakeOutcome.NONE,
        WakeOutcome.RESUMED,
        WakeOutcome.RESUMED,
        WakeOutcome.NONE,
        WakeOutcome.REFUSED,
    ]


def test_a_store_of_ones_own_answers_later_and_nothing_is_delivered_before(keys):
    pair = Pair(keys, None)
    pair.wake(b"first")
    issued = pair.asking[-1].resumption_request
    assert (issued.kind, issued.raw_peer) == (ResumptionKind.ISSUE, keys.client.public_key.raw)
    assert repr(issued.resumption) not in repr(issued)
    assert pair.stored is None
    pair.asking[-1].resumption_written(issued, True)
    pair.run()

    assert pair.wake(b"second") is WakeOutcome.PENDING
    caller = pair.asking[-1]
    find = caller.resumption_request
    assert (find.kind, find.id) == (ResumptionKind.FIND, issued.id)
    with pytest.raises(tinlatch.ArgumentError, match="64 bytes"):
        caller.resumption_found(find, issued.resumption[1:], issued.raw_peer)
    assert caller.resumption_found(find, issued.resumption, issued.raw_peer)
    assert pair.run() is WakeOutcome.PENDING
    advance = caller.resumption_request
    assert (advance.kind, advance.counter) == (ResumptionKind.ADVANCE, 1)
    assert not caller.resumption_found(find, None)
    assert len(pair.delivered) == 1
    assert caller.resumption_written(advance, True)
    assert pair.run() is WakeOutcome.RESUMED
    assert pair.delivered[1:] == [(b"second", True)]

    pair.endpoint.wipe()
    assert caller.resumption_request is None
    assert not caller.resumption_written(advance, True)


def test_a_plain_channel_answers_a_wake(keys):
    store, stored = Resumptions(), None
    own = Config.responder(keys.server, keys.peers, Link.PACKET, resumption=True)
    peer = Config.initiator(keys.client, keys.server.public_key, Link.PACKET, resumption=True)
    for expected in (False, True):
        device, hub = Channel(peer), Channel(own)
        device.wake(stored)
        hub.start()
        while any(channel.poll(0).wants for channel in (device, hub)):
            for channel, other in ((device, hub), (hub, device)):
                channel.work()
                if packet := channel.output(1200, 0):
                    other.input(packet, 0)
            store.answer(hub, 0)
            if device.resumption is not None:
                device.resumption_stored(stored := device.resumption, True)
        assert (device.resumed, hub.resumed) == (expected, expected)
        assert hub.binding == device.binding is not None


def test_what_cannot_resume_is_refused_by_name(keys):
    with pytest.raises(tinlatch.ArgumentError, match="pinned"):
        Config.initiator(keys.client, None, Link.PACKET, authorize=True, resumption=True)
    with pytest.raises(tinlatch.ArgumentError, match="above zero"):
        Resumptions(life=0)


# With asyncio.


@asynccontextmanager
async def echoing(keys, address="tcp://127.0.0.1:0", options=QUICK, **settings):
    """Gives a function that makes one call, and says what became of its wake."""

    async def echo(connection):
        await connection.send(b"resumed" if connection.resumed else b"full")
        async for message in connection:
            await connection.send(message)

    async def call(key=keys.client, early_data=None, **more):
        peer, file = keys.server.public_key, keys.folder / "resumption"
        async with await tinlatch.open_connection(
            server.address, key, peer, options=options, resume=file, early_data=early_data, **more
        ) as connection:
            assert await connection.recv() == (b"resumed" if connection.resumed else b"full")
            if early_data is None:
                await connection.send(b"21.5")
            assert await connection.recv() == (early_data or b"21.5")
        assert connection.resumed == (connection.wake_outcome is WakeOutcome.RESUMED)
        return connection.wake_outcome

    settings.setdefault("resumptions", Resumptions())
    start = tinlatch.start_server
    async with await start(
        echo, address, keys.server, keys.peers, options=options, **settings
    ) as server:
        yield call


@pytest.mark.parametrize(
    ("address", "suite"),
    [
        ("tcp://127.0.0.1:0", "julia"),
        ("udp://127.0.0.1:0?mtu=20", "julia1"),
        ("ws://127.0.0.1:0", "julia-mlkem768"),
        ("tcp://127.0.0.1:0", "Noise_KK_25519_ChaChaPoly_SHA256"),
        ("udp://127.0.0.1:0", "Noise_XX_25519_ChaChaPoly_SHA256"),
    ],
)
@in_event_loop
async def test_the_second_call_resumes(tmp_path, address, suite):
    options = Options(suite=suite, retry=0.05, timeout=100, early_data=True)
    async with echoing(make_keys(tmp_path, options.key_type), address, options) as call:
        outcomes = [await call(), await call(), await call(early_data=b"in the wake")]
    assert outcomes == [WakeOutcome.NONE, WakeOutcome.RESUMED, WakeOutcome.RESUMED]


@in_event_loop
async def test_each_failure_is_told_and_mended_by_a_full_handshake(keys, monkeypatch, caplog):
    file, store, errors = keys.folder / "resumption", Resumptions(), []
    keys.peers.add("other", keys.stranger.public_key)

    def no_room(*_, **__):
        raise tinlatch.FileError("No space left on device")

    async with echoing(keys, resumptions=store, on_error=lambda _, e: errors.append(e)) as call:
        await call()
        spent = file.read_bytes()
        await call()
        file.write_bytes(spent)
        assert [await call(), await call()] == [WakeOutcome.REFUSED, WakeOutcome.RESUMED]
        assert [type(error) for error in errors] == [tinlatch.ResumptionError]

        file.write_bytes(file.read_bytes()[:40] + bytes(24))
        assert [await call(), await call()] == [WakeOutcome.DAMAGED, WakeOutcome.RESUMED]
        assert [await call(keys.stranger), await call()] == [
            WakeOutcome.FOREIGN,
            WakeOutcome.FOREIGN,
        ]
        assert (len(store), store.void(keys.stranger.public_key), store.void()) == (2, 1, 1)
        assert [await call(), await call()] == [WakeOutcome.REFUSED, WakeOutcome.RESUMED]

        with monkeypatch.context() as patch:
            patch.setattr(_files, "replace", no_room)
            assert await call() is WakeOutcome.UNSTORED
        assert "could not be stored" in caplog.text
        assert (
            await call() is WakeOutcome.REFUSED
        )  # That handshake has voided what the file still held.

        keys.peers.remove("client")
        with pytest.raises(tinlatch.AuthenticationError):
            await call()


@in_event_loop
async def test_a_server_without_a_store_costs_only_the_handshake(keys):
    async with echoing(keys) as call:
        await call()
    async with echoing(keys, resumptions=None) as call:
        assert await call() in (WakeOutcome.REFUSED, WakeOutcome.SILENCE)
        assert await call() is WakeOutcome.NONE


@in_event_loop
async def test_a_caller_is_asked_about_its_peer_once_at_each_wake_too(keys):
    asked = []

    async def authorize(key):
        asked.append(key)
        await asyncio.sleep(1.5 if len(asked) == 2 else 0)  # It is no silence of the peer's.
        return len(asked) < 3

    options = Options(retry=0.2, retry_max=0.2, timeout=100)
    async with echoing(keys, options=options) as call:
        assert await call(authorize=authorize) is WakeOutcome.NONE
        assert await call(authorize=authorize) is WakeOutcome.RESUMED
        with pytest.raises(tinlatch.RefusedError):
            await call(authorize=authorize)
    assert asked == [keys.server.public_key] * 3


@in_event_loop
async def test_a_keyring_resumes_too(keys):
    peer, file = keys.server.public_key, keys.folder / "resumption"
    keyring, outcomes = tinlatch.Keyring(keys.folder / "keyring", keys.client, peer), []
    async with await tinlatch.start_server(
        tinlatch.Connection.close,
        "tcp://127.0.0.1:0",
        keys.server,
        keys.peers,
        resumptions=Resumptions(),
    ) as server:
        for _ in range(2):
            async with await tinlatch.open_connection(server.address, keyring, resume=file) as call:
                outcomes.append(call.wake_outcome)
    assert outcomes == [WakeOutcome.NONE, WakeOutcome.RESUMED]


@in_event_loop
async def test_the_file_is_private_and_what_was_spent_is_zeroed(keys):
    (keys.folder / "elsewhere").touch(0o644)
    file = keys.folder / "resumption"
    file.symlink_to("elsewhere")
    async with echoing(keys) as call:
        assert await call() is WakeOutcome.NONE
        with open(file, "rb") as spent:
            assert await call() is WakeOutcome.RESUMED
            assert spent.read() == bytes(64)
    assert file.is_symlink()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


BINARY_SAMPLES = ("rotation/test.keyring", "rotation/test-device.bin", "test.record")


@in_event_loop
async def test_a_mistyped_name_costs_no_file(keys):
    file, key = keys.folder / "resumption", (keys.folder / "client.key").read_text()
    async with echoing(keys) as call:
        public = str(keys.server.public_key).encode()
        binary = [(STORED / name).read_bytes() for name in BINARY_SAMPLES]
        for content in (key.encode(), key.encode("utf-16"), public, b"notes", *binary):
            file.write_bytes(content)
            with pytest.raises(tinlatch.FileError, match="other than a resumption"):
                await call()
            assert file.read_bytes() == content
        for number, content in enumerate((b"a note. " * 8, b"\x01" * 64), 1):
            file.write_bytes(content)
            assert [await call(), await call()] == [WakeOutcome.DAMAGED, WakeOutcome.RESUMED]
            assert (keys.folder / f"resumption.damaged-{number}").read_bytes() == content


@in_event_loop
async def test_the_wake_leaves_only_once_the_next_resumption_is_on_the_disk(keys, monkeypatch):
    steps, fsync, store = [], os.fsync, Resumptions()
    async with echoing(keys, resumptions=store) as call:
        await call()

        def note_sync(descriptor):
            fsync(descriptor)
            steps.append("folder" if stat.S_ISDIR(os.fstat(descriptor).st_mode) else "file")

        answer = store.answer
        monkeypatch.setattr(os, "fsync", note_sync)
        monkeypatch.setattr(store, "answer", lambda *a: (steps.append("wake"), answer(*a)))
        assert await call() is WakeOutcome.RESUMED
    assert steps == ["file", "file", "folder", "wake", "wake"]


@in_event_loop
async def test_many_calls_that_share_a_file_each_get_a_counter_of_their_own(keys):
    async with echoing(keys) as call:
        await call()
    file, peer = keys.folder / "resumption", keys.server.public_key
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        calls = [  # More than asyncio has threads.
            tinlatch.open_connection(address, keys.client, peer, resume=file) for _ in range(40)
        ]
        errors = await asyncio.gather(*calls, return_exceptions=True)
    assert {type(error) for error in errors} == {tinlatch.LinkError}
    assert counter_in(file.read_bytes()) == 40


# The commands.


def test_connect_resumes_and_says_why_when_it_does_not(keys, listen):
    listener, file = listen("tcp://127.0.0.1:0", "--echo"), keys.folder / "resumption"

    def call():
        result = connect(keys, listener.address, "--resume", file, "--retry", "30", input=b"hello")
        assert (result.returncode, result.stdout) == (0, b"hello"), result.said
        return result.said

    assert [call(), call()] == ["", "tinlatch: resumed\n"]
    listener.says("client resumed from")
    file.write_bytes(file.read_bytes()[::-1])
    assert "in full, since the resumption is damaged" in call()

    with socket.socket() as deaf:  # It is ours, and takes no call.
        deaf.bind(("127.0.0.1", 0))
        arguments = connect_arguments(keys, f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        command = [*TINLATCH, *arguments, "--resume", file]
        rivals = [subprocess.Popen(command, stdin=subprocess.DEVNULL) for _ in range(2)]
        assert [rival.wait(120) for rival in rivals] == [1, 1]
    assert counter_in(file.read_bytes()) == 2
    assert call() == "tinlatch: resumed\n"

    missing = connect(keys, listener.address, "--resume", keys.folder / "no" / "folder")
    assert (missing.returncode, "No such file" in missing.said) == (1, True)
