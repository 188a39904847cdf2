"""What one transaction can do to the resumptions. No other runs beside it, so it may read a counter
and then write it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..._sansio.resumption import RESUMPTION_SIZE, Held, ResumptionRequest
from .database import Database

_HELD = "SELECT peer, counter, resumption, issued FROM tinlatch_resumptions"


class ResumptionRows:
    def __init__(self, database: Database, now: float) -> None:
        self._run, self._now = database.run, now
        #: How many there are, and how often all have been voided.
        ((self.count, self.voidings),) = self._run("SELECT * FROM tinlatch_resumption_totals")

    def _held(self, column: str, value: bytes) -> Held | None:
        match self._run(f"{_HELD} WHERE {column} = ?", value):
            case [(bytes(peer), int(counter), bytes(stored), float(issued))]:
                if len(stored) == RESUMPTION_SIZE:
                    return Held(peer, counter, stored, issued)
        return None  # A damaged row costs its device a handshake, which replaces it.

    def find(self, resumption_id: bytes) -> Held | None:
        return self._held("id", resumption_id)

    def held_by(self, peer: bytes) -> Held | None:
        return self._held("peer", peer)

    def issue(self, request: ResumptionRequest, name: str) -> bool:
        self._delete("peer = ? OR id = ?", request.raw_peer, request.id)
        self._run(
            "INSERT INTO tinlatch_resumptions VALUES (?, ?, ?, ?, ?, ?)",
            *(request.id, request.raw_peer, request.counter, request.resumption, self._now, name),
        )
        self._add_to_count(1)
        return True

    def advance(self, request: ResumptionRequest) -> bool:
        """This alone decides which gateway takes a wake."""
        held = self.find(request.id)
        if held is None or held.counter >= request.counter:
            return False
        self._run(
            "UPDATE tinlatch_resumptions SET counter = ?, resumption = ? WHERE id = ?",
            *(request.counter, request.resumption, request.id),
        )
        return True

    def void(self, peers: Iterable[bytes]) -> None:
        for peer in peers:
            if self.count:
                self._delete("peer = ?", peer)

    def void_all(self) -> int:
        self.voidings += 1
        self._run("UPDATE tinlatch_resumption_totals SET voidings = ?", self.voidings)
        return self._delete("1 = 1")

    def void_strangers(self, name_of: Callable[[bytes], str | None]) -> None:
        """Those of devices that were revoked or renamed while no gateway ran."""
        holders = self._run("SELECT peer, name FROM tinlatch_resumptions")
        self.void(peer for peer, name in holders if name_of(peer) != name)

    def tidy(self, life: float) -> None:
        self._delete("issued <= ?", self._now - life)

    def _delete(self, condition: str, *values: object) -> int:
        rows = f"FROM tinlatch_resumptions WHERE {condition}"
        ((count,),) = self._run(f"SELECT COUNT(*) {rows}", *values)
        if count:
            self._run(f"DELETE {rows}", *values)
            self._add_to_count(-count)
        return int(count)

    def _add_to_count(self, change: int) -> None:
        self.count += change
        self._run("UPDATE tinlatch_resumption_totals SET held = ?", self.count)
