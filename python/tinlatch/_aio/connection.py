"""One authenticated session, for asyncio."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from .._errors import (
    ArgumentError,
    Error,
    PassRefusedError,
    SessionLostError,
    SizeError,
    StateError,
    TruncatedError,
)
from .._identity.keys import PublicKey
from .._sansio.channel import Counters, Message, Outcome, _Session
from .._sansio.resumption import WakeOutcome

_T = TypeVar("_T")

# Confirmed messages are bounded by the window. Past this many, unconfirmed ones are dropped.
_MAX_UNREAD = 256
_MAX_LINGERS = 4
_COUNTER_RANGE = 2**16
_TICKET_RANGE = 2**32


class Carrier(Protocol):
    """What runs a connection's channel. It calls `_update` after each change, and `_end` once."""

    connection: Connection | None  #: That of the channel's present session.
    last_heard: float

    @property
    def channel(self) -> _Session: ...

    @property
    def remote(self) -> str: ...

    def wake(self) -> None:
        """Runs the channel soon."""

    def flush(self) -> object:
        """Writes its output at once."""

    def stop(self, error: Error | None) -> None:
        """Ends it with no authenticated close."""


class Connection:
    """A session with one peer. It never passes to another: if a side restarts, it fails.

    A message is acknowledged when the application takes it, or with `hold_confirmations` by
    `confirm`, so a slow reader holds its sender back. `async for` ends at the peer's close.
    """

    def __init__(
        self, driver: Carrier, max_message: int, hold_confirmations: bool, linger: float
    ) -> None:
        self._driver, self._channel = driver, driver.channel
        self._hold, self._linger = hold_confirmations, linger
        peer, binding = self._channel.peer, self._channel.binding
        if binding is None:
            raise StateError("the channel has no session")
        self._peer = peer
        #: The peer's name, if a server has it among its peers.
        self.name = None if peer is None else self._channel.config.peers.name_of(peer)
        #: Those on which the peer is here, if it has come in by a pass.
        self.terms = self._channel.terms
        #: A value that both ends of this session share, and that no other session has.
        self.binding = binding
        #: Whether it began with a wake, and not with a full handshake.
        self.resumed = self._channel.resumed
        #: What became of our own wake: if it failed, why.
        self.wake_outcome = WakeOutcome.NONE
        #: The largest message that both sides take.
        self.max_message = max_message

        self._unread: list[Message] = []
        self._unread_dropped = 0
        self._first_ticket = self._tickets_given = 0
        self._pending: list[int] = []
        self._in_doubt: list[int] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._sent_eof = self._got_eof = self._ended = False
        self._error: Error | None = None
        self._final_counters: Counters | None = None
        self._release: Callable[[], Awaitable[object]] | None = None

    @property
    def peer(self) -> PublicKey:
        """The peer's proven key. It raises StateError after a login, or with an anonymous peer."""
        if self._peer is None:
            raise StateError("this peer has proved no key: it logged in, or it is anonymous")
        return self._peer

    @property
    def remote(self) -> str:
        """The peer's present address. It is not authenticated."""
        return self._driver.remote

    @property
    def counters(self) -> Counters:
        """Drops, resends and changes of key, since the link was opened."""
        counters = self._final_counters or self._channel.counters
        return counters._replace(no_room=(counters.no_room + self._unread_dropped) % _COUNTER_RANGE)

    @property
    def unread(self) -> int:
        """How many messages `recv` can give without waiting."""
        return len(self._unread)

    async def send(self, message: bytes) -> int:
        """Queues a confirmed message, waiting for room, and gives its ticket for `outcome`."""
        while (ticket := self._offer(self._channel.send, message)) is None:
            await self._change()
        self._track(ticket)
        return ticket

    def _track(self, ticket: int) -> None:
        if not self._tickets_given:
            self._first_ticket = ticket
        self._tickets_given += 1
        self._pending.append(ticket)

    async def send_unconfirmed(self, message: bytes) -> None:
        """Sends a message that arrives at most once."""
        while not self._offer(self._channel.send_unconfirmed, message):
            await self._change()
        self._driver.flush()

    def outcome(self, ticket: int) -> Outcome:
        """What has become of a message that was sent on this connection."""
        if not self._gave(ticket):
            raise ArgumentError(f"this connection gave no ticket {ticket!r}")
        if ticket in self._pending:
            return Outcome.PENDING
        return Outcome.IN_DOUBT if ticket in self._in_doubt else Outcome.CONFIRMED

    def _gave(self, ticket: int) -> bool:
        """Tickets count up, and wrap."""
        in_range = isinstance(ticket, int) and 0 <= ticket < _TICKET_RANGE
        return in_range and (ticket - self._first_ticket) % _TICKET_RANGE < self._tickets_given

    async def drain(self) -> None:
        """Waits until all that was sent is confirmed. Raises if anything is in doubt."""
        while self._pending:
            await self._change()
        if self._in_doubt:
            raise self._error or SessionLostError("the early data is in doubt")

    async def recv(self) -> Message:
        """The next message. Raises EOFError after the peer's authenticated close."""
        while not self._unread:
            if self._got_eof:
                raise EOFError("the peer has closed its direction")
            self._raise_if_ended()
            await self._change()
        message = self._unread.pop(0)
        if not (self._hold or self._ended):
            self.confirm(message)
        return message

    def confirm(self, message: Message) -> None:
        """With `hold_confirmations`: acknowledges this message and all before it."""
        if message.confirmed:
            self._raise_if_ended()
            self._channel.confirm(message)
            self._driver.wake()

    def refresh(self) -> None:
        """Starts a fresh handshake inside the session. Messages keep flowing."""
        self._raise_if_ended()
        self._channel.refresh()
        self._driver.wake()

    def write_eof(self) -> None:
        """Closes our direction, after all queued messages. The peer can go on sending."""
        if not self._sent_eof:
            self._raise_if_ended()
            self._channel.close()
            self._sent_eof = True
            self._driver.wake()

    async def wait_closed(self) -> None:
        """Waits until both sides have closed. Raises if the session ends in any other way."""
        while not self._ended:
            await self._change()
        if self._error is not None:
            raise self._error

    async def close(self) -> None:
        """Closes our direction, waits for what we sent to be confirmed, and lets go of the link.

        The peer gets `timeout` to close too; what it sends meanwhile stays unconfirmed.
        """
        try:
            if not self._ended:
                self.write_eof()
            await self.drain()
            await self._await_peer_close()
            if self._ended and self._error is None:
                await self._await_quiet()
        finally:
            await self.abort()

    async def _await_quiet(self) -> None:
        """Our last acknowledgement may be lost, and the peer will then ask again."""
        linger, self._linger = self._linger, 0
        for _ in range(_MAX_LINGERS):
            heard = self._driver.last_heard
            await asyncio.sleep(linger)
            if self._driver.last_heard == heard or self._driver.connection is not None:
                return

    async def _await_peer_close(self) -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self._channel.config.options.timeout
        timer = loop.call_at(deadline, self._notify)
        try:
            while not self._ended and loop.time() < timer.when() - 0.001:
                if any(message.confirmed for message in self._unread):
                    break
                await self._change()
        finally:
            timer.cancel()

    async def abort(self) -> None:
        """Drops the session with no authenticated close: the peer sees an error, not an end."""
        if not self._ended:
            self._driver.stop(None)
        release, self._release = self._release, None
        if release is not None:
            await release()

    def __aiter__(self) -> Connection:
        return self

    async def __anext__(self) -> Message:
        try:
            return await self.recv()
        except EOFError:
            raise StopAsyncIteration from None

    async def __aenter__(self) -> Connection:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await (self.close() if kind is None else self.abort())

    def _offer(self, send: Callable[[bytes], _T], message: bytes) -> _T:
        self._raise_if_ended()
        if self._sent_eof:
            raise StateError("our direction is closed")
        if len(message) > self.max_message:
            raise SizeError(
                f"the message has {len(message)} bytes, and this session takes {self.max_message}"
            )
        result = send(message)
        if result:
            self._driver.wake()
        return result

    def _raise_if_ended(self) -> None:
        if self._ended:
            raise self._error or StateError("the connection is closed")

    async def _change(self) -> None:
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        try:
            await waiter
        finally:
            self._waiters.remove(waiter)

    def _notify(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _update(self) -> None:
        """Takes messages and outcomes from the channel at once, before another session can open."""
        try:
            while not self._got_eof and (message := self._channel.recv()) is not None:
                if message.confirmed or len(self._unread) < _MAX_UNREAD:
                    self._unread.append(message)
                else:
                    self._unread_dropped += 1
        except EOFError:
            self._got_eof = True
        while self._pending:
            outcome = self._channel.outcome(self._pending[0])
            if outcome is Outcome.PENDING:
                break
            ticket = self._pending.pop(0)
            if outcome is Outcome.IN_DOUBT:
                self._in_doubt.append(ticket)
        self._notify()

    def _end(self, error: Error | None) -> None:
        self._ended, self._final_counters = True, self._channel.counters
        # When nothing is missing but the acknowledgement of our close, a lossy link has eaten it.
        whole = self._sent_eof and self._got_eof and not (self._pending or self._unread)
        self._error = None if whole and not isinstance(error, TruncatedError) else error
        if self.terms is not None and isinstance(error, PassRefusedError) and self._unread:
            self._unread, self._got_eof = [], False  # A guest's orders end with its pass.
        self._in_doubt += self._pending
        self._pending = []
        self._notify()
