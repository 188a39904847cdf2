"""Resumptions in a database. Requests wait here, and each step of the state takes a batch."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Protocol, TypeVar

from ..._sansio.resumption import (
    Held,
    Responder,
    ResumptionKind,
    ResumptionRequest,
    answer_find,
)
from .._registry import Registry
from .journal import Job, answered
from .ledger import BATCH, Ledger

_T = TypeVar("_T")
_Batch = list[tuple[Responder, ResumptionRequest]]


class Stepper(Protocol):
    @property
    def is_away(self) -> bool: ...

    def hurry(self) -> None: ...

    def queue(self, job: Job) -> None: ...


class StateStore:
    def __init__(self, registry: Registry, stepper: Stepper) -> None:
        self._registry, self._stepper = registry, stepper
        # Each caller has one request at a time, and each peer is voided once.
        self._asked: dict[Responder, ResumptionRequest] = {}
        self._voids: set[bytes] = set()
        # The wakes of each peer that have been taken, and whose sessions are yet to open.
        self._taken: dict[bytes, int] = {}
        self._voidings: int | None = None
        self._just_voided = False
        self.count = 0

    def answer(self, responder: Responder) -> None:
        if (request := responder.resumption_request) is None:
            return
        # Callers come and go while a step hangs, and must not pile up.
        if self._stepper.is_away or len(self._asked) >= 2 * self._registry.limits.half_open:
            self._tell(responder, request, None)
        else:
            self._asked[responder] = request
            self._stepper.hurry()

    def claim_wake(self, peer: bytes) -> bool:
        if (taken := self._taken.pop(peer, 0)) > 1:
            self._taken[peer] = taken - 1
        return taken > 0

    def void(self, peer: bytes) -> None:
        self._taken.pop(peer, None)
        self._voids.add(peer)
        if self.count:  # A fleet that never resumes causes no transaction.
            self._stepper.hurry()

    async def void_all(self) -> int:
        return await self._ask(lambda ledger: ledger.resumptions.void_all())

    async def held_by(self, peer: bytes) -> Held | None:
        return await self._ask(lambda ledger: ledger.resumptions.held_by(peer))

    async def _ask(self, work: Callable[[Ledger], _T]) -> _T:
        answer: asyncio.Future[_T] = self._registry.loop.create_future()
        self._stepper.queue(Job(work, answer.set_result))
        return await answered(answer)

    # What the stepper calls.

    def next_job(self) -> Job | None:
        batch = list(islice(self._asked.items(), BATCH))
        for responder, _ in batch:
            del self._asked[responder]
        # A peer's void must not come after its request: a wake would slip through, or the
        # resumption of the handshake that caused it would be lost.
        voids = self._voids.intersection(request.raw_peer for _, request in batch)
        voids.update(islice(self._voids, BATCH))
        self._voids -= voids
        if self._asked or self._voids:
            self._stepper.hurry()
        if not (batch or voids):
            return None
        issues = (request for _, request in batch if request.kind is ResumptionKind.ISSUE)
        names = {request.raw_peer: self._registry.name_of(request.raw_peer) for request in issues}
        return Job(partial(_transact, voids, batch, names), partial(self._tell_all, batch))

    def refuse_waiting(self) -> None:
        """The database is away, so their devices had better shake hands in full."""
        batch, self._asked = list(self._asked.items()), {}
        self._tell_all(batch, [None] * len(batch))

    def note(self, ledger: Ledger) -> None:
        """Before the answers of its step are given."""
        rows, before = ledger.resumptions, self._voidings
        self.count, self._voidings = rows.count, rows.voidings
        self._just_voided = before not in (None, rows.voidings)
        if self._just_voided:
            self._taken.clear()
            self._registry.end_resumed_sessions()

    def _tell_all(self, batch: _Batch, answers: list[Held | bool | None]) -> None:
        for (responder, request), answer in zip(batch, answers, strict=True):
            self._tell(responder, request, answer)
        self._registry.on_answer()

    def _tell(
        self, responder: Responder, request: ResumptionRequest, answer: Held | bool | None
    ) -> None:
        if request.kind is ResumptionKind.FIND:
            held = answer if isinstance(answer, Held) else None
            life = self._registry.limits.resumption_life
            answer_find(responder, request, held, life, time.time())
        elif request.kind is ResumptionKind.ISSUE:
            responder.resumption_written(request, answer is True)
        else:
            # It may have been voided since its write, and must then open no session.
            taken = answer is True and not (self._just_voided or request.raw_peer in self._voids)
            if responder.resumption_written(request, taken) and taken:
                self._taken[request.raw_peer] = self._taken.get(request.raw_peer, 0) + 1


def _transact(
    voids: set[bytes], batch: _Batch, names: dict[bytes, str | None], ledger: Ledger
) -> list[Held | bool | None]:
    def serve(request: ResumptionRequest) -> Held | bool | None:
        if request.kind is ResumptionKind.FIND:
            return rows.find(request.id)
        if request.kind is ResumptionKind.ADVANCE:
            return rows.advance(request)
        name = names[request.raw_peer]
        return name is not None and rows.issue(request, name)

    rows = ledger.resumptions
    rows.void(voids)
    return [serve(request) for _, request in batch]
