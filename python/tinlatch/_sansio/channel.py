"""The core's channel, with no I/O and no clock: bytes in, bytes out."""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from typing import NamedTuple

from .._errors import ArgumentError, Error, SizeError, _from_status
from .._identity.keys import PublicKey
from .._identity.passes import SignedPass, Terms, _terms
from .._identity.passwords import Stretching
from .._native import constants
from .._native.channel import ChannelCalls, NativeChannel
from .._native.memory import ALL_WORK
from .config import Config, Link
from .guard import _clock
from .options import MIN_MTU
from .resumption import RESUMPTION_SIZE, ResumptionKind, ResumptionRequest, WakeOutcome

_RESUMPTION_REQUESTS = {constants.TNL_REQUEST_STORE_RESUMPTION, *ResumptionKind}


class State(enum.IntEnum):
    IDLE = constants.TNL_IDLE
    LISTENING = constants.TNL_LISTENING
    HANDSHAKING = constants.TNL_HANDSHAKING
    OPEN = constants.TNL_OPEN
    CLOSED = constants.TNL_CLOSED
    FAILED = constants.TNL_FAILED


class Want(enum.IntFlag):
    WORK = constants.TNL_WANT_WORK
    OUTPUT = constants.TNL_WANT_OUTPUT
    RECV = constants.TNL_WANT_RECV
    AUTHORIZE = constants.TNL_WANT_AUTHORIZE
    PASSWORD = constants.TNL_WANT_PASSWORD
    #: An initiator has a `resumption` to store, or a responder a `resumption_request`.
    RESUMPTION = 256  # The core's own bits fill a byte.


class Input(enum.IntEnum):
    """What became of some input."""

    TAKEN = constants.TNL_OK
    DROPPED = constants.TNL_DROPPED
    VERIFIED = constants.TNL_VERIFIED  #: The peer's newest record: replies may follow its address.


class Outcome(enum.IntEnum):
    """What became of a confirmed message."""

    PENDING = constants.TNL_PENDING
    CONFIRMED = constants.TNL_CONFIRMED
    IN_DOUBT = constants.TNL_IN_DOUBT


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


class _Session(ABC):
    """What a program does alike with a channel of its own, and with a caller of an endpoint."""

    __slots__ = ("config",)

    config: Config

    @property
    @abstractmethod
    def _calls(self) -> ChannelCalls: ...

    @abstractmethod
    def outcome(self, ticket: int) -> Outcome: ...

    @property
    @abstractmethod
    def counters(self) -> Counters: ...

    @property
    def candidate(self) -> PublicKey | None:
        """The proven key that awaits `authorize`."""
        return self.config._public_key(self._calls.candidate)

    def authorize(self, candidate: PublicKey, accept: bool) -> bool:
        """Decides on a candidate. False if its handshake has gone in the meantime."""
        if candidate != self.candidate:
            return False
        config = self._deciding_config
        if not accept and config._guests and config.peers.name_of(candidate) is None:
            return self._calls.ask_for_pass()
        return self._calls.authorize(accept)

    @property
    def _deciding_config(self) -> Config:
        return self.config

    def _decide_on_guest(self) -> bool:
        """Answers a request to authorize that is not the program's business, and says if it was."""
        config = self._deciding_config
        if config._guests is None:
            return False
        if (checked := self._calls.candidate_pass()) is not None:
            return self._calls.authorize(config._guests._admits(SignedPass._of(checked).claims))
        if config._authorizes or (candidate := self.candidate) is None:
            return False
        return self.authorize(candidate, config.peers.name_of(candidate) is not None)

    @property
    def terms(self) -> Terms | None:
        """Those on which the session's peer is here, if it has come in by a pass."""
        found = self._calls.terms()
        return None if found is None else _terms(found)

    @property
    def peer(self) -> PublicKey | None:
        """The public key of the session's peer, unless that is anonymous."""
        return self.config._public_key(self._calls.peer)

    @property
    def binding(self) -> bytes | None:
        """A value that both ends of this session share, and that no other session has."""
        return self._calls.binding()

    @property
    def resumed(self) -> bool:
        """Whether the session began with a wake, and not with a full handshake."""
        return self._calls.is_resumed()

    @property
    def resumption_request(self) -> ResumptionRequest | None:
        """What a responder asks of its store. Messages flow while it waits for the answer."""
        config = self._deciding_config
        if (asked := self._calls.resumption_request(config._key_size)) is None:
            return None
        return ResumptionRequest(ResumptionKind(asked[0]), *asked[1:], config._has_successor)

    def resumption_found(
        self,
        request: ResumptionRequest,
        resumption: bytes | None,
        raw_peer: bytes = b"",
        *,
        renew: bool = False,
    ) -> bool:
        """Answers FIND with what was written, or None if there is none or it is too old. `renew`
        asks that the peer's next call be a full handshake. False if the request has gone."""
        if resumption is not None and (
            len(resumption) != RESUMPTION_SIZE or len(raw_peer) < constants.TNL_PEER_ID_SIZE
        ):
            raise ArgumentError(f"a resumption has {RESUMPTION_SIZE} bytes, and needs its peer")
        return self._calls.resumption_found(request._serial, resumption or b"", raw_peer, renew)

    def resumption_written(self, request: ResumptionRequest, written: bool) -> bool:
        """Answers ISSUE or ADVANCE, once that is durable or has failed. False if it has gone."""
        return self._calls.resumption_written(request._serial, written)

    def send(self, message: bytes) -> int | None:
        """Queues a confirmed message and gives its ticket; None while there is no room."""
        return self._calls.send(message)

    def send_unconfirmed(self, message: bytes) -> bool:
        """Sends a message that arrives at most once. False until earlier output is taken."""
        return self._calls.send_unconfirmed(message)

    def recv(self) -> Message | None:
        """The next message, or None for now. Raises EOFError after the peer's close."""
        received = self._calls.recv(self.config.options.max_message)
        if received is None:
            return None
        message = Message(received[0])
        message._receipt = received[1]
        return message

    def confirm(self, message: Message) -> None:
        """With `hold_confirmations`: acknowledges this message and all before it."""
        if message.confirmed:
            self._calls.confirm(message._receipt)

    def refresh(self) -> None:
        """Runs a fresh handshake inside the open session. Messages keep flowing."""
        self._calls.refresh()

    def close(self) -> None:
        """Closes our direction, after all queued messages."""
        self._calls.close()

    @property
    def round_trip(self) -> float | None:
        """The smoothed round trip in seconds; None until a handshake has given a first one."""
        return self._calls.round_trip() / 1000 or None

    @property
    def more_waits(self) -> bool | None:
        """Whether the peer's latest acknowledgement announced messages; None if it did not say."""
        more = self._calls.more()
        return None if more == constants.TNL_MORE_UNKNOWN else more == constants.TNL_MORE_WAITS


class Channel(_Session):
    """One end of a secure channel. `now` is in seconds, on any clock that never runs backwards.

    Calls on one channel must not overlap. It is wiped when collected, by `wipe`, and in the child
    of a fork.
    """

    __slots__ = ("_core", "_offered")

    def __init__(self, config: Config) -> None:
        self.config, self._core = config, NativeChannel(config._for_a_channel())

    @property
    def _calls(self) -> ChannelCalls:
        return self._core

    def start(self) -> None:
        """An initiator calls its peer; a responder begins to listen."""
        self._core.start()

    def wake(self, resumption: bytes | None) -> None:
        """In place of `start`: resumes with what was stored, or else shakes hands in full."""
        resumption = bytes(resumption or RESUMPTION_SIZE)
        if len(resumption) != RESUMPTION_SIZE:
            resumption = b"\xff" * RESUMPTION_SIZE  # As damaged as they are, and safe to read.
        self._core.wake(resumption)

    @property
    def wake_outcome(self) -> WakeOutcome:
        return WakeOutcome(self._core.wake_outcome())

    @property
    def resumption(self) -> bytes | None:
        """Under `Want.RESUMPTION`: what an initiator must store, in place of all earlier ones."""
        return self._core.resumption()

    def resumption_stored(self, resumption: bytes, stored: bool) -> bool:
        """Says that it is durable, or could not be stored. No wake leaves before. False if the
        channel has stopped waiting for this one."""
        return resumption == self.resumption and self._core.resumption_stored(stored)

    def poll(self, now: float) -> Poll:
        """Runs the timers, and says what the channel wants. Call it after any other call."""
        if self.config._guard is not None:
            self.config._guard.poll(now)
        core = self._core
        state, wants, error, sleep_ms, session, max_message, connection_id = core.poll(_clock(now))
        if wants & constants.TNL_WANT_LOOKUP:
            self._offered = self.config._candidates(core.candidate(constants.TNL_PEER_ID_SIZE))
            core.offer(self._offered)
            return self.poll(now)
        if wants & constants.TNL_WANT_AUTHORIZE and self._decide_on_guest():
            return self.poll(now)
        if wants & constants.TNL_WANT_REQUEST and core.request() in _RESUMPTION_REQUESTS:
            wants ^= constants.TNL_WANT_REQUEST | Want.RESUMPTION
        return Poll(
            State(state),
            Want(wants),
            _from_status(error) if error < 0 else None,
            None if sleep_ms == constants.TNL_FOREVER else sleep_ms / 1000,
            session,
            max_message,
            connection_id,
        )

    def work(self, budget: int | None = None) -> bool:
        """Does some or all of a handshake's arithmetic, and says whether there is more.

        A handshake that fails is reported by `poll`, since the channel may go on.
        """
        return self._core.work(ALL_WORK if budget is None else budget)

    def input(self, data: bytes | bytearray | memoryview, now: float) -> tuple[Input, int]:
        """Takes one packet, or a stream up to the end of a frame, and says how many bytes.

        Poll before giving the rest.
        """
        status, used = self._core.input(data, _clock(now))
        return Input(status), used

    def output(self, capacity: int, now: float) -> bytes:
        """The next packet of at most `capacity` bytes, or more of a stream; empty if none."""
        least = 1 if self.config.link is Link.STREAM else MIN_MTU
        if capacity < least:
            raise SizeError(f"this link needs room for {least} bytes, not {capacity}")
        return self._core.output(capacity, _clock(now))

    @property
    def stretching(self) -> Stretching | None:
        """Under `Want.PASSWORD`: how the device wants the password stretched."""
        asked = self._core.stretching()
        return None if asked is None else Stretching(*asked)

    def enter_password(self, stretched: bytes) -> None:
        """Answers `Want.PASSWORD` with what `Password.stretch` gave."""
        if len(stretched) != constants.TNL_STRETCHED_SIZE:
            raise SizeError(f"a stretched password has {constants.TNL_STRETCHED_SIZE} bytes")
        self._core.password(stretched)

    def outcome(self, ticket: int) -> Outcome:
        return Outcome(self._core.outcome(ticket))

    def _count(self, name: str) -> int:
        return self._core.count(getattr(constants, f"TNL_COUNT_{name.upper()}"))

    @property
    def counters(self) -> Counters:
        return Counters(*map(self._count, Counters._fields))

    def wipe(self) -> None:
        """Cancels whatever is running, and erases the session's keys and messages."""
        self._core.wipe()
