"""The core's endpoint, with no I/O and no clock: the side that answers many callers."""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._errors import (
    ArgumentError,
    ChannelError,
    Error,
    PeerTimeoutError,
    SessionLostError,
    SizeError,
    _from_status,
)
from .._identity.keys import PublicKey
from .._native import constants
from .._native.channel import ChannelCalls
from .._native.config import PeerArray
from .._native.endpoint import NativeEndpoint
from .._native.memory import ALL_WORK
from .channel import _RESUMPTION_REQUESTS, Counters, Input, Message, Outcome, _Session
from .config import Config, Link
from .guard import _clock
from .options import MIN_MTU
from .resumption import ResumptionRequest

_MOST = 2**32 - 1
_KINDS = constants.TNL_HOST_KINDS
_COUNTER_RANGE = 2**16
_NO_COUNTS = Counters(*[0] * len(Counters._fields))


class Event(enum.IntEnum):
    """What `Endpoint.poll` reports. One that a program has no use for can be ignored."""

    NONE = constants.TNL_EVENT_NONE  #: Sleep for `Endpoint.sleep`, or until there is input.
    WORK = constants.TNL_EVENT_WORK  #: Call `Endpoint.work`.
    OUTPUT = constants.TNL_EVENT_OUTPUT  #: Send `Endpoint.output` to `Endpoint.destination`.
    AUTHORIZE = constants.TNL_EVENT_REQUEST  #: Call `Caller.authorize`, at once or later.
    OPENED = constants.TNL_EVENT_OPENED
    READABLE = constants.TNL_EVENT_READABLE  #: Call `Caller.recv`, at once or later.
    CONFIRMED = constants.TNL_EVENT_CONFIRMED  #: More of our messages are.
    HEARD = constants.TNL_EVENT_HEARD  #: The peer has shown that it is at `Caller.address`.
    ENDED = constants.TNL_EVENT_ENDED  #: The session has; see `Caller.error`.
    FAILED = constants.TNL_EVENT_FAILED  #: A handshake has; see `Caller.error`.
    COUNTED = constants.TNL_EVENT_COUNTED  #: `Caller.counters` has changed.
    GONE = constants.TNL_EVENT_GONE  #: If the caller has a connection, close that.
    RESUMPTION = _KINDS  #: Answer `Caller.resumption_request`, at once or later.


class Tallies(NamedTuple):
    """What an endpoint has turned away. Each wraps at 2^32."""

    junk: int
    unknown_connection: int
    no_cookie: int
    busy: int
    id_in_use: int
    unpaid_reply: int
    evicted: int
    expired: int
    overtaken: int


_EVENTS = {event.value: event for event in Event}
_INPUTS = {result.value: result for result in Input}
_NONE, _WORK, _OUTPUT, _READABLE = Event.NONE, Event.WORK, Event.OUTPUT, Event.READABLE
_HEARD, _AUTHORIZE, _OPENED = Event.HEARD, Event.AUTHORIZE, Event.OPENED
_CONFIRMED = Event.CONFIRMED

_ENDINGS: dict[int, tuple[type[Error], str]] = {
    constants.TNL_CAUSE_REPLACED: (
        SessionLostError,
        "the session was lost: the peer restarted, or its records did not get through",
    ),
    constants.TNL_CAUSE_EVICTED: (
        PeerTimeoutError,
        "timed out: the peer did not answer a ping, and another needed its place",
    ),
    constants.TNL_CAUSE_IDLE: (PeerTimeoutError, "timed out: the peer was idle for too long"),
    constants.TNL_CAUSE_DROPPED: (SessionLostError, "the session was abandoned on this side"),
    constants.TNL_CAUSE_MOVED: (
        SessionLostError,
        "the session was lost: an anonymous peer changed its host",
    ),
    constants.TNL_CAUSE_NO_MEMORY: (SessionLostError, "the session was lost: out of memory"),
}


class Caller(_Session):
    """One caller's handshake, and the session that follows. It never passes to another session."""

    __slots__ = (
        "_confirmed",
        "_counters",
        "_endpoint",
        "_handle",
        "_handshake_config",
        "_offered",
        "_over",
        "_replaced",
        "address",
        "claimed_id",
        "data",
        "error",
        "max_message",
        "port",
        "window",
    )

    def __init__(self, endpoint: Endpoint, handle: int, port: int, address: bytes) -> None:
        self._endpoint, self._handle, self.config = endpoint, handle, endpoint._defaults[port]
        #: Where it called; and where it is, which is not authenticated.
        self.port, self.address = port, address
        #: The first bytes of the key that its handshake has claimed, and not proved.
        self.claimed_id: bytes | None = None
        #: Why its session ended or its handshake failed; None after both sides have closed.
        self.error: Error | None = None
        #: The smaller of the two sides' limits; 0 until the session opens.
        self.max_message = self.window = 0
        #: For the program's own use.
        self.data: Any = None
        self._counters, self._confirmed, self._handshake_config = _NO_COUNTS, 0, self.config
        self._over = self._replaced = False
        self._offered: PeerArray | None = None

    @property
    def _calls(self) -> ChannelCalls:
        if (channel := self._endpoint._core.channel(self._handle)) is None:
            raise SessionLostError("the session was lost")
        return channel

    @property
    def candidate(self) -> PublicKey | None:
        if (channel := self._endpoint._core.channel(self._handle)) is None:
            return None
        return self._handshake_config._public_key(channel.candidate)

    @property
    def _deciding_config(self) -> Config:
        return self._handshake_config

    @property
    def resumption_request(self) -> ResumptionRequest | None:
        return None if self._is_gone else super().resumption_request

    def resumption_found(
        self,
        request: ResumptionRequest,
        resumption: bytes | None,
        raw_peer: bytes = b"",
        *,
        renew: bool = False,
    ) -> bool:
        return not self._is_gone and super().resumption_found(
            request, resumption, raw_peer, renew=renew
        )

    def resumption_written(self, request: ResumptionRequest, written: bool) -> bool:
        return not self._is_gone and super().resumption_written(request, written)

    @property
    def _is_gone(self) -> bool:
        endpoint = self._endpoint  # Once it is wiped, it has no callers.
        return self._handle not in endpoint._callers or not endpoint._core.channel(self._handle)

    def recv(self) -> Message | None:
        if (received := self._endpoint._core.recv(self._handle)) is None:
            return None
        message = Message(received[0])
        message._receipt = received[1]
        return message

    def outcome(self, ticket: int) -> Outcome:
        if (self._confirmed - ticket) & _MOST <= _MOST // 2:
            return Outcome.CONFIRMED
        return Outcome.IN_DOUBT if self._over else Outcome.PENDING

    @property
    def counters(self) -> Counters:
        return self._counters

    def retry_output(self) -> None:
        """Has output that could not be taken reported again."""
        self._endpoint._core.channel(self._handle)

    def drop(self, *, tell: bool = True) -> None:
        """Ends it with no authenticated close. `tell` sends a notice, on a datagram link."""
        self._endpoint._core.drop(self._handle, tell)


class Endpoint:
    """Answers callers on some ports, each with the responders' configurations that it offers.

    Give it input, then poll until the event is NONE. Times are in seconds. An address is
    `address_size` bytes, of which the first `host_size` name the host. The other settings are those
    of the core's endpoint. It is wiped when collected, by `wipe`, and in the child of a fork.
    """

    def __init__(
        self,
        *ports: Sequence[Config],
        now: float,
        address_size: int = 0,
        host_size: int | None = None,
        sessions: int = 4096,
        handshakes: int = 256,
        several_per_peer: bool = False,
        tell_busy: bool = True,
        handshakes_per_second: int | None = None,
        without_cookie: int | None = None,
        grace: float = 5.0,
        ping: float = 8.0,
        idle: float | None = None,
    ) -> None:
        _check_ports(ports)
        host_size = address_size if host_size is None else host_size
        if min(sessions, handshakes) < 1 or not 0 <= host_size <= address_size <= 255:
            raise ArgumentError("the limits must be above zero, and an address at most 255 bytes")
        if not all(0.001 <= t <= constants.TNL_MAX_INTERVAL / 1000 for t in (grace, ping)):
            raise ArgumentError("grace and ping must be from 0.001 seconds to three days")
        self._configs = [config for configs in ports for config in configs]
        self._defaults = [configs[-1] for configs in ports]
        self._guards = list({config._guard for config in self._configs if config._guard})
        self._address_size = address_size
        self._callers: dict[int, Caller] = {}
        self._connected: dict[tuple[int, bytes], Caller] = {}
        #: With the event COUNTED, by how much the counters have grown.
        self.counted = _NO_COUNTS
        self._core = NativeEndpoint(
            [(config._core, port) for port, configs in enumerate(ports) for config in configs],
            _clock(now),
            address_size=address_size,
            host_size=host_size,
            sessions=_bounded(sessions),
            handshakes=_bounded(handshakes),
            several_per_peer=several_per_peer,
            tell_busy=tell_busy,
            handshakes_per_second=_bounded(handshakes_per_second),
            without_cookie=_bounded(without_cookie),
            grace_ms=round(grace * 1000),
            ping_ms=round(ping * 1000),
            idle_seconds=0 if idle is None else max(math.ceil(min(idle, _MOST - 1)), 1),
        )

    def input(
        self, data: bytes | bytearray | memoryview, now: float, address: bytes = b"", port: int = 0
    ) -> tuple[Input, int]:
        """Takes one packet, or a stream up to the end of a frame, and says how many bytes.

        Give it none for a new connection. Raises BusyError if there is no room for a connection.
        """
        if len(address) != self._address_size:
            raise ArgumentError(f"an address has {self._address_size} bytes here")
        status, used = self._core.input(port, address, data, int(now * 1000) & _MOST)
        return _INPUTS[status], used

    def _take_datagram(self, datagram: bytes, now: float, address: bytes, port: int) -> None:
        """`input` for the listener, whose addresses need no check."""
        self._core.take_datagram(port, address, datagram, len(datagram), int(now * 1000) & _MOST)

    def poll(self, now: float) -> tuple[Event, Caller | None]:
        """Runs the timers, and gives the next event with its caller, if it has one."""
        return self._poll(now, False)

    def _poll(self, now: float, working: bool) -> tuple[Event, Caller | None]:
        """With `working`, it does a little work by itself before it reports WORK."""
        for guard in self._guards:
            guard.poll(now)
        core, now_ms = self._core, int(now * 1000) & _MOST
        while True:
            handle, kind = divmod(core.poll(now_ms, working), _KINDS)
            event = _EVENTS[kind]
            if not handle:
                return event, None
            caller = self._callers.get(handle) or self._meet(handle)
            if event is _HEARD:
                if core.address != caller.address:
                    caller.address = core.address.tobytes()
            elif event is not _READABLE and event is not _OUTPUT:
                if event is not _AUTHORIZE:
                    self._note(event, caller)
                elif (request := self._take_request(caller)) is None:
                    continue
                else:
                    event = request
            return event, caller

    @property
    def sleep(self) -> float | None:
        """With the event NONE: seconds until something is due, or None for never."""
        sleep_ms = self._core.sleep_ms
        return None if sleep_ms == _MOST else sleep_ms / 1000

    def work(self, budget: int | None = None) -> None:
        """Does some or all of the arithmetic that one handshake has waiting."""
        self._core.work(ALL_WORK if budget is None else budget)

    @property
    def destination(self) -> tuple[bytes, int]:
        """With the event OUTPUT: the address and the port, as `input` takes them."""
        port, address = self._core.place
        return address, port

    def output(self, capacity: int) -> bytes:
        """With the event OUTPUT: a packet of at most `capacity` bytes, or more of a stream.

        It may be empty. If the link can take nothing now, call `Caller.retry_output` once it can.
        """
        if capacity < MIN_MTU:
            least = 1 if self._defaults[self._core.place[0]].link is Link.STREAM else MIN_MTU
            if capacity < least:
                raise SizeError(f"this link needs room for {least} bytes, not {capacity}")
        return self._core.output(capacity)

    def disconnect(self, address: bytes = b"", port: int = 0) -> None:
        """A connection has ended."""
        if len(address) != self._address_size:
            raise ArgumentError(f"an address has {self._address_size} bytes here")
        self._core.disconnect(port, address)

    @property
    def half_open_count(self) -> int:
        """How many handshakes have a place."""
        return self._core.tally(constants.TNL_TALLY_HALF_OPEN)

    @property
    def tallies(self) -> Tallies:
        names = (f"TNL_TALLY_{name.upper()}" for name in Tallies._fields)
        return Tallies(*(self._core.tally(getattr(constants, name)) for name in names))

    def wipe(self) -> None:
        """Cancels whatever is running, and erases all keys and messages."""
        self._core.release("the endpoint has been wiped")
        self._callers.clear()
        self._connected.clear()

    def _meet(self, handle: int) -> Caller:
        place = self._core.place
        caller = self._callers[handle] = Caller(self, handle, *place)
        if caller.config.link is not Link.DATAGRAM:
            if (former := self._connected.get(place)) is not None:  # An earlier session's.
                del self._callers[former._handle]
                caller._counters, caller._offered = former._counters, former._offered
            self._connected[place] = caller
        return caller

    def _note(self, event: Event, caller: Caller) -> None:
        """Keeps what an event says."""
        core = self._core
        if event is _CONFIRMED:
            caller._confirmed = core.confirmed
        elif event is _OPENED:
            caller.config, caller.address = self._configs[core.offer], core.address.tobytes()
            caller.max_message, caller.window = core.limits
            caller._confirmed = core.confirmed
            caller.claimed_id = caller.error = caller._offered = None
        elif event is Event.COUNTED:
            before, caller._counters = caller._counters, Counters(*core.counts)
            pairs = zip(caller._counters, before, strict=True)
            self.counted = Counters(*((new - old) % _COUNTER_RANGE for new, old in pairs))
        elif event is Event.FAILED:
            caller.error = _error(core.outcome[1]) or ChannelError("a handshake failed")
        elif event is Event.ENDED:
            cause, status = core.outcome
            caller._over, caller.error = True, _ending(cause, status)
            caller._replaced = cause == constants.TNL_CAUSE_REPLACED
        else:
            del self._callers[caller._handle]
            if self._connected.get(place := (caller.port, caller.address)) is caller:
                del self._connected[place]

    def _take_request(self, caller: Caller) -> Event | None:
        """Gives the program's event, or answers for it, as from the configuration's peers."""
        config = caller._handshake_config = self._configs[self._core.offer]
        channel = caller._calls
        if (request := channel.request()) in _RESUMPTION_REQUESTS:
            return Event.RESUMPTION
        if request != constants.TNL_REQUEST_LOOKUP:
            return None if caller._decide_on_guest() else _AUTHORIZE
        caller.claimed_id = channel.candidate(constants.TNL_PEER_ID_SIZE) or b""
        caller._offered = config._candidates(caller.claimed_id)
        channel.offer(caller._offered)
        return None


def _bounded(limit: int | None) -> int:
    return _MOST if limit is None else int(max(0, min(limit, _MOST)))


def _error(status: int) -> Error | None:
    return _from_status(status) if status < 0 else None


def _ending(cause: int, status: int) -> Error | None:
    if cause == constants.TNL_CAUSE_LOST:
        return _error(status) or SessionLostError("the session was lost")
    if cause in _ENDINGS:
        kind, text = _ENDINGS[cause]
        return kind(text)
    return None


def _check_ports(ports: Sequence[Sequence[Config]]) -> None:
    if not ports or not all(ports):
        raise ArgumentError("an endpoint needs a port, and each port a configuration")
    for configs in ports:
        if any(config._role != constants.TNL_RESPONDER or not config.link for config in configs):
            raise ArgumentError("an endpoint takes the configurations of responders on a link")
        if len({(c.link, c.options.window, c.options.max_message) for c in configs}) > 1:
            raise ArgumentError("all suites on one port need the same link, window and max_message")
