"""The core's channel, with no I/O and no clock: bytes in, bytes out."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ._core import ffi, lib
from .errors import (
    ArgumentError,
    Error,
    InvalidPointError,
    SizeError,
    StateError,
    _check,
    _from_status,
)
from .guard import Guard
from .keys import PublicKey, SecretKey, _expect_type, _key_type
from .options import MAX_WINDOW, MIN_MTU, PASSWORD_SUITES, Options
from .passwords import Stretching
from .peers import Peers

_ALL_WORK = 2 ** (8 * ffi.sizeof("unsigned")) - 1


class Link(enum.Enum):
    """How bytes travel."""

    STREAM = "stream"  #: TCP or a UART: frames with a checksum.
    PACKET = "packet"  #: Packets between two fixed ends, as with BLE.
    DATAGRAM = "datagram"  #: Packets whose addresses can change, as with UDP.


class State(enum.IntEnum):
    IDLE = lib.TNL_IDLE
    LISTENING = lib.TNL_LISTENING
    HANDSHAKING = lib.TNL_HANDSHAKING
    OPEN = lib.TNL_OPEN
    CLOSED = lib.TNL_CLOSED
    FAILED = lib.TNL_FAILED


class Want(enum.IntFlag):
    WORK = lib.TNL_WANT_WORK
    OUTPUT = lib.TNL_WANT_OUTPUT
    RECV = lib.TNL_WANT_RECV
    AUTHORIZE = lib.TNL_WANT_AUTHORIZE
    PASSWORD = lib.TNL_WANT_PASSWORD


class Input(enum.IntEnum):
    """What became of some input."""

    TAKEN = lib.TNL_OK
    DROPPED = lib.TNL_DROPPED
    VERIFIED = lib.TNL_VERIFIED  #: The peer's newest record: replies may follow its address.


class Outcome(enum.IntEnum):
    """What became of a confirmed message."""

    PENDING = lib.TNL_PENDING
    CONFIRMED = lib.TNL_CONFIRMED
    IN_DOUBT = lib.TNL_IN_DOUBT


class Poll(NamedTuple):
    state: State
    wants: Want
    error: Error | None  #: Why the channel failed, or why the last handshake or session did.
    sleep: float | None  #: Seconds until something is due, once all wants are met; None for never.
    session: int  #: Sessions opened so far. A change means that a side has reconnected.
    max_message: int  #: The largest message that both sides take; 0 without a session.
    connection_id: int


class Counters(NamedTuple):
    """Drops by reason, then resends and changes of key. Each wraps at 65,536."""

    checksum: int
    malformed: int
    unexpected: int
    replayed: int
    forged: int
    no_room: int
    failed: int
    resent: int
    renewed: int


class Message(bytes):
    """The bytes of an authenticated message."""

    _receipt = 0

    @property
    def confirmed(self) -> bool:
        """Whether its sender awaits an acknowledgement."""
        return self._receipt != 0


@ffi.def_extern(error=False)  # type: ignore[untyped-decorator]
def random_callback(context: Any, out: Any, size: int) -> bool:
    try:
        data = ffi.from_handle(context)._random(size)
    except Exception:  # The core reports it, and sends nothing.
        return False
    if len(data) != size:
        return False
    ffi.memmove(out, data, size)
    return True


def _pin(peers: Sequence[tuple[PublicKey, bytes]]) -> list[Any]:
    """An array of tnl_peer, followed by the buffers that must outlive it."""
    array = ffi.new("tnl_peer[]", len(peers))
    kept = [array]
    for entry, (key, prepared) in zip(array, peers, strict=True):
        kept += [ffi.from_buffer("uint8_t[]", part) for part in (key.raw, prepared)]
        entry.public_key, entry.prepared = kept[-2], kept[-1] if prepared else ffi.NULL
    return kept


def _milliseconds(seconds: float | None) -> int:
    return round((seconds or 0) * 1000)


def _clock(now: float) -> int:
    return int(now * 1000) & 0xFFFFFFFF


class Config:
    """All that a channel is set up with. Any number of channels can share one.

    Make one with `initiator` or `responder`. With `authorize`, peers that are not pinned are
    admitted too, and the application decides on every peer once it has proved its key. `key` may be
    None for a side to which a Noise pattern gives none.
    """

    _takes_password = False
    _guard: Guard | None = None
    _stretch: Callable[[Stretching], bytes] | None = None

    def __init__(
        self, role: int, key: SecretKey | None, link: Link | None, options: Options
    ) -> None:
        if (options.suite in PASSWORD_SUITES) != self._takes_password:
            needs = "keys, not a password" if self._takes_password else "a password, not keys"
            raise ArgumentError(f"the suite {options.suite} takes {needs}")
        self._suite = suite = options._suite
        if suite.one_way and link is not None:
            raise ArgumentError(f"{options.suite} is one-way, and a channel needs both directions")
        own, self._peers_key = suite.keys[:: 1 if role == lib.TNL_INITIATOR else -1]
        if key is not None:
            _expect_type(key.type, options.key_type)
        elif own != "N" and not self._takes_password:
            raise ArgumentError(f"{options.suite} needs our secret key (-i KEY)")
        self.link, self.options, self.peers = link, options, Peers()
        secret, public, prologue, psk = (
            ffi.from_buffer("uint8_t[]", part)
            for part in (
                key._raw if key else b"",
                key.public_key.raw if key else b"",
                bytes(options.prologue),
                b"".join(psk._raw for psk in options._psks),
            )
        )
        handle = ffi.new_handle(options)
        self._kept = [secret, public, prologue, psk, handle]
        self._native = ffi.new(
            "tnl_config *",
            {
                "suite": suite.descriptor,
                "combs": suite.combs,
                "role": role,
                "link": getattr(lib, f"link_{link.value}") if link else ffi.NULL,
                "secret_key": secret,
                "public_key": public,
                "prologue": prologue,
                "prologue_size": len(prologue),
                "psk": psk,
                "psk_size": len(psk),
                "anonymous": options.anonymous,
                "random": lib.random_callback,
                "random_context": handle,
                "early_data": options.early_data,
                "hold_confirmations": options.hold_confirmations,
                "window": options.window or MAX_WINDOW,
                "max_message": options.max_message,
                "retry_ms": _milliseconds(options._retry),
                "retry_max_ms": min(
                    _milliseconds(options.retry_max or 8 * options._retry), lib.TNL_MAX_INTERVAL
                ),
                "timeout_ms": _milliseconds(options.timeout),
                "keepalive_ms": _milliseconds(options.keepalive),
                "handshake_interval_ms": _milliseconds(options.handshake_interval),
                "rekey_after": options.rekey_after or 0,
            },
        )

    @classmethod
    def initiator(
        cls,
        key: SecretKey | None,
        peer: PublicKey | None,
        link: Link | None,
        options: Options | None = None,
        *,
        authorize: bool = False,
    ) -> Config:
        """For calling `peer`; or, if that is None, whomever the application authorizes."""
        self = cls(lib.TNL_INITIATOR, key, link, options or Options())
        self._native.authorize, self._native.send_key = authorize, self.options.send_key
        if self._peers_key == "N":
            if peer is not None or authorize:
                raise ArgumentError(f"{self.options.suite} gives the responder no key to check")
            self._admit_anonymous("responder", checks_peers=False)
        elif peer is not None:
            if key is not None and peer == key.public_key:
                raise ArgumentError("the peer's key is our own; each side needs its own key")
            self._pin_only(peer)
        elif self._peers_key == "K":
            raise ArgumentError(f"{self.options.suite} needs the peer's public key beforehand")
        elif not authorize:
            raise ArgumentError("an initiator needs the peer's public key, or authorize")
        return self._validated()

    @classmethod
    def responder(
        cls,
        key: SecretKey | None,
        peers: Mapping[str, PublicKey],
        link: Link | None,
        options: Options | None = None,
        *,
        authorize: bool = False,
    ) -> Config:
        """For answering `peers`. A `Peers` object is used as it is, so later changes count."""
        self = cls(lib.TNL_RESPONDER, key, link, options or Options())
        self.peers = peers if isinstance(peers, Peers) else Peers(peers)
        self._native.authorize = authorize
        if self._peers_key == "N":
            self._admit_anonymous("initiator", checks_peers=bool(self.peers) or authorize)
        elif self._peers_key == "K" and link is None:
            if len(self.peers) != 1:
                raise ArgumentError(f"outside a channel, {self.options.suite} takes one peer")
            self._pin_only(*self.peers.values())
        else:
            self._native.lookup = True
        return self._validated()

    def _pin_only(self, peer: PublicKey) -> None:
        _expect_type(peer.type, self.options.key_type)
        pinned = _pin([(peer, peer._prepare()[0])])
        self._native.peers, self._native.peer_count = pinned[0], 1
        self._kept += pinned

    def _admit_anonymous(self, role: str, checks_peers: bool) -> None:
        if not self.options.anonymous and (checks_peers or not self._suite.psks):
            who = "anyone with the pre-shared key" if self._suite.psks else "anyone"
            raise ArgumentError(
                f"{self.options.suite} leaves the {role} anonymous, so it could be {who}; "
                "to allow that, pass --anonymous (anonymous=True in Python)"
            )

    def _validated(self) -> Config:
        size = lib.tnl_channel_size if self.link else lib.tnl_handshake_size
        if size(self._native) == 0:
            raise ArgumentError("these options are out of range, or do not go together")
        return self

    def _public_key(self, pointer: Any) -> PublicKey | None:
        key_type = self.options.key_type
        size = _key_type(key_type).public_size
        return PublicKey(ffi.buffer(pointer, size)[:], key_type) if pointer else None

    def _candidates(self, short_id: bytes) -> list[tuple[PublicKey, bytes]]:
        found = []
        for key in self.peers._with_id(short_id):
            if key.type == self.options.key_type:
                try:
                    found.append((key, self.peers._prepare(key)))
                except InvalidPointError:
                    continue  # No one can prove such a key.
        return found


class Channel:
    """One end of a secure channel. `now` is in seconds, on any clock that never runs backwards.

    Calls on one channel must not overlap. It is wiped when collected, or by `wipe`.
    """

    __slots__ = ("_memory", "_native", "_offered", "config")

    def __init__(self, config: Config) -> None:
        self._native: Any = None
        self.config = config
        self._offered: list[Any] | None = None
        self._memory = ffi.new("uint8_t[]", lib.tnl_channel_size(config._native))
        handle = ffi.new("tnl_channel **")
        _check(lib.tnl_channel_init(handle, self._memory, len(self._memory), config._native))
        self._native = handle[0]

    @property
    def _live(self) -> Any:
        if self._native is None:
            raise StateError("the channel has been wiped")
        return self._native

    def start(self) -> None:
        """An initiator calls its peer; a responder begins to listen."""
        _check(lib.tnl_channel_start(self._live))

    def poll(self, now: float) -> Poll:
        """Runs the timers, and says what the channel wants. Call it after any other call."""
        if self.config._guard is not None:
            self.config._guard.poll(now)
        poll = ffi.new("tnl_poll *")
        lib.tnl_channel_poll(self._live, poll, _clock(now))
        if poll.wants & lib.TNL_WANT_LOOKUP:
            self._offer_candidates()
            lib.tnl_channel_poll(self._live, poll, _clock(now))
        return Poll(
            State(poll.state),
            Want(poll.wants),
            _from_status(poll.error) if poll.error < 0 else None,
            None if poll.sleep_ms == lib.TNL_FOREVER else poll.sleep_ms / 1000,
            poll.session,
            poll.max_message,
            poll.connection_id,
        )

    def _offer_candidates(self) -> None:
        short_id = ffi.buffer(lib.tnl_channel_candidate(self._live), lib.TNL_PEER_ID_SIZE)[:]
        offered = _pin(self.config._candidates(short_id))
        lib.tnl_channel_offer(self._live, offered[0], len(offered[0]))
        self._offered = offered

    def work(self, budget: int | None = None) -> bool:
        """Does some or all of a handshake's arithmetic, and says whether there is more.

        A handshake that fails is reported by `poll`, since the channel may go on.
        """
        status = lib.tnl_channel_work(self._live, _ALL_WORK if budget is None else budget)
        return bool(status == lib.TNL_AGAIN)

    def input(self, data: bytes | bytearray | memoryview, now: float) -> tuple[Input, int]:
        """Takes one packet, or a stream up to the end of a frame, and says how many bytes.

        Poll before giving the rest.
        """
        used = ffi.new("size_t *")
        with ffi.from_buffer("uint8_t[]", data) as view:
            status = lib.tnl_channel_input(self._live, view, len(view), used, _clock(now))
        return Input(_check(status)), used[0]

    def output(self, capacity: int, now: float) -> bytes:
        """The next packet of at most `capacity` bytes, or more of a stream; empty if none."""
        least = 1 if self.config.link is Link.STREAM else MIN_MTU
        if capacity < least:
            raise SizeError(f"this link needs room for {least} bytes, not {capacity}")
        out = ffi.new("uint8_t[]", capacity)
        return bytes(
            ffi.buffer(out, lib.tnl_channel_output(self._live, out, capacity, _clock(now)))
        )

    @property
    def candidate(self) -> PublicKey | None:
        """The proven key that awaits `authorize`."""
        return self.config._public_key(lib.tnl_channel_candidate(self._live))

    def authorize(self, candidate: PublicKey, accept: bool) -> bool:
        """Decides on a candidate. False if its handshake has gone in the meantime."""
        if candidate != self.candidate:
            return False
        return bool(lib.tnl_channel_authorize(self._live, accept) != lib.TNL_ERR_STATE)

    @property
    def stretching(self) -> Stretching | None:
        """Under `Want.PASSWORD`: how the device wants the password stretched."""
        asked = ffi.new("tnl_stretching *")
        if lib.tnl_channel_stretching(self._live, asked) != lib.TNL_OK:
            return None
        return Stretching(bytes(asked.salt), asked.memory_kib, asked.passes)

    def enter_password(self, stretched: bytes) -> None:
        """Answers `Want.PASSWORD` with what `Password.stretch` gave."""
        if len(stretched) != lib.TNL_STRETCHED_SIZE:
            raise SizeError(f"a stretched password has {lib.TNL_STRETCHED_SIZE} bytes")
        _check(lib.tnl_channel_password(self._live, stretched))

    @property
    def peer(self) -> PublicKey | None:
        """The public key of the session's peer, unless that is anonymous."""
        return self.config._public_key(lib.tnl_channel_peer(self._live))

    @property
    def binding(self) -> bytes | None:
        """A value that both ends of this session share, and that no other session has."""
        pointer = lib.tnl_channel_binding(self._live)
        return ffi.buffer(pointer, lib.TNL_BINDING_SIZE)[:] if pointer else None

    def send(self, message: bytes) -> int | None:
        """Queues a confirmed message and gives its ticket; None while there is no room."""
        ticket = ffi.new("uint32_t *")
        with ffi.from_buffer("uint8_t[]", message) as view:
            status = _check(lib.tnl_channel_send(self._live, view, len(view), ticket))
        return None if status == lib.TNL_AGAIN else int(ticket[0])

    def send_unconfirmed(self, message: bytes) -> bool:
        """Sends a message that arrives at most once. False until earlier output is taken."""
        with ffi.from_buffer("uint8_t[]", message) as view:
            status = _check(lib.tnl_channel_send_unconfirmed(self._live, view, len(view)))
        return bool(status != lib.TNL_AGAIN)

    def outcome(self, ticket: int) -> Outcome:
        return Outcome(lib.tnl_channel_outcome(self._live, ticket))

    def recv(self) -> Message | None:
        """The next message, or None for now. Raises EOFError after the peer's close."""
        out = ffi.new("uint8_t[]", self.config.options.max_message)
        size, receipt = ffi.new("size_t *"), ffi.new("uint32_t *")
        status = _check(lib.tnl_channel_recv(self._live, out, len(out), size, receipt))
        if status == lib.TNL_END:
            raise EOFError("the peer has closed its direction")
        if status == lib.TNL_AGAIN:
            return None
        message = Message(ffi.buffer(out, size[0]))
        message._receipt = receipt[0]
        return message

    def confirm(self, message: Message) -> None:
        """With `hold_confirmations`: acknowledges this message and all before it."""
        if message.confirmed:
            _check(lib.tnl_channel_confirm(self._live, message._receipt))

    def refresh(self) -> None:
        """Runs a fresh handshake inside the open session. Messages keep flowing."""
        _check(lib.tnl_channel_refresh(self._live))

    def close(self) -> None:
        """Closes our direction, after all queued messages."""
        _check(lib.tnl_channel_close(self._live))

    def _count(self, name: str) -> int:
        return int(lib.tnl_channel_count(self._live, getattr(lib, f"TNL_COUNT_{name.upper()}")))

    @property
    def counters(self) -> Counters:
        return Counters(*map(self._count, Counters._fields))

    def wipe(self) -> None:
        """Cancels whatever is running, and erases the session's keys and messages."""
        if self._native is not None:
            lib.tnl_channel_wipe(self._native)
            self._native = self._memory = self._offered = None

    def __del__(self) -> None:
        self.wipe()
