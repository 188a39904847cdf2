"""What the two homes of resumptions, memory and a database, have in common; and the first."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Protocol

from .._sansio.resumption import DEFAULT_LIFE, Held, Responder, ResumptionKind, Resumptions


class Store(Protocol):
    """A peer is the `raw` of its key, and times are Unix time."""

    @property
    def count(self) -> int: ...

    def answer(self, responder: Responder) -> None:
        """Now or later. A peer that has no name is issued none."""

    def claim_wake(self, peer: bytes) -> bool:
        """As a resumed session opens. False if it has been voided since its wake was taken."""

    def void(self, peer: bytes) -> None: ...

    async def void_all(self) -> int:
        """Says how many there were, once that is durable."""

    async def held_by(self, peer: bytes) -> Held | None: ...


class MemoryStore:
    def __init__(
        self, life: float, name_of: Callable[[bytes], str | None], on_voided: Callable[[], object]
    ) -> None:
        """With a life of 0, nothing is ever put in."""
        self._resumptions = Resumptions(life or DEFAULT_LIFE)
        self._name_of, self._on_voided = name_of, on_voided

    @property
    def count(self) -> int:
        return len(self._resumptions)

    def answer(self, responder: Responder) -> None:
        request = responder.resumption_request
        if request and request.kind is ResumptionKind.ISSUE and not self._name_of(request.raw_peer):
            responder.resumption_written(request, False)
        else:
            self._resumptions.answer(responder, time.time())

    def claim_wake(self, peer: bytes) -> bool:
        return self._resumptions._of(peer) is not None

    def void(self, peer: bytes) -> None:
        self._resumptions._forget(peer)

    async def void_all(self) -> int:
        count = self._resumptions.void()
        self._on_voided()
        return count

    async def held_by(self, peer: bytes) -> Held | None:
        return self._resumptions._of(peer)
