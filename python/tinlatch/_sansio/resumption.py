"""Resumption: what became of a wake, what a responder asks of its store, and a store in memory."""

from __future__ import annotations

import enum
import math
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from .._errors import ArgumentError
from .._identity.keys import PublicKey
from .._native import constants

RESUMPTION_SIZE: int = constants.TNL_RESUMPTION_SIZE
DEFAULT_LIFE = 7 * 86400.0

_RENEWAL_AGE = 0.75  # Of its life.
# Only a full handshake hands over a next key. Firmware that takes none still gets this much use.
_OLD_KEY_SECONDS, _OLD_KEY_WAKES = 3600.0, 8
_CLOCK_SKEW = 300.0  # Seconds by which the clock that dated a resumption may be ahead of ours.


class WakeOutcome(enum.IntEnum):
    """What became of a wake. Those after RESUMED have led to a full handshake."""

    NONE = constants.TNL_WAKE_NONE  #: There was nothing to wake with.
    PENDING = constants.TNL_WAKE_PENDING
    RESUMED = constants.TNL_WAKE_RESUMED
    DAMAGED = constants.TNL_WAKE_DAMAGED
    FOREIGN = constants.TNL_WAKE_FOREIGN  #: It is for another suite, prologue, psk or key.
    UNSTORED = constants.TNL_WAKE_UNSTORED  #: The next resumption could not be stored.
    REFUSED = constants.TNL_WAKE_REFUSED  #: Unknown, spent, expired or revoked; or so someone says.
    SILENCE = constants.TNL_WAKE_SILENCE


class ResumptionKind(enum.IntEnum):
    """What a responder asks of its store."""

    #: Write this one, in place of any that the peer has.
    ISSUE = constants.TNL_REQUEST_ISSUE_RESUMPTION
    #: Find the one with this id. Anyone can cause that.
    FIND = constants.TNL_REQUEST_FIND_RESUMPTION
    #: Replace the one with this id, if its counter is lower. Compare and write in one transaction.
    ADVANCE = constants.TNL_REQUEST_ADVANCE_RESUMPTION


@dataclass(frozen=True, slots=True)
class ResumptionRequest:
    """To find, it has only an id."""

    kind: ResumptionKind
    _serial: int = field(repr=False)
    id: bytes
    counter: int
    resumption: bytes = field(repr=False)  #: It is as secret as a key.
    raw_peer: bytes  #: The `raw` of the peer's key.
    _for_old_key: bool = field(repr=False)


class Responder(Protocol):
    """A channel, or a caller of an endpoint."""

    @property
    def resumption_request(self) -> ResumptionRequest | None: ...

    def resumption_found(
        self,
        request: ResumptionRequest,
        resumption: bytes | None,
        raw_peer: bytes = b"",
        *,
        renew: bool = False,
    ) -> bool: ...

    def resumption_written(self, request: ResumptionRequest, written: bool) -> bool: ...


class Held(NamedTuple):
    """One resumption, as a responder keeps it."""

    peer: bytes
    counter: int
    resumption: bytes
    issued: float

    def is_alive(self, life: float, now: float) -> bool:
        return -_CLOCK_SKEW <= now - self.issued < life


def answer_find(
    responder: Responder, request: ResumptionRequest, held: Held | None, life: float, now: float
) -> None:
    if held is None or not held.is_alive(life, now):
        responder.resumption_found(request, None)
        return
    age = now - held.issued
    outdated = request._for_old_key and (age >= _OLD_KEY_SECONDS or held.counter >= _OLD_KEY_WAKES)
    renew = outdated or age >= _RENEWAL_AGE * life
    responder.resumption_found(request, held.resumption, held.peer, renew=renew)


class Resumptions:
    """A responder's store, in memory. It holds one resumption for each peer, for `life` seconds."""

    def __init__(self, life: float = DEFAULT_LIFE) -> None:
        if not 0 < life < math.inf:
            raise ArgumentError(f"the life of a resumption must be above zero, not {life}")
        self._life, self._next_sweep = life, -math.inf
        self._held: dict[bytes, Held] = {}  # By id.
        self._ids: dict[bytes, bytes] = {}  # By peer.

    def __len__(self) -> int:
        return len(self._held)

    def answer(self, responder: Responder, now: float) -> None:
        """Answers `Want.RESUMPTION` or `Event.RESUMPTION`."""
        if (request := responder.resumption_request) is None:
            return
        self._sweep(now)
        held = self._held.get(request.id)
        if request.kind is ResumptionKind.FIND:
            answer_find(responder, request, held, self._life, now)
            return
        if request.kind is ResumptionKind.ISSUE:
            self._forget(request.raw_peer)
            self._ids[request.raw_peer], issued = request.id, now
        elif held is not None and held.counter < request.counter:
            issued = held.issued
        else:
            responder.resumption_written(request, False)
            return
        self._held[request.id] = Held(request.raw_peer, request.counter, request.resumption, issued)
        responder.resumption_written(request, True)

    def void(self, peer: PublicKey | None = None) -> int:
        """Forgets this peer's, or all of them. Says how many that was."""
        return sum(map(self._forget, list(self._ids) if peer is None else [peer.raw]))

    def _of(self, peer: bytes) -> Held | None:
        return self._held[self._ids[peer]] if peer in self._ids else None

    def _forget(self, peer: bytes) -> bool:
        if (held_id := self._ids.pop(peer, None)) is not None:
            del self._held[held_id]
        return held_id is not None

    def _sweep(self, now: float) -> None:
        if now >= self._next_sweep:
            self._next_sweep = now + self._life / 8
            for held in [
                each for each in self._held.values() if not each.is_alive(self._life, now)
            ]:
                self._forget(held.peer)
